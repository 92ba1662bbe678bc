/* Job slots: the run has some, and a workflow with `jobs` has fewer for its own nodes. */
#pragma once

#include "run.h"

/* Whether the node can start in this scope as far as slots go. */
bool slots_have_room(const struct scope *scope, const struct node *node);
/* If there is no room, the visit gets in line and is advanced when its time comes. */
bool slots_admit(struct visit *visit);
/* change is 1 for a task that becomes busy, and -1 for one that no longer is. */
void slots_count(const struct visit *visit, int change);
/* Advances the first in line; false if there is no room or nobody waits. */
bool slots_serve(struct sched *sched, struct slots *slots);
