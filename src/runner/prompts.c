#include "prompts.h"

#include <unistd.h>

#include "feed.h"
#include "step_env.h"
#include "weir/os/clock.h"
#include "weir/os/process.h"
#include "weir/store/requests.h"

#define LONGEST_SHOWN_INPUT 16384
#define LONGEST_ANNOUNCED_TEXT 8192
#define ANNOUNCEMENT_PATIENCE_MS 10000

struct announcement {
    struct executor *executor;
    struct process *process;
    struct task_id task;
    struct buffer said;
};

struct prompts {
    VECTOR(struct announcement *) announcements;
    struct json *changed_files; /* Shared by the gates of one turn; else NULL. */
};

struct prompts *prompts_new(void)
{
    return NEW(struct prompts);
}

static const struct field *kind_code_field(const struct node_kind *kind, const struct json *config)
{
    for (size_t i = 0; i < kind->field_count; i++)
        if (kind->fields[i].type == FIELD_CODE && json_get_text(config, kind->fields[i].key))
            return &kind->fields[i];
    return NULL;
}

static void shown_add_settings(struct json *values, const struct node *node,
                               const struct json *config, const struct field *code)
{
    JSON_EACH (setting, config) {
        const char *key = json_key(setting);
        const struct tree *written = tree_get(tree_get(node->source, "config"), key);
        const struct field *field = field_find(FIELDS_OF(node->kind), key);
        if (field == code || text_equal(key, "env") || (field->default_text && !written))
            continue;
        char *printed = json_print_bare(setting, JSON_SPACED);
        const char *text = field->type == FIELD_DURATION && written ? written->text : NULL;
        json_set_text(values, key, text ? text : printed);
        free(printed);
    }
}

static void shown_add_variable(struct json *values, struct executor *executor,
                               const struct workflow *workflow, const char *name)
{
    const char *value = environment_get(executor->setup.environment, workflow, name);
    if (value && !json_get(values, name))
        json_set_text(values, name, json_get(executor->setup.secrets, name) ? "***" : value);
}

/* What the workflow puts in the environment; the rest is the user's own. */
static void shown_add_environment(struct json *values, struct executor *executor,
                                  struct task_id task, const struct json *config)
{
    const struct workflow *workflow = sched_workflow(executor->sched, task);
    step_env_add_inputs(values, sched_inputs(executor->sched, task));
    environment_add_changes(values, json_get(config, "env"));
    JSON_EACH (var, workflow->vars)
        shown_add_variable(values, executor, workflow, json_key(var));
    JSON_EACH (name, workflow->secrets)
        shown_add_variable(values, executor, workflow, json_text(name, ""));
}

/* Secrets are hidden before the text is shortened, or half of one could stay. */
static struct json *shown_input(struct executor *executor, const struct message_list *messages)
{
    const struct mask *mask = &executor->setup.mask;
    struct feed feed = { .restore = { .mask = mask, .mode = MASK_RESTORE } };
    struct buffer hidden = { 0 };
    VECTOR_EACH (message, messages)
        message_list_add(&feed.messages, *message);
    feed_read(&feed, NULL);
    mask_apply(mask, MASK_HIDE, &hidden, feed.piece.bytes, feed.piece.size);
    if (hidden.size > LONGEST_SHOWN_INPUT) {
        buffer_truncate(&hidden, LONGEST_SHOWN_INPUT);
        buffer_add_text(&hidden, "…");
    }
    struct json *input = json_new_bytes(buffer_text(&hidden), hidden.size);
    buffer_free(&hidden);
    feed_free(&feed);
    return input;
}

static void shown_add_work(struct json *shown, struct executor *executor, struct task_id task)
{
    const struct node *node = sched_node(executor->sched, task);
    /* Templates that read an item cannot be filled in yet. */
    struct json *expanded = sched_config(executor->sched, task, NULL);
    const struct json *config = expanded ? expanded : node->config;
    const struct field *code = kind_code_field(node->kind, config);
    struct buffer summary = { 0 };
    node->kind->describe(node, &summary);
    json_set_text(shown, "command",
                  code ? json_get_text(config, code->key) : buffer_text(&summary));
    struct json *values = json_set(shown, "values", json_new_object());
    shown_add_settings(values, node, config, code);
    if (field_find(FIELDS_OF(node->kind), "env"))
        shown_add_environment(values, executor, task, config);
    buffer_free(&summary);
    json_free(expanded);
}

static const struct json *prompts_changed_files(struct executor *executor)
{
    struct prompts *prompts = executor->prompts;
    if (prompts->changed_files)
        return prompts->changed_files;
    struct text_list paths = { 0 };
    setup_list_changed_files(executor->setup.settings, executor->setup.workflow, &paths);
    prompts->changed_files = json_new_array();
    VECTOR_EACH (path, &paths)
        json_append(prompts->changed_files, json_new_text(*path));
    text_list_free(&paths);
    return prompts->changed_files;
}

