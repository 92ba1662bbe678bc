#include "gate.h"

#include "feed.h"
#include "step_env.h"

#define LONGEST_SHOWN_INPUT 16384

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
        buffer_add_text(&hidden, ELLIPSIS);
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

static const struct json *list_changed_files(struct executor *executor)
{
    if (executor->changed_files)
        return executor->changed_files;
    struct text_list paths = { 0 };
    setup_list_changed_files(executor->setup.settings, executor->setup.workflow, &paths);
    executor->changed_files = json_new_array();
    VECTOR_EACH (path, &paths)
        json_append(executor->changed_files, json_new_text(*path));
    text_list_free(&paths);
    return executor->changed_files;
}

void gate_describe(struct executor *executor, struct record *record)
{
    /* The step that opened the gate may have stopped the run, too. */
    if (!sched_node(executor->sched, record->task))
        return;
    struct json *shown = json_set(record->detail, "shown", json_new_object());
    shown_add_work(shown, executor, record->task);
    const struct message_list *messages = sched_messages(executor->sched, record->task);
    if (messages && messages->count)
        json_set(shown, "input", shown_input(executor, messages));
    json_set(shown, "changed", json_copy(list_changed_files(executor)));
}
