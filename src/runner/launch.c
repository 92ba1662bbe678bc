#include "launch.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "executor.h"
#include "request_transfer.h"
#include "weir/format/bundle.h"
#include "weir/os/files.h"
#include "weir/os/host.h"
#include "weir/os/lock.h"
#include "weir/os/process.h"
#include "weir/os/watchdog.h"
#include "weir/runner/readiness.h"
#include "weir/store/index.h"

#define REPORT_FD 3
#define EXECUTOR_STDERR_FILE "executor.err"

struct hash run_family(const char *run_folder)
{
    char *real = path_resolve(run_folder);
    struct hash family = hash_bytes(real, strlen(real));
    family.hex[16] = '\0';
    free(real);
    return family;
}

void runner_end_abandoned_steps(const struct store *store)
{
    watchdog_end_abandoned(run_family(store_folder(store)).hex);
}

static bool run_is_live(const struct run_entry *run)
{
    enum run_status status = run->header.status;
    return !run->damage && (status == RUN_WAITING || status == RUN_PAUSED ||
                            (status == RUN_RUNNING && run->has_executor));
}

bool overlap_check(const struct workflow *workflow, const struct run_header *own,
                   struct error *error)
{
    if (!workflow->refuses_overlap || !own->path)
        return true;
    struct arena arena = { 0 };
    struct run_entries runs = { 0 };
    bool ok = index_list(&arena, &runs, error);
    VECTOR_EACH (run, &runs)
        if (run_is_live(run) && text_equal(run->header.path, own->path) &&
            !text_equal(run->header.id.text, own->id.text))
            ok = error_set(error, ERROR_CONFLICT,
                           "run %s of this workflow is still %s, and it has overlap: refuse",
                           run->header.id.text, run_status_name(run->header.status));
    VECTOR_FREE(&runs);
    arena_clear(&arena);
    return ok;
}

/* An executor's stderr, and the pipe for its report. */
struct channel {
    char *stderr_path;
    int stderr_fd, report[2];
};

