/* Putting a task's result together, and finishing the task with it. */
#pragma once

#include "weir/model/task.h"

/* Marks the result as failed; the first reason stands. */
void result_fail_with(struct task_result *result, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds the tokens and the cost of part. */
void result_add_usage(struct task_result *result, const struct task_result *part);
/* Adds the value as an output: a text bare, anything else as JSON. */
void result_add_output(struct task_result *result, const struct json *value);

/* Logs one line. */
void task_note(struct task *task, const char *format, ...) PRINTF_LIKE(2, 3);
/* A task_done_fn whose context is the task: the part's result is the task's. */
void task_finish_with(void *task, struct task_result *result);
/* Finishes a task with a failure that another attempt cannot mend. */
void task_finish_failed(struct task *task, const char *reason);
/* A node_kind.cancel for a kind whose work is all parts. */
void task_cancel_parts(struct task *task);
