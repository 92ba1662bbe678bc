/* Jobs here: a compile stage if the language has one, then a run stage, each confined afresh. */
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "keeper/protocol.h"
#include "language.h"
#include "weir/os/clock.h"
#include "weir/os/signals.h"

struct local_work {
    struct stage stage;
    struct buffer request;
    struct cell *cell;
    int64_t started_ms;
    int overflowed_stream;
    struct buffer streams[FD_BINARY + 1], interleaved;
};

static void work_clear_stage(struct local_work *work)
{
    buffer_free(&work->request);
    for (size_t i = 0; i < COUNT_OF(work->streams); i++)
        buffer_free(&work->streams[i]);
    buffer_free(&work->interleaved);
}

static void take_output(void *context, int stream, const char *bytes, size_t size)
{
    struct sandbox_run *run = context;
    struct local_work *work = run->work;
    struct buffer *kept = &work->streams[stream];
    if (stream == FD_BINARY) {
        buffer_add(kept, bytes, size);
        return;
    }
    size_t room = (size_t)run->job.output_bytes - kept->size;
    if (size > room && !work->overflowed_stream) {
        work->overflowed_stream = stream;
        cell_stop(work->cell);
    }
    size = MIN_OF(size, room);
    buffer_add(kept, bytes, size);
    buffer_add(&work->interleaved, bytes, size);
    if (size && run->job.on_output)
        run->job.on_output(run->job.context, stream, bytes, size);
}

/* A refused allocation leaves no mark but what the program makes of it. */
static bool ran_out_of_memory(const struct local_work *work, const struct process_exit *exit)
{
    static const char *const complaints[] = { "MemoryError",     "bad_alloc",
                                              "out of memory",   "cannot allocate",
                                              "Cannot allocate", "allocation failed",
                                              "memory exhausted" };
    const struct buffer *errors = &work->streams[STDERR_FILENO];
    for (size_t i = 0; i < COUNT_OF(complaints); i++)
        if (memmem(buffer_text(errors), errors->size, complaints[i], strlen(complaints[i])))
            return true;
    return exit->peak_bytes > work->stage.limits.memory_bytes / 4 * 3;
}

static void result_mark_killed(struct json *result, const char *status, const char *message)
{
    json_set_integer(result, "exit_code", SANDBOX_EXIT_NONE);
    json_set_text(result, "signal", "SIGKILL");
    json_set_text(result, "status", status);
    json_set_text(result, "message", message);
}

static void result_mark_failed(struct json *result, const struct local_work *work,
                               const struct process_exit *exit)
{
    int64_t limit_kb = work->stage.limits.memory_bytes / 1024;
    bool is_small = limit_kb < 1024;
    char *message = ran_out_of_memory(work, exit)
                        ? text_format("Memory limit exceeded (%" PRId64 " %s)",
                                      is_small ? limit_kb : limit_kb / 1024, is_small ? "KB" : "MB")
                        : text_format("Exited with error status %d", exit->code);
    json_set_text(result, "status", "RE");
    json_set_text(result, "message", message);
    free(message);
}

static void result_set_output(struct json *result, const char *key, const struct buffer *output)
{
    json_set(result, key, json_new_bytes(buffer_text(output), output->size));
}

static struct json *result_of_exit(const struct local_work *work, const struct process_exit *exit)
{
    struct json *result = result_new(exit->code);
    result_set_output(result, "stdout", &work->streams[STDOUT_FILENO]);
    result_set_output(result, "stderr", &work->streams[STDERR_FILENO]);
    result_set_output(result, "output", &work->interleaved);
    json_set_integer(result, "wall_time", clock_steady_ms() - work->started_ms);
    /* Killing the sandbox loses the count of what ran inside it. */
    if (!exit->signal) {
        json_set_integer(result, "cpu_time", exit->cpu_ms);
        json_set_integer(result, "memory", exit->peak_bytes);
    }
    /* The kernel signals by its own count of ticks, which may run ahead of what it reports. */
    bool is_out_of_time = exit->code == 128 + SIGXCPU || exit->cpu_ms > work->stage.limits.cpu_ms;
    if (work->overflowed_stream == STDOUT_FILENO)
        result_mark_killed(result, "OL", "stdout length exceeded");
    else if (work->overflowed_stream == STDERR_FILENO)
        result_mark_killed(result, "EL", "stderr length exceeded");
    else if (exit->timed_out)
        result_mark_killed(result, "TO", "Time limit exceeded (wall clock)");
    else if (is_out_of_time)
        result_mark_killed(result, "TO", "Time limit exceeded");
    else if (exit->code)
        result_mark_failed(result, work, exit);
    return result;
}

