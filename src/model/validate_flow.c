/* The checks on how edges fit together. */
#include "checker.h"
#include "weir/model/kind.h"

static bool has_condition(const struct edge *edge)
{
    return edge->when_text || edge->is_else || tree_get(edge->source, "when_function");
}

static bool is_plain(const struct edge *edge)
{
    return edge->trigger && !has_condition(edge) &&
           (edge->on == EDGE_ON_SUCCESS || edge->on == EDGE_ON_ANY);
}

/* A plain edge that would start the node whatever the *conditional edge decided, or NULL. */
static const struct edge *find_bypass(struct graph *graph, const struct node *node,
                                      const struct edge **conditional)
{
    VECTOR(const struct edge *) plain = { 0 };
    const struct edge *bypass = NULL;
    for (size_t i = 0; i < node->in.count && !node->join_is_stated; i++)
        if (is_plain(node->in.items[i]))
            VECTOR_PUSH(&plain, node->in.items[i]);
    /* Whatever is upstream of a source that was found harmless is harmless too. */
    const struct node *harmless = NULL;
    for (size_t i = node->in.count; i-- > 0 && plain.count > 0 && !bypass;) {
        const struct edge *edge = *conditional = node->in.items[i];
        if (!edge->trigger || !has_condition(edge) || graph_closes_loop(graph, edge) ||
            (harmless && graph_is_upstream(graph, edge->from, harmless)))
            continue;
        for (size_t j = 0; j < plain.count && !bypass; j++)
            if (!graph_is_upstream(graph, edge->from, plain.items[j]->from))
                bypass = plain.items[j];
        harmless = edge->from;
    }
    VECTOR_FREE(&plain);
    return bypass;
}

bool node_needs_join(const struct workflow *workflow, const struct node *node)
{
    struct graph *graph = graph_new(workflow);
    const struct edge *conditional;
    bool is_needed = find_bypass(graph, node, &conditional) != NULL;
    graph_free(graph);
    return is_needed;
}

static void check_join(struct checker *checker, const struct node *node)
{
    const struct edge *conditional, *bypass = find_bypass(checker->graph, node, &conditional);
    if (bypass)
        problems_add(
            checker->problems, ERROR_INVALID, node->source->pos,
            "\"%s\" must state its join: the edge from \"%s\" would start it even when the "
            "condition on the edge from \"%s\" is false; write join: all to need both, or "
            "join: any for either",
            node->id, bypass->from->id, conditional->from->id);
}

static bool share_an_outcome(const struct edge *a, const struct edge *b)
{
    return a->on == b->on || a->on == EDGE_ON_ANY || b->on == EDGE_ON_ANY;
}

/* Two edges of one source that exclude each other can never satisfy `join: all`. first_into is
 * scratch: by node index, the first edge into that node from the source last looked at. */
static void check_exclusive_edges(struct checker *checker, const struct node *node,
                                  const struct edge **first_into)
{
    for (size_t i = 0; i < node->out.count; i++) {
        const struct edge *edge = node->out.items[i];
        if (!edge->to || edge->to->join != JOIN_ALL || !edge->trigger)
            continue;
        const struct edge *first = first_into[edge->to->index];
        if (!first || first->from != node)
            first_into[edge->to->index] = edge;
        else if (node->route == ROUTE_FIRST || !share_an_outcome(first, edge))
            problems_add(checker->problems, ERROR_WARNING, key_place(edge->to->source, "join"),
                         "\"%s\" needs all its edges, but two from \"%s\" never fire together",
                         edge->to->id, node->id);
    }
}

