#include "weir/model/workflow.h"

#include "weir/base/text.h"

const struct node *workflow_find_node(const struct workflow *workflow, const char *id)
{
    return id ? map_get(&workflow->nodes_by_id, id) : NULL;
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

void workflow_free(struct workflow *workflow)
{
    if (!workflow)
        return;
    struct arena *arena = workflow->arena;
    arena_clear(arena);
    free(arena);
}
