/* Copies values by the native field that will read them. */
#include <string.h>

#include "weir/expr/template.h"

#include "translation.h"

/* Keys that ChatDev's editor writes, and that change nothing there either. */
static const char *const idle_keys[] = { "auto_load", "startup_timeout", "wait_for_log",
                                         "cache_ttl", "tool_sources",    NULL };

void chatdev_report(const struct translation *translation, enum error_code code,
                    const struct tree *place, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    problems_add(translation->import->problems, code, place->key ? place->key_pos : place->pos,
                 "%s", buffer_text(&text));
    buffer_free(&text);
}

struct tree *chatdev_put(struct tree *map, const char *key, struct tree *member,
                         const struct tree *origin)
{
    tree_set(map, key, member)->key_pos = origin->key ? origin->key_pos : origin->pos;
    return member;
}

struct tree *chatdev_put_text(const struct translation *translation, struct tree *map,
                              const char *key, const char *text, const struct tree *origin)
{
    return chatdev_put(map, key, tree_new_text(translation->import->arena, origin->pos, text),
                       origin);
}

struct tree *chatdev_put_plain(const struct translation *translation, struct tree *map,
                               const char *key, const char *text, const struct tree *origin)
{
    return chatdev_put(map, key, tree_new_plain(translation->import->arena, origin->pos, text),
                       origin);
}

static void warn_ignored(const struct translation *translation, const struct tree *member)
{
    if (!tree_is_null(member) && text_index_in(member->key, idle_keys) < 0)
        chatdev_report(translation, ERROR_WARNING, member,
                       "\"%s\" has no effect here, in ChatDev or in weir", member->key);
}

void chatdev_warn_unknown(const struct translation *translation, const struct tree *source,
                          const char *const *keys, const char *const *also)
{
    TREE_EACH (member, source && source->type == TREE_MAP ? source : NULL)
        if (text_index_in(member->key, keys) < 0 && (!also || text_index_in(member->key, also) < 0))
            warn_ignored(translation, member);
}

static struct tree *scalar_with_text(struct arena *arena, const struct tree *source,
                                     const char *text)
{
    return text_equal(text, source->text) ? tree_copy_in(arena, source)
                                          : tree_new_text(arena, source->pos, text);
}

/* For a field that weir expands at run time. Blanks around a lone ${NAME} are dropped. */
static struct tree *translate_text(struct arena *arena, const struct tree *source, bool is_template)
{
    const char *lone = chatdev_lone_placeholder(arena, source->text);
    if (lone || !is_template)
        return scalar_with_text(arena, source, lone ? lone : source->text);
    struct buffer text = { 0 };
    template_write_literal(&text, source->text, true);
    struct tree *template = scalar_with_text(arena, source, buffer_text(&text));
    buffer_free(&text);
    return template;
}

/* For a field that weir takes as written, so the vars go in now. */
static struct tree *translate_fixed_text(const struct translation *translation,
                                         const struct field *field, const struct tree *value)
{
    struct arena *arena = translation->import->arena;
    const char *text = chatdev_text(translation, value);
    const char *left = chatdev_first_placeholder(arena, text);
    if (left && (field->type == FIELD_REGEX || field->type == FIELD_NAME) &&
        !text_equal(field->key, "description"))
        chatdev_report(translation, ERROR_INVALID, value,
                       "%s must be one of the vars; \"%s\" cannot come from the environment", left,
                       field->key);
    return scalar_with_text(arena, value,
                            field->type == FIELD_REGEX ? chatdev_pattern(arena, text) : text);
}

static struct tree *translate_scalar(const struct translation *translation,
                                     const struct field *field, const struct tree *source)
{
    struct arena *arena = translation->import->arena;
    const struct tree *value = chatdev_resolve(translation, source);
    if (!tree_text(value))
        return tree_copy_in(arena, value);
    struct tree *typed = field_is_text(field) ? NULL : chatdev_typed(arena, value);
    if (typed && tree_json_type(typed) != JSON_TEXT)
        return typed;
    bool is_template = field->type == FIELD_TEMPLATE || field->type == FIELD_JSON_TEMPLATE;
    if (is_template || field->type == FIELD_TEXT)
        return translate_text(arena, source, is_template);
    return translate_fixed_text(translation, field, value);
}

static struct tree *translate_value(const struct translation *translation,
                                    const struct field *field, const struct tree *source,
                                    bool is_container, bool is_in_var);

static struct tree *translate_members(const struct translation *translation,
                                      const struct field *field, const struct tree *value,
                                      bool is_in_var)
{
    struct arena *arena = translation->import->arena;
    bool is_map = value->type == TREE_MAP;
    struct tree *copy = is_map ? tree_new_map(arena, value->pos) : tree_new_list(arena, value->pos);
    TREE_EACH (member, value) {
        struct tree *translated = translate_value(translation, field, member, false, is_in_var);
        if (is_map)
            tree_add(copy, member->key, translated)->key_pos = member->key_pos;
        else
            tree_append(copy, translated);
    }
    return copy;
}

static struct tree *translate_object(const struct translation *translation,
                                     const struct field *field, const struct tree *value)
{
    struct tree *object = tree_new_map(translation->import->arena, value->pos);
    chatdev_copy(translation, object, value, FIELDS_OF(field), NULL);
    return object;
}

static struct tree *translate_value(const struct translation *translation,
                                    const struct field *field, const struct tree *source,
                                    bool is_container, bool is_in_var)
{
    const struct tree *value = chatdev_resolve(translation, source);
    bool is_json = field->type == FIELD_JSON || field->type == FIELD_JSON_TEMPLATE;
    bool fits_shape = value->type == (field->shape == FIELD_MAP ? TREE_MAP : TREE_LIST);
    /* A var that stands for a list or map may hold itself, so those within it are not opened. */
    if (value != source && value->type != TREE_SCALAR && is_in_var)
        return tree_copy_in(translation->import->arena, source);
    is_in_var |= value != source;
    if (value->type != TREE_SCALAR && (is_json || (is_container && fits_shape)))
        return translate_members(translation, field, value, is_in_var);
    if (field->type == FIELD_OBJECT && value->type == TREE_MAP)
        return translate_object(translation, field, value);
    return translate_scalar(translation, field, source);
}

static bool says_nothing(const struct field *field, const struct tree *value)
{
    if (field->required)
        return false;
    if (value->type != TREE_SCALAR)
        return !value->count;
    if (field->type == FIELD_DURATION && field->default_text &&
        text_starts_with(field->default_text, value->text))
        return text_equal(field->default_text + strlen(value->text), "s");
    return text_equal(value->text, field->default_text);
}

static void copy_member(const struct translation *translation, struct tree *target,
                        const struct tree *source, const struct field *field,
                        const struct tree *member)
{
    if (!chatdev_get(translation, source, member->key))
        return;
    struct tree *value =
        translate_value(translation, field, member, field->shape != FIELD_ONE, false);
    if (!says_nothing(field, value))
        chatdev_put(target, field->key, value, member);
}

void chatdev_copy(const struct translation *translation, struct tree *target,
                  const struct tree *source, struct field_table table, const char *const *keys)
{
    TREE_EACH (member, source && source->type == TREE_MAP ? source : NULL) {
        const struct field *field = field_find(table, member->key);
        if (keys ? text_index_in(member->key, keys) < 0
                 : text_index_in(member->key, idle_keys) >= 0)
            continue;
        if (field)
            copy_member(translation, target, source, field, member);
        else
            warn_ignored(translation, member);
    }
}
