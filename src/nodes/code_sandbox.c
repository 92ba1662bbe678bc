/* The code-sandbox kind: runs untrusted code, once or for every row of a dataset. */
#include <string.h>
#include <unistd.h>

#include "code_sandbox_rows.h"
#include "config_checks.h"
#include "fenced_code.h"
#include "weir/nodes/registry.h"
#include "weir/services/sandbox.h"

#define LIMIT_FIELD(name, default_value, text)                                                     \
    {                                                                                              \
        .key = (name), .type = FIELD_INTEGER, .default_text = (default_value), .minimum = 1,       \
        .maximum = 1e12, .is_advanced = true, .help = (text)                                       \
    }

static const struct field sandbox_fields[] = {
    { .key = "language",
      .type = FIELD_TEXT,
      .required = true,
      .choices = (const char *const[]){ "python", "bash", "javascript", "c", "c++", NULL },
      .help = "One of these five here; on Piston, any that the server has." },
    { .key = "code",
      .type = FIELD_CODE,
      .is_multiline = true,
      .help = "The program. Without it: the item, else the last input or its first fenced block." },
    { .key = "dataset",
      .type = FIELD_TEMPLATE,
      .help = "A CSV, TSV, JSON Lines or JSON file with a program in each row." },
    { .key = "target_column", .type = FIELD_TEXT, .help = "The dataset's column of programs." },
    { .key = "name", .type = FIELD_TEXT, .help = "The column to add, with each row's result." },
    { .key = "output",
      .type = FIELD_TEMPLATE,
      .help = "A file for the rows: .csv, .tsv, .json, else JSON Lines." },
    { .key = "sandbox_url",
      .type = FIELD_TEXT,
      .help = "A Piston server. Without it, the code runs here under bubblewrap." },
    { .key = "version",
      .type = FIELD_TEXT,
      .default_text = "*",
      .is_advanced = true,
      .help = "The language's version, or a range such as 3.x." },
    { .key = "stdin",
      .type = FIELD_CODE,
      .is_multiline = true,
      .is_advanced = true,
      .help = "What the program reads. With code, by default the item or the node's messages." },
    { .key = "args",
      .type = FIELD_NAME,
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "The program's arguments." },
    { .key = "python_packages",
      .type = FIELD_NAME,
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "The packages that the runtime is meant to have. Nothing is installed." },
    LIMIT_FIELD("run_timeout", "3000", "Wall time to run, in milliseconds."),
    LIMIT_FIELD("run_cpu_time", "3000", "CPU time to run, in milliseconds."),
    LIMIT_FIELD("compile_timeout", "10000", "Wall time to compile, in milliseconds."),
    LIMIT_FIELD("compile_cpu_time", "3000", "CPU time to compile, in milliseconds."),
    LIMIT_FIELD("run_memory_limit", NULL,
                "Bytes of memory to run; here 512 MB a process if unset."),
    LIMIT_FIELD("compile_memory_limit", NULL, "Bytes of memory to compile; here 2 GB if unset."),
    LIMIT_FIELD("output_limit", "1048576", "Here: bytes of stdout, and of stderr."),
    LIMIT_FIELD("process_limit", "64", "Here: processes and threads at once."),
};

struct sandbox_work {
    struct arena arena;
    struct sandbox_run *run;
};

static bool is_expanded_later(const char *text)
{
    return text && strstr(text, "${");
}

static void sandbox_describe(const struct node *node, struct buffer *out)
{
    const char *column = json_get_text(node->config, "target_column");
    buffer_format(out, "sandbox %s", json_text(json_get(node->config, "language"), ""));
    if (column)
        buffer_format(out, " [%s]", column);
}

static void refuse_key(struct problems *problems, const struct node *node, const char *key,
                       const char *reason)
{
    problems_add(problems, ERROR_INVALID, node_config_pos(node, key), "%s %s", key, reason);
}

