/* The passthrough kind: hands its messages on, as a place to join, branch or hold a gate. */
#include "weir/model/task.h"
#include "weir/nodes/registry.h"

static const struct field passthrough_fields[] = {
    { .key = "only_last_message",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .help = "Hand on the last message only, or each of them." },
};

static bool config_takes_only_last(const struct json *config)
{
    return json_boolean(json_get(config, "only_last_message"), true);
}

static void passthrough_describe(const struct node *node, struct buffer *out)
{
    buffer_add_text(out, config_takes_only_last(node->config) ? "pass on" : "pass all on");
}

static void passthrough_start(struct task *task)
{
    struct task_result result = TASK_RESULT_EMPTY;
    size_t count = task->inputs.count;
    if (task->item && task->node->each) {
        char *printed = json_print_bare(task->item, JSON_SPACED);
        message_list_add_text(&result.outputs, printed, ROLE_USER);
        free(printed);
    } else if (count == 0) {
        message_list_add_text(&result.outputs, "", ROLE_USER);
    } else {
        for (size_t i = config_takes_only_last(task->config) ? count - 1 : 0; i < count; i++)
            message_list_add(&result.outputs, task->inputs.items[i]);
    }
    task->host->finish(task, &result);
}

const struct node_kind passthrough_kind = {
    .name = "passthrough",
    .summary = "Hand messages on unchanged: a place to join, branch or gate.",
    .fields = passthrough_fields,
    .field_count = COUNT_OF(passthrough_fields),
    .describe = passthrough_describe,
    .start = passthrough_start,
};
