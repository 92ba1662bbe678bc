/* This machine, this user and this program. A returned char * is the caller's to free. */
#pragma once

#include <sys/types.h>

#include "weir/base/error.h"

/* Changes when the machine restarts. */
char *host_boot_id(void);
/* The running program's own file. */
char *host_program_path(void);
/* Whether the disk that holds path has next to no room left. */
bool host_disk_is_full(const char *path);
/* A file that lives only in memory, for what must not touch the disk. This user's processes can
 * open *path until the returned descriptor is closed. -1 on failure. */
int host_memory_file(const void *bytes, size_t size, char **path, struct error *error);

/* Forks a process that has no parent to wait for it and no terminal, default signals, and only
 * the descriptors 2 and 3, which become copies of the given ones. Returns as fork does, but 1 in
 * the parent. */
pid_t host_fork_detached(int fd_2, int fd_3);
/* Lets this process open as many files as a wide run needs, if the system allows. */
void host_allow_many_files(void);
int host_most_open_files(void);