static void check_edges_out(struct checker *checker, const struct node *node)
{
    const struct edge *always[EDGE_ON_ANY + 1] = { 0 };
    bool follows_condition = false;
    for (size_t i = 0; i < node->out.count; i++) {
        const struct edge *edge = node->out.items[i];
        const struct edge *hider = always[edge->on] ? always[edge->on] : always[EDGE_ON_ANY];
        if (hider && node->route == ROUTE_FIRST)
            problems_add(checker->problems, ERROR_WARNING, edge->source->pos,
                         "this edge never fires: \"%s\" takes only its first matching edge, and "
                         "the earlier one to \"%s\" always matches",
                         node->id, hider->to ? hider->to->id : END_NODE_ID);
        if (edge->is_else && !follows_condition)
            problems_add(checker->problems, ERROR_WARNING, key_place(edge->source, "when"),
                         "this else always fires: no earlier edge from \"%s\" has a when or max",
                         node->id);
        if (edge->on == EDGE_ON_REJECTED && !tree_get(node->source, "gate") && node->kind &&
            node->kind->mode == KIND_TASK)
            problems_add(checker->problems, ERROR_WARNING, key_place(edge->source, "on"),
                         "this edge never fires: \"%s\" has no gate to reject", node->id);
        if (has_condition(edge) || edge->max > 0)
            follows_condition = true;
        else if (!always[edge->on] && edge->trigger && !edge->process)
            always[edge->on] = edge;
    }
}

static void check_finally_node(struct checker *checker, const struct node *node)
{
    const struct edge_list *edges = node->in.count > 0 ? &node->in : &node->out;
    if (edges->count > 0)
        problems_add(
            checker->problems, ERROR_INVALID, edges->items[0]->source->pos,
            "\"%s\" is a finally node, which runs last whatever happened, so it cannot have "
            "edges",
            node->id);
}

static void check_loop_head(struct checker *checker, const struct graph_part *loop)
{
    const struct node *first = loop->members.items[0];
    if (graph_can_be_head(checker->graph, first))
        return;
    for (size_t i = 1; i < loop->members.count; i++) {
        const struct node *head = loop->members.items[i];
        if (graph_can_be_head(checker->graph, head)) {
            problems_add(checker->problems, ERROR_WARNING, first->source->pos,
                         "the loop starts at \"%s\", not at \"%s\", which comes first in the file "
                         "but has no edge from outside the loop",
                         head->id, first->id);
            return;
        }
    }
}

static void check_reach(struct checker *checker)
{
    const struct workflow *workflow = checker->workflow;
    bool *is_reached = NEW_ARRAY(bool, workflow->node_count);
    VECTOR(const struct node *) pending = { 0 };
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        if (graph_is_start(checker->graph, node) || graph_is_finally(checker->graph, node) ||
            node->join == JOIN_ALWAYS)
            VECTOR_PUSH(&pending, node);
    }
    while (pending.count > 0) {
        const struct node *node = pending.items[--pending.count];
        for (size_t i = 0; i < node->out.count && !is_reached[node->index]; i++)
            if (node->out.items[i]->to && node->out.items[i]->trigger)
                VECTOR_PUSH(&pending, node->out.items[i]->to);
        is_reached[node->index] = true;
    }
    for (size_t i = 0; i < workflow->node_count; i++)
        if (!is_reached[i])
            problems_add(checker->problems, ERROR_WARNING, workflow->nodes[i].source->pos,
                         "\"%s\" never runs: nothing leads to it from a start node",
                         workflow->nodes[i].id);
    VECTOR_FREE(&pending);
    free(is_reached);
}

void check_flow(struct checker *checker)
{
    const struct workflow *workflow = checker->workflow;
    const struct node *too_deep = graph_find_too_deep(checker->graph);
    if (too_deep)
        problems_add(checker->problems, ERROR_LIMIT, too_deep->source->pos,
                     "\"%s\" lies within more loops than the limit of %d", too_deep->id,
                     WORKFLOW_NESTING_LIMIT);
    const struct edge **first_into = NEW_ARRAY(const struct edge *, workflow->node_count);
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        if (graph_is_finally(checker->graph, node))
            check_finally_node(checker, node);
        check_join(checker, node);
        check_edges_out(checker, node);
        check_exclusive_edges(checker, node, first_into);
    }
    free(first_into);
    const struct graph_level *top = graph_top(checker->graph);
    for (size_t i = 0; i < top->part_count; i++)
        if (top->parts[i].is_loop)
            check_loop_head(checker, &top->parts[i]);
    check_reach(checker);
}