static void validate_dataset(const struct node *node, struct problems *problems)
{
    static const char *const needed[] = { "target_column", "dataset", "name" };
    const struct json *config = node->config;
    if (!json_get(config, "target_column") && !json_get(config, "dataset")) {
        if (json_get(config, "output"))
            refuse_key(problems, node, "output", "needs a dataset and its target_column");
        return;
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (text_is_blank(json_get_text(config, needed[i])))
            refuse_key(problems, node, needed[i], "is needed to run a dataset");
    if (json_get(config, "code"))
        refuse_key(problems, node, "code", "cannot go with a dataset, whose rows are the code");
    if (node->each)
        refuse_key(problems, node, "dataset", "cannot go with each, as it runs every row already");
}

static void sandbox_validate(const struct node *node, struct problems *problems)
{
    struct arena arena = { 0 };
    struct error error = { 0 };
    struct sandbox_job job = sandbox_job_of_config(&arena, node->config);
    const struct json *packages = json_get(node->config, "python_packages");
    if (!*job.language && json_get(node->config, "language"))
        refuse_key(problems, node, "language", "may not be blank");
    if (!is_expanded_later(job.url) && !sandbox_check_address(&job, &error))
        error_place(&error, node_config_pos(node, "sandbox_url"));
    problems_take(problems, &error);
    if (job.url && node->runs_on)
        refuse_key(problems, node, "sandbox_url", "cannot go with runs_on: choose one place");
    if (packages && !is_expanded_later(job.language) && !text_equal(job.language, "python"))
        refuse_key(problems, node, "python_packages", "needs language: python");
    else if (json_first(packages) && text_equal(job.version, "*"))
        refuse_key(problems, node, "python_packages",
                   "needs the version of the runtime that has them, not *");
    validate_dataset(node, problems);
    arena_clear(&arena);
}

static void sandbox_needs(const struct workflow *workflow UNUSED, const struct node *node,
                          struct need_list *needs)
{
    static const struct {
        const char *key;
        enum need_type type;
    } keys[] = {
        { "sandbox_url", NEED_NETWORK },
        { "dataset", NEED_DATA_FILE },
        { "output", NEED_OUTPUT_FILE },
    };
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *name = json_get_text(node->config, keys[i].key);
        if (!text_is_blank(name))
            need_add_at(needs, node, keys[i].key, (struct need){ keys[i].type, .name = name });
    }
    if (text_is_blank(json_get_text(node->config, "sandbox_url")))
        need_add_at(needs, node, "language",
                    (struct need){ NEED_PROGRAM, .name = "bwrap", .is_optional = true });
}

static void sandbox_probe(const struct workflow *workflow, const struct node *node,
                          const struct json *config, struct problems *problems)
{
    struct arena arena = { 0 };
    struct error error = { 0 };
    struct sandbox_job job = sandbox_job_of_config(&arena, config);
    if (!node->runs_on && !sandbox_check(&job, &error))
        error_place(&error, node_config_pos(node, job.url ? "sandbox_url" : "language"));
    problems_take(problems, &error);
    /* An earlier step may yet write the dataset. */
    const char *dataset = json_get_text(config, "dataset");
    if (dataset && !node->in.count && !strchr(dataset, '{') &&
        !sandbox_dataset_check(config, workflow->folder, &error))
        error_place(&error, node_config_pos(node, "dataset"));
    problems_take(problems, &error);
    arena_clear(&arena);
}

/* null reads as an empty cell. */
static const char *value_as_text(struct arena *arena, const struct json *value)
{
    if (json_type(value) == JSON_NULL)
        return "";
    return arena_adopt(arena, json_print_bare(value, JSON_SPACED), free);
}

static bool job_find_code(struct sandbox_job *job, struct task *task, struct arena *arena,
                          struct error *error)
{
    const char *column = json_get_text(task->config, "target_column");
    job->code = column ? value_as_text(arena, row_find_cell(task->item, column))
                       : json_get_text(task->config, "code");
    if (job->code || (!task->item && !task->inputs.count))
        return true;
    size_t size;
    const char *text =
        task->item ? value_as_text(arena, task->item)
                   : payload_bytes(task->inputs.items[task->inputs.count - 1].body, &size, error);
    if (text)
        job->code = arena_adopt(arena, fenced_code_extract(text), free);
    return text != NULL;
}

static bool write_messages(struct buffer *out, const struct message_list *messages,
                           struct error *error)
{
    VECTOR_EACH (message, messages) {
        size_t size;
        const char *bytes = payload_bytes(message->body, &size, error);
        if (!bytes)
            return false;
        buffer_add(out, bytes, size);
        if (messages->count > 1 && (!size || bytes[size - 1] != '\n'))
            buffer_add_byte(out, '\n');
    }
    return true;
}

