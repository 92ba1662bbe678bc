/* Edges and retries for DAP, where one node runs at a time and takes its first matching edge. */
#include <string.h>

#include "export.h"

#define MAX_RETRIES 20
/* Each pair of a node's conditions is compared, unless it says route: first. */
#define MAX_COMPARED_EDGES 200

void export_add_edge(struct exporter *exporter, const char *source, const char *target,
                     struct json *condition, const char *label)
{
    struct json *edge = json_append(exporter->edges, json_new_object());
    json_set_text(edge, "id", arena_format(&exporter->arena, "e%zu", ++exporter->edge_count));
    json_set_text(edge, "source", source);
    json_set_text(edge, "target", target);
    if (condition)
        json_set(edge, "condition", condition);
    if (label)
        json_set_text(edge, "label", label);
}

static const char *target_of(const struct edge *edge)
{
    return edge->to ? edge->to->id : END_NODE_ID;
}

static struct json *has_failed(void)
{
    return export_comparison("final_status", OPERATION_EQUAL, json_new_text("failed"));
}

static const char *term_text(struct exporter *exporter, const struct expr *expr, size_t start,
                             size_t end)
{
    return arena_copy(&exporter->arena, expr_source(expr) + start, end - start);
}

/* The feedback's key in the set of a retry edge, "" if it has none, or NULL if the set is not the
 * importer's. */
static const char *feedback_key(struct assignments set, const struct dap_retry_texts *texts)
{
    if (set.count < 1 || set.count > 2 || !text_equal(set.items[0].path, "final_status") ||
        !text_equal(expr_source(set.items[0].value), DAP_RESET_STATUS))
        return NULL;
    if (set.count == 1)
        return "";
    if (!text_starts_with(set.items[1].path, "extensions.") ||
        !text_equal(expr_source(set.items[1].value), texts->feedback))
        return NULL;
    const char *key = set.items[1].path + strlen("extensions.");
    return dap_is_identifier(key) ? key : NULL;
}

/* The retry block that the node's set and first two edges were imported from, or NULL. */
static struct json *recognise_retry(struct exporter *exporter, const struct node *node)
{
    if (node->set.count != 1 || node->out.count < 2 || !node->out.items[0]->when ||
        !text_equal(node->set.items[0].path, "node_attempts"))
        return NULL;
    const struct expr *counter = node->set.items[0].value;
    const struct edge *give_up = node->out.items[0], *again = node->out.items[1];
    const struct term *choice = expr_root(counter), *limit = expr_root(give_up->when);
    if (choice->type != TERM_CHOICE || limit->type != TERM_BINARY)
        return NULL;
    const struct term *cut = choice->parts[1]->type == TERM_OR ? choice->parts[1]->parts[1] : NULL;
    int64_t max_retries = json_integer(limit->parts[1]->literal, 0);
    struct dap_retry_texts texts =
        dap_retry_texts(&exporter->arena, node->id, max_retries,
                        cut && cut->end - cut->start >= 2
                            ? term_text(exporter, counter, cut->start + 1, cut->end - 1)
                            : NULL);
    const char *feedback = feedback_key(again->set, &texts);
    if (!feedback || !again->to || give_up->set.count > 0 || node->route != ROUTE_FIRST ||
        max_retries < 1 || max_retries > MAX_RETRIES ||
        !text_equal(expr_source(counter), texts.counter) ||
        !text_equal(give_up->when_text, texts.is_exhausted) ||
        !text_equal(again->when_text, texts.is_bad))
        return NULL;
    struct json *retry = json_new_object();
    json_set_integer(retry, "max_retries", max_retries);
    json_set_text(retry, "retry_to", again->to->id);
    json_set_text(retry, "on_failure", target_of(give_up));
    if (*feedback)
        json_set_text(retry, "feedback_into", feedback);
    if (cut)
        json_set(retry, "short_circuit_on", export_condition(exporter, counter, cut, NULL));
    return retry;
}

static struct json *retry_in_place(struct exporter *exporter, const struct node *node)
{
    if (node->retry.attempts <= 1)
        return NULL;
    if (node->retry.delay_ms > 0 || node->retry.attempts > MAX_RETRIES + 1 || node->gate)
        export_refuse(exporter, tree_get(node->source, "retry")->key_pos,
                      "a retry with a delay, with over %d attempts, or behind a gate",
                      MAX_RETRIES + 1);
    struct json *retry = json_new_object();
    json_set_integer(retry, "max_retries", node->retry.attempts - 1);
    json_set_text(retry, "retry_to", node->id);
    json_set_text(retry, "on_failure", END_NODE_ID);
    return retry;
}

