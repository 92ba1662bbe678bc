#include "recall.h"

#include "attempt.h"
#include "earlier.h"
#include "facts.h"
#include "visit.h"

const struct json *recall_state(const struct sched *sched)
{
    return sched->options.reuse ? reuse_state(sched->options.reuse) : NULL;
}

static void messages_copy(struct message_list *target, const struct message_list *source)
{
    VECTOR_EACH (message, source)
        message_list_add(target, *message);
}

/* A node that is tried alone finds the others as the earlier run left them. */
static void recall_surroundings(struct scope *scope)
{
    for (size_t i = 0; i < scope->workflow->node_count; i++) {
        struct node_run *run = &scope->nodes[i];
        const struct earlier_node *node =
            reuse_find(scope->sched->options.reuse, "", run->node->id);
        if (node && run->node == scope->only && !run->queue.messages.count)
            messages_copy(&run->queue.messages, &node->inputs);
        if (!node || !node->visits.count || run->node == scope->only)
            continue;
        const struct earlier_visit *last = node->visits.items[node->visits.count - 1];
        run->facts = facts_of_record(&last->end);
        run->last_visit = last->id;
        run->visit_count = (int32_t)node->visits.count;
        run->failure_is_allowed = true;
    }
}

void recall_enter_scope(struct scope *scope)
{
    const struct visit *opener = scope->opener;
    if (!scope->sched->options.reuse)
        return;
    if (scope->only)
        recall_surroundings(scope);
    else if (!opener)
        scope->reuse_key = "";
    else if (opener->scope->reuse_key && scope->opener_item == NO_ITEM)
        scope->reuse_key = reuse_scope_key(&scope->arena, opener->scope->reuse_key,
                                           opener->run->node->id, (size_t)opener->run->visit_count);
}

/* The earlier run's visit with this number, from 1, among those to the same node. */
static const struct earlier_visit *recall_find(const struct visit *visit, int32_t number)
{
    const struct scope *scope = visit->scope;
    const struct earlier_node *node =
        scope->reuse_key
            ? reuse_find(scope->sched->options.reuse, scope->reuse_key, visit->run->node->id)
            : NULL;
    return node && (size_t)number <= node->visits.count ? node->visits.items[number - 1] : NULL;
}

static bool is_upstream_of(const struct visit *visit, const struct node *from)
{
    while (visit->scope->opener)
        visit = visit->scope->opener;
    return visit->run->node != from &&
           graph_is_upstream(visit->scope->graph, visit->run->node, from);
}

static bool may_reuse(const struct visit *visit, const struct earlier_visit *earlier)
{
    const struct node *node = visit->run->node;
    const struct node *from = reuse_from(visit->scope->sched->options.reuse);
    const struct record *end = &earlier->end;
    bool has_succeeded = end->status == NODE_SUCCEEDED;
    if (!end->type || visit->has_fresh_cause || graph_is_finally(visit->scope->graph, node) ||
        (node->subgraph && !earlier->has_items))
        return false;
    if (!from)
        return has_succeeded && !earlier->has_items &&
               !json_integer(json_get(end->detail, "exit_code"), 0);
    bool was_handled = end->status == NODE_FAILED && earlier->led_on;
    return (has_succeeded || was_handled || end->status == NODE_SKIPPED) &&
           is_upstream_of(visit, from);
}

static struct outcome outcome_of_earlier(const struct earlier_visit *earlier)
{
    const struct record *end = &earlier->end;
    const char *message = json_get_text(end->detail, "message");
    struct outcome outcome = { .facts = facts_of_record(end),
                               .changes = json_copy(earlier->changes),
                               .memo = json_copy(json_get(end->detail, "memo")),
                               .is_reused = true };
    messages_copy(&outcome.outputs, &earlier->outputs);
    messages_copy(&outcome.history, &earlier->history);
    if (end->status == NODE_FAILED)
        outcome.failure_message = message ? payload_from_text(message) : payload_retain(end->body);
    return outcome;
}

bool recall_visit(struct visit *visit)
{
    const struct earlier_visit *earlier = recall_find(visit, visit->run->visit_count + 1);
    if (!earlier || !may_reuse(visit, earlier))
        return false;
    struct record start = visit_record(visit, RECORD_VISIT_STARTED, 0);
    start.task.attempt = 1;
    sched_emit(visit->scope->sched, start);
    struct outcome outcome = outcome_of_earlier(earlier);
    outcome_store_results(visit, &outcome);
    outcome_end(visit, &outcome);
    return true;
}

bool recall_item(struct attempt *attempt)
{
    const struct visit *visit = attempt->visit;
    const struct sched_options *options = &visit->scope->sched->options;
    const struct earlier_visit *earlier = recall_find(visit, visit->run->visit_count);
    struct task_result result = TASK_RESULT_EMPTY;
    if (!earlier || reuse_from(options->reuse) || attempt->id.attempt > 1 ||
        !options->reader.earlier_item(options->reader.context, earlier->id, attempt->id.item,
                                      attempt->item, &result))
        return false;
    struct outcome outcome = outcome_of_result(&result);
    outcome.is_reused = true;
    attempt_finish(attempt, &outcome);
    return true;
}
