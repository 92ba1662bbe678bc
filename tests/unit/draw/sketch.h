/* Workflows made in memory, with only what a drawing looks at. */
#pragma once

#include "../unit.h"
#include "weir/draw/paint.h"

struct sketched_edge {
    int from, to; /* to is -1 for __end__. */
    struct edge edge;
};

struct sketch {
    struct arena arena;
    VECTOR(struct node) nodes;
    VECTOR(struct sketched_edge) edges;
    struct workflow workflow;
};

static inline struct node *sketch_node(struct sketch *sketch, const char *id)
{
    struct node node = { .index = sketch->nodes.count, .id = id, .type = "shell" };
    VECTOR_PUSH(&sketch->nodes, node);
    return &sketch->nodes.items[node.index];
}

static inline struct edge *sketch_edge(struct sketch *sketch, int from, int to)
{
    struct edge edge = { .index = sketch->edges.count, .trigger = true };
    VECTOR_PUSH(&sketch->edges, (struct sketched_edge){ from, to, edge });
    return &sketch->edges.items[edge.index].edge;
}

static inline void sketch_list_edge(struct sketch *sketch, struct edge_list *list,
                                    const struct edge *edge)
{
    if ((list->count & (list->count - 1)) == 0) {
        const struct edge **items =
            ARENA_ARRAY(&sketch->arena, const struct edge *, 2 * list->count + 1);
        for (size_t i = 0; i < list->count; i++)
            items[i] = list->items[i];
        list->items = items;
    }
    list->items[list->count++] = edge;
}

/* Valid until the sketch changes. */
static inline const struct workflow *sketch_workflow(struct sketch *sketch)
{
    struct node *nodes = sketch->nodes.items;
    struct edge *edges = ARENA_ARRAY(&sketch->arena, struct edge, sketch->edges.count + 1);
    VECTOR_EACH (node, &sketch->nodes)
        node->in = node->out = (struct edge_list){ 0 };
    VECTOR_EACH (sketched, &sketch->edges) {
        struct edge *edge = &edges[sketched->edge.index];
        *edge = sketched->edge;
        edge->from = &nodes[sketched->from];
        sketch_list_edge(sketch, &nodes[sketched->from].out, edge);
        if (sketched->to >= 0) {
            edge->to = &nodes[sketched->to];
            sketch_list_edge(sketch, &nodes[sketched->to].in, edge);
        }
    }
    sketch->workflow = (struct workflow){ .nodes = nodes,
                                          .node_count = sketch->nodes.count,
                                          .edges = edges,
                                          .edge_count = sketch->edges.count };
    return &sketch->workflow;
}

static inline void sketch_free(struct sketch *sketch)
{
    VECTOR_FREE(&sketch->nodes);
    VECTOR_FREE(&sketch->edges);
    arena_clear(&sketch->arena);
}

/* Paints everything, with the layout's top left corner at the grid's. */
static inline void paint_whole(struct grid *grid, const struct layout *layout,
                               const struct painter *painter)
{
    struct rect bounds = layout_bounds(layout);
    grid_reset(grid, bounds.width, bounds.height);
    paint_graph(grid_area(grid), layout, (struct point){ bounds.x, bounds.y }, painter);
}

/* For the caller to free. */
static inline char *drawing_of(const struct layout *layout, const struct painter *painter)
{
    struct grid grid = { 0 };
    struct buffer text = { 0 };
    paint_whole(&grid, layout, painter);
    grid_write_text(&grid, &text);
    grid_free(&grid);
    return buffer_take(&text);
}
