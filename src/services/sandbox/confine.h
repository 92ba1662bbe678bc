/* The bubblewrap command that shuts out the host, with the keeper inside. */
#pragma once

#include "weir/os/process.h"

/* Starts it, for that one request, or with NULL for any number. options gives the callbacks and the
 * watchdog; the rest is filled in here. */
struct process *confinement_start(struct loop *loop, const struct buffer *only_request,
                                  struct process_options options, struct error *error);
