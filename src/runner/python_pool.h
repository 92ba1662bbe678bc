/* The executor's Python workers. Calls that agree on interpreter, folder and env share them, and
 * calls at the same time get one each, so that none can disturb another. */
#pragma once

#include "executor.h"

struct python_pool *python_pool_new(void);
bool python_pool_is_empty(const struct executor *executor);
/* These return once every worker, or every one on the cluster, has exited. */
void python_pool_stop(struct executor *executor);
void python_pool_stop_remote(struct executor *executor);
void python_pool_free(struct executor *executor);

/* Starts the worker that the run is likely to need first. It imports nothing of the user's. */
void python_pool_warm(struct executor *executor);
void python_pool_note_changes(struct executor *executor, int32_t owner, const struct json *changes);
/* As task_host.call_python. */
void python_pool_call(struct task *task, const struct python_call *call, task_done_fn *done,
                      void *context);
