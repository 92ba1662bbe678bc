/* Why a node ran, waits or was skipped, from the recorded decisions alone. */
#include <string.h>

#include "source.h"
#include "weir/base/text.h"
#include "weir/client/details.h"
#include "weir/store/requests.h"

struct explanation {
    const struct run_view *view;
    const struct scope_view *scope;
    const struct node *node;
    const struct node_view *facts;
    struct arena arena;
    struct buffer text;
    struct error *error;
    bool has_failed;
};

/* With its detail as it may be shown; that lives as long as the explanation. */
static struct record why_read(struct explanation *why, int64_t sequence)
{
    struct record record = { 0 };
    why->has_failed |= !view_read_record(why->view, sequence, &record, why->error);
    struct record shown = record;
    shown.body = NULL;
    shown.detail = (struct json *)shown_json(&why->arena, record.detail);
    record_clear(&record);
    return shown;
}

static const struct edge_view *why_edge(const struct explanation *why, const struct edge *edge)
{
    return &why->scope->edges[edge->index];
}

static const char *node_past(enum node_status status)
{
    static const char *const words[] = {
        [NODE_PENDING] = "has not run",     [NODE_WAITING] = "is waiting",
        [NODE_RUNNING] = "is running",      [NODE_SUCCEEDED] = "succeeded",
        [NODE_FAILED] = "failed",           [NODE_REJECTED] = "was rejected",
        [NODE_SKIPPED] = "was skipped",     [NODE_CANCELLED] = "was cancelled",
        [NODE_UNKNOWN] = "was interrupted",
    };
    return words[status];
}

static const char *why_past(const struct explanation *why, const struct node *node)
{
    return node_past(why->scope->nodes[node->index].status);
}

/* Lists the sources of the edges in that accept takes; returns their number. */
static size_t why_list_sources(struct explanation *why, const char *opening,
                               bool (*accept)(const struct explanation *, const struct edge *))
{
    enum { MOST_LISTED = 5 };
    size_t count = 0;
    for (size_t i = 0; i < why->node->in.count; i++) {
        const struct edge *edge = why->node->in.items[i];
        if (accept(why, edge) && count++ < MOST_LISTED)
            buffer_format(&why->text, "%s%s", count > 1 ? ", " : opening, edge->from->id);
    }
    if (count > MOST_LISTED)
        buffer_format(&why->text, " and %zu more", count - MOST_LISTED);
    return count;
}

static bool edge_led_to_visit(const struct explanation *why, const struct edge *edge)
{
    const struct visit_view *visit = why->facts->last;
    int64_t fired_at = why_edge(why, edge)->fired_sequence;
    return fired_at < visit->first_sequence &&
           fired_at > (visit->previous ? visit->previous->first_sequence : 0);
}

static bool edge_is_awaited(const struct explanation *why, const struct edge *edge)
{
    enum node_status status = why->scope->nodes[edge->from->index].status;
    return edge->from != why->node && (status <= NODE_RUNNING || status == NODE_UNKNOWN);
}

static bool node_is_finally(const struct explanation *why)
{
    const struct node_list *finally = &why->scope->workflow->finally;
    for (size_t i = 0; i < finally->count; i++) {
        if (finally->items[i] == why->node)
            return true;
    }
    return false;
}

static void why_add_trigger(struct explanation *why)
{
    if (why_list_sources(why, "the edge from ", edge_led_to_visit))
        buffer_add_text(&why->text, " fired");
    else if (node_is_finally(why))
        buffer_add_text(&why->text, "it is a finally node");
    else if (why->node->join == JOIN_ALWAYS && why->node->in.count)
        buffer_add_text(&why->text, "its join is always");
    else if (why->facts->last->previous)
        buffer_add_text(&why->text, "its loop went round again");
    else
        buffer_add_text(&why->text, "it is a start node");
}

/* What stands between the node's name and "because". */
static const char *visit_opening_words(const struct visit_view *visit)
{
    if (visit->status == NODE_WAITING)
        return "is waiting for a person. Its turn came";
    if (visit->status == NODE_PENDING)
        return "is waiting to start. Its turn came";
    if (visit->is_queued)
        return "is queued for a Slurm job. Its turn came";
    if (visit->status == NODE_RUNNING)
        return "is running";
    if (visit->is_reused)
        return "took its result from an earlier run. Its turn came";
    return visit->started_ms ? "ran" : "did not run. Its turn came";
}

