#include "weir/model/graph.h"

#define BLOCK_PARTS 64

/* A part's place in a spanning forest: what lies within its span is downstream of it. */
struct span {
    int32_t start, size;
};

struct graph {
    struct arena arena;
    const struct workflow *workflow;
    const struct graph_level *top;
    bool *is_start;
    int32_t *finally_place; /* From 1; 0 for other nodes. */
    struct span *spans;
    /* For each block of parts, made on first use: which of them reach each part from there on. */
    uint64_t **reach;
    bool *closes_loop; /* By edge; made on first use, as is too_deep. */
    const struct node *too_deep;
};

static void graph_mark_starts(struct graph *graph)
{
    const struct node_list *start = &graph->workflow->start;
    for (size_t i = 0; i < start->count; i++)
        graph->is_start[start->items[i]->index] = true;
    for (size_t i = 0; !start->count && i < graph->top->part_count; i++)
        if (!graph->top->parts[i].entry_count)
            graph->is_start[graph->top->parts[i].members.items[0]->index] = true;
}

/* The deepest part with an edge into this one, or -1. */
static int32_t part_parent(const struct graph *graph, int32_t part)
{
    const struct node_list *members = &graph->top->parts[part].members;
    int32_t parent = -1;
    for (size_t i = 0; i < members->count; i++) {
        const struct edge_list *in = &members->items[i]->in;
        for (size_t j = 0; j < in->count; j++) {
            int32_t source = graph_level_find(graph->top, in->items[j]->from);
            if (source != part)
                parent = MAX_OF(parent, source);
        }
    }
    return parent;
}

static void graph_measure_spans(struct graph *graph)
{
    int32_t count = (int32_t)graph->top->part_count;
    int32_t *parents = NEW_ARRAY(int32_t, count), *used = NEW_ARRAY(int32_t, count);
    for (int32_t part = count - 1; part >= 0; part--) {
        parents[part] = part_parent(graph, part);
        graph->spans[part].size++;
        if (parents[part] >= 0)
            graph->spans[parents[part]].size += graph->spans[part].size;
    }
    int32_t used_by_roots = 0;
    for (int32_t part = 0; part < count; part++) {
        int32_t *next = parents[part] < 0 ? &used_by_roots : &used[parents[part]];
        graph->spans[part].start = *next;
        *next += graph->spans[part].size;
        used[part] = graph->spans[part].start + 1;
    }
    free(parents);
    free(used);
}

struct graph *graph_new(const struct workflow *workflow)
{
    struct graph *graph = NEW(struct graph);
    struct arena *arena = &graph->arena;
    graph->workflow = workflow;
    graph->top = graph_level_top(arena, workflow);
    graph->is_start = ARENA_ARRAY(arena, bool, workflow->node_count);
    graph->finally_place = ARENA_ARRAY(arena, int32_t, workflow->node_count);
    graph->spans = ARENA_ARRAY(arena, struct span, graph->top->part_count);
    graph->reach = ARENA_ARRAY(arena, uint64_t *, graph->top->part_count / BLOCK_PARTS + 1);
    for (size_t i = 0; i < workflow->finally.count; i++)
        graph->finally_place[workflow->finally.items[i]->index] = (int32_t)i + 1;
    graph_mark_starts(graph);
    graph_measure_spans(graph);
    return graph;
}

void graph_free(struct graph *graph)
{
    if (!graph)
        return;
    arena_clear(&graph->arena);
    free(graph);
}

const struct graph_level *graph_top(const struct graph *graph)
{
    return graph->top;
}

const struct graph_part *graph_part_of(const struct graph *graph, const struct node *node)
{
    return &graph->top->parts[graph_level_find(graph->top, node)];
}

bool graph_is_finally(const struct graph *graph, const struct node *node)
{
    return graph->finally_place[node->index] > 0;
}

bool graph_is_start(const struct graph *graph, const struct node *node)
{
    return graph->is_start[node->index] && !graph_is_finally(graph, node);
}

