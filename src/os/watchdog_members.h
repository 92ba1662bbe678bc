/* How process.c puts its children in a watchdog's care. */
#pragma once

#include <sys/types.h>

#include "weir/os/watchdog.h"

/* A fresh value for PROCESS_TAG_NAME, for the caller to free. */
char *watchdog_new_tag(struct watchdog *watchdog);
/* Between these two calls the child is the caller's to reap. */
void watchdog_enlist(struct watchdog *watchdog, pid_t pid, bool is_proxy);
void watchdog_release(struct watchdog *watchdog, pid_t pid);
/* Takes over a pipe that a background child still holds, and discards what arrives: closing it
 * would kill that child at its next write. */
void watchdog_drain(struct watchdog *watchdog, int fd);
