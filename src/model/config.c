/* Typing a tree by a field table. */
#include "weir/model/config.h"

#include <string.h>

#include "weir/base/text.h"
#include "weir/expr/expr.h"

static struct json *refuse_shape(const struct config_reading *reading, const struct field *field,
                                 const struct tree *tree, const char *wanted)
{
    static const char *const found[] = {
        [TREE_SCALAR] = "a single value",
        [TREE_LIST] = "a list",
        [TREE_MAP] = "a map",
    };
    bool lacks_quotes =
        field_is_text(field) && field->type != FIELD_NODE_ID && tree->span.style == TREE_FLOW;
    problems_add(reading->problems, ERROR_INVALID, tree->pos, "%s\"%s\" must be %s, not %s%s",
                 field->shape == FIELD_ONE ? "" : "each entry of ", field->key, wanted,
                 found[tree->type],
                 lacks_quotes ? "; if it is meant as text, put it in quotes" : "");
    return NULL;
}

static struct json *read_literal(const struct tree *tree)
{
    struct json *value = tree_to_json(tree);
    struct buffer source = { 0 };
    expr_write_value_with_variables(&source, value);
    struct json *text = json_new_text(source.bytes);
    buffer_free(&source);
    json_free(value);
    return text;
}

static struct json *read_scalar(const struct config_reading *reading, const struct field *field,
                                struct tree *tree)
{
    if (field->takes_literal && (tree->type != TREE_SCALAR || tree_is_null(tree)))
        return read_literal(tree);
    if (tree->type != TREE_SCALAR)
        return refuse_shape(reading, field, tree, field_type_name(field));
    if (field_is_text(field))
        tree->is_text = true;
    if (reading->will_be_expanded && (strstr(tree->text, "${") || strstr(tree->text, "{{")))
        return json_new_text(tree->text);
    struct error error = { 0 };
    struct json *value = config_read_text(field, tree->text, &error);
    if (!value) {
        error_place(&error, tree->pos);
        problems_take(reading->problems, &error);
    }
    return value;
}

static struct json *read_object(const struct config_reading *outer, const struct field *field,
                                struct tree *tree)
{
    char *owner =
        text_format("\"%s\"", tree->key && field->shape == FIELD_MAP ? tree->key : field->key);
    struct config_reading reading = {
        .table = FIELDS_OF(field),
        .owner = owner,
        .pos = tree->pos,
        .problems = outer->problems,
        .will_be_expanded = outer->will_be_expanded,
    };
    const struct field *short_field =
        field->short_key ? field_find(reading.table, field->short_key) : NULL;
    struct json *object = NULL;
    if (tree->type == TREE_MAP || tree_is_null(tree)) {
        object = config_read(&reading, tree);
    } else if (!short_field) {
        refuse_shape(outer, field, tree, "a map");
    } else if (field->shape == FIELD_ONE && tree_json_type(tree) == JSON_BOOLEAN) {
        object = *tree->text == 't' || *tree->text == 'T' ? config_read(&reading, NULL) : NULL;
    } else {
        struct tree member = *tree;
        struct tree map = { .type = TREE_MAP };
        tree_add(&map, short_field->key, &member);
        object = config_read(&reading, &map);
        tree->is_text = member.is_text;
    }
    free(owner);
    return object;
}

static struct json *read_one(const struct config_reading *reading, const struct field *field,
                             struct tree *tree)
{
    switch (field->type) {
    case FIELD_JSON:
    case FIELD_JSON_TEMPLATE:
        return tree_to_json(tree);
    case FIELD_OBJECT:
        return read_object(reading, field, tree);
    case FIELD_WORKFLOW:
        return tree->type == TREE_MAP
                   ? json_new_object()
                   : refuse_shape(reading, field, tree, "a map with nodes and edges");
    default:
        return read_scalar(reading, field, tree);
    }
}

static struct json *read_list(const struct config_reading *reading, const struct field *field,
                              struct tree *tree)
{
    struct json *list = json_new_array();
    bool is_lone = tree->type != TREE_LIST;
    for (struct tree *item = is_lone ? tree : tree->first; item;
         item = is_lone ? NULL : item->next) {
        struct json *value = read_one(reading, field, item);
        if (value)
            json_append(list, value);
    }
    return list;
}

static struct json *read_map(const struct config_reading *reading, const struct field *field,
                             struct tree *tree)
{
    if (tree->type != TREE_MAP) {
        problems_add(reading->problems, ERROR_INVALID, tree->pos,
                     "\"%s\" must be a map, such as {NAME: VALUE}", field->key);
        return NULL;
    }
    struct json *map = json_new_object();
    TREE_EACH (member, tree) {
        bool is_empty_text = tree_is_null(member) && field_is_text(field) && !field->takes_literal;
        struct json *value = is_empty_text ? json_new_text("") : read_one(reading, field, member);
        if (value)
            json_add(map, member->key, value);
    }
    return map;
}

