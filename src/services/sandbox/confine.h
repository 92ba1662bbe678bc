/* The bubblewrap command that shuts out the host, with the keeper inside. */
#pragma once

#include "weir/os/process.h"

/* Starts it. options gives the callbacks and the watchdog; the rest is filled in here. */
struct process *confinement_start(struct loop *loop, bool is_single_use,
                                  struct process_options options, struct error *error);
