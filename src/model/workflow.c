#include "weir/model/workflow.h"

#include "weir/base/text.h"

const struct node *workflow_find_node(const struct workflow *workflow, const char *id)
{
    return id ? map_get(&workflow->nodes_by_id, id) : NULL;
}

const struct node *workflow_require_node(const struct workflow *workflow, const char *id,
                                         struct error *error)
{
    const struct node *node = workflow_find_node(workflow, id);
    if (node || !error)
        return node;
    struct suggestion nearest = { .wanted = id ? id : "" };
    for (size_t i = 0; i < workflow->node_count; i++)
        suggestion_offer(&nearest, workflow->nodes[i].id);
    error_unknown_name(error, "node", &nearest);
    return NULL;
}

struct source_pos node_config_pos(const struct node *node, const char *key)
{
    struct source_pos pos = node->source ? node->source->pos : NOWHERE;
    const struct tree *tree = tree_get(node->source, "config");
    struct text_list keys = { 0 };
    text_list_split(&keys, key, '.');
    for (size_t i = 0; i < keys.count && (tree = tree_step(tree, keys.items[i])); i++)
        pos = tree->pos;
    text_list_free(&keys);
    return pos;
}

/* Until its room is made, a list's count says how much it needs. */
static void edge_list_add(struct arena *arena, struct edge_list *list, const struct edge *edge)
{
    if (!list->items)
        *list = (struct edge_list){ ARENA_ARRAY(arena, const struct edge *, list->count), 0 };
    list->items[list->count++] = edge;
}

void workflow_link_edges(struct arena *arena, struct node *nodes, const struct edge *edges,
                         size_t edge_count)
{
    for (size_t i = 0; i < edge_count; i++) {
        nodes[edges[i].from->index].out.count++;
        if (edges[i].to)
            nodes[edges[i].to->index].in.count++;
    }
    for (size_t i = 0; i < edge_count; i++) {
        edge_list_add(arena, &nodes[edges[i].from->index].out, &edges[i]);
        if (edges[i].to)
            edge_list_add(arena, &nodes[edges[i].to->index].in, &edges[i]);
    }
}

void workflow_free(struct workflow *workflow)
{
    if (!workflow)
        return;
    struct arena *arena = workflow->arena;
    arena_clear(arena);
    free(arena);
}
