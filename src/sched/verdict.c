#include "verdict.h"

#include "weir/base/hash.h"

#include "names.h"

const struct node_run *verdict_find(const struct scope *scope, enum node_status status)
{
    const struct graph_level *top = graph_top(scope->graph);
    for (size_t i = 0; i < top->part_count; i++) {
        for (size_t j = 0; j < top->parts[i].members.count; j++) {
            const struct node_run *run = &scope->nodes[top->parts[i].members.items[j]->index];
            if (run->facts.status == status && !run->failure_is_allowed)
                return run;
        }
    }
    return NULL;
}

static struct verdict verdict_of_nodes(const struct scope *scope)
{
    const struct node_run *run = verdict_find(scope, NODE_FAILED);
    if (run)
        return (struct verdict){ RUN_FAILED,
                                 text_format("%s failed: %s", run->node->id, run->facts.error) };
    run = verdict_find(scope, NODE_REJECTED);
    if (run)
        return (struct verdict){ RUN_REJECTED,
                                 text_format("%s: %s", run->node->id, run->facts.error) };
    return (struct verdict){ RUN_SUCCEEDED, NULL };
}

static struct verdict verdict_copy(struct verdict verdict)
{
    return (struct verdict){ verdict.status, text_copy(verdict.error) };
}

struct verdict verdict_of_graph(struct scope *scope)
{
    if (scope->is_stopping)
        return verdict_copy(scope->stop);
    struct verdict verdict = verdict_of_nodes(scope);
    const struct expr *condition = scope->workflow->succeed_when;
    if (verdict.status == RUN_FAILED || !condition || scope->only)
        return verdict;
    struct names names = { scope, NULL, NULL, NULL };
    struct expr_scope expr_scope = names_scope(&names);
    struct error error = { 0 };
    bool holds = false;
    if (expr_test(condition, &expr_scope, &holds, NULL, &error) && holds)
        return verdict;
    error_set(&error, ERROR_INVALID, "succeed_when is false: %s", expr_source(condition));
    free(verdict.error);
    verdict = (struct verdict){ RUN_FAILED, error_describe(&error) };
    error_clear(&error);
    return verdict;
}

struct verdict verdict_at_end(const struct scope *scope)
{
    if (scope->verdict.status == RUN_FAILED || scope->verdict.status == RUN_CANCELLED)
        return verdict_copy(scope->verdict);
    return scope->is_stopping ? verdict_copy(scope->stop) : verdict_of_nodes(scope);
}

struct tally {
    const struct node_run *first;
    size_t votes;
};

static bool payload_is_blank(struct payload *payload)
{
    return text_is_blank(payload_bytes(payload, NULL, NULL));
}

static void tally_votes(const struct scope *scope, bool counts_blanks, struct map *tallies)
{
    for (size_t i = 0; i < scope->workflow->node_count; i++) {
        const struct node_run *run = &scope->nodes[i];
        size_t size;
        const char *bytes = run->last_output ? payload_bytes(run->last_output, &size, NULL) : NULL;
        if (!bytes || graph_is_finally(scope->graph, run->node) ||
            (!counts_blanks && payload_is_blank(run->last_output)))
            continue;
        struct hash key = hash_bytes(bytes, size);
        struct tally *tally = map_get(tallies, key.hex);
        if (!tally) {
            tally = NEW(struct tally);
            tally->first = run;
            map_put(tallies, key.hex, tally);
        }
        tally->votes++;
    }
}

static const struct node_run *vote_winner(const struct scope *scope)
{
    struct map tallies = { 0 };
    tally_votes(scope, false, &tallies);
    if (!map_count(&tallies))
        tally_votes(scope, true, &tallies);
    struct tally best = { 0 };
    MAP_EACH (entry, &tallies) {
        const struct tally *tally = map_value(entry);
        if (tally->votes > best.votes)
            best = *tally;
    }
    map_free(&tallies, free);
    return best.first;
}

const struct node_run *verdict_final_node(const struct scope *scope)
{
    const struct workflow *workflow = scope->workflow;
    if (scope->only)
        return &scope->nodes[scope->only->index];
    if (workflow->result_is_vote)
        return vote_winner(scope);
    for (size_t i = 0; i < workflow->end.count; i++)
        if (scope->nodes[workflow->end.items[i]->index].last_output)
            return &scope->nodes[workflow->end.items[i]->index];
    for (size_t i = workflow->node_count; !workflow->end.count && i-- > 0;) {
        const struct node_run *run = &scope->nodes[i];
        if (run->visit_count && !run->led_on && !graph_is_finally(scope->graph, run->node))
            return run;
    }
    return NULL;
}