/* Without the test of `status` that the importer put in front. NULL if the edge always matches. */
static struct json *edge_condition(struct exporter *exporter, const struct edge *edge)
{
    const struct term *term = edge->when ? expr_root(edge->when) : NULL;
    if (!term || text_equal(edge->when_text, DAP_HAS_SUCCEEDED))
        return NULL;
    if (term->type == TERM_AND &&
        text_equal(term_text(exporter, edge->when, term->parts[0]->start, term->parts[0]->end),
                   DAP_HAS_SUCCEEDED))
        term = term->parts[1];
    return export_condition(exporter, edge->when, term, edge->from);
}

/* DAP leaves the run marked as failed, so it could not tell what comes after a handler from what
 * comes after the failure. */
static void add_failure_edges(struct exporter *exporter, const struct node *node, size_t first,
                              bool retries)
{
    bool leads_on = false, is_handled = false;
    for (size_t i = first; i < node->out.count; i++) {
        const struct edge *edge = node->out.items[i];
        leads_on = leads_on || (edge->on == EDGE_ON_SUCCESS && edge->to);
        if (edge->on != EDGE_ON_FAILURE)
            continue;
        if (is_handled || retries || (edge->to && edge->to->out.count > 0))
            export_refuse(
                exporter, edge->source->pos,
                "this failure edge; it can take one, to a last node, and not after a retry");
        is_handled = true;
        export_add_edge(exporter, node->id, target_of(edge),
                        export_both(has_failed(), edge_condition(exporter, edge)), edge->label);
    }
    if (leads_on && !retries && !exporter->has_dap_state)
        export_add_edge(exporter, node->id, END_NODE_ID, has_failed(), "failed");
}

struct routes {
    VECTOR_OF(const struct json *); /* The conditions so far; NULL for an edge without one. */
};

static void check_single_route(struct exporter *exporter, const struct edge *edge,
                               const struct json *condition, const struct routes *earlier)
{
    bool may_overlap = earlier->count > MAX_COMPARED_EDGES && edge->from->route == ROUTE_ALL;
    bool is_ordered = edge->from->route == ROUTE_FIRST || edge->is_else;
    for (size_t i = is_ordered && earlier->count > 0 ? earlier->count - 1 : 0;
         i < earlier->count && !may_overlap; i++)
        may_overlap = is_ordered ? !earlier->items[i] && !condition
                                 : !export_are_exclusive(earlier->items[i], condition);
    if (may_overlap)
        export_refuse(exporter, edge->source->pos,
                      "parallel branches: this edge may fire along with an earlier one from \"%s\" "
                      "(route: first would take only one)",
                      edge->from->id);
}

/* Returns whether any of them reads what a failure writes. */
static bool add_success_edges(struct exporter *exporter, const struct node *node, size_t first)
{
    static const char *const known[] = { "from",  "to",         "when",  "on",
                                         "label", "carry_data", "break", NULL };
    struct routes routes = { 0 };
    bool reads_status = false, has_fallback = false;
    for (size_t i = first; i < node->out.count; i++) {
        const struct edge *edge = node->out.items[i];
        export_refuse_other_keys(exporter, edge->source, known, "an edge's");
        if (edge->on == EDGE_ON_REJECTED || edge->on == EDGE_ON_ANY)
            export_refuse(exporter, tree_get(edge->source, "on")->pos, "an edge with on: %s",
                          edge->on == EDGE_ON_ANY ? "any" : "rejected");
        if (edge->on != EDGE_ON_SUCCESS)
            continue;
        struct json *condition = edge_condition(exporter, edge);
        check_single_route(exporter, edge, condition, &routes);
        VECTOR_PUSH(&routes, condition);
        reads_status = reads_status || export_reads_status(condition);
        has_fallback = has_fallback || !condition;
        export_add_edge(exporter, node->id, target_of(edge), condition, edge->label);
    }
    /* DAP wants a path to the end from every node. */
    if (!has_fallback)
        export_add_edge(exporter, node->id, END_NODE_ID, NULL, NULL);
    VECTOR_FREE(&routes);
    return reads_status;
}

void export_edges(struct exporter *exporter, const struct node *node, struct json *written)
{
    struct json *imported = exporter->has_dap_state ? recognise_retry(exporter, node) : NULL;
    struct json *retry = imported ? imported : retry_in_place(exporter, node);
    size_t first = imported ? 2 : 0;
    if (retry)
        json_set(written, "retry", retry);
    if (imported && node->retry.attempts > 1)
        export_refuse(exporter, tree_get(node->source, "retry")->key_pos,
                      "two retries on one node");
    if (node->set.count > 0 && !imported)
        export_refuse(exporter, tree_get(node->source, "set")->key_pos, "a node's \"set\"");
    add_failure_edges(exporter, node, first, retry != NULL);
    bool reads_status = add_success_edges(exporter, node, first);
    if (node->allow_failure && !imported && !(exporter->has_dap_state && reads_status))
        export_refuse(exporter, tree_get(node->source, "allow_failure")->key_pos,
                      "a node's \"allow_failure\"");
}
