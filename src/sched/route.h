/* Tries the edges of a visit that has ended, message by message. What they deliver takes effect
 * only once all are decided. */
#pragma once

#include "run.h"

void route_begin(struct visit *visit, bool tries_edges);
void route_advance(struct visit *visit);
/* The result of an EFFECT_CALL; left for the caller to clear. */
void route_finish_call(struct visit *visit, enum errand errand, const struct task_result *result);
void route_apply_decided(struct sched *sched, const struct record *record);
void route_free(struct route_progress *route);
