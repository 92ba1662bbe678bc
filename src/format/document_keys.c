/* Reading, setting and removing a key by its path. */
#include "document_parts.h"

#include "weir/model/schema.h"

struct field_place field_place_of(const struct document *document, struct owner owner)
{
    if (owner.type != OWNER_NODE)
        return (struct field_place){ .table =
                                         owner.type == OWNER_EDGE ? edge_fields : workflow_fields };
    const struct node *node = workflow_find_node(document->scope, owner.node);
    return (struct field_place){ .table = node_fields, .kind = node ? node->kind : NULL };
}

struct field_place field_place_step(struct field_place place, const char *key)
{
    struct field_place next = { .field = place.field };
    if (place.table.count) {
        next.field = field_find(place.table, key);
        next.is_whole = next.field && next.field->shape != FIELD_ONE;
    } else if (!place.is_whole && place.field && place.field->type != FIELD_JSON &&
               place.field->type != FIELD_JSON_TEMPLATE) {
        next.field = NULL;
    }
    if (place.kind && text_equal(key, "config"))
        next.table = FIELDS_OF(place.kind);
    else if (next.field && next.field->type == FIELD_OBJECT && !next.is_whole)
        next.table = FIELDS_OF(next.field);
    return next;
}

struct field_place field_place_at(const struct document *document, struct owner owner,
                                  const char *const *keys)
{
    struct field_place place = field_place_of(document, owner);
    for (; *keys; keys++)
        place = field_place_step(place, *keys);
    return place;
}

static bool is_lone_item(struct field_place place, const struct tree *tree)
{
    return place.is_whole && place.field->shape == FIELD_LIST && !tree_is_null(tree) &&
           tree->type != TREE_LIST;
}

/* The key that the value stands for, as in "gate: Ship it?"; NULL if it is not in short form. */
static const char *short_key_of(struct field_place place, const struct tree *tree)
{
    if (is_lone_item(place, tree))
        return "0";
    bool is_short = place.field && place.table.count && !tree_is_null(tree) &&
                    tree->type != TREE_MAP && tree_json_type(tree) != JSON_BOOLEAN;
    return is_short ? place.field->short_key : NULL;
}

static struct tree *step_into(struct field_place place, struct tree *tree, const char *key)
{
    const char *short_key = short_key_of(place, tree);
    if (short_key && text_equal(short_key, key))
        return tree;
    if (short_key)
        return NULL;
    const struct field *field = field_find(place.table, key);
    struct tree *member = tree_step(tree, key);
    return member || !field || !field->alias
               ? member
               : tree_get(tree, text_equal(key, field->key) ? field->alias : field->key);
}

const struct tree *document_get(const struct document *document, struct owner owner,
                                const char *const *keys)
{
    struct tree *tree = (struct tree *)document_owner(document, owner, NULL);
    for (struct field_place place = field_place_of(document, owner); tree && *keys; keys++) {
        tree = step_into(place, tree, *keys);
        place = field_place_step(place, *keys);
    }
    return tree;
}

/* Turns a single value, in place, into the map or list that the place calls for. */
static void spell_out(struct edit *edit, struct field_place place, struct tree *tree)
{
    const char *short_key = short_key_of(place, tree);
    if (!short_key && tree->type != TREE_SCALAR)
        return;
    bool is_list = place.is_whole && place.field->shape == FIELD_LIST;
    struct tree *value = edit_fresh(edit, tree);
    tree->type = TREE_SCALAR;
    edit_assign(tree, is_list ? tree_new_list(&edit->arena, NOWHERE)
                              : tree_new_map(&edit->arena, NOWHERE));
    if (short_key)
        tree_add(tree, is_list ? NULL : short_key, value);
}

static struct tree *reach_item(struct edit *edit, struct tree *list, const char *key,
                               struct error *error)
{
    int64_t index;
    struct tree *item = tree_step(list, key);
    if (!item && text_to_integer(key, &index) && index == (int64_t)list->count)
        item = tree_append(list, tree_new_plain(&edit->arena, NOWHERE, ""));
    if (!item)
        error_set(error, ERROR_NOT_FOUND, "the list has no item \"%s\"", key);
    return item;
}

bool document_set_tree(struct document *document, struct owner owner, const char *const *keys,
                       const struct tree *value, struct error *error)
{
    struct edit edit;
    if (!edit_begin(&edit, document, error))
        return false;
    struct tree *tree = edit_owner(&edit, owner, error);
    for (struct field_place place = field_place_of(document, owner); tree && *keys; keys++) {
        bool stays_short =
            !keys[1] && value->type == TREE_SCALAR && text_equal(short_key_of(place, tree), *keys);
        if (stays_short)
            break;
        spell_out(&edit, place, tree);
        tree = tree->type == TREE_LIST ? reach_item(&edit, tree, *keys, error)
                                       : edit_member(&edit, tree, place.table, *keys, TREE_SCALAR);
        place = field_place_step(place, *keys);
    }
    if (!tree)
        return edit_abandon(&edit);
    edit_assign(tree, edit_fresh(&edit, value));
    return edit_commit(&edit, error);
}

bool document_set(struct document *document, struct owner owner, const char *const *keys,
                  const struct json *value, struct error *error)
{
    struct arena arena = { 0 };
    bool is_done =
        document_set_tree(document, owner, keys, tree_from_json(&arena, NOWHERE, value), error);
    arena_clear(&arena);
    return is_done;
}

/* Whether a map or list that has become empty says nothing. An empty gate is still a gate, and an
 * empty input still an input. */
static bool can_drop_empty(struct field_place place, const struct tree *tree)
{
    return place.field && text_equal(tree->key, place.field->key) &&
           place.field != field_find(node_fields, "gate");
}

/* Returns whether something was removed. */
static bool remove_below(struct edit *edit, struct field_place place, struct tree *tree,
                         const char *const *keys)
{
    struct tree *member = step_into(place, tree, *keys);
    if (member == tree) {
        spell_out(edit, place, tree);
        member = tree->first;
    }
    if (!member)
        return false;
    struct field_place next = field_place_step(place, *keys);
    if (keys[1] && !remove_below(edit, next, member, keys + 1))
        return false;
    if (keys[1] && (member->count || !can_drop_empty(next, member))) {
        if (!member->count && next.field == field_find(node_fields, "gate"))
            edit_assign(member, tree_new_plain(&edit->arena, NOWHERE, "true"));
        return true;
    }
    tree_take(tree, member);
    return true;
}

bool document_remove(struct document *document, struct owner owner, const char *const *keys,
                     struct error *error)
{
    struct edit edit;
    if (!edit_begin(&edit, document, error))
        return false;
    struct tree *tree = edit_owner(&edit, owner, error);
    if (!tree)
        return edit_abandon(&edit);
    if (*keys)
        remove_below(&edit, field_place_of(document, owner), tree, keys);
    return edit_commit(&edit, error);
}