static void finish_with_fault(struct sandbox_run *run, struct error *error)
{
    sandbox_finish(run, outcome_of_fault(error->message, 1));
    error_clear(error);
}

static void start_stage(struct sandbox_run *run, const char *program, size_t size);

static void take_exit(void *context, const struct process_exit *exit)
{
    struct sandbox_run *run = context;
    struct local_work *work = run->work;
    work->cell = NULL;
    if (exit->fault) {
        sandbox_finish(run, outcome_of_fault(exit->fault, 1));
        return;
    }
    struct json *result = result_of_exit(work, exit);
    if (work->stage.compiles && !json_get_text(result, "status")) {
        size_t size = work->streams[FD_BINARY].size;
        char *binary = buffer_take(&work->streams[FD_BINARY]);
        json_free(result);
        work->stage = stage_of(&run->job, work->stage.language, false);
        start_stage(run, binary, size);
        free(binary);
        return;
    }
    if (work->stage.compiles)
        result_blame_compiler(result);
    sandbox_finish(run, (struct sandbox_outcome){ .result = result });
}

static void start_stage(struct sandbox_run *run, const char *program, size_t size)
{
    struct local_work *work = run->work;
    struct cell_stage stage = { .request = &work->request,
                                .timeout_ms = work->stage.limits.wall_ms,
                                .watchdog = run->job.watchdog,
                                .on_output = take_output,
                                .on_exit = take_exit,
                                .context = run };
    struct error error = { 0 };
    work_clear_stage(work);
    stage_write_request(&work->request, &work->stage, &run->job, program, size);
    work->started_ms = clock_steady_ms();
    work->cell = cell_run(&run->lane->sandbox->cells, &stage, &error);
    if (!work->cell)
        finish_with_fault(run, &error);
}

static void bubblewrap_start(struct sandbox_run *run)
{
    struct local_work *work = run->work = NEW(struct local_work);
    struct error error = { 0 };
    const struct language *language = language_find(run->job.language, &error);
    if (!language) {
        finish_with_fault(run, &error);
        return;
    }
    work->stage = stage_of(&run->job, language, language->compile != NULL);
    start_stage(run, run->job.code, strlen(run->job.code));
}

static void bubblewrap_release(void *context)
{
    struct local_work *work = context;
    cell_destroy(work->cell);
    work_clear_stage(work);
    free(work);
}

static void keep_outcome(void *kept, struct sandbox_outcome outcome)
{
    *(struct sandbox_outcome *)kept = outcome;
}

/* Runs a program of our own under generous limits, and waits. */
static struct sandbox_outcome run_trial(const char *language, const char *code)
{
    static const struct sandbox_limits limits = { .wall_ms = 30000, .cpu_ms = 30000 };
    struct sandbox_outcome outcome = { 0 };
    struct sandbox_job job = { .language = language,
                               .code = code,
                               .compile = limits,
                               .run = limits,
                               .output_bytes = MEGABYTE,
                               .processes = 64,
                               .on_done = keep_outcome,
                               .context = &outcome };
    struct sigaction earlier = sigpipe_ignore();
    struct loop *loop = loop_new();
    struct sandbox *sandbox = sandbox_new(loop);
    sandbox->cells.is_single_use = true;
    sandbox_submit(sandbox, &job);
    while (!outcome.result)
        loop_turn(loop, -1);
    sandbox_free(sandbox);
    loop_free(loop);
    sigpipe_restore(&earlier);
    return outcome;
}

static bool bubblewrap_check(const struct sandbox_job *job, struct error *error)
{
    const struct language *language = language_find(job->language, error);
    if (!language)
        return false;
    bool takes_any = text_equal(job->version, "*");
    struct sandbox_outcome trial =
        takes_any ? run_trial("bash", ":") : run_trial(job->language, language->print_version);
    char *version = text_trimmed(json_get_text(trial.result, "stdout"));
    const char *fault = json_get_text(trial.result, "message");
    bool is_ready = false;
    if (fault)
        error_set(error, ERROR_UNSUPPORTED, "%s", fault);
    else if (!version_in_range(version, job->version))
        error_set(error, ERROR_NOT_FOUND,
                  "the local sandbox has %s %s, not %s; change version, or set sandbox_url to a "
                  "Piston server",
                  job->language, version, job->version);
    else
        is_ready = true;
    free(version);
    json_free(trial.result);
    return is_ready;
}

const struct sandbox_backend bubblewrap_backend = {
    .start = bubblewrap_start,
    .release = bubblewrap_release,
    .check = bubblewrap_check,
};
