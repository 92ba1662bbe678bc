/* What an agent says to its model, and what it remembers of that for its next visit. */
#pragma once

#include "weir/model/task.h"

struct conversation {
    struct json *turns;          /* As services/chat.h has them. */
    struct message_list history; /* What this visit adds that the node's queue lacks. */
    struct buffer labelled;      /* The input as one text, each message under its sender. */
    struct buffer news;          /* The text that this visit answers. */
};

/* From the task's prompt, else its item, else its messages. Free it after a failure too. */
bool conversation_begin(struct conversation *conversation, const struct task *task,
                        struct error *error);
/* Puts recalled text before the last thing that the user said. */
void conversation_add_memory(struct conversation *conversation, const struct task *task,
                             const char *memory);
void conversation_free(struct conversation *conversation);

/* As a single text, for a program that takes no conversation; the caller frees it. NULL on failure.
 */
char *task_request_text(const struct task *task, struct error *error);
