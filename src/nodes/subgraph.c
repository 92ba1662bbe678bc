/* The subgraph kind: runs another workflow as one node. The scheduler opens its scope. */
#include "weir/base/text.h"
#include "weir/nodes/registry.h"

static const struct field subgraph_fields[] = {
    { .key = "path", .type = FIELD_NAME, .help = "The workflow's file, from this one's folder." },
    { .key = "workflow",
      .type = FIELD_WORKFLOW,
      .is_advanced = true,
      .help = "The workflow itself, in place of path." },
    { .key = "inputs",
      .type = FIELD_JSON_TEMPLATE,
      .shape = FIELD_MAP,
      .help = "A value for each of its inputs." },
    { .key = "outputs",
      .type = FIELD_CHOICE,
      .choices = (const char *const[]){ "last", "all", NULL },
      .default_text = "last",
      .is_advanced = true,
      .help = "Its result alone, or every message that its final node gave." },
    { .key = "workspace",
      .type = FIELD_CHOICE,
      .choices = (const char *const[]){ "shared", "own", NULL },
      .default_text = "shared",
      .is_advanced = true,
      .help =
          "Whether it works in this workflow's workspace, or keeps one of its own across visits." },
};

static void subgraph_describe(const struct node *node, struct buffer *out)
{
    const char *path = json_get_text(node->config, "path");
    if (!path && node->subgraph)
        buffer_format(out, "graph of %zu", node->subgraph->node_count);
    else
        buffer_add_text(out, path ? path : "subgraph");
}

static void subgraph_check_given(const struct node *node, const char *name,
                                 struct problems *problems)
{
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; i < node->subgraph->input_count; i++) {
        if (text_equal(node->subgraph->inputs[i].name, name))
            return;
        suggestion_offer(&suggestion, node->subgraph->inputs[i].name);
    }
    char *key = text_format("inputs.%s", name);
    problems_add_unknown(problems, ERROR_INVALID, node_config_pos(node, key),
                         "the subgraph has no input", &suggestion);
    free(key);
}

static void subgraph_validate(const struct node *node, struct problems *problems)
{
    if (!json_get(node->config, "path") == !json_get(node->config, "workflow"))
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "path"),
                     "a subgraph node takes either \"path\" or \"workflow\"");
    if (!node->subgraph)
        return;
    const struct json *given = json_get(node->config, "inputs");
    JSON_EACH (value, given)
        subgraph_check_given(node, json_key(value), problems);
    for (size_t i = 0; i < node->subgraph->input_count; i++) {
        const struct input *input = &node->subgraph->inputs[i];
        if (!input->default_value && !json_get(given, input->name))
            problems_add(problems, ERROR_INVALID, node_config_pos(node, "inputs"),
                         "the subgraph needs the input \"%s\"", input->name);
    }
}

const struct node_kind subgraph_kind = {
    .name = "subgraph",
    .summary = "Run another workflow as one node.",
    .fields = subgraph_fields,
    .field_count = COUNT_OF(subgraph_fields),
    .mode = KIND_SCOPE,
    .describe = subgraph_describe,
    .validate = subgraph_validate,
};