static void why_add_visit(struct explanation *why)
{
    const struct visit_view *visit = why->facts->last;
    struct buffer *text = &why->text;
    buffer_format(text, " %s because ", visit_opening_words(visit));
    why_add_trigger(why);
    buffer_add_byte(text, '.');
    if (visit->status == NODE_PENDING && why->view->header.status != RUN_RUNNING)
        buffer_format(text, " The run is %s.", run_status_name(why->view->header.status));
    if (visit->status == NODE_UNKNOWN)
        buffer_add_text(text, " The run was interrupted, so how far it got is unknown.");
    if (!visit->ended_ms)
        return;
    buffer_format(text, " It %s", node_past(visit->status));
    if (why->facts->visits > 1)
        buffer_format(text, " on visit %d", (int)visit->number);
    if (visit->attempts > 1)
        buffer_format(text, " after %d attempts", (int)visit->attempts);
    if (visit->failure_is_allowed)
        buffer_add_text(text, ", which is allowed");
    if (visit->error)
        buffer_format(text, ": %s", visit->error);
    else
        buffer_add_byte(text, '.');
}

static void why_add_culprit(struct explanation *why, const char *id)
{
    const struct node *culprit = workflow_find_node(why->scope->workflow, id);
    const struct visit_view *visit = culprit ? why->scope->nodes[culprit->index].last : NULL;
    buffer_format(&why->text, "it depends on %s, which %s", id,
                  culprit ? why_past(why, culprit) : "failed");
    if (visit && visit->status == NODE_FAILED && visit->error)
        buffer_format(&why->text, ": %s", visit->error);
    else
        buffer_add_byte(&why->text, '.');
}

static void why_add_skip(struct explanation *why)
{
    struct record skip = why_read(why, why->facts->skip_sequence);
    const char *cause = json_text(json_get(skip.detail, "node"), "another node");
    struct buffer *text = &why->text;
    buffer_add_text(text, " was skipped because ");
    switch (skip.status) {
    case SKIP_JOIN_ALL:
        buffer_format(text, "its join is all, and the edge from %s did not fire.", cause);
        break;
    case SKIP_CUT_OFF:
        why_add_culprit(why, cause);
        break;
    case SKIP_LOOP_BROKEN:
        buffer_add_text(text, "a break edge ended its loop first.");
        break;
    case SKIP_STOPPED:
        buffer_format(text, "the run was stopped first%s%s.", why->view->error ? ": " : "",
                      why->view->error ? why->view->error : "");
        break;
    default:
        buffer_add_text(text, why->node->in.count ? "no edge into it fired."
                                                  : "it is no start node and no edge leads to it.");
    }
}

static void why_add_pending(struct explanation *why)
{
    enum run_status status = why->view->header.status;
    struct buffer *text = &why->text;
    if (run_status_is_final(status))
        buffer_format(text, " never had its turn: the run ended first (%s)",
                      run_status_name(status));
    else if (node_is_finally(why))
        buffer_add_text(text, " is a finally node, so it waits for all the others");
    else if (why_list_sources(why, " is waiting for ", edge_is_awaited))
        buffer_add_text(text, " to end");
    else if (status == RUN_PAUSED || status == RUN_INTERRUPTED)
        buffer_format(text, " is waiting because the run is %s", run_status_name(status));
    else
        buffer_add_text(text, " is waiting for a loop before it to end, or for a free job slot");
    buffer_add_byte(text, '.');
}

static void why_add_prompts(struct explanation *why)
{
    VECTOR_EACH (each, &why->view->prompts) {
        const struct prompt_view *prompt = *each;
        if (prompt->visit != why->facts->last)
            continue;
        buffer_format(&why->text, "\n  %s p%d (%s): %s", prompt_kind_name(prompt->kind),
                      (int)prompt->number, prompt->text,
                      prompt->closed_ms ? prompt_outcome_words(prompt->outcome) : "open");
        if (prompt->who)
            buffer_format(&why->text, " by %s", prompt->who);
        if (!text_is_blank(prompt->note))
            buffer_format(&why->text, ": %s", prompt->note);
    }
}

