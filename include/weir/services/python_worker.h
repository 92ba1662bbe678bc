/* A warm Python process that serves one call at a time. It keeps a copy of the run's state, so
 * only changes travel. */
#pragma once

#include "weir/model/task.h"
#include "weir/services/launcher.h"

struct python_worker;

struct python_worker_options {
    const char *interpreter;
    const char *import_folder, *folder;
    const char *const *env;
    /* As in a placement. A worker on the cluster stops by itself once it has no calls. */
    struct launcher *launcher;
    const struct json *runs_on;
    struct watchdog *watchdog;
    /* It has exited, and is freed when this returns. A call in progress has failed before. */
    void (*on_gone)(void *context);
    void *context;
};

struct python_request {
    const struct python_call *call; /* Its path is absolute. */
    const struct json *env;         /* Variables for this call alone. */
    const struct json *tool_context;
    const struct json *state; /* For PYTHON_STEP, with whose it is, as in a state change. */
    int32_t state_owner;
    void (*on_print)(void *context, enum log_stream stream, const char *bytes, size_t size);
    void (*on_queue)(void *context, bool is_queued, const char *note); /* As in a placement. */
    task_done_fn *done; /* Once, never within python_worker_call. */
    void *context;
};

struct python_worker *python_worker_start(struct loop *loop,
                                          const struct python_worker_options *options,
                                          struct error *error);
bool python_worker_is_idle(const struct python_worker *worker);
/* Only while it is idle. */
void python_worker_call(struct python_worker *worker, const struct python_request *request);
/* Hand it every change of state, as state_apply_changes takes them. */
void python_worker_note_changes(struct python_worker *worker, int32_t owner,
                                const struct json *changes);
/* Ends it: an idle one may exit in good order, a call in progress fails. on_gone follows. */
void python_worker_stop(struct python_worker *worker);
