/* The loop_counter kind: stays silent until it has been visited often enough. */
#include "weir/model/task.h"
#include "weir/nodes/registry.h"

static const struct field loop_counter_fields[] = {
    { .key = "max_iterations",
      .type = FIELD_INTEGER,
      .default_text = "10",
      .minimum = 1,
      .help = "The visit on which it gives its message; before that no edge fires." },
    { .key = "message",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "What it outputs then; by default a line that names the limit." },
    { .key = "reset_on_emit",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .is_advanced = true,
      .help = "Count from the start again afterwards." },
};

static void loop_counter_describe(const struct node *node, struct buffer *out)
{
    buffer_add_text(out, "count to ");
    json_write_bare(out, json_get(node->config, "max_iterations"), JSON_COMPACT);
}

static void loop_counter_start(struct task *task)
{
    struct task_result result = TASK_RESULT_EMPTY;
    long long limit = json_integer(json_get(task->config, "max_iterations"), 1);
    int64_t count = json_integer(task->memo, 0) + 1;
    if (count >= limit) {
        char *standard = text_format("Loop limit reached (%lld)", limit);
        message_list_add_text(&result.outputs,
                              json_text(json_get(task->config, "message"), standard),
                              ROLE_ASSISTANT);
        free(standard);
        count = json_boolean(json_get(task->config, "reset_on_emit"), true) ? 0 : count;
    }
    result.memo = json_new_integer(count);
    task->host->finish(task, &result);
}

const struct node_kind loop_counter_kind = {
    .name = "loop_counter",
    .summary = "Count visits, and give a message on the last one.",
    .fields = loop_counter_fields,
    .field_count = COUNT_OF(loop_counter_fields),
    .keeps_memo = true,
    .describe = loop_counter_describe,
    .start = loop_counter_start,
};
