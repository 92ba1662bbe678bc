/* Edges, retry blocks, gates and limits. One node runs at a time, because each takes only its
 * first matching edge. */
#include <inttypes.h>

#include "import.h"

#define MAX_VISITS 1000000000
/* A retry with no way back does no harm here, so in a huge pipeline the search for one may stop. */
#define MAX_SEARCH_STEPS 200000

/* A node with what the pipeline says about leaving and entering it. */
struct stop {
    const struct tree *node;
    struct tree *native;
    VECTOR(const struct tree *) edges;
    size_t entries, exits;
    const struct stop *searched_for;
};

struct flow {
    struct dap *dap;
    struct map stops;
    struct tree *edges;
    size_t search_steps;
};

static void stop_free(void *stop)
{
    VECTOR_FREE(&((struct stop *)stop)->edges);
}

/* NULL, with the problem added, if name is no node. */
static struct stop *find_stop(struct flow *flow, const struct tree *name)
{
    struct stop *stop = map_get(&flow->stops, tree_text(name) ? name->text : "");
    if (!stop && tree_text(name))
        dap_report_unknown(flow->dap, name, "no node named", &flow->stops);
    return stop;
}

/* A NULL target is the end. An unknown one is left for the builder to report. */
static struct tree *add_edge(struct flow *flow, struct stop *from, const struct tree *target,
                             struct source_pos pos, const char *when)
{
    struct dap *dap = flow->dap;
    struct tree *edge = tree_append(flow->edges, tree_new_map(dap->arena, pos));
    struct stop *to = target ? map_get(&flow->stops, target->text) : NULL;
    dap_set_text(dap, edge, "from", dap_text(from->node, "id"));
    tree_set(edge, "to",
             dap_new_text(dap, target ? target->pos : pos, target ? target->text : END_NODE_ID));
    if (when)
        dap_set_text(dap, edge, "when", when);
    if (to && ++to->entries == 2)
        dap_set_text(dap, to->native, "join", "any");
    if (++from->exits == 2)
        dap_set_text(dap, from->native, "route", "first");
    /* A DAP command reads nothing on stdin. */
    if (to && text_equal(dap_text(to->native, "type"), "shell"))
        dap_set_plain(dap, edge, "carry_data", "false");
    return edge;
}

static void add_retry(struct flow *flow, struct stop *stop, const struct tree *retry)
{
    struct dap *dap = flow->dap;
    const struct tree *short_circuit = dap_get(retry, "short_circuit_on");
    const struct tree *feedback = dap_get(retry, "feedback_into");
    bool reads_status = false;
    struct dap_retry_texts texts = dap_retry_texts(
        dap->arena, dap_text(stop->node, "id"), dap_integer(retry, "max_retries", 1),
        short_circuit ? dap_condition(dap, short_circuit, &reads_status) : NULL);
    dap_set_text(dap, dap_map_at(dap, stop->native, "set"), "node_attempts", texts.counter);

    struct tree *edge =
        add_edge(flow, stop, dap_get(retry, "on_failure"), retry->pos, texts.is_exhausted);
    dap_set_text(dap, edge, "label", "gave up");
    edge = add_edge(flow, stop, dap_get(retry, "retry_to"), retry->pos, texts.is_bad);
    dap_set_text(dap, edge, "label", "retry");
    struct tree *set = dap_map_at(dap, edge, "set");
    dap_set_text(dap, set, "final_status", DAP_RESET_STATUS);
    if (feedback && !dap_is_identifier(feedback->text))
        DAP_ERROR(dap, feedback->pos, "feedback_into must be a name of letters, digits and _");
    else if (feedback)
        dap_set_text(dap, set, arena_format(dap->arena, "extensions.%s", feedback->text),
                     texts.feedback);
}

/* A failure goes on only along a retry block or an edge that looks at it. With such an edge the
 * node allows failure, so its other edges must ask for success themselves. */
static void add_edges_out(struct flow *flow, struct stop *stop)
{
    struct dap *dap = flow->dap;
    const struct tree *retry = dap_get(stop->node, "retry");
    size_t count = stop->edges.count, plain_count = 0;
    const char **conditions = ARENA_ARRAY(dap->arena, const char *, count);
    bool *reads_status = ARENA_ARRAY(dap->arena, bool, count), sees_failure = false;
    for (size_t i = 0; i < count; i++) {
        const struct tree *condition = dap_get(stop->edges.items[i], "condition");
        conditions[i] = condition ? dap_condition(dap, condition, &reads_status[i]) : NULL;
        sees_failure = sees_failure || reads_status[i];
        if (!condition && ++plain_count > 1)
            DAP_ERROR(dap, stop->edges.items[i]->pos,
                      "\"%s\" has a second edge without a condition; DAP takes only one edge",
                      dap_text(stop->node, "id"));
    }
    if (retry || sees_failure)
        dap_set_plain(dap, stop->native, "allow_failure", "true");
    if (retry)
        add_retry(flow, stop, retry);
    for (size_t i = 0; i < count; i++) {
        const struct tree *source = stop->edges.items[i], *target = tree_get(source, "target");
        const char *when = conditions[i];
        if (sees_failure && !retry && !reads_status[i])
            when = when ? arena_format(dap->arena, DAP_HAS_SUCCEEDED " and (%s)", when)
                        : DAP_HAS_SUCCEEDED;
        /* The run ends anyway when no edge is left to try. */
        if (!when && i + 1 == count && text_equal(target->text, END_NODE_ID))
            break;
        struct tree *edge = add_edge(flow, stop, target, source->pos, when);
        if (!text_is_blank(dap_text(source, "label")))
            dap_set_text(dap, edge, "label", dap_text(source, "label"));
    }
}

