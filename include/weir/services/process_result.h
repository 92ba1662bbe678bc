/* How the end of a process reads as the result of a task. */
#pragma once

#include "weir/model/records.h"
#include "weir/os/process.h"

/* Sets failed, timed_out, exit_code and error. */
void process_result_fill(struct task_result *result, const struct process_exit *exit,
                         int64_t timeout_ms);
