/* Following a node's new id into everything that names it. */
#include "document_parts.h"

#include <string.h>

#include "weir/expr/template.h"
#include "weir/model/schema.h"

struct renaming {
    struct arena *arena;
    const struct map *new_ids;
};

static void rename_in_map(const struct renaming *renaming, struct field_table table,
                          struct tree *map);

static void set_text(const struct renaming *renaming, struct tree *scalar, const char *text)
{
    edit_assign(scalar, tree_new_text(renaming->arena, NOWHERE, text));
}

static void rename_id(const struct renaming *renaming, struct tree *scalar)
{
    const char *new_id = tree_text(scalar) ? map_get(renaming->new_ids, scalar->text) : NULL;
    if (new_id)
        set_text(renaming, scalar, new_id);
}

static struct expr_references references_in(struct arena *arena, const char *text,
                                            bool is_expression)
{
    if (is_expression) {
        const struct expr *expr = expr_parse(arena, text, NOWHERE, NULL);
        return expr ? expr_references(expr) : (struct expr_references){ 0 };
    }
    const struct template *template = template_parse(arena, text, NOWHERE, NULL);
    return template ? template_references(template) : (struct expr_references){ 0 };
}

static void rename_references(const struct renaming *renaming, struct tree *scalar,
                              bool is_expression)
{
    if (!strstr(scalar->text, "nodes"))
        return;
    struct expr_references references = references_in(renaming->arena, scalar->text, is_expression);
    struct buffer text = { 0 };
    size_t copied = 0;
    for (size_t i = 0; i < references.count; i++) {
        const struct expr_key *keys = references.items[i].keys;
        bool names_node = references.items[i].count > 1 && text_equal(keys[0].text, "nodes");
        const char *new_id = names_node ? map_get(renaming->new_ids, keys[1].text) : NULL;
        if (!new_id || keys[1].start < copied)
            continue;
        buffer_add(&text, scalar->text + copied, keys[1].start - copied);
        expr_write_key(&text, new_id);
        copied = keys[1].end;
    }
    if (copied) {
        buffer_add_text(&text, scalar->text + copied);
        set_text(renaming, scalar, text.bytes);
    }
    buffer_free(&text);
}

static void rename_in_value(const struct renaming *renaming, const struct field *field,
                            struct tree *value)
{
    bool may_be_template =
        field->type == FIELD_TEMPLATE || field->type == FIELD_CHOICE ||
        (!field_is_text(field) && field->type != FIELD_JSON && field->type != FIELD_WORKFLOW);
    if (field->type == FIELD_OBJECT && value->type == TREE_MAP) {
        rename_in_map(renaming, FIELDS_OF(field), value);
    } else if (field->type == FIELD_OBJECT) {
        if (field->short_key)
            rename_in_value(renaming, field_find(FIELDS_OF(field), field->short_key), value);
    } else if (value->type != TREE_SCALAR) {
        TREE_EACH (member, field->type == FIELD_JSON_TEMPLATE ? value : NULL)
            rename_in_value(renaming, field, member);
    } else if (field->type == FIELD_NODE_ID) {
        rename_id(renaming, value);
    } else if (field->type == FIELD_EXPRESSION || may_be_template) {
        rename_references(renaming, value, field->type == FIELD_EXPRESSION);
    }
}

static void rename_in_map(const struct renaming *renaming, struct field_table table,
                          struct tree *map)
{
    TREE_EACH (member, map && map->type == TREE_MAP ? map : NULL) {
        const struct field *field = field_find(table, member->key);
        if (!field)
            continue;
        if (field->shape == FIELD_ONE ||
            (field->shape == FIELD_LIST && member->type != TREE_LIST)) {
            rename_in_value(renaming, field, member);
            continue;
        }
        TREE_EACH (value, member)
            rename_in_value(renaming, field, value);
    }
}

static bool is_stale_place(const struct tree *place, const void *new_ids)
{
    MAP_EACH (entry, (const struct map *)new_ids)
        if (text_equal(place->key, map_value(entry)))
            return true;
    return false;
}

static void rename_places(const struct renaming *renaming, struct tree *layout)
{
    if (!layout || layout->type != TREE_MAP)
        return;
    tree_remove_if(layout, is_stale_place, renaming->new_ids);
    TREE_EACH (place, layout) {
        const char *new_id = map_get(renaming->new_ids, place->key);
        place->key = new_id ? arena_text(renaming->arena, new_id) : place->key;
    }
}

void edit_rename(struct edit *edit, const struct map *new_ids)
{
    struct renaming renaming = { &edit->arena, new_ids };
    rename_in_map(&renaming, workflow_fields, edit->scope);
    TREE_EACH (node, tree_get(edit->scope, "nodes")) {
        const struct node_kind *kind =
            kind_find(edit->document->options.kinds, tree_text(tree_get(node, "type")));
        rename_id(&renaming, tree_get(node, "id"));
        rename_in_map(&renaming, node_fields, node);
        if (kind)
            rename_in_map(&renaming, FIELDS_OF(kind), tree_get(node, "config"));
    }
    TREE_EACH (edge, tree_get(edit->scope, "edges"))
        rename_in_map(&renaming, edge_fields, edge);
    rename_places(&renaming, tree_get(edit->scope, "layout"));
}
