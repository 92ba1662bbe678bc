/* Visiting and expanding the values of a typed config. */
#include "weir/model/config.h"

#include <string.h>

#include "weir/base/text.h"

struct walk {
    config_visit_fn *visit;   /* Either this, */
    config_expand_fn *expand; /* or this, and then each step returns a copy. */
    void *context;
    struct error *error;
    bool has_failed;
    struct buffer path;
};

/* How much of the field's shape is still above the value. */
enum level { LEVEL_FIELD, LEVEL_VALUE };

static struct json *walk_value(struct walk *walk, struct config_value at, enum level level,
                               const struct tree *source);

static bool has_marker(const char *text)
{
    return strstr(text, "${") || strstr(text, "{{") || strstr(text, "{%") || strstr(text, "{#");
}

static enum field_type effective_type(const struct field *field, const struct json *value)
{
    const char *text = json_text(value, NULL);
    switch (field->type) {
    case FIELD_CHOICE:
        return text && has_marker(text) ? FIELD_TEMPLATE : field->type;
    case FIELD_BOOLEAN:
    case FIELD_INTEGER:
    case FIELD_NUMBER:
    case FIELD_DURATION:
    case FIELD_JSON_TEMPLATE:
        return text ? FIELD_TEMPLATE : field->type;
    default:
        return field->type;
    }
}

/* Takes value over. */
static struct json *give_type(const struct field *field, struct json *value, struct error *error)
{
    if (!value || field->type == FIELD_JSON_TEMPLATE)
        return value;
    if (json_type(value) == JSON_TEXT && field->type != FIELD_CHOICE && field_is_text(field))
        return value;
    const char *text = json_text(value, NULL);
    char *written = text ? text_trimmed(text) : json_print(value, JSON_SPACED);
    struct json *typed = config_read_text(field, written, error);
    free(written);
    json_free(value);
    return typed;
}

static struct json *walk_leaf(struct walk *walk, struct config_value *at)
{
    at->type = effective_type(at->field, at->value);
    at->path = buffer_text(&walk->path);
    if (walk->visit) {
        if (at->type != FIELD_JSON_TEMPLATE && at->type != FIELD_WORKFLOW)
            walk->visit(walk->context, at);
        return NULL;
    }
    if (walk->has_failed || (at->type != FIELD_TEXT && at->type != FIELD_TEMPLATE) ||
        !has_marker(json_text(at->value, "")))
        return json_copy(at->value);
    struct json *value =
        give_type(at->field, walk->expand(walk->context, at, walk->error), walk->error);
    if (!value) {
        walk->has_failed = true;
        error_place(walk->error, at->pos);
    }
    return value;
}

/* Members come in the order of the source, so looking on from the last one found is linear. */
static const struct tree *find_source(const struct tree *container, const struct tree *previous,
                                      const char *key, const struct field *field)
{
    if (!container || container->type != (key ? TREE_MAP : TREE_LIST))
        return NULL;
    const struct tree *next = previous ? previous->next : container->first;
    if (!key || (next && strcmp(next->key, key) == 0))
        return next;
    const struct tree *found = tree_get(container, key);
    return found || !field || !field->alias ? found : tree_get(container, field->alias);
}

/* With a table, each member is one of its fields; without, a value of the container's field. */
static struct json *walk_members(struct walk *walk, struct config_value container,
                                 const struct field_table *table, const struct tree *source)
{
    bool is_object = json_type(container.value) == JSON_OBJECT;
    struct json *copy = !walk->expand ? NULL : is_object ? json_new_object() : json_new_array();
    size_t path_size = walk->path.size, index = 0;
    const struct tree *found = NULL;
    JSON_EACH (member, container.value) {
        const char *key = is_object ? json_key(member) : NULL;
        struct config_value at = container;
        at.value = member;
        at.key = key ? key : container.key;
        if (table)
            at.field = key ? field_find(*table, key) : NULL;
        found = find_source(source, found, key, table ? at.field : NULL);
        buffer_add_text(&walk->path, path_size ? "." : "");
        if (key)
            buffer_add_text(&walk->path, key);
        else
            buffer_format(&walk->path, "%zu", index++);
        struct json *value = at.field
                                 ? walk_value(walk, at, table ? LEVEL_FIELD : LEVEL_VALUE, found)
                             : copy ? json_copy(member)
                                    : NULL;
        buffer_truncate(&walk->path, path_size);
        if (copy && key)
            json_add(copy, key, value);
        else if (copy)
            json_append(copy, value);
    }
    return copy;
}

static struct json *walk_value(struct walk *walk, struct config_value at, enum level level,
                               const struct tree *source)
{
    if (source)
        at.pos = source->type == TREE_SCALAR ? source->text_pos : source->pos;
    at.is_credential |= at.field->is_credential;
    bool is_container = json_type(at.value) == JSON_OBJECT || json_type(at.value) == JSON_ARRAY;
    if (!is_container)
        return walk_leaf(walk, &at);
    if (level == LEVEL_FIELD && at.field->shape == FIELD_LIST && source &&
        source->type != TREE_LIST) {
        struct tree lone = *source;
        struct tree list = { .type = TREE_LIST };
        tree_append(&list, &lone);
        return walk_members(walk, at, NULL, &list);
    }
    if ((level == LEVEL_FIELD && at.field->shape != FIELD_ONE) ||
        at.field->type == FIELD_JSON_TEMPLATE)
        return walk_members(walk, at, NULL, source);
    if (at.field->type == FIELD_OBJECT)
        return walk_members(walk, at, &FIELDS_OF(at.field), source);
    return walk_leaf(walk, &at);
}

void config_walk(struct field_table table, const struct json *config, const struct tree *source,
                 struct source_pos fallback, config_visit_fn *visit, void *context)
{
    struct walk walk = { .visit = visit, .context = context };
    walk_members(&walk, (struct config_value){ .value = config, .pos = fallback }, &table, source);
    buffer_free(&walk.path);
}

struct json *config_expand(struct field_table table, const struct json *config,
                           const struct tree *source, struct source_pos fallback,
                           config_expand_fn *expand, void *context, struct error *error)
{
    if (!config)
        return json_new_object();
    struct walk walk = { .expand = expand, .context = context, .error = error };
    struct json *copy = walk_members(
        &walk, (struct config_value){ .value = config, .pos = fallback }, &table, source);
    buffer_free(&walk.path);
    if (!walk.has_failed)
        return copy;
    json_free(copy);
    return NULL;
}
