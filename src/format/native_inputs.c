#include "native.h"

#include <float.h>

#include "weir/base/text.h"
#include "weir/model/config.h"
#include "weir/model/schema.h"

static enum input_type input_type_of(const struct json *typed)
{
    const char *stated = json_get_text(typed, "type");
    if (stated)
        return (enum input_type)text_index_in(stated, field_find(input_fields, "type")->choices);
    if (json_get(typed, "options"))
        return INPUT_CHOICE;
    switch (json_type(json_get(typed, "default"))) {
    case JSON_BOOLEAN:
        return INPUT_BOOLEAN;
    case JSON_NUMBER:
        return INPUT_NUMBER;
    case JSON_ARRAY:
    case JSON_OBJECT:
        return INPUT_JSON;
    default:
        return INPUT_STRING;
    }
}

static const char *const *list_options(struct arena *arena, const struct json *options)
{
    const char **choices = ARENA_ARRAY(arena, const char *, json_count(options) + 1);
    size_t count = 0;
    JSON_EACH (option, options)
        choices[count++] = json_text(option, "");
    return choices;
}

/* Reads the default again, now that the input's type is known. */
static const struct json *type_default(struct arena *arena, const struct input *input,
                                       const struct json *written, struct problems *problems)
{
    static const enum field_type types[] = {
        [INPUT_STRING] = FIELD_NAME,     [INPUT_NUMBER] = FIELD_NUMBER,
        [INPUT_BOOLEAN] = FIELD_BOOLEAN, [INPUT_CHOICE] = FIELD_CHOICE,
        [INPUT_FILE] = FIELD_NAME,       [INPUT_JSON] = FIELD_JSON,
    };
    struct tree *source = tree_get(input->source, "default");
    if (!written)
        return source ? json_in_arena(arena, json_new_null()) : NULL;
    if (input->type == INPUT_CHOICE && !json_first(input->options))
        return written;
    struct field field = { .key = "default",
                           .type = types[input->type],
                           .minimum = -DBL_MAX,
                           .choices = list_options(arena, input->options) };
    struct tree member = *source, map = { .type = TREE_MAP };
    tree_append(&map, &member);
    struct config_reading reading = { .table = { &field, 1 }, .problems = problems };
    const struct json *value =
        json_get(json_in_arena(arena, config_read(&reading, &map)), "default");
    source->is_text = member.is_text;
    return value ? value : written;
}

static void build_input(struct arena *arena, struct input *input, const struct json *typed,
                        struct problems *problems)
{
    input->name = input->source->key;
    input->description = json_get_text(typed, "description");
    input->type = input_type_of(typed);
    input->options = json_get(typed, "options");
    if (input->type == INPUT_CHOICE && !json_first(input->options))
        problems_add(problems, ERROR_INVALID, input->source->key_pos,
                     "the choice \"%s\" needs \"options\"", input->name);
    if (input->type != INPUT_CHOICE && input->options)
        problems_add(problems, ERROR_INVALID, tree_get(input->source, "options")->key_pos,
                     "\"options\" is for an input of type choice");
    input->default_value = type_default(arena, input, json_get(typed, "default"), problems);
}

void native_build_inputs(struct workflow *workflow, const struct json *typed,
                         struct problems *problems)
{
    struct input *inputs = ARENA_ARRAY(workflow->arena, struct input, json_count(typed));
    workflow->inputs = inputs;
    const struct json *next = json_first(typed);
    TREE_EACH (source, tree_get(workflow->source, "inputs")) {
        if (!next || !text_equal(json_key(next), source->key))
            continue;
        struct input *input = &inputs[workflow->input_count++];
        input->source = source;
        build_input(workflow->arena, input, next, problems);
        next = json_next(next);
    }
}
