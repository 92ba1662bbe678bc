/* The agent kind: a language model, with tools and memories. */
#include <string.h>

#include "../fallback.h"
#include "../service_task.h"
#include "../tools/skills.h"
#include "../tools/tooling.h"
#include "memory.h"
#include "model.h"
#include "schema.h"
#include "visit.h"
#include "weir/nodes/registry.h"

static const struct field price_fields[] = {
    { .key = "input", .type = FIELD_NUMBER, .required = true, .help = "For what is sent." },
    { .key = "output", .type = FIELD_NUMBER, .required = true, .help = "For what comes back." },
};

static const struct field reflection_fields[] = {
    { .key = "reflection_prompt",
      .type = FIELD_TEMPLATE,
      .required = true,
      .is_multiline = true,
      .help = "What to do with the first answer." },
};

static const char *const thinking_types[] = { "reflection", NULL };

static const struct field thinking_fields[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = thinking_types,
      .default_text = "reflection",
      .help = "The way of thinking." },
    { .key = "config",
      .type = FIELD_OBJECT,
      .fields = reflection_fields,
      .field_count = COUNT_OF(reflection_fields),
      .short_key = "reflection_prompt",
      .required = true,
      .help = "Its settings." },
};

static const char *const input_modes[] = { "messages", "prompt", NULL };
static const char *const endings[] = { "fail", "continue", NULL };

#define MEMBERS(table) .type = FIELD_OBJECT, .fields = (table), .field_count = COUNT_OF(table)

static const struct field agent_fields[] = {
    PROVIDER_FIELD("openai"),
    { .key = "model",
      .alias = "name",
      .type = FIELD_TEMPLATE,
      .required = true,
      .help = "The model, as its provider names it." },
    { .key = "role", .type = FIELD_TEMPLATE, .is_multiline = true, .help = "The system message." },
    { .key = "prompt",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "What to ask, in place of the incoming messages; {{ input }} is their text." },
    BASE_URL_FIELD,
    API_KEY_FIELD,
    PARAMS_FIELD,
    { .key = "tools",
      MEMBERS(tool_fields),
      .shape = FIELD_LIST,
      .short_key = "name",
      .help = "Tools by name: weir's, such as run_code and file:All, or your Python functions." },
    { .key = "tooling",
      MEMBERS(tooling_fields),
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "Tools from functions, MCP servers and other types of node." },
    { .key = "output_schema",
      .type = FIELD_JSON,
      .help = "A JSON Schema that the answer must fit; it becomes the node's data." },
    { .key = "input_mode",
      .type = FIELD_CHOICE,
      .choices = input_modes,
      .default_text = "messages",
      .is_advanced = true,
      .help = "prompt folds all messages into one, each under its sender's name." },
    { .key = "max_turns",
      .type = FIELD_INTEGER,
      .default_text = "50",
      .minimum = 1,
      .is_advanced = true,
      .help = "The most rounds of tool calls in one visit." },
    { .key = "on_max_turns",
      .type = FIELD_CHOICE,
      .choices = endings,
      .default_text = "fail",
      .is_advanced = true,
      .help = "continue takes the last reply as the answer." },
    { .key = "budget_usd",
      .type = FIELD_NUMBER,
      .is_advanced = true,
      .help = "Fail rather than call again once one visit has cost this much." },
    { .key = "price",
      MEMBERS(price_fields),
      .is_advanced = true,
      .help = "US dollars for a million tokens." },
    { .key = "thinking",
      MEMBERS(thinking_fields),
      .is_advanced = true,
      .help = "A second call that reworks the first answer." },
    { .key = "memories",
      MEMBERS(memory_fields),
      .shape = FIELD_LIST,
      .short_key = "name",
      .is_advanced = true,
      .help = "Stores to recall from and write to." },
    { .key = "skills",
      MEMBERS(skill_fields),
      .short_key = "enabled",
      .is_advanced = true,
      .help = "Offer the skills in .agents/skills." },
    { .key = "retry",
      MEMBERS(retry_fields),
      .short_key = "enabled",
      .is_advanced = true,
      .help = "How each call to the model is tried again." },
    { .key = "stream",
      .type = FIELD_BOOLEAN,
      .default_text = "true",
      .is_advanced = true,
      .help = "Show the reply in the log as it is written." },
    WAIT_FIELD("30m"),
    { .key = "stall_timeout",
      .type = FIELD_DURATION,
      .default_text = "5m",
      .is_advanced = true,
      .help = "The longest silence before or within a reply; 0 for no limit." },
    HEADERS_FIELD,
    FALLBACK_FIELD,
};

static void agent_describe(const struct node *node, struct buffer *out)
{
    buffer_format(out, "ask %s", json_text(json_get(node->config, "model"), "a model"));
}

static bool config_asks_for_images(const struct json *config)
{
    JSON_EACH (modality, json_get_path(config, "params.response_modalities"))
        if (strcasecmp(json_text(modality, ""), "image") == 0)
            return true;
    return strstr(json_text(json_get(config, "model"), ""), "-image");
}

static void agent_validate(const struct node *node, struct problems *problems)
{
    const struct json *config = node->config, *schema = json_get(config, "output_schema");
    model_validate(node, config, problems);
    if (json_type(schema) > JSON_NULL &&
        (json_type(schema) != JSON_OBJECT || !schema_constrains(schema)))
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "output_schema"),
                     "\"output_schema\" must be a JSON Schema, such as {type: object, properties: "
                     "{score: {type: number}}}");
    if (json_first(json_get_path(config, "retry.retry_on_exception_types")) ||
        json_first(json_get_path(config, "retry.non_retry_exception_types")))
        problems_add(problems, ERROR_WARNING, node_config_pos(node, "retry"),
                     "Python's exception types mean nothing here; weir retries by HTTP status and "
                     "error text");
    if (config_asks_for_images(config))
        problems_add(
            problems, ERROR_WARNING, node_config_pos(node, "model"),
            "weir does not support generated images; a reply that holds one fails the visit");
    tooling_validate(node, problems);
    memories_validate(node, problems);
    fallback_validate(node, problems);
}

static void agent_needs(const struct workflow *workflow, const struct node *node,
                        struct need_list *needs)
{
    tooling_needs(workflow, node, needs);
    memories_needs(node, needs);
    size_t first_need = needs->count;
    model_needs(node, node->config, needs);
    fallback_needs(workflow, node, first_need, needs);
}

static void agent_start(struct task *task)
{
    if (task_has_fallback(task))
        fallback_start(task, &agent_kind);
    else
        visit_start(task);
}

static void agent_cancel(struct task *task)
{
    if (task_has_fallback(task))
        fallback_cancel(task);
    else
        visit_cancel(task);
}

const struct node_kind agent_kind = {
    .name = "agent",
    .summary = "Ask a language model, which may use tools.",
    .fields = agent_fields,
    .field_count = COUNT_OF(agent_fields),
    .keeps_conversation = true,
    .describe = agent_describe,
    .validate = agent_validate,
    .needs = agent_needs,
    .start = agent_start,
    .cancel = agent_cancel,
};