static bool job_find_input(struct sandbox_job *job, struct task *task, struct arena *arena,
                           struct error *error)
{
    const char *stated = json_get_text(task->config, "stdin");
    struct buffer input = { 0 };
    bool is_read = true;
    if (stated || !json_get(task->config, "code"))
        buffer_add_text(&input, stated ? stated : "");
    else if (task->item)
        buffer_add_text(&input, value_as_text(arena, task->item));
    else
        is_read = write_messages(&input, &task->inputs, error);
    job->input_size = input.size;
    job->input = arena_adopt(arena, buffer_take(&input), free);
    return is_read;
}

static void work_finish(struct task *task, struct task_result *result)
{
    struct sandbox_work *work = task->work;
    arena_clear(&work->arena);
    free(work);
    task->host->finish(task, result);
}

static void log_output(void *context, int stream, const char *bytes, size_t size)
{
    struct task *task = context;
    task->host->log(task, stream == STDOUT_FILENO ? LOG_STDOUT : LOG_STDERR, bytes, size);
}

static void take_outcome(void *context, struct sandbox_outcome outcome)
{
    struct task *task = context;
    struct task_result result = TASK_RESULT_EMPTY;
    result.data = outcome.result;
    JSON_EACH (member, outcome.could_not_run ? result.data : NULL) {
        char *safe = mask_hide_remnants(task->mask, json_text(member, NULL));
        if (safe)
            member = json_replace(member, json_new_text(safe));
        free(safe);
    }
    result.exit_code = (int32_t)json_integer(json_get(result.data, "exit_code"), 0);
    result.timed_out = text_equal(json_get_text(result.data, "status"), "TO");
    bool is_row = json_get(task->config, "target_column") != NULL;
    result.failed = is_row ? outcome.could_not_run : result.exit_code != 0;
    if (result.exit_code)
        result.error = text_copy(json_text(json_get(result.data, "message"), "the program failed"));
    if (result.failed && !outcome.could_not_run && result.exit_code != SANDBOX_EXIT_BLANK)
        result.error_output = text_copy(json_get_text(result.data, "stderr"));
    message_list_add_text(&result.outputs, json_get_text(result.data, "stdout"), ROLE_ASSISTANT);
    work_finish(task, &result);
}

static void *service_create(struct loop *loop)
{
    return sandbox_new(loop);
}

static void service_destroy(void *sandbox)
{
    sandbox_free(sandbox);
}

static const struct shared_service sandbox_service = { service_create, service_destroy };

static void sandbox_start(struct task *task)
{
    struct sandbox_work *work = task->work = NEW(struct sandbox_work);
    struct error error = { 0 };
    struct sandbox_job job = sandbox_job_of_config(&work->arena, task->config);
    job.most_at_once = sandbox_local_width(task);
    job.watchdog = task->watchdog;
    job.placement = *task->host->placement(task);
    job.on_output = json_get(task->config, "target_column") ? NULL : log_output;
    job.on_done = take_outcome;
    job.context = task;
    if (job_find_code(&job, task, &work->arena, &error) &&
        job_find_input(&job, task, &work->arena, &error)) {
        work->run = sandbox_submit(task->host->service(task, &sandbox_service), &job);
        return;
    }
    struct task_result result = TASK_RESULT_EMPTY;
    result.failed = result.is_final = true;
    result.error = error_describe(&error);
    error_clear(&error);
    work_finish(task, &result);
}

static void sandbox_stop(struct task *task)
{
    sandbox_cancel(((struct sandbox_work *)task->work)->run);
    struct task_result result = TASK_RESULT_EMPTY;
    result.failed = true;
    result.error = text_copy("cancelled");
    work_finish(task, &result);
}

const struct node_kind code_sandbox_kind = {
    .name = "code-sandbox",
    .summary = "Run untrusted code in a sandbox.",
    .fields = sandbox_fields,
    .field_count = COUNT_OF(sandbox_fields),
    .can_run_remotely = true,
    .describe = sandbox_describe,
    .validate = sandbox_validate,
    .needs = sandbox_needs,
    .probe = sandbox_probe,
    .start = sandbox_start,
    .cancel = sandbox_stop,
    .items = &code_sandbox_rows,
};
