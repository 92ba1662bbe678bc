/* Preloaded into weir, this counts the calls by which its processes change the world, and strikes
 * at the chosen one. They all share the plan, a file that tests/support/faults.py writes. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

enum fault {
    FAULT_NONE,
    KILL, /* The process dies before the call, after it, or halfway through a write. */
    KILL_WITH_WATCHDOG, /* So does its watchdog, first. */
    KILL_WATCHDOG,
    FAIL,      /* This one call fails with EIO. */
    FILL_DISK, /* From this call on nothing in the home can grow. */
};

struct plan {
    atomic_int countdown;
    int fault;
    atomic_int has_struck;
    char only[244];   /* Counts only the calls whose description holds this. */
    char struck[256]; /* The description of the call that was struck. */
};

static struct plan *plan;
static const char *home;
static char last_program[PATH_MAX];
static pid_t watchdog;
static bool is_executor;

static int raw_open(const char *path, int flags)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags | O_CLOEXEC, 0600);
}

__attribute__((constructor)) static void shim_start(void)
{
    const char *path = getenv("WEIR_FAULT_PLAN");
    if (!path || strcmp(program_invocation_short_name, "weir") != 0)
        return;
    int fd = raw_open(path, O_RDWR);
    plan = mmap(NULL, sizeof *plan, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    home = getenv("WEIR_HOME");
}

static void trace(const char *description)
{
    const char *path = getenv("WEIR_FAULT_TRACE");
    if (!path)
        return;
    int trace_fd = raw_open(path, O_WRONLY | O_CREAT | O_APPEND);
    dprintf(trace_fd, "%s\n", description);
    close(trace_fd);
}

/* Counts a call, and says whether it is the chosen one. */
static bool is_chosen(const char *call, const char *path)
{
    char description[PATH_MAX + 64];
    int earlier_errno = errno;
    snprintf(description, sizeof description, "%s %s %s", is_executor ? "executor" : "client", call,
             path);
    trace(description);
    errno = earlier_errno;
    if (!strstr(description, plan->only) || (plan->fault == KILL_WATCHDOG && !watchdog) ||
        atomic_fetch_sub(&plan->countdown, 1) != 1)
        return false;
    strncpy(plan->struck, description, sizeof plan->struck - 1);
    plan->has_struck = true;
    return true;
}

static bool is_kill(void)
{
    return plan->fault >= KILL && plan->fault <= KILL_WATCHDOG;
}

static void strike(void)
{
    siginfo_t child;
    if (plan->fault != KILL && watchdog &&
        waitid(P_PID, watchdog, &child, WEXITED | WNOHANG | WNOWAIT) == 0)
        kill(watchdog, SIGKILL);
    if (plan->fault != KILL_WATCHDOG)
        raise(SIGKILL);
}

static void may_die(const char *call, const char *path)
{
    if (plan && plan->fault < FAIL && is_chosen(call, path) && is_kill())
        strike();
}

/* True, with errno set, if the call is to fail. */
static bool must_fail(const char *call, const char *path, bool takes_room)
{
    may_die(call, path);
    if (!plan || plan->fault < FAIL || strncmp(path, home, strlen(home)) != 0)
        return false;
    bool is_struck = is_chosen(call, path);
    if (plan->fault == FILL_DISK)
        is_struck = plan->has_struck && takes_room;
    if (is_struck)
        errno = plan->fault == FAIL ? EIO : ENOSPC;
    return is_struck;
}

struct path {
    char text[PATH_MAX];
};

static struct path path_of(int fd)
{
    char link[64];
    struct path path = { 0 };
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (plan && readlink(link, path.text, sizeof path.text - 1) < 0)
        path.text[0] = '\0';
    return path;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

/* An offset of -1 means the descriptor's own. */
static ssize_t write_at(int fd, const void *bytes, size_t size, off_t offset)
{
    struct stat file = { 0 };
    struct path path = path_of(fd);
    bool is_file = plan && fstat(fd, &file) == 0 && S_ISREG(file.st_mode);
    off_t end = (offset < 0 ? file.st_size : offset) + (off_t)size;
    if (!is_file)
        may_die("write", path.text);
    else if (must_fail("write", path.text, end > file.st_blocks * 512))
        return -1;
    bool tears = is_file && is_kill() && is_chosen("tear", path.text);
    size_t part = tears && plan->fault != KILL_WATCHDOG ? size / 2 : size;
    ssize_t written =
        offset < 0 ? REAL(write)(fd, bytes, part) : REAL(pwrite64)(fd, bytes, part, offset);
    if (tears)
        strike();
    return written;
}

ssize_t write(int fd, const void *bytes, size_t size)
{
    return write_at(fd, bytes, size, -1);
}

ssize_t pwrite64(int fd, const void *bytes, size_t size, off_t offset)
{
    return write_at(fd, bytes, size, offset);
}

int fallocate(int fd, int mode, off_t offset, off_t size)
{
    return must_fail("reserve", path_of(fd).text, true) ? -1
                                                        : REAL(fallocate)(fd, mode, offset, size);
}

int fsync(int fd)
{
    return must_fail("sync", path_of(fd).text, false) ? -1 : REAL(fsync)(fd);
}

int fdatasync(int fd)
{
    return must_fail("sync", path_of(fd).text, false) ? -1 : REAL(fdatasync)(fd);
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    mode_t mode = flags & O_CREAT ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return flags & O_CREAT && must_fail("create", path, false) ? -1 : REAL(open)(path, flags, mode);
}

int mkdir(const char *path, mode_t mode)
{
    bool is_new = access(path, F_OK) != 0;
    return is_new && must_fail("mkdir", path, true) ? -1 : REAL(mkdir)(path, mode);
}

int rename(const char *from, const char *to)
{
    return must_fail("rename", to, false) ? -1 : REAL(rename)(from, to);
}

int unlink(const char *path)
{
    may_die("unlink", path);
    return REAL(unlink)(path);
}

int statvfs(const char *path, struct statvfs *disk)
{
    int result = REAL(statvfs)(path, disk);
    if (plan && plan->fault == FILL_DISK && plan->has_struck)
        disk->f_bavail = 0;
    return result;
}

int flock(int fd, int how)
{
    int result = REAL(flock)(fd, how);
    may_die(how == LOCK_UN ? "unlock" : "lock", path_of(fd).text);
    return result;
}

/* weir starts every program with clone, in a child that shares our memory until it calls this. */
int execve(const char *path, char *const argv[], char *const env[])
{
    strncpy(last_program, path, sizeof last_program - 1);
    return (int)syscall(SYS_execve, path, argv, env);
}

int clone(int (*run)(void *), void *stack, int flags, void *context, ...)
{
    last_program[0] = '\0';
    may_die("spawn", "");
    int pid = REAL(clone)(run, stack, flags, context);
    may_die("spawned", last_program);
    return pid;
}

/* Only an executor ignores SIGXFSZ, and the first child that it forks is its watchdog. */
pid_t fork(void)
{
    struct sigaction action;
    sigaction(SIGXFSZ, NULL, &action);
    is_executor = action.sa_handler == SIG_IGN;
    pid_t pid = REAL(fork)();
    if (is_executor && !watchdog && pid > 0)
        watchdog = pid;
    return pid;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
