#include "cell.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>
#include <utlist.h>

#include "confine.h"
#include "keeper/protocol.h"
#include "weir/base/text.h"
#include "weir/os/host.h"

enum { IDLE_MS = 2000, DESCRIPTORS_OF_CELL = 7, SPARE_DESCRIPTORS = 64 };

struct cell {
    struct cell_pool *pool;
    struct process *process;
    struct loop_timer *timer;   /* The stage's timeout, or the end of an idle cell. */
    struct cell_stage stage;    /* Its request is NULL while the cell is idle. */
    struct buffer early_errors; /* Before the stage is known to run, these may be the sandbox's. */
    int exec_failure;           /* An errno. */
    bool is_single_use, was_used;
    bool has_started, is_stopping, timed_out;
    struct cell *prev, *next;
};

static void cell_set_timer(struct cell *cell, int64_t delay_ms, void (*fire)(void *))
{
    loop_timer_cancel(cell->timer);
    cell->timer = loop_after(cell->pool->loop, delay_ms, fire, cell);
}

void cell_destroy(struct cell *cell)
{
    if (!cell)
        return;
    if (!cell->stage.request)
        DL_DELETE(cell->pool->idle, cell);
    process_destroy(cell->process);
    loop_timer_cancel(cell->timer);
    buffer_free(&cell->early_errors);
    free(cell);
}

void cell_stop(struct cell *cell)
{
    cell->is_stopping = true;
    process_cancel(cell->process);
}

static void cell_time_out(void *context)
{
    struct cell *cell = context;
    cell->timer = NULL;
    cell->timed_out = !cell->is_stopping;
    cell_stop(cell);
}

/* The keeper exits at the end of its requests. */
static void cell_dismiss(void *context)
{
    struct cell *cell = context;
    cell->timer = NULL;
    cell->is_stopping = true;
    process_close_input(cell->process, STDIN_FILENO);
}

static void cell_take_start(struct cell *cell)
{
    cell->has_started = true;
    cell->pool->is_single_use |= cell->is_single_use && !cell->was_used;
    if (cell->early_errors.size)
        cell->stage.on_output(cell->stage.context, STDERR_FILENO, cell->early_errors.bytes,
                              cell->early_errors.size);
    buffer_free(&cell->early_errors);
}

static void cell_take_end(struct cell *cell, const struct keeper_report *report)
{
    static const int outputs[] = { STDOUT_FILENO, STDERR_FILENO, FD_BINARY };
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        process_read_now(cell->process, outputs[i]);
    if (!cell->has_started)
        process_cancel(cell->process);
    if (!cell->has_started || cell->is_stopping)
        return;
    struct cell_stage stage = cell->stage;
    cell->stage.request = NULL;
    cell->was_used = true;
    cell->is_stopping = cell->is_single_use;
    DL_PREPEND(cell->pool->idle, cell);
    cell_set_timer(cell, IDLE_MS, cell_dismiss);
    struct error error = { 0 };
    if (cell->exec_failure)
        process_explain_failure("the program", cell->exec_failure, &error);
    struct process_exit exit = { .code = report->code,
                                 .cpu_ms = report->cpu_ms,
                                 .peak_bytes = report->peak_bytes,
                                 .fault = error.message };
    stage.on_exit(stage.context, &exit);
    error_clear(&error);
}

static void cell_take_reports(struct cell *cell, const char *bytes, size_t size)
{
    struct keeper_report report;
    for (size_t at = 0; at + sizeof report <= size; at += sizeof report) {
        memcpy(&report, bytes + at, sizeof report);
        if (report.news == KEEPER_ENDED) {
            cell_take_end(cell, &report);
            return;
        }
        if (report.news == KEEPER_NO_EXEC)
            cell->exec_failure = report.code;
        else
            cell_take_start(cell);
    }
}

