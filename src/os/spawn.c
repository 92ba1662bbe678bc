#include "spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h> /* NOLINT(readability-duplicate-include): the system's, not ours. */
#include <sys/wait.h>
#include <unistd.h>

#include "process_tree.h"
#include "weir/os/files.h"

#define FALLBACK_PATH "/usr/local/bin:/usr/bin:/bin"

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

static void actions_add_streams(posix_spawn_file_actions_t *actions,
                                const int fds[PROCESS_STREAM_COUNT])
{
    /* A low descriptor is first moved past all others, or an earlier copy would overwrite it. */
    int spare = PROCESS_STREAM_COUNT, sources[PROCESS_STREAM_COUNT], end = STDERR_FILENO + 1;
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++)
        spare = MAX_OF(spare, fds[i] + 1);
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++) {
        sources[i] = fds[i];
        if (fds[i] >= 0 && fds[i] < i)
            posix_spawn_file_actions_adddup2(actions, fds[i], sources[i] = spare++);
        if (fds[i] >= 0)
            end = MAX_OF(end, i + 1);
    }
    for (int i = 0; i < end; i++) {
        if (sources[i] >= 0)
            posix_spawn_file_actions_adddup2(actions, sources[i], i);
        else if (i <= STDERR_FILENO)
            posix_spawn_file_actions_addopen(actions, i, "/dev/null", O_RDWR, 0);
        else
            posix_spawn_file_actions_addclose(actions, i);
    }
    posix_spawn_file_actions_addclosefrom_np(actions, end);
}

static void attributes_make_fresh(posix_spawnattr_t *attributes)
{
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(attributes);
    posix_spawnattr_setsigdefault(attributes, &all);
    posix_spawnattr_setsigmask(attributes, &none);
    posix_spawnattr_setflags(attributes,
                             POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSID);
}

static void spawn_explain(const struct process_options *options, int number, struct error *error)
{
    const char *name = options->argv[0];
    if (options->folder && !folder_exists(options->folder)) {
        error_set(error, ERROR_INVALID, "cannot start %s: no folder %s", name, options->folder);
    } else if (number == E2BIG) {
        error_set(error, ERROR_LIMIT,
                  "cannot start %s: an argument or variable is over 128 KB; pass it on stdin or in "
                  "a file",
                  name);
    } else {
        errno = number;
        error_from_errno(error, "cannot start %s", name);
    }
}

pid_t spawn_child(const struct process_options *options, const int fds[PROCESS_STREAM_COUNT],
                  const char *tag, struct error *error)
{
    char *program = options_find_program(options, error);
    if (!program)
        return -1;
    char *tag_line = tag ? text_format(PROCESS_TAG_NAME "=%s", tag) : NULL;
    const char **env = env_with_line(options_env(options), tag_line);
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_t actions;
    attributes_make_fresh(&attributes);
    posix_spawn_file_actions_init(&actions);
    actions_add_streams(&actions, fds);
    if (options->folder)
        posix_spawn_file_actions_addchdir_np(&actions, options->folder);

    pid_t pid;
    int number = posix_spawn(&pid, program, &actions, &attributes, (char *const *)options->argv,
                             (char *const *)env);
    if (number)
        spawn_explain(options, number, error);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    free((void *)env);
    free(tag_line);
    free(program);
    return number ? -1 : pid;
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
