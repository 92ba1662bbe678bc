/* Finding weir's own tools, and describing them to a model. */
#include <string.h>

#include "tool.h"
#include "weir/model/config.h"

static const struct {
    const char *all;
    const struct builtin_tool *tools;
} modules[] = {
    { "file:All", file_reading_tools },      { "file:All", file_changing_tools },
    { "code_executor:All", executor_tools }, { "sandbox:All", sandbox_tools },
    { "uv_related:All", uv_tools },          { "user:All", user_tools },
    { "utils:All", utility_tools },          { "web:All", web_tools },
    { "deep_research:All", source_tools },   { "deep_research:All", report_tools },
};

static int tool_compare(const void *a, const void *b)
{
    const struct builtin_tool *const *left = a, *const *right = b;
    return strcmp((*left)->name, (*right)->name);
}

bool builtin_tools_find(struct builtin_tools *found, const char *name)
{
    size_t start = found->count;
    for (size_t i = 0; i < COUNT_OF(modules); i++)
        for (const struct builtin_tool *tool = modules[i].tools; tool->name; tool++)
            if (text_equal(tool->name, name) || text_equal(modules[i].all, name))
                VECTOR_PUSH(found, tool);
    if (found->count == start)
        return false;
    qsort(found->items + start, found->count - start, sizeof *found->items, tool_compare);
    return true;
}

const char *builtin_tools_suggest(const char *name)
{
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; i < COUNT_OF(modules); i++) {
        suggestion_offer(&suggestion, modules[i].all);
        for (const struct builtin_tool *tool = modules[i].tools; tool->name; tool++)
            suggestion_offer(&suggestion, tool->name);
    }
    return suggestion.best;
}

struct field_table builtin_tool_parameters(const struct builtin_tool *tool)
{
    struct field_table table = { tool->parameters, 0 };
    while (table.fields[table.count].key)
        table.count++;
    return table;
}

static struct json *parameter_schema(const struct field *field)
{
    struct json *schema = json_new_object(), *value = schema;
    if (field->shape != FIELD_ONE) {
        bool is_list = field->shape == FIELD_LIST;
        json_set_text(schema, "type", is_list ? "array" : "object");
        value = json_set(schema, is_list ? "items" : "additionalProperties", json_new_object());
    }
    json_set_text(value, "type",
                  field->type == FIELD_BOOLEAN   ? "boolean"
                  : field->type == FIELD_INTEGER ? "integer"
                  : field->type == FIELD_NUMBER  ? "number"
                                                 : "string");
    if (field->type == FIELD_CHOICE) {
        struct json *choices = json_set(value, "enum", json_new_array());
        for (const char *const *choice = field->choices; *choice; choice++)
            json_append(choices, json_new_text(*choice));
    }
    json_set_text(schema, "description", field->help);
    if (field->default_text)
        json_set(schema, "default", config_read_text(field, field->default_text, NULL));
    return schema;
}

struct json *builtin_tool_schema(const struct builtin_tool *tool)
{
    struct json *schema = json_new_object();
    json_set_text(schema, "type", "object");
    struct json *properties = json_set(schema, "properties", json_new_object());
    struct json *required = json_set(schema, "required", json_new_array());
    for (const struct field *field = tool->parameters; field->key; field++) {
        json_add(properties, field->key, parameter_schema(field));
        if (field->required)
            json_append(required, json_new_text(field->key));
    }
    return schema;
}

const char *argument_text(const struct tool_call *call, const char *key)
{
    return json_get_text(call->arguments, key);
}

int64_t argument_integer(const struct tool_call *call, const char *key)
{
    return CLAMP(json_integer(json_get(call->arguments, key), 0), INT32_MIN, INT32_MAX);
}

bool argument_flag(const struct tool_call *call, const char *key)
{
    return json_boolean(json_get(call->arguments, key), false);
}
