/* What a rerun has kept of the earlier run. */
#pragma once

#include "weir/sched/reuse.h"

struct earlier_visit {
    int32_t id;
    struct record end; /* Its type is 0 if the visit did not end. */
    struct message_list outputs, history;
    struct json *changes;
    bool has_items, led_on;
};

struct earlier_node {
    VECTOR(struct earlier_visit *) visits;   /* In the order that they started. */
    struct message_list inputs, next_inputs; /* Of its last visit, and for its next. */
};

const struct node *reuse_from(const struct reuse *reuse);
const struct json *reuse_state(const struct reuse *reuse);
/* NULL if that node had no visit. */
const struct earlier_node *reuse_find(const struct reuse *reuse, const char *scope_key,
                                      const char *id);
/* The key of the scope that this visit, counted from 1, of a subgraph node opens. The top level's
 * is empty. */
char *reuse_scope_key(struct arena *arena, const char *outer_key, const char *id, size_t visit);
