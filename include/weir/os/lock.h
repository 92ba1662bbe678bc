/* Locks between processes. One belongs to its open descriptor, and ends when that is closed or the
 * process dies. */
#pragma once

#include "weir/base/error.h"

/* Opens a folder, or opens or creates a file, to lock it. -1 on failure. */
int lock_open(const char *path, struct error *error);
/* Waits its turn. */
void lock_take(int fd);
bool lock_try(int fd);
void lock_release(int fd);