void prompts_describe_gate(struct executor *executor, struct record *record)
{
    /* The step that opened the gate may have stopped the run, too. */
    if (!sched_node(executor->sched, record->task))
        return;
    struct json *shown = json_set(record->detail, "shown", json_new_object());
    shown_add_work(shown, executor, record->task);
    const struct message_list *messages = sched_messages(executor->sched, record->task);
    if (messages && messages->count)
        json_set(shown, "input", shown_input(executor, messages));
    json_set(shown, "changed", json_copy(prompts_changed_files(executor)));
}

static void announcement_on_output(void *context, int stream UNUSED, const char *bytes, size_t size)
{
    struct announcement *announcement = context;
    if (announcement->said.size < LONGEST_ANNOUNCED_TEXT)
        buffer_add(&announcement->said, bytes, size);
}

static void announcement_free(struct announcement *announcement)
{
    struct prompts *prompts = announcement->executor->prompts;
    VECTOR_REMOVE_VALUE(&prompts->announcements, announcement);
    buffer_free(&announcement->said);
    free(announcement);
}

static void announcement_on_exit(void *context, const struct process_exit *exit)
{
    struct announcement *announcement = context;
    char *said = text_trimmed(buffer_text(&announcement->said));
    if (exit->code && !exit->timed_out)
        executor_note(announcement->executor, announcement->task,
                      "on_prompt exited with code %d%s%s", exit->code, *said ? ": " : "", said);
    free(said);
    announcement_free(announcement);
}

/* The command is the user's, so it gets the user's environment and none of the workflow's. */
static void announcement_add_env(struct text_list *env, struct executor *executor,
                                 const struct record *record)
{
    char *text = text_masked(&executor->setup.mask, MASK_HIDE,
                             json_text(json_get(record->detail, "text"), ""));
    for (char **line = environ; *line; line++)
        if (!text_starts_with(*line, "WEIR_") || text_starts_with(*line, "WEIR_HOME="))
            text_list_add(env, *line);
    text_list_give(env, text_format("WEIR_RUN_ID=%s", executor->id.text));
    text_list_give(env, text_format("WEIR_WORKFLOW=%s", executor->setup.workflow->name));
    text_list_give(env,
                   text_format("WEIR_NODE=%s", json_text(json_get(record->detail, "node"), "")));
    text_list_give(env, text_format("WEIR_PROMPT_ID=p%d", record->subject));
    text_list_give(env, text_format("WEIR_PROMPT_KIND=%s", prompt_kind_name(record->status)));
    text_list_give(env, text_format("WEIR_PROMPT_TEXT=%.*s", LONGEST_ANNOUNCED_TEXT, text));
    free(text);
}

static void prompt_announce(struct executor *executor, const struct record *record)
{
    const char *command = json_get_text(executor->setup.settings, "on_prompt");
    if (text_is_blank(command))
        return;
    struct announcement *announcement = NEW(struct announcement);
    *announcement = (struct announcement){ .executor = executor, .task = record->task };
    VECTOR_PUSH(&executor->prompts->announcements, announcement);
    struct text_list env = { 0 };
    struct error error = { 0 };
    announcement_add_env(&env, executor, record);
    struct process_options options = {
        .argv = (const char *const[]){ "/bin/sh", "-c", command, NULL },
        .env = (const char *const *)env.items,
        .streams[STDERR_FILENO].type = PROCESS_OUTPUT,
        .watchdog = executor->watchdog,
        .on_output = announcement_on_output,
        .on_exit = announcement_on_exit,
        .context = announcement,
    };
    announcement->process = process_start(executor->loop, &options, &error);
    if (!announcement->process) {
        executor_note(executor, record->task, "on_prompt: %s", error.message);
        announcement_free(announcement);
    }
    error_clear(&error);
    text_list_free(&env);
}

void prompts_announce(struct executor *executor)
{
    json_free(executor->prompts->changed_files);
    executor->prompts->changed_files = NULL;
    VECTOR_EACH (record, &executor->output.records)
        if (record->type == RECORD_PROMPT_OPENED)
            prompt_announce(executor, record);
}

void prompts_free(struct executor *executor)
{
    struct prompts *prompts = executor->prompts;
    int64_t end_ms = clock_steady_ms() + ANNOUNCEMENT_PATIENCE_MS;
    while (prompts->announcements.count && clock_steady_ms() < end_ms)
        loop_turn(executor->loop, (int)MAX_OF(end_ms - clock_steady_ms(), 0));
    while (prompts->announcements.count) {
        process_destroy(prompts->announcements.items[0]->process);
        announcement_free(prompts->announcements.items[0]);
    }
    VECTOR_FREE(&prompts->announcements);
    free(prompts);
}
