/* Where a step's process runs. A launcher wraps the command so that a local child stands for it:
 * that child's stdin, stdout, stderr and exit are the step's, and ending it ends the step. */
#pragma once

#include "weir/base/json.h"
#include "weir/os/process.h"

struct launcher {
    const char *key; /* In runs_on. */
    /* As process_start; settings is the expanded value at that key. */
    struct process *(*start)(struct loop *loop, const struct json *settings,
                             const struct process_options *options, struct error *error);
};

/* The one for the place that runs_on names, where NULL means here. NULL if there is none. */
const struct launcher *launcher_find(const struct json *runs_on, struct error *error);
/* As process_start, at that place. */
struct process *launcher_start(struct loop *loop, const struct json *runs_on,
                               const struct process_options *options, struct error *error);
