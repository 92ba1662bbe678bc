#include "weir/os/fifo.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "weir/os/signals.h"

static bool is_fifo(int fd)
{
    struct stat status;
    return fstat(fd, &status) == 0 && S_ISFIFO(status.st_mode);
}

static int fifo_open(const char *path, int access)
{
    int fd = open(path, access | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 || is_fifo(fd))
        return fd;
    /* Some backup tools restore a named pipe as a plain file. */
    close(fd);
    unlink(path);
    errno = ENOENT;
    return -1;
}

static int fifo_create(const char *path, int access, struct error *error)
{
    int fd = fifo_open(path, access);
    if (fd < 0 && errno == ENOENT && (mkfifo(path, 0600) == 0 || errno == EEXIST))
        fd = fifo_open(path, access);
    if (fd < 0)
        error_from_errno(error, "cannot open %s", path);
    return fd;
}

int door_open(const char *path, struct error *error)
{
    /* Opened for reading alone, it would report a hang-up after every knock. */
    return fifo_create(path, O_RDWR, error);
}

bool door_drain(int fd)
{
    char knocks[256];
    bool has_bang = false;
    for (ssize_t size; (size = read(fd, knocks, sizeof knocks)) > 0;)
        has_bang |= memchr(knocks, KNOCK_BANG, (size_t)size) != NULL;
    return has_bang;
}

/* The writing end opens only while there is a reader, and reports an error once there is none. */
int door_watch_owner(const char *path)
{
    return fifo_open(path, O_WRONLY);
}

bool door_knock(const char *path, enum knock knock)
{
    int fd = door_watch_owner(path);
    if (fd < 0)
        return false;
    struct sigaction earlier = sigpipe_ignore();
    bool was_heard = write(fd, &(char){ (char)knock }, 1) == 1 || errno == EAGAIN;
    sigpipe_restore(&earlier);
    close(fd);
    return was_heard;
}

bool door_has_owner(const char *path)
{
    int fd = door_watch_owner(path);
    if (fd >= 0)
        close(fd);
    return fd >= 0;
}

int bell_listen(const char *path, struct error *error)
{
    return fifo_create(path, O_RDONLY, error);
}

/* A writer that comes and goes leaves a hang-up with every reader. */
void bell_ring(const char *path)
{
    int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0)
        close(fd);
}
