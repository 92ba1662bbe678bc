/* A visit that runs many times: once for each item of `each`, which the runner keeps, or for each
 * unit of a dynamic edge. */
#pragma once

#include "outcome.h"

struct fanout {
    struct units *units; /* NULL for items. */
    struct error error;  /* Why the units could not be made. */
    bool is_counted;
    VECTOR(uint8_t) statuses; /* enum node_status, for each. */
    size_t next;              /* None before it is pending. */
    int32_t parallel, max_failures;
    int32_t failure_count, first_failure;
    char *first_error;
    bool is_open, ran_anything; /* Live. */
};

bool fanout_is_needed(const struct sched *sched, const struct node *node);
struct fanout *fanout_new(struct visit *visit);
void fanout_free(struct fanout *fanout);
void fanout_advance(struct visit *visit);

/* The answers to EFFECT_OPEN_ITEMS and EFFECT_COLLECT_ITEMS. */
void fanout_finish_opening(struct visit *visit, const struct event *event);
void fanout_finish_collecting(struct visit *visit, struct task_result *result);

/* Whether the visit is working, and has this item; NO_ITEM if it is no fan-out. */
bool fanout_accepts(const struct visit *visit, int32_t item);
/* Does nothing outside a fan-out. */
void fanout_note(struct visit *visit, int32_t item, enum node_status status, const char *error);
void fanout_note_end(struct attempt *attempt, const struct record *record);
/* Makes each item pending again that has this status and no attempt. */
void fanout_requeue(struct visit *visit, enum node_status status);
void fanout_apply_opened(struct sched *sched, const struct record *record);