static void collect_edges(struct flow *flow, const struct tree *edges)
{
    struct map ids = { 0 };
    TREE_EACH (edge, edges) {
        const struct tree *id = dap_get(edge, "id"), *source = tree_get(edge, "source");
        if (id && map_put(&ids, id->text, edge))
            DAP_ERROR(flow->dap, id->pos, "two edges have the id \"%s\"", id->text);
        struct stop *stop = text_equal(source->text, DAP_START) ? NULL : find_stop(flow, source);
        if (stop)
            VECTOR_PUSH(&stop->edges, edge);
    }
    map_free(&ids, NULL);
}

static void check_retry_path(struct flow *flow, const struct stop *goal,
                             const struct tree *retry_to)
{
    VECTOR(struct stop *) pending = { 0 };
    struct stop *stop = map_get(&flow->stops, retry_to->text);
    bool is_found = !stop || stop == goal || flow->search_steps > MAX_SEARCH_STEPS;
    if (text_equal(retry_to->text, END_NODE_ID))
        DAP_ERROR(flow->dap, retry_to->pos, "retry_to must be a node");
    VECTOR_PUSH(&pending, stop);
    for (size_t next = 0; next < pending.count && !is_found; next++) {
        stop = pending.items[next];
        flow->search_steps += stop->edges.count;
        VECTOR_EACH (edge, &stop->edges) {
            struct stop *target = map_get(&flow->stops, dap_text(*edge, "target"));
            is_found = is_found || target == goal;
            if (target && target->searched_for != goal) {
                target->searched_for = goal;
                VECTOR_PUSH(&pending, target);
            }
        }
    }
    if (!is_found)
        DAP_ERROR(flow->dap, retry_to->pos, "no edges lead from \"%s\" back to \"%s\"",
                  retry_to->text, dap_text(goal->node, "id"));
    VECTOR_FREE(&pending);
}

static void add_gates(struct flow *flow, const struct tree *defaults, struct tree *workflow)
{
    struct dap *dap = flow->dap;
    int64_t timeout_ms = 1000 * dap_integer(defaults, "gate_timeout_seconds", 3600);
    struct text_list ids = { 0 };
    TREE_EACH (id, dap_get(defaults, "approval_required_nodes")) {
        struct stop *stop = find_stop(flow, id);
        if (!stop)
            continue;
        struct tree *gate = dap_map_at(dap, stop->native, "gate");
        dap_set_text(dap, gate, "when", dap_gate_condition(dap->arena, id->text));
        dap_set_text(dap, gate, "timeout", dap_duration(dap, timeout_ms));
        dap_set_text(dap, gate, "on_timeout", "fail");
        text_list_add(&ids, id->text);
    }
    text_list_sort_unique(&ids);
    bool needs_success = dap_flag(defaults, "requires_terminal_final_status", false);
    dap_set_text(dap, workflow, "succeed_when", dap_verdict(dap->arena, needs_success, &ids));
    text_list_free(&ids);
}

static void add_limits(struct flow *flow, struct tree *workflow)
{
    struct dap *dap = flow->dap;
    int64_t rounds = 1, limit = DAP_STEP_LIMIT;
    MAP_EACH (entry, &flow->stops) {
        const struct stop *stop = map_value(entry);
        int64_t retries = dap_integer(dap_get(stop->node, "retry"), "max_retries", 0);
        rounds = MIN_OF(rounds * (CLAMP(retries, 0, 20) + 1), MAX_VISITS);
    }
    if (rounds > 1)
        limit = CLAMP((int64_t)map_count(&flow->stops) * (rounds + 1), limit, MAX_VISITS);
    dap_set_plain(dap, workflow, "max_visits", arena_format(dap->arena, "%" PRId64, limit));
    /* DAP counts only visits, and afresh after each gate. */
    dap_set_plain(dap, workflow, "max_passes",
                  arena_format(dap->arena, "%" PRId64, MAX_OF(limit, 10000)));
}

void dap_translate_flow(struct dap *dap, const struct tree *pipeline, const struct map *nodes,
                        struct tree *workflow)
{
    struct flow flow = { .dap = dap, .edges = dap_list_at(dap, workflow, "edges") };
    TREE_EACH (node, tree_get(pipeline, "nodes")) {
        struct stop *stop = ARENA_NEW(dap->arena, struct stop);
        *stop = (struct stop){ .node = node, .native = map_get(nodes, dap_text(node, "id")) };
        map_put(&flow.stops, dap_text(node, "id"), stop);
    }
    collect_edges(&flow, tree_get(pipeline, "edges"));
    MAP_EACH (entry, &flow.stops) {
        struct stop *stop = map_value(entry);
        const struct tree *retry_to = dap_get(dap_get(stop->node, "retry"), "retry_to");
        if (retry_to)
            check_retry_path(&flow, stop, retry_to);
        add_edges_out(&flow, stop);
    }
    add_gates(&flow, dap_get(pipeline, "defaults"), workflow);
    add_limits(&flow, workflow);
    map_free(&flow.stops, stop_free);
}
