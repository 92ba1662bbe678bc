/* One visit to an agent: gather tools, recall, call the model and its tools until it answers,
 * reflect, check the answer, remember. */
#pragma once

#include "weir/model/task.h"

void visit_start(struct task *task);
void visit_cancel(struct task *task);
