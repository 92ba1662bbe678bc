#include "weir/os/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>

int lock_open(const char *path, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        fd = open(path, O_RDONLY | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0)
        error_from_errno(error, "cannot open %s", path);
    return fd;
}

void lock_take(int fd)
{
    while (flock(fd, LOCK_EX) != 0 && errno == EINTR)
        continue;
}

bool lock_try(int fd)
{
    return flock(fd, LOCK_EX | LOCK_NB) == 0;
}

void lock_release(int fd)
{
    flock(fd, LOCK_UN);
}
