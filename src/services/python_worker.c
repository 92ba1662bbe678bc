#include "weir/services/python_worker.h"

#include <string.h>
#include <unistd.h>

#include "python_program.h"
#include "weir/services/process_result.h"

#define NO_OWNER (-1)
/* Past this, sending the whole state again is likely to be cheaper. */
#define MOST_UNSENT_CHANGES (4 * MEGABYTE)
#define EXIT_PATIENCE_MS 1000

struct python_worker {
    struct loop *loop;
    struct launched *process;
    void (*on_gone)(void *context);
    void *context;
    struct loop_timer *timer; /* The call's timeout, the wait for another, or for an exit. */
    struct buffer line;       /* The unfinished end of stdout. */
    bool has_tools, is_stopping, has_timed_out, is_remote, is_queued;
    struct json *env; /* As it was last sent. */
    int32_t state_owner;
    struct buffer unsent_changes;

    struct python_request request; /* Only its callbacks stay valid; done is NULL when idle. */
    struct task_result result;
    int64_t timeout_ms;
    bool is_step;
};

static void worker_print(struct python_worker *worker, enum log_stream stream, const char *bytes,
                         size_t size)
{
    if (worker->request.done && size)
        worker->request.on_print(worker->request.context, stream, bytes, size);
}

static void worker_clear_timer(struct python_worker *worker)
{
    loop_timer_cancel(worker->timer);
    worker->timer = NULL;
}

static void worker_kill(void *context)
{
    struct python_worker *worker = context;
    worker->timer = NULL;
    worker->has_timed_out = worker->is_stopping = true;
    launched_cancel(worker->process);
}

static void worker_start_timeout(struct python_worker *worker)
{
    if (worker->timeout_ms > 0 && !worker->is_queued)
        worker->timer = loop_after(worker->loop, worker->timeout_ms, worker_kill, worker);
}

static void worker_on_queue(void *context, bool is_queued, const char *note)
{
    struct python_worker *worker = context;
    worker->is_queued = is_queued;
    if (!worker->request.done)
        return;
    worker->request.on_queue(worker->request.context, is_queued, note);
    worker_start_timeout(worker);
}

static void worker_retire(void *context)
{
    struct python_worker *worker = context;
    worker->timer = NULL;
    python_worker_stop(worker);
}

static void worker_end_call(struct python_worker *worker)
{
    struct python_request request = worker->request;
    struct task_result result = worker->result;
    worker_clear_timer(worker);
    worker->request.done = NULL;
    worker->result = TASK_RESULT_EMPTY;
    if (launched_is_stale(worker->process))
        python_worker_stop(worker);
    else if (worker->is_remote && !worker->is_stopping)
        worker->timer = loop_after(worker->loop, LAUNCHER_LINGER_MS, worker_retire, worker);
    request.done(request.context, &result);
}

static void worker_take_value(struct python_worker *worker, struct json *value, const char *bytes,
                              size_t size)
{
    const char *text =
        json_type(value) == JSON_NULL && worker->is_step ? "" : json_text(value, NULL);
    struct payload *body = text ? payload_from_text(text) : payload_from_bytes(bytes, size);
    VECTOR_PUSH(&worker->result.outputs, (struct message){ .body = body, .role = ROLE_ASSISTANT });
    worker->result.data = value;
}

static void worker_take_failure(struct python_worker *worker, struct json *failure)
{
    const char *trace = json_text(json_get(failure, "trace"), "");
    worker_print(worker, LOG_STDERR, trace, strlen(trace));
    worker->result.failed = true;
    worker->result.error = text_copy(json_get_text(failure, "error"));
    worker->result.error_output = text_copy(trace);
    json_free(failure);
}

