#include "confine.h"

#include <grp.h>
#include <inttypes.h>
#include <strings.h>
#include <unistd.h>

#include "weir/os/files.h"

#define INSIDE_PATH "/usr/bin:/usr/local/bin"

enum { NOBODY = 65534, RUN_MEMORY_MB = 512, COMPILE_MEMORY_MB = 2048, OPEN_FILES = 256 };

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static const struct language languages[] = {
    { .names = NAMES("python", "py", "py3", "python3"),
      .program = "python3",
      .package = "python3",
      .file_name = "main.py",
      .run = "python3 -I -u \"$0\"",
      .print_version = "import sys; print('%d.%d.%d' % sys.version_info[:3])" },
    { .names = NAMES("bash", "sh", "shell"),
      .program = "bash",
      .package = "bash",
      .file_name = "main.sh",
      .run = "bash \"$0\"",
      .print_version = "echo \"${BASH_VERSION%%[!0-9.]*}\"" },
    { .names = NAMES("javascript", "js", "node", "node-js", "node-javascript"),
      .program = "node",
      .package = "nodejs",
      .file_name = "main.js",
      .run = "node \"$0\"",
      .print_version = "console.log(process.versions.node)",
      .reserves_addresses = true },
    { .names = NAMES("c", "gcc"),
      .program = "gcc",
      .package = "gcc",
      .file_name = "main.c",
      .compile = "gcc -O2 -pipe -o main \"$0\" -lm",
      .run = "\"$0\"",
      .print_version = "#include <stdio.h>\nint main(void) { puts(__VERSION__); }" },
    { .names = NAMES("c++", "cpp", "g++"),
      .program = "g++",
      .package = "g++",
      .file_name = "main.cpp",
      .compile = "g++ -O2 -pipe -o main \"$0\"",
      .run = "\"$0\"",
      .print_version = "#include <stdio.h>\nint main(void) { puts(__VERSION__); }" },
};

/* The system's programs and libraries are all that it sees of the host. Each mount costs time for
 * every row, so /dev holds only what programs open, and /dev/shm is /tmp. */
static const char confinement[] =
    "bwrap --unshare-all --unshare-user --disable-userns --uid 65534 --gid 65534 --cap-drop ALL "
    "--die-with-parent --new-session --as-pid-1 --hostname sandbox --clearenv "
    "--setenv PATH " INSIDE_PATH " --setenv HOME /tmp --setenv LANG C.UTF-8 "
    "--setenv MALLOC_ARENA_MAX 2 --setenv OMP_NUM_THREADS 1 "
    "--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 "
    "--ro-bind-try /etc/alternatives /etc/alternatives --proc /proc "
    "--dev-bind /dev/null /dev/null --dev-bind /dev/zero /dev/zero "
    "--dev-bind /dev/urandom /dev/urandom --symlink urandom /dev/random "
    "--symlink /proc/self/fd /dev/fd --symlink fd/0 /dev/stdin --symlink fd/1 /dev/stdout "
    "--symlink fd/2 /dev/stderr --symlink /tmp /dev/shm --size 67108864 --tmpfs /tmp --chdir /tmp "
    "--perms 0555 --file 3";

const struct language *language_find(const char *name, struct error *error)
{
    const struct language *found = NULL;
    for (size_t i = 0; i < COUNT_OF(languages); i++)
        for (const char *const *known = languages[i].names; *known; known++)
            found = strcasecmp(*known, name) == 0 ? &languages[i] : found;
    char *program = found ? path_find_program(found->program, INSIDE_PATH, "/") : NULL;
    if (!found)
        error_set(error, ERROR_UNSUPPORTED,
                  "the local sandbox runs python, bash, javascript, c and c++; for \"%s\" set "
                  "sandbox_url to a Piston server",
                  name);
    else if (!program)
        error_set(error, ERROR_NOT_FOUND, "the sandbox needs /usr/bin/%s: apt install %s",
                  found->program, found->package);
    free(program);
    return program ? found : NULL;
}

struct stage stage_of(const struct sandbox_job *job, const struct language *language, bool compiles)
{
    struct stage stage = { language, compiles, compiles ? job->compile : job->run };
    if (stage.limits.memory_bytes <= 0)
        stage.limits.memory_bytes = (compiles ? COMPILE_MEMORY_MB : RUN_MEMORY_MB) * MEGABYTE;
    return stage;
}

