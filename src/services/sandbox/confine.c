#include "confine.h"

#include <grp.h>
#include <string.h>
#include <unistd.h>

#include "keeper/protocol.h"
#include "language.h"
#include "weir/base/embedded.h"

#define KEEPER_PATH CODE_FOLDER "/keeper"

enum { NOBODY = INSIDE_ID, LARGEST_PAGE = 64 * 1024 };

/* The system's programs and libraries are all that it sees of the host. /dev holds only what
 * programs open, and /dev/shm is /tmp. */
static const char confinement[] =
    "bwrap --unshare-all --unshare-user --cap-drop ALL --die-with-parent --new-session --as-pid-1 "
    "--hostname sandbox --clearenv --setenv PATH " INSIDE_PATH " --setenv HOME /tmp "
    "--setenv LANG C.UTF-8 --setenv MALLOC_ARENA_MAX 2 --setenv OMP_NUM_THREADS 1 "
    "--ro-bind /usr /usr --symlink usr/bin /bin --symlink usr/lib /lib --symlink usr/lib64 /lib64 "
    "--ro-bind-try /etc/alternatives /etc/alternatives --proc /proc "
    "--dev-bind /dev/null /dev/null --dev-bind /dev/zero /dev/zero "
    "--dev-bind /dev/urandom /dev/urandom --symlink urandom /dev/random "
    "--symlink /proc/self/fd /dev/fd --symlink fd/0 /dev/stdin --symlink fd/1 /dev/stdout "
    "--symlink fd/2 /dev/stderr --symlink /tmp /dev/shm";

static void confinement_write_command(struct text_list *argv, size_t keeper_size,
                                      const struct buffer *only_request)
{
    struct keeper_request request = { 0 };
    if (only_request)
        memcpy(&request, only_request->bytes, sizeof request);
    /* A single use cannot seal the code folder, so that has room for nothing more. */
    size_t room = keeper_size + (size_t)request.program_size + 2 * LARGEST_PAGE;
    struct buffer command = { 0 };
    buffer_format(&command, "%s --uid %d --gid %d ", confinement, INSIDE_ID, INSIDE_ID);
    buffer_format(&command, "--size %d --tmpfs /tmp --chdir /tmp ", SCRATCH_BYTES);
    buffer_format(&command, "--size %zu --tmpfs " CODE_FOLDER " ", room);
    buffer_format(&command, "--perms 0555 --file %d " KEEPER_PATH " --remount-ro / ", FD_KEEPER);
    buffer_add_text(&command, only_request ? "--disable-userns " KEEPER_PATH " " KEEPER_SINGLE_USE
                                           : KEEPER_PATH);
    text_list_split(argv, command.bytes, ' ');
    buffer_free(&command);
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

struct process *confinement_start(struct loop *loop, const struct buffer *only_request,
                                  struct process_options options, struct error *error)
{
    struct text_list argv = { 0 };
    const struct embedded_file *keeper = embedded_find("keeper");
    confinement_write_command(&argv, keeper->size, only_request);
    char *search_path = text_format("PATH=%s", getenv("PATH") ? getenv("PATH") : INSIDE_PATH);
    options.argv = (const char *const *)argv.items;
    options.env = (const char *const[]){ search_path, NULL };
    options.folder = "/";
    options.grace_ms = -1;
    options.streams[STDIN_FILENO].type = PROCESS_INPUT;
    options.streams[STDOUT_FILENO].type = options.streams[STDERR_FILENO].type = PROCESS_OUTPUT;
    options.streams[FD_REPORTS].type = options.streams[FD_BINARY].type = PROCESS_OUTPUT;
    options.streams[FD_KEEPER] = (struct process_stream){ .type = PROCESS_INPUT,
                                                          .bytes = keeper->bytes,
                                                          .size = keeper->size };
    struct process *process = geteuid() == 0 ? start_as_nobody(loop, &options, error)
                                             : process_start(loop, &options, error);
    free(search_path);
    text_list_free(&argv);
    if (process) {
        process_close_input(process, FD_KEEPER);
    } else if (error->code == ERROR_NOT_FOUND) {
        error_clear(error);
        error_set(error, ERROR_NOT_FOUND,
                  "the sandbox needs bwrap: apt install bubblewrap, or set sandbox_url to a Piston "
                  "server");
    }
    return process;
}
