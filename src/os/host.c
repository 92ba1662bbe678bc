#include "weir/os/host.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include "weir/os/files.h"
#include "weir/os/signals.h"

#define MANY_FILES 16384

char *host_boot_id(void)
{
    struct buffer id = { 0 };
    file_read("/proc/sys/kernel/random/boot_id", MEGABYTE, &id, NULL);
    return buffer_take(&id);
}

char *host_program_path(void)
{
    /* The link itself still works once the file has been replaced by an upgrade. */
    char *path = realpath("/proc/self/exe", NULL);
    return path ? path : text_copy("/proc/self/exe");
}

bool host_disk_is_full(const char *path)
{
    struct statvfs disk;
    return statvfs(path, &disk) == 0 && disk.f_blocks && disk.f_bavail * disk.f_frsize < MEGABYTE;
}

int host_memory_file(const void *bytes, size_t size, char **path, struct error *error)
{
    int fd = memfd_create("weir", MFD_CLOEXEC);
    if (fd >= 0 && fd_write_all(fd, bytes, size)) {
        *path = text_format("/proc/%d/fd/%d", (int)getpid(), fd);
        return fd;
    }
    error_from_errno(error, "cannot make a file in memory");
    if (fd >= 0)
        close(fd);
    return -1;
}

static void descriptors_keep_only(int fd_2, int fd_3)
{
    int copies[] = { fcntl(fd_2, F_DUPFD, 4), fcntl(fd_3, F_DUPFD, 4) };
    int nothing = open("/dev/null", O_RDWR);
    dup2(nothing, STDIN_FILENO);
    dup2(nothing, STDOUT_FILENO);
    dup2(copies[0], 2);
    dup2(copies[1], 3);
    closefrom(4);
}

pid_t host_fork_detached(int fd_2, int fd_3)
{
    fflush(NULL);
    pid_t go_between = fork();
    if (go_between < 0)
        return -1;
    if (go_between > 0) {
        int status = 0;
        while (waitpid(go_between, &status, 0) < 0 && errno == EINTR)
            continue;
        errno = EAGAIN;
        return status == 0 ? 1 : -1;
    }
    setsid();
    pid_t pid = fork();
    if (pid != 0)
        _exit(pid < 0);
    descriptors_keep_only(fd_2, fd_3);
    signals_make_fresh(signals_in_use());
    return 0;
}

void host_allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < MANY_FILES) {
        limit.rlim_cur = MIN_OF(limit.rlim_max, MANY_FILES);
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int host_most_open_files(void)
{
    struct rlimit limit = { .rlim_cur = INT_MAX };
    getrlimit(RLIMIT_NOFILE, &limit);
    return (int)MIN_OF(limit.rlim_cur, INT_MAX);
}
