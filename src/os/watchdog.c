#include "watchdog_members.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process_tree.h"
#include "weir/os/files.h"

#define REAP_REST_MS 10

struct member {
    pid_t pid;
    bool is_proxy;
};

/* Shared with the helper, which therefore sleeps until the lifeline breaks. */
struct roster {
    size_t count;
    struct member members[65536];
};

struct drain {
    struct watchdog *watchdog;
    struct loop_watch *watch;
    int fd;
};

struct watchdog {
    struct loop *loop;
    struct roster *roster;
    char *tag_prefix;
    uint64_t tag_count;
    pid_t helper; /* 0 once it is reaped. */
    int lifeline;
    bool has_zombies;
    struct loop_timer *reap_rest;
    VECTOR(struct drain *) drains;
};

static _Noreturn void helper_run(const struct watchdog *watchdog, int lifeline)
{
    /* Whoever tells every weir process to stop would otherwise leave the steps running. */
    static const int endings[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM };
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], SIG_IGN);
    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDOUT_FILENO);
    char byte;
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    struct process_tree tree = { .tag_prefix = watchdog->tag_prefix }, proxies = { 0 };
    for (size_t i = 0; i < watchdog->roster->count; i++) {
        const struct member *member = &watchdog->roster->members[i];
        VECTOR_PUSH(&(member->is_proxy ? &proxies : &tree)->sessions, member->pid);
    }
    process_tree_end(&tree, 0);
    process_tree_end(&proxies, PROCESS_GRACE_MS);
    _exit(0);
}

static struct member *roster_find(struct roster *roster, pid_t pid)
{
    for (size_t i = 0; i < roster->count; i++)
        if (roster->members[i].pid == pid)
            return &roster->members[i];
    return NULL;
}

static void watchdog_reap(struct watchdog *watchdog)
{
    for (;;) {
        siginfo_t child = { 0 };
        waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT);
        /* An enlisted child hides those behind it until its owner has reaped it. */
        watchdog->has_zombies = child.si_pid != 0;
        if (!child.si_pid || roster_find(watchdog->roster, child.si_pid))
            return;
        waitpid(child.si_pid, NULL, 0);
        if (child.si_pid == watchdog->helper)
            watchdog->helper = 0;
    }
}

static void watchdog_on_child(void *context);

static void watchdog_listen(void *context)
{
    struct watchdog *watchdog = context;
    watchdog->reap_rest = NULL;
    loop_on_signal(watchdog->loop, SIGCHLD, watchdog_on_child, watchdog);
    watchdog_reap(watchdog);
}

/* Most signals are for steps, which their owners reap. So after one we stop listening a moment. */
static void watchdog_on_child(void *context)
{
    struct watchdog *watchdog = context;
    loop_on_signal(watchdog->loop, SIGCHLD, NULL, NULL);
    watchdog->reap_rest = loop_after(watchdog->loop, REAP_REST_MS, watchdog_listen, watchdog);
    watchdog_reap(watchdog);
}

struct watchdog *watchdog_start(struct loop *loop, const char *family, struct error *error)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0) {
        error_from_errno(error, "cannot start the watchdog");
        return NULL;
    }
    void *roster = mmap(NULL, sizeof(struct roster), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    struct watchdog *watchdog = NEW(struct watchdog);
    *watchdog = (struct watchdog){ .loop = loop,
                                   .roster = memory_require(roster == MAP_FAILED ? NULL : roster),
                                   .tag_prefix = text_format("%s.%d.", family, (int)getpid()),
                                   .lifeline = ends[1] };
    pid_t helper = fork();
    if (helper == 0)
        helper_run(watchdog, ends[0]);
    if (helper < 0)
        error_from_errno(error, "cannot start the watchdog");
    close(ends[0]);
    if (helper < 0) {
        watchdog_stop(watchdog);
        return NULL;
    }
    watchdog->helper = helper;
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    watchdog_listen(watchdog);
    return watchdog;
}