static void why_add_operand(struct explanation *why, const struct json *operand)
{
    enum { LONGEST_VALUE = 200 };
    const struct json *value = json_get(operand, "value");
    buffer_format(&why->text, "\n      %s", json_text(json_get(operand, "name"), "?"));
    if (!value) {
        buffer_format(&why->text, " is %s", json_text(json_get(operand, "summary"), "missing"));
        return;
    }
    char *printed = json_print(value, JSON_SPACED);
    buffer_add_text(&why->text, " = ");
    text_write_shortened(&why->text, printed, strlen(printed), LONGEST_VALUE);
    free(printed);
}

static void why_add_verdict(struct explanation *why, const struct edge *edge,
                            const struct record *decision)
{
    static const char *const outcomes[] = { [EDGE_ON_SUCCESS] = "success",
                                            [EDGE_ON_FAILURE] = "failure",
                                            [EDGE_ON_REJECTED] = "rejection",
                                            [EDGE_ON_ANY] = "any outcome" };
    struct buffer *text = &why->text;
    buffer_add_text(text, decision->status == EDGE_FIRED ? "fired" : "did not fire");
    if (decision->status == EDGE_FIRED && edge->on != EDGE_ON_SUCCESS)
        buffer_format(text, " on %s", outcomes[edge->on]);
    if (decision->status == EDGE_OTHER_OUTCOME)
        buffer_format(text, ", as it is for %s and %s %s", outcomes[edge->on], edge->from->id,
                      why_past(why, edge->from));
    else if (decision->status == EDGE_AT_MAX)
        buffer_format(text, ", as it had reached its max of %d", edge->max);
    else if (decision->status == EDGE_NOT_FIRST)
        buffer_add_text(text, ", as an earlier edge had and the route is first");
    else if (decision->status == EDGE_DROPPED)
        buffer_add_text(text, ", as its processor dropped the message");
    else if (decision->status == EDGE_ERROR)
        buffer_format(text, ": %s", json_text(json_get(decision->detail, "error"), "an error"));
    else if (edge->is_else)
        buffer_format(text, ", as it is else and %s earlier edge fired",
                      decision->status == EDGE_FIRED ? "no" : "an");
    else if (edge->when_text)
        buffer_format(text, ", as `%s` was %s", shown_text(&why->arena, edge->when_text),
                      decision->status == EDGE_FIRED ? "true" : "false");
}

static void why_add_edges(struct explanation *why, const struct edge_list *edges)
{
    for (size_t i = 0; i < edges->count; i++) {
        const struct edge *edge = edges->items[i];
        const struct edge_view *facts = why_edge(why, edge);
        bool is_out = edges == &why->node->out;
        if (is_out && (!facts->sequence || edge->to == edge->from))
            continue;
        buffer_format(&why->text, "\n  %s -> %s: ", edge->from->id,
                      edge->to ? edge->to->id : END_NODE_ID);
        if (!facts->sequence) {
            buffer_format(&why->text, "not tried, as %s %s", edge->from->id,
                          why_past(why, edge->from));
            continue;
        }
        struct record decision = why_read(why, facts->sequence);
        why_add_verdict(why, edge, &decision);
        if (facts->fired > facts->last_fired)
            buffer_format(&why->text, " (fired %d time%s in all)", (int)facts->fired,
                          facts->fired == 1 ? "" : "s");
        JSON_EACH (operand, json_get(decision.detail, "operands"))
            why_add_operand(why, operand);
    }
}

char *why_explain(const struct run_view *view, struct node_place place, struct error *error)
{
    const struct node_view *facts = &place.scope->nodes[place.node->index];
    struct explanation why = {
        .view = view, .scope = place.scope, .node = place.node, .facts = facts, .error = error
    };
    buffer_add_text(&why.text, place.node->id);
    if (facts->last)
        why_add_visit(&why);
    else if (facts->skip_sequence)
        why_add_skip(&why);
    else
        why_add_pending(&why);
    why_add_prompts(&why);
    why_add_edges(&why, &place.node->in);
    why_add_edges(&why, &place.node->out);
    arena_clear(&why.arena);
    if (!why.has_failed)
        return buffer_take(&why.text);
    buffer_free(&why.text);
    return NULL;
}
