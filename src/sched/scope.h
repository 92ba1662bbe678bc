/* One run of one workflow: the top level, or a subgraph for one attempt. */
#pragma once

#include "run.h"

/* Emits the record that opens it, completed with its number, and makes its first writes. */
void scope_open(struct sched *sched, struct record record);
/* Hands out its free slots, judges it once its graph is done, gives each finally node its turn, and
 * ends it. */
void scope_advance(struct scope *scope);
/* Gives the next of the nodes that run last its turn, if the one before is done. True once all
 * are. */
bool scope_continue_last(struct scope *scope);
/* Takes error over; it may be NULL. */
void scope_stop(struct scope *scope, enum run_status status, char *error);
void scope_free(void *object);

void scope_apply_opened(struct sched *sched, const struct record *record);
void scope_apply_stopped(struct sched *sched, const struct record *record);
void scope_apply_judged(struct sched *sched, const struct record *record);
void scope_apply_ended(struct sched *sched, const struct record *record);
