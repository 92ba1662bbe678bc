/* The limits on what a scope may spend. */
#pragma once

#include "run.h"

/* Counts a record's tokens and cost here and in the scopes around. */
void budget_add_usage(struct scope *scope, const struct json *detail);
/* Stops whichever of this scope and those around it has spent too much. */
void budget_check(struct scope *scope);
/* Stops the scope if its time is up; else asks to be woken when it may be. Time spent waiting for
 * a person, or paused, does not count. */
void budget_watch_time(struct scope *scope);
/* Once the run is running again. */
void budgets_resume_watching(struct sched *sched);