bool graph_is_entered(const struct graph *graph, const struct graph_level *level,
                      const struct node *node)
{
    int32_t part = graph_level_find(level, node);
    for (size_t i = 0; i < node->in.count; i++)
        if (node->in.items[i]->trigger && graph_level_find(level, node->in.items[i]->from) != part)
            return true;
    return graph_is_start(graph, node);
}

bool graph_can_be_head(const struct graph *graph, const struct node *node)
{
    return graph_is_entered(graph, graph->top, node);
}

static const struct node *likely_head(const struct graph *graph, const struct graph_level *level,
                                      const struct graph_part *loop)
{
    for (size_t i = 0; i < loop->members.count; i++)
        if (graph_is_entered(graph, level, loop->members.items[i]))
            return loop->members.items[i];
    return loop->members.items[0];
}

/* Recurses once for each level of nesting, which is limited. */
static void graph_explore_loops(struct graph *graph, const struct graph_level *level, int nesting)
{
    for (size_t i = 0; i < level->part_count; i++) {
        const struct graph_part *loop = &level->parts[i];
        if (!loop->is_loop)
            continue;
        const struct node *head = likely_head(graph, level, loop);
        if (nesting == WORKFLOW_NESTING_LIMIT) {
            graph->too_deep = head;
            return;
        }
        for (size_t j = 0; j < head->in.count; j++)
            if (graph_level_find(level, head->in.items[j]->from) == (int32_t)i)
                graph->closes_loop[head->in.items[j]->index] = true;
        struct arena scratch = { 0 };
        graph_explore_loops(graph, graph_level_inside(&scratch, loop, head), nesting + 1);
        arena_clear(&scratch);
    }
}

static void graph_require_loops(struct graph *graph)
{
    if (graph->closes_loop)
        return;
    graph->closes_loop = ARENA_ARRAY(&graph->arena, bool, graph->workflow->edge_count + 1);
    graph_explore_loops(graph, graph->top, 0);
}

bool graph_closes_loop(struct graph *graph, const struct edge *edge)
{
    graph_require_loops(graph);
    return graph->closes_loop[edge->index];
}

const struct node *graph_find_too_deep(struct graph *graph)
{
    graph_require_loops(graph);
    return graph->too_deep;
}

static uint64_t *block_reach(struct graph *graph, size_t first)
{
    const struct graph_level *top = graph->top;
    uint64_t *reach = ARENA_ARRAY(&graph->arena, uint64_t, top->part_count - first);
    for (size_t part = first; part < top->part_count; part++) {
        if (part - first < BLOCK_PARTS)
            reach[part - first] |= (uint64_t)1 << (part - first);
        const struct node_list *members = &top->parts[part].members;
        for (size_t i = 0; reach[part - first] && i < members->count; i++) {
            const struct edge_list *out = &members->items[i]->out;
            for (size_t j = 0; j < out->count; j++)
                if (out->items[j]->to)
                    reach[top->part_of[out->items[j]->to->index] - first] |= reach[part - first];
        }
    }
    return reach;
}

bool graph_is_upstream(struct graph *graph, const struct node *earlier, const struct node *later)
{
    int32_t earlier_place = graph->finally_place[earlier->index];
    int32_t later_place = graph->finally_place[later->index];
    if (earlier_place || later_place)
        return earlier_place < later_place;

    int32_t from = graph_level_find(graph->top, earlier), to = graph_level_find(graph->top, later);
    if (from == to)
        return graph->top->parts[from].is_loop;
    if (graph->top->parts[from].depth >= graph->top->parts[to].depth)
        return false;
    int32_t offset = graph->spans[to].start - graph->spans[from].start;
    if (offset > 0 && offset < graph->spans[from].size)
        return true;

    int32_t block = from / BLOCK_PARTS, first = block * BLOCK_PARTS;
    if (!graph->reach[block])
        graph->reach[block] = block_reach(graph, (size_t)first);
    return graph->reach[block][to - first] >> (from - first) & 1;
}
