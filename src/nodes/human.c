/* The human kind: asks a person. The scheduler opens the prompt. */
#include "process_fields.h"
#include "weir/nodes/registry.h"

static const struct field human_fields[] = {
    { .key = "description",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "What the person is asked. The answer is the output." },
    { .key = "options",
      .type = FIELD_TEMPLATE,
      .shape = FIELD_LIST,
      .help = "The answers to choose from; without them, any text." },
};

static void human_describe(const struct node *node, struct buffer *out)
{
    buffer_add_text(out, "? ");
    code_describe(out, json_text(json_get(node->config, "description"), "ask a person"));
}

const struct node_kind human_kind = {
    .name = "human",
    .summary = "Ask a person and pass the answer on.",
    .fields = human_fields,
    .field_count = COUNT_OF(human_fields),
    .mode = KIND_QUESTION,
    .describe = human_describe,
};
