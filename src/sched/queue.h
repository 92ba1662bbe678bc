/* The messages of one node. They arrive in whatever order their senders finish, and are put in the
 * order of the graph when the node's turn comes. */
#pragma once

#include "weir/model/message.h"
#include "weir/model/workflow.h"

/* A place in the run's logical time. */
struct moment {
    const struct pass *pass;
    int32_t depth, order;
};

struct pass {
    struct moment loop; /* Its loop's place in the pass around it. */
    int32_t number, nesting;
};

struct delivery {
    struct moment moment;
    const struct edge *edge; /* NULL for the node's own output. */
    struct message message;  /* Without a body if the edge only clears. */
    size_t arrival;
};

struct queue {
    struct message_list messages;
    VECTOR(struct delivery) inbox;
};

/* Retains the body. */
void queue_deliver(struct queue *queue, struct moment moment, const struct edge *edge,
                   struct message message);
/* Moves what was sent before now from the inbox to the messages. */
void queue_gather(struct queue *queue, struct moment now);
/* Drops from the inbox what came with a trigger and is not to be kept. */
void queue_drop_triggering(struct queue *queue);
/* As context_window says. */
void queue_trim(struct queue *queue, int window);
void queue_free(struct queue *queue);
