#include "node_tool.h"

#include "../config_checks.h"
#include "weir/base/mask.h"
#include "weir/expr/template.h"
#include "weir/model/expand.h"
#include "weir/model/mentions.h"
#include "weir/nodes/registry.h"

struct json *node_tool_schema(void)
{
    const struct builtin_tool tool = {
        .parameters = PARAMETERS(REQUIRED("input", FIELD_NAME, "What to hand to the tool.")),
    };
    return builtin_tool_schema(&tool);
}

/* The typed config, in the arena, with nothing expanded; NULL on failure. */
static const struct json *source_read(struct arena *arena, const struct json *source,
                                      const struct node_kind **kind, struct error *error)
{
    const char *type = json_text(json_get(source, "type"), "");
    *kind = kind_find(&node_registry, type);
    if (!*kind || (*kind)->mode != KIND_TASK) {
        error_set(error, ERROR_INVALID, "\"%s\" is no type of node that can serve as a tool", type);
        return NULL;
    }
    return json_in_arena(arena,
                         config_from_json(FIELDS_OF(*kind), json_get(source, "config"), error));
}

struct names {
    struct tool_call *call;
    struct expr_scope values;
};

static bool names_lookup(void *context, const char *const *path, size_t count,
                         struct arena *scratch, struct expr_found *found, struct error *error)
{
    const struct expr_scope *values = &((struct names *)context)->values;
    return values->lookup(values->context, path, count, scratch, found, error);
}

static const char *names_variable(void *context, const char *name)
{
    struct task *task = ((struct names *)context)->call->task;
    return task->host->variable(task, name);
}

static const char *call_input(struct tool_call *call)
{
    const char *input = argument_text(call, "input");
    if (input && json_count(call->arguments) == 1)
        return input;
    return arena_adopt(&call->arena, json_print(call->arguments, JSON_SPACED), free);
}

void node_tool_start(struct tool_call *call, const struct json *source)
{
    const struct node_kind *kind;
    const struct json *written = source_read(&call->arena, source, &kind, &call->error);
    struct json *values = json_in_arena(&call->arena, json_new_object());
    json_set(values, "arguments", json_copy(call->arguments));
    json_set_text(values, "input", call_input(call));
    struct names names = { call, expr_scope_of_object(values) };
    struct expr_scope scope = { &names, names_lookup, names_variable };
    const struct json *config =
        written ? json_in_arena(&call->arena, config_expand_in(FIELDS_OF(kind), written, NULL,
                                                               NOWHERE, &scope, &call->error))
                : NULL;
    if (!config ||
        !config_check_arguments(FIELDS_OF(kind), config, written, call->task->mask, &call->error)) {
        tool_finish(call, NULL);
        return;
    }
    struct message_list inputs = { 0 };
    message_list_add_text(&inputs, json_get_text(values, "input"), ROLE_USER);
    inputs.items[0].source = "TASK";
    call->awaits_host = true;
    call->task->host->run_child(call->task, kind, config, &inputs, tool_finish_with_output, call);
    message_list_free(&inputs);
}

void node_tool_validate(const struct node *node, const struct json *source, struct source_pos pos,
                        struct problems *problems)
{
    struct arena arena = { 0 };
    struct error error = { 0 };
    const struct node_kind *kind;
    const struct json *config = source_read(&arena, source, &kind, &error);
    if (!config) {
        problems_add(problems, ERROR_INVALID, pos, "%s", error.message);
    } else if (kind->validate) {
        struct node part = node_as(node, kind, config);
        kind->validate(&part, problems);
    }
    error_clear(&error);
    arena_clear(&arena);
}

/* The runner does not look into a config that is kept as written, so it is told of the secrets. */
static void value_add_variables(void *context, const struct config_value *value)
{
    struct need_list *needs = context;
    if (value->type != FIELD_TEXT && value->type != FIELD_TEMPLATE)
        return;
    struct text_list names = { 0 };
    variables_list(&names, json_text(value->value, ""));
    VECTOR_EACH (name, &names)
        if (config_value_is_credential(value) || variable_name_is_secret(*name))
            VECTOR_PUSH(needs,
                        (struct need){ NEED_VARIABLE, .name = arena_text(needs->arena, *name),
                                       .pos = value->pos });
    text_list_free(&names);
}

void node_tool_needs(const struct workflow *workflow, const struct node *node,
                     const struct json *source, struct source_pos pos, struct need_list *needs)
{
    const struct node_kind *kind;
    const struct json *config = source_read(needs->arena, source, &kind, NULL);
    if (!config)
        return;
    config_walk(FIELDS_OF(kind), config, NULL, pos, value_add_variables, needs);
    struct node part = node_as(node, kind, config);
    if (kind->needs)
        kind->needs(workflow, &part, needs);
}
