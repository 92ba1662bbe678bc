/* One try at a visit, or at one of its items: a task, a question or a scope. */
#pragma once

#include "outcome.h"

/* The attempt with this id, now running. */
struct attempt *attempt_require(struct visit *visit, struct task_id id);
/* Records and dispatches the next try at this item, which may be NO_ITEM. */
void attempt_start(struct visit *visit, int32_t item);
void attempt_dispatch(struct attempt *attempt);
/* Retries, or ends the item or the visit. Takes over the outcome. */
void attempt_finish(struct attempt *attempt, struct outcome *outcome);
/* Fails it, for good, with this error, which is cleared. */
void attempt_fail(struct attempt *attempt, struct error *error);
/* Its prompt or scope is over. */
void attempt_note_returned(struct attempt *attempt);
void attempt_set_phase(struct attempt *attempt, enum attempt_phase phase);
void attempt_remove(struct attempt *attempt);
/* Has a delayed attempt start, now or when its time comes. */
void attempt_schedule(struct attempt *attempt);
/* Keeps the counts of busy tasks and used slots true after a change to a dispatched attempt. */
void attempt_update_load(struct attempt *attempt);

const struct message_list *attempt_inputs(struct attempt *attempt);
/* NULL outside `each`, or with error filled. */
const struct json *attempt_item(struct attempt *attempt, struct error *error);
/* The item as a message's body, for the caller to release; NULL if it has none. */
struct payload *attempt_item_payload(struct attempt *attempt);

void attempts_start_due(struct visit *visit);
void attempts_cancel(struct visit *visit);
void attempts_free(struct visit *visit);

/* For the start and the end of attempts and of items. */
void attempt_apply_started(struct sched *sched, const struct record *record);
void attempt_apply_ended(struct sched *sched, const struct record *record);