static bool channel_open(struct channel *channel, const char *run_folder, struct error *error)
{
    channel->stderr_path = path_join(run_folder, EXECUTOR_STDERR_FILE);
    channel->stderr_fd =
        open(channel->stderr_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (channel->stderr_fd >= 0 && pipe2(channel->report, O_CLOEXEC) == 0)
        return true;
    error_from_errno(error, "cannot open %s", channel->stderr_path);
    if (channel->stderr_fd >= 0)
        close(channel->stderr_fd);
    free(channel->stderr_path);
    return false;
}

void report_send(enum error_code code, const char *message)
{
    dprintf(REPORT_FD, "%c%s", '0' + code, message);
    close(REPORT_FD);
}

/* Waits for the report and closes the channel. */
static bool channel_await(struct channel *channel, struct error *error)
{
    struct buffer report = { 0 };
    close(channel->stderr_fd);
    close(channel->report[1]);
    for (ssize_t size = 1; size > 0 || (size < 0 && errno == EINTR);) {
        size = read(channel->report[0], buffer_reserve(&report, 4096), 4096);
        buffer_commit(&report, size > 0 ? (size_t)size : 0);
    }
    close(channel->report[0]);
    enum error_code code = report.size ? report.bytes[0] - '0' : ERROR_SYSTEM;
    if (!report.size)
        error_set(error, code, "the run's executor died as it started; see %s",
                  channel->stderr_path);
    else if (code)
        error_set(error, code, "%s", report.bytes + 1);
    buffer_free(&report);
    free(channel->stderr_path);
    return code == ERROR_NONE;
}

static bool request_check_node(const struct workflow *workflow, const char *id, struct error *error)
{
    return !id || workflow_require_node(workflow, id, error);
}

static bool request_check_trust(const struct run_request *request, struct error *error)
{
    if (request->is_trusted || readiness_environment_grants_trust())
        return true;
    struct text_list needs = { 0 };
    readiness_list_trust_needs(request->workflow, &needs);
    bool is_harmless = needs.count == 0;
    if (!is_harmless)
        error_set(error, ERROR_UNTRUSTED, "the workflow is not trusted (%s)", needs.items[0]);
    text_list_free(&needs);
    return is_harmless;
}

/* The files that a workflow carries move into the run, and the inputs that name them follow. */
static bool request_unpack(struct run_request *request, const char *folder, struct error *error)
{
    struct workflow *workflow = request->workflow;
    const char *before = arena_format(workflow->arena, "%s/", workflow->folder);
    if (!workflow->file_count)
        return true;
    if (!bundle_unpack(workflow, folder, error))
        return false;
    struct json *inputs = json_copy(request->inputs);
    for (size_t i = 0; i < workflow->input_count; i++) {
        const struct input *input = &workflow->inputs[i];
        const char *path = json_get_text(inputs, input->name);
        if (input->type == INPUT_FILE && path && text_starts_with(path, before))
            json_set_text(
                inputs, input->name,
                arena_format(workflow->arena, "%s/%s", workflow->folder, path + strlen(before)));
    }
    request->inputs = json_in_arena(workflow->arena, inputs);
    return true;
}

/* Runs in the forked child. A rerun opens the earlier run's store, and SQLite cannot do that safely
 * in a copy of a process that may have it open too: hence the exec. */
static int executor_take_over(const struct run_request *given, struct run_id id, const char *folder)
{
    struct run_request unpacked = *given, *request = &unpacked;
    struct error error = { 0 };
    char *files = path_join(folder, "bundle");
    bool is_unpacked = request_unpack(request, files, &error);
    free(files);
    if (is_unpacked && !request->earlier_run)
        return executor_run_new(request, id);
    if (is_unpacked && request_send(request, &error)) {
        char *program = host_program_path();
        execl(program, program, EXECUTOR_COMMAND, id.text, (char *)NULL);
        error_from_errno(&error, "cannot start %s", program);
        free(program);
    }
    report_send(error.code, error.message);
    error_clear(&error);
    return 1;
}

static bool executor_fork(const struct run_request *request, struct run_id id, const char *folder,
                          struct error *error)
{
    struct channel channel;
    if (!channel_open(&channel, folder, error))
        return false;
    pid_t pid = host_fork_detached(channel.stderr_fd, channel.report[1]);
    if (pid == 0)
        exit(executor_take_over(request, id, folder));
    if (pid < 0)
        error_from_errno(error, "cannot start the run's executor");
    return channel_await(&channel, error);
}

static bool run_create(const struct run_request *request, struct run_id *id, struct error *error)
{
    if (!home_reserve_run(id, error))
        return false;
    char *folder = home_run_folder(id->text);
    struct error cause = { 0 };
    bool has_started = executor_fork(request, *id, folder, &cause);
    if (!has_started) {
        error_set(error, cause.code, "%s", cause.message);
        /* One that died without a word may have stored the run, or have left the reason. */
        if (!strstr(cause.message, EXECUTOR_STDERR_FILE))
            tree_remove(folder, NULL);
    }
    error_clear(&cause);
    free(folder);
    return has_started;
}

/* The lock keeps two launches from each missing the other. */
static bool run_create_alone(const struct run_request *request, struct run_id *id,
                             struct error *error)
{
    char *lock_path = home_path("overlap.lock"), *path = path_resolve(request->workflow->path);
    int lock = home_make(error) ? lock_open(lock_path, error) : -1;
    if (lock >= 0)
        lock_take(lock);
    bool ok = lock >= 0 &&
              overlap_check(request->workflow, &(struct run_header){ .path = path }, error) &&
              run_create(request, id, error);
    if (lock >= 0)
        close(lock);
    free(path);
    free(lock_path);
    return ok;
}

bool runner_start(const struct run_request *request, struct run_id *id, struct error *error)
{
    const struct workflow *workflow = request->workflow;
    if (!request_check_trust(request, error) ||
        !request_check_node(workflow, request->from_node, error) ||
        !request_check_node(workflow, request->only_node, error) ||
        (request->state && !sched_check_state(workflow, request->state, error)))
        return false;
    return workflow->refuses_overlap && workflow->path ? run_create_alone(request, id, error)
                                                       : run_create(request, id, error);
}

/* The caller has the run's store open, which a forked child could not use: hence the exec. */
bool runner_wake(struct store *store, struct error *error)
{
    struct channel channel;
    if (store_wake(store))
        return true;
    if (!channel_open(&channel, store_folder(store), error))
        return false;
    char *program = host_program_path();
    struct process_options options = {
        .argv = (const char *const[]){ program, EXECUTOR_COMMAND, store_run_id(store), NULL },
        .streams = { [STDERR_FILENO] = { .type = PROCESS_FD, .fd = channel.stderr_fd },
                     [REPORT_FD] = { .type = PROCESS_FD, .fd = channel.report[1] } },
    };
    process_start_detached(&options, error);
    free(program);
    return channel_await(&channel, error);
}
