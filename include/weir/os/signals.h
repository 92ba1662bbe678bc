/* Signal settings that hold for a stretch of code. */
#pragma once

#include <signal.h>

/* Until sigpipe_restore, writing to a closed pipe fails and does not end the process. */
struct sigaction sigpipe_ignore(void);
void sigpipe_restore(const struct sigaction *earlier);
