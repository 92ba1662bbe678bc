/* A task's process: fed its messages, logged and captured. */
#pragma once

#include "weir/model/task.h"

/* As task_host.run_process. */
void step_process_run(struct task *task, const struct task_process *wanted, task_done_fn *done,
                      void *context);