char *watchdog_new_tag(struct watchdog *watchdog)
{
    return text_format("%s%llu.", watchdog->tag_prefix, (unsigned long long)++watchdog->tag_count);
}

void watchdog_enlist(struct watchdog *watchdog, pid_t pid, bool is_proxy)
{
    struct roster *roster = watchdog->roster;
    if (roster->count == COUNT_OF(roster->members))
        abort();
    roster->members[roster->count] = (struct member){ pid, is_proxy };
    roster->count++;
}

void watchdog_release(struct watchdog *watchdog, pid_t pid)
{
    struct roster *roster = watchdog->roster;
    *roster_find(roster, pid) = roster->members[roster->count - 1];
    roster->count--;
    if (watchdog->has_zombies)
        watchdog_reap(watchdog);
}

static void drain_close(struct drain *drain)
{
    struct watchdog *watchdog = drain->watchdog;
    VECTOR_REMOVE_VALUE(&watchdog->drains, drain);
    loop_unwatch(drain->watch);
    close(drain->fd);
    free(drain);
}

static void drain_read(void *context, unsigned events UNUSED)
{
    struct drain *drain = context;
    char bytes[65536];
    ssize_t size = read(drain->fd, bytes, sizeof bytes);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        drain_close(drain);
}

void watchdog_drain(struct watchdog *watchdog, int fd)
{
    struct drain *drain = NEW(struct drain);
    *drain = (struct drain){ .watchdog = watchdog, .fd = fd };
    drain->watch = loop_watch(watchdog->loop, fd, LOOP_READ, drain_read, drain);
    VECTOR_PUSH(&watchdog->drains, drain);
}

/* Adds the sessions of adopted children. Returns whether there are any. */
static bool watchdog_find_strays(struct watchdog *watchdog, struct process_tree *tree)
{
    watchdog_reap(watchdog);
    struct buffer children = { 0 };
    file_read("/proc/thread-self/children", MEGABYTE, &children, NULL);
    char *rest = children.bytes;
    for (pid_t pid; rest && (pid = (pid_t)strtol(rest, &rest, 10)) > 0;)
        if (pid != watchdog->helper && !roster_find(watchdog->roster, getsid(pid)))
            VECTOR_PUSH(&tree->sessions, getsid(pid));
    buffer_free(&children);
    return tree->sessions.count > 0;
}

bool watchdog_has_strays(struct watchdog *watchdog)
{
    struct process_tree tree = { 0 };
    bool has_any = watchdog_find_strays(watchdog, &tree);
    process_tree_free(&tree);
    return has_any;
}

void watchdog_end_strays(struct watchdog *watchdog)
{
    /* A stray may start another as it dies; one that cannot be killed must not hold us forever. */
    struct process_tree tree = { 0 };
    for (int round = 0; round < 4 && watchdog_find_strays(watchdog, &tree); round++) {
        process_tree_end(&tree, round == 0 ? PROCESS_GRACE_MS : 0);
        process_tree_free(&tree);
        watchdog_reap(watchdog);
    }
}

void watchdog_stop(struct watchdog *watchdog)
{
    if (!watchdog)
        return;
    watchdog_end_strays(watchdog);
    loop_timer_cancel(watchdog->reap_rest);
    loop_on_signal(watchdog->loop, SIGCHLD, NULL, NULL);
    if (watchdog->helper)
        kill(watchdog->helper, SIGKILL);
    while (watchdog->drains.count)
        drain_close(watchdog->drains.items[0]);
    VECTOR_FREE(&watchdog->drains);
    if (watchdog->helper)
        waitpid(watchdog->helper, NULL, 0);
    close(watchdog->lifeline);
    munmap(watchdog->roster, sizeof *watchdog->roster);
    free(watchdog->tag_prefix);
    free(watchdog);
}

void watchdog_end_abandoned(const char *family)
{
    char *prefix = text_format("%s.", family);
    struct process_tree tree = { .tag_prefix = prefix };
    process_tree_end(&tree, 0);
    process_tree_free(&tree);
    free(prefix);
}
