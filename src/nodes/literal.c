/* The literal kind: outputs a text. */
#include <string.h>

#include "weir/model/task.h"
#include "weir/nodes/registry.h"

static const struct field literal_fields[] = {
    { .key = "content",
      .type = FIELD_TEMPLATE,
      .required = true,
      .is_multiline = true,
      .help = "The text to output." },
    { .key = "role",
      .type = FIELD_CHOICE,
      .choices = (const char *const[]){ "user", "assistant", NULL },
      .default_text = "user",
      .is_advanced = true,
      .help = "Whose words a model takes them for." },
};

static void literal_describe(const struct node *node, struct buffer *out)
{
    const char *content = json_text(json_get(node->config, "content"), "");
    content += strspn(content, " \t\r\n");
    buffer_format(out, "\"%.*s\"", (int)strcspn(content, "\r\n"), content);
}

static void literal_start(struct task *task)
{
    struct task_result result = TASK_RESULT_EMPTY;
    bool is_user = text_equal(json_get_text(task->config, "role"), "user");
    message_list_add_text(&result.outputs, json_get_text(task->config, "content"),
                          is_user ? ROLE_USER : ROLE_ASSISTANT);
    result.outputs.items[0].fixed_role = true;
    task->host->finish(task, &result);
}

const struct node_kind literal_kind = {
    .name = "literal",
    .summary = "Output a text, filled in from a template.",
    .fields = literal_fields,
    .field_count = COUNT_OF(literal_fields),
    .describe = literal_describe,
    .start = literal_start,
};
