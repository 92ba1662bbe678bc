/* Adding, deleting, renaming and placing nodes and edges. */
#include "document_parts.h"

#include "weir/model/schema.h"

static bool check_new_id(const struct document *document, const char *id, struct error *error)
{
    if (text_is_blank(id))
        return error_set(error, ERROR_INVALID, "a node's id cannot be blank");
    if (text_equal(id, END_NODE_ID))
        return error_set(error, ERROR_INVALID,
                         "\"" END_NODE_ID "\" is reserved for the end of an edge");
    if (workflow_find_node(document->scope, id))
        return error_set(error, ERROR_CONFLICT, "there is already a node named \"%s\"", id);
    return true;
}

bool document_add_node(struct document *document, const char *id, const char *type,
                       const struct json *config, const char *after, struct error *error)
{
    struct edit edit;
    if (document->scope->node_count >= WORKFLOW_NODE_LIMIT)
        return error_set(error, ERROR_LIMIT, "the limit is %d nodes", WORKFLOW_NODE_LIMIT);
    if (!check_new_id(document, id, error) || !edit_begin(&edit, document, error))
        return false;
    struct tree *nodes = edit_section(&edit, "nodes", error);
    struct tree *previous = after ? edit_owner(&edit, OF_NODE(after), error) : NULL;
    if (!nodes || (after && !previous))
        return edit_abandon(&edit);
    struct tree *node = tree_insert_after(nodes, after ? previous : nodes->last,
                                          tree_new_map(&edit.arena, NOWHERE));
    tree_add(node, "id", tree_new_text(&edit.arena, NOWHERE, id));
    tree_add(node, "type", tree_new_text(&edit.arena, NOWHERE, type));
    if (json_first(config))
        tree_add(node, "config", tree_from_json(&edit.arena, NOWHERE, config));
    return edit_commit(&edit, error);
}

static bool is_listed_id(const struct tree *id, const void *ids)
{
    return id && id->text && map_has(ids, id->text);
}

static bool is_listed_node(const struct tree *node, const void *ids)
{
    return is_listed_id(tree_get(node, "id"), ids);
}

static bool is_listed_edge(const struct tree *edge, const void *ids)
{
    return is_listed_id(tree_get(edge, "from"), ids) || is_listed_id(tree_get(edge, "to"), ids);
}

static bool is_listed_key(const struct tree *member, const void *ids)
{
    return member->key && map_has(ids, member->key);
}

/* The section goes too if nothing is left in it. */
static void remove_from_section(struct tree *workflow, const char *key,
                                bool (*test)(const struct tree *, const void *),
                                const void *context)
{
    struct tree *section = tree_get(workflow, key);
    if (!section)
        return;
    bool had_members = section->count;
    tree_remove_if(section, test, context);
    if (had_members ? !section->count : test == is_listed_id && is_listed_id(section, context))
        tree_take(workflow, section);
}

bool document_delete_nodes(struct document *document, const char *const *ids, size_t count,
                           struct error *error)
{
    struct edit edit;
    for (size_t i = 0; i < count; i++)
        if (!document_owner(document, OF_NODE(ids[i]), error))
            return false;
    if (!edit_begin(&edit, document, error))
        return false;
    struct map listed = { 0 };
    for (size_t i = 0; i < count; i++)
        map_put(&listed, ids[i], NULL);
    remove_from_section(edit.scope, "nodes", is_listed_node, &listed);
    remove_from_section(edit.scope, "edges", is_listed_edge, &listed);
    remove_from_section(edit.scope, "layout", is_listed_key, &listed);
    for (size_t i = 0; i < workflow_fields.count; i++)
        if (workflow_fields.fields[i].type == FIELD_NODE_ID)
            remove_from_section(edit.scope, workflow_fields.fields[i].key, is_listed_id, &listed);
    map_free(&listed, NULL);
    return edit_commit(&edit, error);
}

static bool is_node_work(const struct tree *member, const void *context UNUSED)
{
    return text_index_in(member->key, KEYS("id", "join", "set")) < 0;
}

bool document_blank_nodes(struct document *document, const char *const *ids, size_t count,
                          const char *type, struct error *error)
{
    struct edit edit;
    if (!edit_begin(&edit, document, error))
        return false;
    struct map listed = { 0 };
    for (size_t i = 0; i < count; i++)
        map_put(&listed, ids[i], NULL);
    TREE_EACH (node, tree_get(edit.scope, "nodes")) {
        if (is_listed_node(node, &listed)) {
            tree_remove_if(node, is_node_work, NULL);
            tree_add(node, "type", tree_new_text(&edit.arena, NOWHERE, type));
        }
    }
    map_free(&listed, NULL);
    return edit_commit(&edit, error);
}

bool document_rename_node(struct document *document, const char *id, const char *new_id,
                          struct error *error)
{
    struct edit edit;
    if (!document_owner(document, OF_NODE(id), error))
        return false;
    if (text_equal(id, new_id))
        return true;
    if (!check_new_id(document, new_id, error) || !edit_begin(&edit, document, error))
        return false;
    struct map new_ids = { 0 };
    map_put(&new_ids, id, new_id);
    edit_rename(&edit, &new_ids);
    map_free(&new_ids, NULL);
    return edit_commit(&edit, error);
}

bool document_add_edge(struct document *document, const char *from, const char *to,
                       struct error *error)
{
    struct edit edit;
    if (!document_owner(document, OF_NODE(from), error) ||
        (!text_equal(to, END_NODE_ID) && !document_owner(document, OF_NODE(to), error)) ||
        !edit_begin(&edit, document, error))
        return false;
    struct tree *edges = edit_section(&edit, "edges", error);
    if (!edges)
        return edit_abandon(&edit);
    struct tree *edge = tree_append(edges, tree_new_map(&edit.arena, NOWHERE));
    tree_add(edge, "from", tree_new_text(&edit.arena, NOWHERE, from));
    tree_add(edge, "to", tree_new_text(&edit.arena, NOWHERE, to));
    return edit_commit(&edit, error);
}

bool document_delete_edge(struct document *document, size_t index, struct error *error)
{
    struct edit edit;
    if (!edit_begin(&edit, document, error))
        return false;
    const struct tree *edge = edit_owner(&edit, OF_EDGE(index), error);
    if (!edge)
        return edit_abandon(&edit);
    struct tree *edges = tree_get(edit.scope, "edges");
    tree_take(edges, edge);
    if (!edges->count)
        tree_take(edit.scope, edges);
    return edit_commit(&edit, error);
}

bool document_place_node(struct document *document, const char *id, int column, int row,
                         struct error *error)
{
    struct json *place = json_new_array();
    json_append(place, json_new_integer(column));
    json_append(place, json_new_integer(row));
    bool is_done = document_owner(document, OF_NODE(id), error) &&
                   document_set(document, OF_WORKFLOW, KEYS("layout", id), place, error);
    json_free(place);
    return is_done;
}

bool document_clear_layout(struct document *document, struct error *error)
{
    return document_remove(document, OF_WORKFLOW, KEYS("layout"), error);
}
