/* One visit to a node, from its gate to the moment that its turn is over. */
#pragma once

#include "run.h"

void visit_begin(struct scope *scope, struct node_run *run);
void visit_advance(struct visit *visit);
void visit_remind(const struct visit *visit);
/* For RECORD_VISIT_OPENED and RECORD_VISIT_STARTED. */
void visit_apply_opened(struct sched *sched, const struct record *record);
/* Once its edges are tried. */
void visit_close(struct visit *visit);
void visit_free(void *object);

struct task_id visit_task(const struct visit *visit);
/* A record about the visit as a whole. */
struct record visit_record(const struct visit *visit, enum record_type type, int32_t status);
/* Asks the runner for something that comes back as an event for visit_task. */
void visit_send_errand(struct visit *visit, enum errand errand, struct effect effect);
/* The node's id, after those of the subgraph nodes around it. For the caller to free. */
char *visit_path(const struct visit *visit);
/* False if nothing may start now; the visit is reminded when it may. */
bool visit_may_start(struct visit *visit);

/* Moves what source holds to the end of target, as having run for that item. */
void failures_move(struct failures *target, struct failures *source, int32_t item);
void failures_drop_item(struct failures *failures, int32_t item);
void failures_free(struct failures *failures);
