#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process_tree.h"
#include "weir/os/files.h"
#include "weir/os/signals.h"

#define FALLBACK_PATH "/usr/local/bin:/usr/bin:/bin"
#define CHILD_STACK_SIZE (32 * 1024)
/* For code on that stack, which is left without returning. */
#define IN_CHILD __attribute__((no_sanitize("address")))

static const char *const *options_env(const struct process_options *options)
{
    return options->env ? options->env : (const char *const *)environ;
}

static char *options_find_program(const struct process_options *options, struct error *error)
{
    const char *search_path = FALLBACK_PATH, *name = options->argv[0];
    for (const char *const *line = options_env(options); *line; line++)
        if (text_starts_with(*line, "PATH="))
            search_path = *line + sizeof "PATH";
    if (name[0] == '/')
        return text_copy(name);
    char *folder = options->folder && options->folder[0] == '/'
                       ? text_copy(options->folder)
                       : path_resolve(options->folder ? options->folder : ".");
    char *program = path_find_program(name, search_path, folder);
    free(folder);
    if (!program)
        error_set(error, ERROR_NOT_FOUND, "program \"%s\" not found", name);
    return program;
}

/* Borrows the lines; free only the array. */
static const char **env_with_line(const char *const *env, const char *tag_line)
{
    VECTOR(const char *) lines = { 0 };
    for (; *env; env++)
        if (!tag_line || !text_starts_with(*env, PROCESS_TAG_NAME "="))
            VECTOR_PUSH(&lines, *env);
    VECTOR_PUSH(&lines, tag_line);
    VECTOR_PUSH(&lines, NULL);
    return lines.items;
}

/* Until its exec the child runs in our memory, while we wait, so it makes system calls only. */
struct child {
    const char *program, *folder;
    const char *const *argv, *const *env;
    const int *fds;
    const sigset_t *signals;
    int failure; /* Its errno. */
};

IN_CHILD static bool child_place_streams(const int fds[PROCESS_STREAM_COUNT])
{
    int sources[PROCESS_STREAM_COUNT], end = 0;
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++) {
        sources[i] = fds[i];
        if (fds[i] < 0 && i > STDERR_FILENO)
            continue;
        int fd = fds[i] < 0 ? open("/dev/null", O_RDWR) : fds[i];
        /* A low descriptor is first moved past the others, or a copy could overwrite it. */
        bool is_low = fd >= 0 && fd < PROCESS_STREAM_COUNT;
        sources[i] = is_low ? fcntl(fd, F_DUPFD, PROCESS_STREAM_COUNT) : fd;
        if (sources[i] < 0)
            return false;
        end = i + 1;
    }
    for (int i = 0; i < end; i++) {
        if (sources[i] < 0)
            close(i);
        else if (dup2(sources[i], i) < 0)
            return false;
    }
    closefrom(end);
    return true;
}

IN_CHILD static int child_run(void *context)
{
    struct child *child = context;
    setsid();
    signals_make_fresh(child->signals);
    if (child_place_streams(child->fds) && (!child->folder || chdir(child->folder) == 0))
        execve(child->program, (char *const *)child->argv, (char *const *)child->env);
    child->failure = errno;
    return 127;
}

/* posix_spawn would also map a stack, and make a call for every signal and descriptor: together
 * 5% of a short step. */
static pid_t child_start(struct child *child)
{
    _Alignas(16) char stack[CHILD_STACK_SIZE];
    sigset_t all, earlier;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &earlier);
    pid_t pid = clone(child_run, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, child);
    if (pid < 0)
        child->failure = errno;
    else if (child->failure)
        waitpid(pid, NULL, 0);
    sigprocmask(SIG_SETMASK, &earlier, NULL);
    return child->failure ? -1 : pid;
}

void process_explain_failure(const char *name, int number, struct error *error)
{
    errno = number;
    if (number == E2BIG)
        error_set(error, ERROR_LIMIT,
                  "cannot start %s: an argument or variable is over 128 KB; pass it on stdin or in "
                  "a file",
                  name);
    else
        error_from_errno(error, "cannot start %s", name);
}

static void spawn_explain(const struct process_options *options, int number, struct error *error)
{
    const char *name = options->argv[0];
    if (options->folder && !folder_exists(options->folder))
        error_set(error, ERROR_INVALID, "cannot start %s: no folder %s", name, options->folder);
    else
        process_explain_failure(name, number, error);
}

pid_t spawn_child(const struct process_options *options, const int fds[PROCESS_STREAM_COUNT],
                  const char *tag, struct error *error)
{
    char *program = options_find_program(options, error);
    if (!program)
        return -1;
    char *tag_line = tag ? text_format(PROCESS_TAG_NAME "=%s", tag) : NULL;
    const char **env = env_with_line(options_env(options), tag_line);
    struct child child = { .program = program,
                           .folder = options->folder,
                           .argv = options->argv,
                           .env = env,
                           .fds = fds,
                           .signals = signals_in_use() };
    pid_t pid = child_start(&child);
    if (pid < 0)
        spawn_explain(options, child.failure, error);
    free((void *)env);
    free(tag_line);
    free(program);
    return pid;
}

bool process_start_detached(const struct process_options *options, struct error *error)
{
    int fds[PROCESS_STREAM_COUNT];
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++)
        fds[i] = options->streams[i].type == PROCESS_FD ? options->streams[i].fd : -1;
    /* The go-between exits at once, so that the program never becomes our zombie. */
    pid_t go_between = fork();
    if (go_between == 0)
        _exit(spawn_child(options, fds, NULL, NULL) < 0);
    if (go_between < 0)
        return error_from_errno(error, "cannot start %s", options->argv[0]);
    int status = 0;
    while (waitpid(go_between, &status, 0) < 0 && errno == EINTR)
        continue;
    return status == 0 || error_set(error, ERROR_SYSTEM, "cannot start %s", options->argv[0]);
}
