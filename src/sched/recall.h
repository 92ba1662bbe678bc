/* Takes results from an earlier run in place of running. Without one, each does nothing. */
#pragma once

#include "run.h"

/* Before a new scope's first turn. */
void recall_enter_scope(struct scope *scope);
/* Each is true if it has ended the visit, which is ready to start, or the item's attempt. */
bool recall_visit(struct visit *visit);
bool recall_item(struct attempt *attempt);
/* The state that the earlier run ended with, or NULL. */
const struct json *recall_state(const struct sched *sched);