/* line is a reply without its mark and newline. */
static void worker_take_reply(struct python_worker *worker, const char *line, size_t size)
{
    if (!worker->request.done || worker->is_stopping || size == 0)
        return;
    /* What the function printed was written before its reply, but to another pipe. */
    launched_read_stderr(worker->process);
    struct error error = { 0 };
    struct json *value = NULL;
    if (size > PAYLOAD_READ_LIMIT)
        error_set(&error, ERROR_LIMIT, "it is over the limit of %zu MB",
                  PAYLOAD_READ_LIMIT / MEGABYTE);
    else
        value = json_parse_reply(line + 1, size - 1, &error);
    if (line[0] == 'A') {
        worker->result.audit = value;
    } else if (!value) {
        worker->result.failed = true;
        worker->result.error = text_format("cannot take the returned value: %s", error.message);
    } else if (line[0] == 'V') {
        worker_take_value(worker, value, line + 1, size - 1);
    } else {
        worker_take_failure(worker, value);
    }
    error_clear(&error);
    if (line[0] != 'A')
        worker_end_call(worker);
}

static void worker_on_output(void *context, int stream, const char *bytes, size_t size)
{
    struct python_worker *worker = context;
    if (stream == STDERR_FILENO) {
        worker_print(worker, LOG_STDOUT, bytes, size);
        return;
    }
    for (const char *newline; (newline = memchr(bytes, '\n', size));) {
        size_t taken = (size_t)(newline - bytes) + 1;
        buffer_add(&worker->line, bytes, taken);
        const char *start = worker->line.bytes, *end = start + worker->line.size;
        const char *mark = memchr(start, PYTHON_REPLY_MARK, worker->line.size);
        worker_print(worker, LOG_STDOUT, start, (size_t)((mark ? mark : end) - start));
        if (mark)
            worker_take_reply(worker, mark + 1, (size_t)(end - mark) - 2);
        buffer_truncate(&worker->line, 0);
        bytes += taken;
        size -= taken;
    }
    buffer_add(&worker->line, bytes, size);
}

static void worker_on_exit(void *context, const struct process_exit *exit)
{
    struct python_worker *worker = context;
    worker->is_stopping = true;
    if (worker->request.done) {
        struct process_exit ending = *exit;
        ending.timed_out = worker->has_timed_out;
        process_result_fill(&worker->result, &ending, worker->timeout_ms);
        if (!ending.timed_out && !ending.was_cancelled && !ending.fault) {
            char *how = worker->result.error;
            worker->result.error =
                text_format("Python %s before the function returned", how ? how : "exited");
            free(how);
        }
        worker->result.failed = true;
        worker_end_call(worker);
    }
    worker_clear_timer(worker);
    worker->on_gone(worker->context);
    buffer_free(&worker->line);
    buffer_free(&worker->unsent_changes);
    json_free(worker->env);
    free(worker);
}

struct python_worker *python_worker_start(struct loop *loop,
                                          const struct python_worker_options *options,
                                          struct error *error)
{
    static const char *const modules[] = { "weir_callables", "weir_state", "weir_worker", NULL };
    struct python_worker *worker = NEW(struct python_worker);
    *worker = (struct python_worker){ .loop = loop,
                                      .on_gone = options->on_gone,
                                      .context = options->context,
                                      .is_remote = options->launcher != NULL,
                                      .state_owner = NO_OWNER,
                                      .result = TASK_RESULT_EMPTY };
    struct text_list argv = { 0 };
    struct buffer input = { 0 };
    python_program_build(options->interpreter, options->import_folder, modules, &argv, &input);
    struct process_options process = {
        .argv = (const char *const *)argv.items,
        .env = options->env,
        .folder = options->folder,
        .streams = { { .type = PROCESS_INPUT },
                     { .type = PROCESS_OUTPUT },
                     { .type = PROCESS_OUTPUT } },
        .watchdog = options->watchdog,
        .on_output = worker_on_output,
        .on_exit = worker_on_exit,
        .context = worker,
    };
    struct placement placement = { options->launcher, options->runs_on, .on_queue = worker_on_queue,
                                   .context = worker };
    worker->process = launched_start(loop, &placement, &process, error);
    if (worker->process) {
        launched_write(worker->process, input.bytes, input.size);
    } else {
        free(worker);
        worker = NULL;
    }
    buffer_free(&input);
    text_list_free(&argv);
    return worker;
}

