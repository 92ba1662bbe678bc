/* Sees to it that no process outlives the one that started it. A helper process ends them if that
 * one is killed, and orphans are adopted so that they can be ended in good order. */
#pragma once

#include "weir/base/error.h"
#include "weir/os/loop.h"

struct watchdog;

/* One in a process; it takes the loop's SIGCHLD. Processes carry family, a word without dots, in
 * their environment. It forks, so start it while the process is small. */
struct watchdog *watchdog_start(struct loop *loop, const char *family, struct error *error);
/* Whether finished processes have left anything running, and ending that, which blocks. */
bool watchdog_has_strays(struct watchdog *watchdog);
void watchdog_end_strays(struct watchdog *watchdog);
/* Takes NULL. Every process must be over or destroyed. */
void watchdog_stop(struct watchdog *watchdog);

/* Kills the processes of this family, for when their starter and its helper have both died. */
void watchdog_end_abandoned(const char *family);