/* A shell is the first process inside. It sets the limits, lets the program be an ordinary child
 * whose use of time and memory reaches us, and takes the rest with it when it exits. dash and bash
 * spell the process limit differently. */
static char *stage_script(const struct stage *stage, const struct sandbox_job *job)
{
    const struct language *language = stage->language;
    int64_t memory_kb = stage->limits.memory_bytes / 1024, processes = job->processes + 1;
    int64_t cpu_seconds = (stage->limits.cpu_ms + 999) / 1000;
    return text_format("exec 6>&2 2>/dev/null; "
                       "{ ulimit -u %" PRId64 " || ulimit -p %" PRId64 "; } && "
                       "ulimit -t %" PRId64 " && ulimit -St %" PRId64
                       " && ulimit -c 0 && ulimit -n %d && "
                       "ulimit -f 131072 && echo >&4 && "
                       "(ulimit -%c %" PRId64 " && exec %s \"$@\" 2>&6 4>&- 5>&- 6>&-)%s; exit",
                       processes, processes, cpu_seconds + 1, cpu_seconds, OPEN_FILES,
                       language->reserves_addresses ? 'd' : 'v', memory_kb,
                       stage->compiles ? language->compile : language->run,
                       stage->compiles ? " && cat main >&5" : "");
}

static void stage_command(struct text_list *argv, const struct stage *stage,
                          const struct sandbox_job *job)
{
    bool is_binary = stage->language->compile && !stage->compiles;
    char *path = text_format("/code/%s", is_binary ? "main" : stage->language->file_name);
    text_list_split(argv, confinement, ' ');
    text_list_add(argv, path);
    text_list_split(argv, "--remount-ro / /bin/sh -c", ' ');
    text_list_give(argv, stage_script(stage, job));
    text_list_give(argv, path);
    JSON_EACH (argument, stage->compiles ? NULL : job->args)
        text_list_add(argv, json_text(argument, ""));
}

/* Started by root, a program would be root to the host and free of the process limit. So root
 * becomes nobody for as long as it takes to make the pipes and spawn; exec drops the saved id. */
static struct process *start_as_nobody(struct loop *loop, const struct process_options *options,
                                       struct error *error)
{
    uid_t user = getuid();
    gid_t group = getgid(), effective_group = getegid();
    int group_count = MAX_OF(getgroups(0, NULL), 0);
    gid_t *groups = NEW_ARRAY(gid_t, group_count);
    struct process *process = NULL;
    if (getgroups(group_count, groups) == group_count && (!group_count || !setgroups(0, NULL)) &&
        !setresgid(NOBODY, NOBODY, effective_group) && !setresuid(NOBODY, NOBODY, 0))
        process = process_start(loop, options, error);
    else
        error_from_errno(error, "the sandbox cannot give up root; run weir as an ordinary user");
    if (setresuid(user, 0, 0) || setresgid(group, effective_group, effective_group))
        abort();
    if (group_count)
        setgroups((size_t)group_count, groups);
    free(groups);
    return process;
}

struct process *stage_spawn(const struct stage *stage, const struct sandbox_run *run,
                            struct process_options options, struct error *error)
{
    struct text_list argv = { 0 };
    stage_command(&argv, stage, &run->job);
    char *search_path = text_format("PATH=%s", getenv("PATH") ? getenv("PATH") : INSIDE_PATH);
    options.argv = (const char *const *)argv.items;
    options.env = (const char *const[]){ search_path, NULL };
    options.folder = "/";
    options.timeout_ms = stage->limits.wall_ms;
    options.grace_ms = -1;
    options.watchdog = run->job.watchdog;
    options.streams[STDIN_FILENO].type = options.streams[FD_PROGRAM].type = PROCESS_INPUT;
    options.streams[STDOUT_FILENO].type = options.streams[STDERR_FILENO].type = PROCESS_OUTPUT;
    options.streams[FD_STARTED].type = PROCESS_OUTPUT;
    options.streams[FD_BINARY].type = stage->compiles ? PROCESS_OUTPUT : PROCESS_UNUSED;
    struct loop *loop = run->lane->sandbox->loop;
    struct process *process = geteuid() == 0 ? start_as_nobody(loop, &options, error)
                                             : process_start(loop, &options, error);
    free(search_path);
    text_list_free(&argv);
    return process;
}