static struct json *read_field(const struct config_reading *reading, const struct field *field,
                               struct tree *tree)
{
    if (field->shape == FIELD_ONE)
        return read_one(reading, field, tree);
    return field->shape == FIELD_LIST ? read_list(reading, field, tree)
                                      : read_map(reading, field, tree);
}

static void refuse_key(const struct config_reading *reading, const struct tree *member)
{
    struct suggestion suggestion = { .wanted = member->key };
    for (size_t i = 0; i < reading->table.count; i++) {
        suggestion_offer(&suggestion, reading->table.fields[i].key);
        if (reading->table.fields[i].alias)
            suggestion_offer(&suggestion, reading->table.fields[i].alias);
    }
    struct buffer hint = { 0 };
    if (field_find(reading->neighbour, member->key)) {
        buffer_format(&hint, "; %s", reading->neighbour_hint);
    } else if (suggestion.best) {
        suggestion_write_hint(&hint, &suggestion);
    } else {
        for (size_t i = 0; i < reading->table.count; i++)
            if (!reading->table.fields[i].is_advanced)
                buffer_format(&hint, "%s%s", hint.size ? ", " : "; the usual keys are ",
                              reading->table.fields[i].key);
    }
    problems_add(reading->problems, ERROR_INVALID, member->key_pos, "unknown key \"%s\" in %s%s",
                 member->key, reading->owner, buffer_text(&hint));
    buffer_free(&hint);
}

static void check_required(const struct config_reading *reading, const struct tree *map)
{
    for (size_t i = 0; i < reading->table.count; i++) {
        const struct field *field = &reading->table.fields[i];
        if (field->required && tree_is_null(tree_get(map, field->key)) &&
            (!field->alias || tree_is_null(tree_get(map, field->alias))))
            problems_add(reading->problems, ERROR_INVALID, reading->pos, "%s needs \"%s\"",
                         reading->owner, field->key);
    }
}

struct json *config_read(const struct config_reading *reading, struct tree *map)
{
    struct json *config = json_new_object();
    if (!tree_is_null(map) && map->type != TREE_MAP) {
        problems_add(reading->problems, ERROR_INVALID, map->pos,
                     "%s must be a map of keys and values", reading->owner);
        map = NULL;
    } else {
        check_required(reading, map);
    }
    TREE_EACH (member, map) {
        const struct field *field = field_find(reading->table, member->key);
        if (!field && !text_starts_with(member->key, "x-"))
            refuse_key(reading, member);
        if (!field || field->is_structure || tree_is_null(member))
            continue;
        if (field->alias && json_get(config, field->key)) {
            problems_add(reading->problems, ERROR_INVALID, member->key_pos,
                         "\"%s\" and \"%s\" are the same setting; keep one", field->key,
                         field->alias);
            continue;
        }
        struct json *value = read_field(reading, field, member);
        if (value)
            json_add(config, field->key, value);
    }
    if (!reading->omits_defaults)
        config_add_defaults(reading->table, config);
    return config;
}

struct json *config_from_json(struct field_table table, const struct json *values,
                              struct error *error)
{
    struct arena arena = { 0 };
    struct problems problems = { 0 };
    struct config_reading reading = { .table = table,
                                      .owner = "the config",
                                      .problems = &problems };
    struct json *config = config_read(&reading, tree_from_json(&arena, NOWHERE, values));
    if (problems.count) {
        error_set(error, problems.items[0].code, "%s", problems.items[0].message);
        json_free(config);
        config = NULL;
    }
    problems_free(&problems);
    arena_clear(&arena);
    return config;
}

/* The default of a list, map or object is written as JSON. */
static struct json *default_of(const struct field *field)
{
    const char *text = field->default_text;
    bool is_scalar = field->shape == FIELD_ONE && (field_is_text(field) || !strchr("[{", *text));
    if (is_scalar)
        return config_read_text(field, text, NULL);
    struct arena arena = { 0 };
    struct problems problems = { 0 };
    struct json *value = json_in_arena(&arena, json_parse(text, strlen(text), NULL));
    struct tree *tree =
        value ? tree_from_json(&arena, NOWHERE, value) : tree_new_plain(&arena, NOWHERE, text);
    struct json *typed = read_field(&(struct config_reading){ .problems = &problems }, field, tree);
    problems_free(&problems);
    arena_clear(&arena);
    return typed;
}

void config_add_defaults(struct field_table table, struct json *config)
{
    for (size_t i = 0; i < table.count; i++) {
        const struct field *field = &table.fields[i];
        if (field->default_text && !json_get(config, field->key))
            json_add(config, field->key, default_of(field));
    }
}
