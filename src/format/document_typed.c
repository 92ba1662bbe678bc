/* Keys and values as a person types them. */
#include "document_parts.h"

#include <string.h>

#include "weir/format/yaml.h"
#include "weir/model/config.h"

/* The field that a single word or sentence would be a value of; NULL where only a map will do. */
static const struct field *scalar_field(struct field_place place)
{
    static const struct field anything = { .key = "the value", .type = FIELD_JSON };
    if (place.is_whole && place.field->shape == FIELD_MAP)
        return NULL;
    if (place.field && place.field->short_key)
        return field_find(FIELDS_OF(place.field), place.field->short_key);
    if (place.table.count)
        return NULL;
    return place.field ? place.field : &anything;
}

static struct tree *read_typed(struct arena *arena, struct field_place place, const char *text,
                               struct error *error)
{
    const struct field *field = scalar_field(place);
    if (field && field == place.field && field_is_text(field) && !place.is_whole)
        return tree_new_text(arena, NOWHERE, text);
    const char *trimmed = arena_adopt(arena, text_trimmed(text), free);
    bool opens_collection = *trimmed == '[' || (*trimmed == '{' && !strchr("{%#", trimmed[1]));
    if (opens_collection || !field || (*trimmed == '"' && !field_is_text(field))) {
        struct problems problems = { 0 };
        struct tree *tree = yaml_read(arena, trimmed, strlen(trimmed), NULL, &problems);
        bool is_read = tree && !problems_error_count(&problems);
        if (!is_read && (!field || place.is_whole))
            error_set(error, ERROR_INVALID, "%s", problems.items[0].message);
        problems_free(&problems);
        if (is_read || !field || place.is_whole)
            return is_read ? tree : NULL;
    }
    enum json_type type = plain_json_type(trimmed);
    bool is_switch = type == JSON_BOOLEAN && place.table.count;
    if (is_switch || (type != JSON_TEXT && !field_is_text(field)))
        return tree_new_plain(arena, NOWHERE, trimmed);
    return tree_new_text(arena, NOWHERE, text);
}

static bool check_value(struct field_place place, const struct tree *value, bool is_in_config,
                        struct error *error)
{
    if (!place.field)
        return true;
    struct field field = *place.field;
    field.shape = place.is_whole ? field.shape : FIELD_ONE;
    struct tree member = *value, map = { .type = TREE_MAP };
    tree_add(&map, field.key, &member);
    struct problems problems = { 0 };
    struct config_reading reading = { .table = { &field, 1 },
                                      .owner = "this",
                                      .problems = &problems,
                                      .will_be_expanded = is_in_config };
    json_free(config_read(&reading, &map));
    bool is_valid =
        !problems.count || error_set(error, ERROR_INVALID, "%s", problems.items[0].message);
    problems_free(&problems);
    return is_valid;
}

static bool set_from_text(struct document *document, struct owner owner, const char *const *keys,
                          const char *text, bool is_checked, struct error *error)
{
    struct arena arena = { 0 };
    struct field_place place = field_place_at(document, owner, keys);
    struct buffer repaired = { 0 };
    utf8_repair(&repaired, text, strlen(text));
    const struct tree *value = read_typed(&arena, place, buffer_text(&repaired), error);
    bool is_in_config = owner.type == OWNER_NODE && text_equal(*keys, "config");
    bool is_done = value && (!is_checked || check_value(place, value, is_in_config, error)) &&
                   document_set_tree(document, owner, keys, value, error);
    buffer_free(&repaired);
    arena_clear(&arena);
    return is_done;
}

bool document_set_text(struct document *document, struct owner owner, const char *const *keys,
                       const char *text, struct error *error)
{
    return set_from_text(document, owner, keys, text, false, error);
}

static bool refuse_key(struct field_place place, const char *key, struct error *error)
{
    struct suggestion suggestion = { .wanted = key };
    for (size_t i = 0; place.kind && i < place.kind->field_count; i++)
        suggestion_offer(&suggestion, place.kind->fields[i].key);
    for (size_t i = 0; i < place.table.count; i++)
        suggestion_offer(&suggestion, place.table.fields[i].key);
    char *message = suggestion_describe("unknown key", &suggestion);
    error_set(error, ERROR_INVALID, "%s", message);
    free(message);
    return false;
}

static bool split_key(struct field_place place, const char *dotted, struct text_list *keys,
                      struct error *error)
{
    for (const char *rest = dotted; *rest; rest += *rest == '.') {
        /* The keys of a map such as "set" may hold dots themselves. */
        bool takes_rest =
            place.is_whole && place.field->shape == FIELD_MAP && field_is_text(place.field);
        size_t size = takes_rest ? strlen(rest) : strcspn(rest, ".");
        char *key = text_copy_bytes(rest, size);
        if (place.kind && !text_equal(key, "id") && !text_equal(key, "type") &&
            !text_equal(key, "config") && field_find(FIELDS_OF(place.kind), key)) {
            text_list_add(keys, "config");
            place = field_place_step(place, "config");
        }
        text_list_give(keys, key);
        struct field_place next = field_place_step(place, key);
        if (!next.field && (place.field || place.table.count) && !text_starts_with(key, "x-"))
            return refuse_key(place, key, error);
        place = next;
        rest += size;
    }
    return keys->count || error_set(error, ERROR_INVALID, "name a key");
}

bool document_set_typed(struct document *document, struct owner owner, const char *key,
                        const char *text, struct error *error)
{
    if (owner.type == OWNER_NODE && text_equal(key, "id"))
        return document_rename_node(document, owner.node, text, error);
    if (!document_owner(document, owner, error))
        return false;
    struct text_list list = { 0 };
    bool is_done = split_key(field_place_of(document, owner), key, &list, error);
    const char *const *keys = (const char *const *)list.items;
    if (is_done)
        is_done = *text ? set_from_text(document, owner, keys, text, true, error)
                        : document_remove(document, owner, keys, error);
    text_list_free(&list);
    return is_done;
}