bool python_worker_is_idle(const struct python_worker *worker)
{
    return !worker->request.done && !worker->is_stopping;
}

void python_worker_note_changes(struct python_worker *worker, int32_t owner,
                                const struct json *changes)
{
    if (owner != worker->state_owner || !changes)
        return;
    if (worker->unsent_changes.size)
        buffer_add_byte(&worker->unsent_changes, ',');
    json_write(&worker->unsent_changes, changes, JSON_COMPACT);
    if (worker->unsent_changes.size > MOST_UNSENT_CHANGES) {
        worker->state_owner = NO_OWNER;
        buffer_free(&worker->unsent_changes);
    }
}

static void request_add(struct buffer *out, const char *key, const struct json *value)
{
    if (!value)
        return;
    buffer_format(out, ",\"%s\":", key);
    json_write(out, value, JSON_COMPACT);
}

static void request_add_text(struct buffer *out, const char *key, const char *text)
{
    if (!text)
        return;
    buffer_format(out, ",\"%s\":", key);
    json_write_text(out, text, strlen(text));
}

static void worker_add_state(struct python_worker *worker, const struct python_request *request,
                             struct buffer *out)
{
    if (request->state_owner != worker->state_owner)
        request_add(out, "state", request->state);
    else if (worker->unsent_changes.size)
        buffer_format(out, ",\"changes\":[%s]", worker->unsent_changes.bytes);
    worker->state_owner = request->state_owner;
    buffer_truncate(&worker->unsent_changes, 0);
}

static void worker_add_env(struct python_worker *worker, const struct json *env, struct buffer *out)
{
    struct json *changes = json_new_object();
    JSON_EACH (variable, env)
        if (!json_equal(variable, json_get(worker->env, json_key(variable))))
            json_add(changes, json_key(variable), json_copy(variable));
    JSON_EACH (variable, worker->env)
        if (!json_get(env, json_key(variable)))
            json_add(changes, json_key(variable), NULL);
    if (json_first(changes)) {
        request_add(out, "env", changes);
        json_free(worker->env);
        worker->env = json_copy(env);
    }
    json_free(changes);
}

void python_worker_call(struct python_worker *worker, const struct python_request *request)
{
    static const char *const types[] = {
        [PYTHON_STEP] = "step", [PYTHON_FUNCTION] = "call", [PYTHON_DESCRIBE] = "describe"
    };
    const struct python_call *call = request->call;
    worker->request = *request;
    worker->timeout_ms = call->timeout_ms;
    worker->is_step = call->type == PYTHON_STEP;

    struct buffer out = { 0 };
    buffer_format(&out, "{\"type\":\"%s\"", types[call->type]);
    request_add_text(&out, "callable", call->callable);
    request_add_text(&out, "path", call->path);
    request_add_text(&out, "state_param", call->state_param);
    request_add(&out, "arguments", call->arguments);
    request_add(&out, "extra_state", call->extra_state);
    request_add(&out, "context", request->tool_context);
    worker_add_env(worker, request->env, &out);
    if (worker->is_step)
        worker_add_state(worker, request, &out);
    else if (!worker->has_tools)
        request_add_text(&out, "tools_source", python_module_source("weir_tools"));
    worker->has_tools |= !worker->is_step;
    buffer_add_text(&out, "}\n");
    launched_write(worker->process, out.bytes, out.size);
    loop_expect_reply(worker->loop);
    buffer_free(&out);
    worker_clear_timer(worker);
    worker_start_timeout(worker);
    if (worker->is_queued)
        request->on_queue(request->context, true, NULL);
}

void python_worker_stop(struct python_worker *worker)
{
    if (worker->is_stopping)
        return;
    worker->is_stopping = true;
    worker_clear_timer(worker);
    if (worker->request.done) {
        launched_cancel(worker->process);
        return;
    }
    launched_close_input(worker->process);
    worker->timer = loop_after(worker->loop, EXIT_PATIENCE_MS, worker_kill, worker);
}