static void cell_take_output(void *context, int stream, const char *bytes, size_t size)
{
    struct cell *cell = context;
    if (!cell->stage.request)
        return;
    if (stream == FD_REPORTS)
        cell_take_reports(cell, bytes, size);
    else if (stream == STDERR_FILENO && !cell->has_started)
        buffer_add(&cell->early_errors, bytes, size);
    else
        cell->stage.on_output(cell->stage.context, stream, bytes, size);
}

static void cell_take_exit(void *context, const struct process_exit *exit);

static bool cell_open(struct cell *cell, bool is_single_use, struct error *error)
{
    struct process_options options = { .watchdog = cell->stage.watchdog,
                                       .on_output = cell_take_output,
                                       .on_exit = cell_take_exit,
                                       .context = cell };
    cell->is_single_use = is_single_use;
    cell->process = confinement_start(cell->pool->loop, is_single_use ? cell->stage.request : NULL,
                                      options, error);
    return cell->process != NULL;
}

static void cell_send_request(struct cell *cell)
{
    cell->has_started = false;
    cell->exec_failure = 0;
    buffer_free(&cell->early_errors);
    process_write(cell->process, STDIN_FILENO, cell->stage.request->bytes,
                  cell->stage.request->size);
}

/* For a stage that never started. False, with error filled, if there is no other way to try. */
static bool cell_try_again(struct cell *cell, struct error *error)
{
    if (cell->is_single_use) {
        char *said = text_trimmed(buffer_text(&cell->early_errors));
        error_set(error, ERROR_SYSTEM,
                  "the code cannot be confined here, so it was not run (%s). bubblewrap 0.8 or "
                  "later needs user namespaces: see the sysctls user.max_user_namespaces, "
                  "kernel.unprivileged_userns_clone and "
                  "kernel.apparmor_restrict_unprivileged_userns, or set sandbox_url to a Piston "
                  "server",
                  *said ? said : "bwrap gave no reason");
        free(said);
        return false;
    }
    if (!cell_open(cell, true, error))
        return false;
    cell_send_request(cell);
    return true;
}

static void cell_take_exit(void *context, const struct process_exit *exit)
{
    struct cell *cell = context;
    struct cell_stage stage = cell->stage;
    struct error error = { 0 };
    cell->process = NULL;
    if (stage.request && !cell->has_started && !cell->is_stopping && cell_try_again(cell, &error))
        return;
    struct process_exit end = {
        .code = exit->code, .signal = SIGKILL, .timed_out = cell->timed_out, .fault = error.message
    };
    cell_destroy(cell);
    if (stage.request)
        stage.on_exit(stage.context, &end);
    error_clear(&error);
}

static struct cell *pool_take_idle(struct cell_pool *pool)
{
    for (struct cell *cell = pool->idle; cell; cell = cell->next) {
        if (!cell->is_stopping) {
            DL_DELETE(pool->idle, cell);
            return cell;
        }
    }
    return NULL;
}

int cells_most_at_once(void)
{
    return (host_most_open_files() - SPARE_DESCRIPTORS) / DESCRIPTORS_OF_CELL;
}

struct cell *cell_run(struct cell_pool *pool, const struct cell_stage *stage, struct error *error)
{
    struct cell *cell = pool_take_idle(pool);
    if (!cell)
        cell = NEW(struct cell);
    cell->pool = pool;
    cell->stage = *stage;
    if (!cell->process && !cell_open(cell, pool->is_single_use, error)) {
        cell_destroy(cell);
        return NULL;
    }
    cell_send_request(cell);
    cell_set_timer(cell, stage->timeout_ms, cell_time_out);
    return cell;
}

void cell_pool_clear(struct cell_pool *pool)
{
    /* So that they end together, and are not waited for one by one. */
    for (struct cell *cell = pool->idle; cell; cell = cell->next)
        process_close_input(cell->process, STDIN_FILENO);
    while (pool->idle)
        cell_destroy(pool->idle);
}
