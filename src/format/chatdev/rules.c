/* Writes ChatDev's way of scheduling into the workflow, and only where it makes a difference. */
#include "weir/model/graph.h"

#include "translation.h"

/* The translated nodes and edges, with no more of the model than its shape needs. */
struct outline {
    const struct translation *translation;
    struct arena arena;
    struct workflow workflow;
    struct node *nodes;
    struct edge *edges;
};

static struct tree *writable(const struct tree *source)
{
    return (struct tree *)source;
}

static struct node *outline_find(const struct outline *outline, const struct tree *id)
{
    return tree_text(id) ? map_get(&outline->workflow.nodes_by_id, id->text) : NULL;
}

static void outline_add_nodes(struct outline *outline, const struct tree *nodes)
{
    struct workflow *workflow = &outline->workflow;
    workflow->nodes = outline->nodes = ARENA_ARRAY(&outline->arena, struct node, nodes->count);
    TREE_EACH (source, nodes) {
        const char *id = tree_text(tree_get(source, "id"));
        if (!id || map_has(&workflow->nodes_by_id, id))
            continue;
        struct node *node = &outline->nodes[workflow->node_count];
        *node = (struct node){ .index = workflow->node_count++, .source = source, .id = id };
        map_put(&workflow->nodes_by_id, id, node);
    }
}

static void outline_add_edges(struct outline *outline, const struct tree *edges)
{
    struct workflow *workflow = &outline->workflow;
    outline->edges = ARENA_ARRAY(&outline->arena, struct edge, edges ? edges->count : 0);
    workflow->edges = outline->edges;
    TREE_EACH (source, edges) {
        struct edge edge = { .index = workflow->edge_count,
                             .source = source,
                             .from = outline_find(outline, tree_get(source, "from")),
                             .to = outline_find(outline, tree_get(source, "to")),
                             .trigger = chatdev_boolean(tree_get(source, "trigger"), true) };
        if (edge.from && edge.to)
            outline->edges[workflow->edge_count++] = edge;
    }
    workflow_link_edges(&outline->arena, outline->nodes, outline->edges, workflow->edge_count);
}

static struct tree *as_list(struct arena *arena, struct tree *workflow, const char *key)
{
    struct tree *value = tree_get(workflow, key);
    if (value && value->type == TREE_LIST)
        return value;
    struct tree *list = tree_new_list(arena, value ? value->pos : workflow->pos);
    if (value)
        tree_append(list, tree_copy_in(arena, value));
    return list;
}

static void outline_add_starts(struct outline *outline, struct tree *workflow)
{
    const struct tree *ids = as_list(&outline->arena, workflow, "start");
    struct node_list *start = &outline->workflow.start;
    start->items = ARENA_ARRAY(&outline->arena, const struct node *, ids->count);
    TREE_EACH (id, ids)
        if (outline_find(outline, id))
            start->items[start->count++] = outline_find(outline, id);
}

/* Puts a setting before the nodes, where a reader looks for it. */
static void put_setting(struct tree *workflow, const char *key, struct tree *value)
{
    struct tree *nodes = tree_detach(workflow, "nodes"), *edges = tree_detach(workflow, "edges");
    if (tree_get(workflow, key) != value)
        chatdev_put(workflow, key, value, value);
    tree_add(workflow, "nodes", nodes);
    if (edges)
        tree_add(workflow, "edges", edges);
}

/* When no end node has an output, the result is the first node that no edge leaves. */
static void state_result(const struct outline *outline, struct tree *workflow)
{
    struct arena *arena = outline->translation->import->arena;
    const struct node *first = NULL;
    size_t count = 0;
    for (size_t i = outline->workflow.node_count; i-- > 0;) {
        first = outline->nodes[i].out.count ? first : &outline->nodes[i];
        count += !outline->nodes[i].out.count;
    }
    struct tree *end = as_list(arena, workflow, "end");
    if (!end->count && count != 1 && !outline->translation->outer)
        chatdev_report(outline->translation, ERROR_WARNING, workflow,
                       "this graph has no \"end\"; its result is that of %s",
                       first ? first->id : "the node that ends its loop");
    TREE_EACH (id, end)
        if (outline_find(outline, id) == first)
            return;
    if (!first)
        return;
    tree_append(end, tree_new_text(arena, first->source->pos, first->id));
    put_setting(workflow, "end", end);
}

/* The loop's head, or NULL if that depends on the run. */
static const struct node *certain_head(const struct graph *graph, const struct graph_level *level,
                                       const struct graph_part *loop)
{
    const struct node *head = NULL;
    for (size_t i = 0; i < loop->members.count; i++) {
        if (!graph_is_entered(graph, level, loop->members.items[i]))
            continue;
        if (head)
            return NULL;
        head = loop->members.items[i];
    }
    return head;
}

/* In ChatDev every edge that leaves a loop ends it. Without a certain head the inner loops are not
 * known, so any edge may leave one. */
static void state_breaks(const struct outline *outline, const struct graph *graph,
                         const struct graph_level *level, size_t place, int nesting)
{
    const struct graph_part *loop = &level->parts[place];
    const struct node *head = certain_head(graph, level, loop);
    for (size_t i = 0; i < loop->members.count; i++) {
        const struct edge_list *out = &loop->members.items[i]->out;
        for (size_t j = 0; j < out->count; j++) {
            const struct edge *edge = out->items[j];
            if (edge->trigger && (!head || graph_level_find(level, edge->to) != (int32_t)place))
                chatdev_put_plain(outline->translation, writable(edge->source), "break", "true",
                                  edge->source);
        }
    }
    if (!head || nesting == WORKFLOW_NESTING_LIMIT)
        return;
    struct arena scratch = { 0 };
    const struct graph_level *inside = graph_level_inside(&scratch, loop, head);
    for (size_t i = 0; i < inside->part_count; i++)
        if (inside->parts[i].is_loop)
            state_breaks(outline, graph, inside, i, nesting + 1);
    arena_clear(&scratch);
}

static void state_order(struct outline *outline, struct tree *workflow)
{
    struct arena *arena = outline->translation->import->arena;
    struct graph *graph = graph_new(&outline->workflow);
    const struct graph_level *top = graph_top(graph);
    bool has_loop = false, has_branches = false;
    for (size_t i = 0; i < top->part_count; i++) {
        if (top->parts[i].is_loop)
            state_breaks(outline, graph, top, i, 0);
        has_loop |= top->parts[i].is_loop;
        has_branches |= i && top->parts[i].depth == top->parts[i - 1].depth;
    }
    if (has_branches)
        put_setting(workflow, "lockstep", tree_new_plain(arena, workflow->pos, "true"));
    if (has_loop)
        put_setting(workflow, "on_max_passes", tree_new_plain(arena, workflow->pos, "continue"));
    graph_free(graph);
}

void chatdev_state_rules(const struct translation *translation, struct tree *workflow)
{
    const struct tree *nodes = tree_get(workflow, "nodes");
    if (!nodes || nodes->type != TREE_LIST)
        return;
    struct outline outline = { .translation = translation };
    outline_add_nodes(&outline, nodes);
    outline_add_edges(&outline, tree_get(workflow, "edges"));
    outline_add_starts(&outline, workflow);
    for (size_t i = 0; i < outline.workflow.node_count; i++)
        if (outline.nodes[i].in.count > 1)
            chatdev_put_plain(translation, writable(outline.nodes[i].source), "join", "any",
                              outline.nodes[i].source);
    state_result(&outline, workflow);
    state_order(&outline, workflow);
    map_free(&outline.workflow.nodes_by_id, NULL);
    arena_clear(&outline.arena);
}
