/* The scheduler's wake-up calls, by the wall clock. */
#pragma once

#include "executor.h"

/* Posts EVENT_WAKE for the task, no sooner than time_ms. */
void alarms_add(struct executor *executor, struct task_id id, int64_t time_ms);
/* Only once the loop takes no more turns. */
void alarms_free(struct executor *executor);
