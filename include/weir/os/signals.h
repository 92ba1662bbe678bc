/* Signal settings for a stretch of code, and for a new process. */
#pragma once

#include <signal.h>

/* Until sigpipe_restore, writing to a closed pipe fails and does not end the process. */
struct sigaction sigpipe_ignore(void);
void sigpipe_restore(const struct sigaction *earlier);

/* The signals whose action may not be the default: inherited so, or changed by weir. */
const sigset_t *signals_in_use(void);
/* Gives these their default action, then unblocks all. Safe in a child before its exec. */
void signals_make_fresh(const sigset_t *signals);
