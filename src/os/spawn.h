/* The bare start of a child, shared by watched and detached processes. */
#pragma once

#include "weir/os/process.h"

/* fds holds, for each of the child's descriptors, ours to copy or -1. tag may be NULL. Returns
 * the pid, or -1. */
pid_t spawn_child(const struct process_options *options, const int fds[PROCESS_STREAM_COUNT],
                  const char *tag, struct error *error);
