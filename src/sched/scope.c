#include "scope.h"

#include <stdio.h>

#include "attempt.h"
#include "budget.h"
#include "facts.h"
#include "fanout.h"
#include "frame.h"
#include "recall.h"
#include "slots.h"
#include "state.h"
#include "subgraph.h"
#include "verdict.h"
#include "visit.h"

#define INPUT_SOURCE "TASK"

static struct graph *sched_graph(struct sched *sched, const struct workflow *workflow)
{
    char key[32];
    snprintf(key, sizeof key, "%p", (const void *)workflow);
    if (!map_has(&sched->graphs, key))
        map_put(&sched->graphs, key, graph_new(workflow));
    return map_get(&sched->graphs, key);
}

static void scope_take_state(struct scope *scope, const struct record *record)
{
    const struct visit *opener = scope->opener;
    if (opener && record->task.item == NO_ITEM) {
        scope->state = opener->scope->state;
        scope->site =
            state_add_site(scope->state, opener->scope->site, opener->run->node, scope->graph);
        return;
    }
    const struct json *first = json_get(record->detail, "state");
    if (opener)
        scope->state = state_copy(scope->id, opener->scope->state);
    else
        scope->state = state_new(scope->id, json_type(first) == JSON_OBJECT ? json_copy(first)
                                                                            : json_new_object());
    scope->owns_state = true;
    scope->site = state_add_site(scope->state, NULL, NULL, scope->graph);
}

static void scope_trigger_starts(struct scope *scope, const struct message_list *messages)
{
    for (size_t i = 0; i < scope->workflow->node_count; i++) {
        struct node_run *run = &scope->nodes[i];
        run->has_start_trigger =
            scope->only ? run->node == scope->only : graph_is_start(scope->graph, run->node);
        for (size_t j = 0; run->has_start_trigger && j < messages->count; j++) {
            struct message message = messages->items[j];
            message.is_dynamic = false;
            message_list_add(&run->queue.messages, message);
        }
    }
}

static void scope_deliver_input(struct scope *scope, struct attempt *opener, struct payload *body)
{
    struct message_list own = { 0 };
    const struct message_list *messages = opener && !body ? attempt_inputs(opener) : &own;
    if (body)
        message_list_add(&own, (struct message){ .body = body, .source = INPUT_SOURCE });
    if (opener && !messages->count) {
        message_list_add_text(&own, "", ROLE_USER);
        own.items[0].source = "SUBGRAPH";
        messages = &own;
    }
    scope_trigger_starts(scope, messages);
    message_list_free(&own);
}

static struct scope *scope_new(struct sched *sched, const struct record *record,
                               struct attempt *opener)
{
    const struct node *node = opener ? opener->visit->run->node : NULL;
    const struct workflow *workflow = node ? node->subgraph : sched->options.workflow;
    size_t only = (size_t)json_integer(json_get(record->detail, "only"), -1);
    struct scope *scope = NEW(struct scope);
    *scope = (struct scope){
        .id = record->subject,
        .sched = sched,
        .workflow = workflow,
        .graph = sched_graph(sched, workflow),
        .opener = opener ? opener->visit : NULL,
        .opener_item = record->task.item,
        .only = only < workflow->node_count ? &workflow->nodes[only] : NULL,
        .inputs = json_copy(json_get(record->detail, "inputs")),
        .nodes = NEW_ARRAY(struct node_run, workflow->node_count),
        .edges = NEW_ARRAY(struct edge_run, workflow->edge_count),
        .keeps_all_outputs = node && text_equal(json_get_text(node->config, "outputs"), "all"),
        .slots.limit = workflow->jobs,
        .opened_at_active_ms = sched->active_ms,
    };
    for (size_t i = 0; i < workflow->node_count; i++) {
        scope->nodes[i].node = &workflow->nodes[i];
        scope->nodes[i].facts.exit_code = NO_EXIT_CODE;
    }
    scope_take_state(scope, record);
    scope_deliver_input(scope, opener, record->body);
    recall_enter_scope(scope);
    frame_open_top(scope);
    return scope;
}

static struct scope *scope_new_inner(struct visit *visit, const struct record *record)
{
    struct attempt *attempt = attempt_require(visit, record->task);
    if (attempt->child_scope)
        return NULL;
    attempt->child_scope = record->subject;
    /* What failed in an earlier try is no longer anything to resume. */
    if (record->task.item <= visit->last_opened_item)
        failures_drop_item(&visit->inner_failures, record->task.item);
    visit->last_opened_item = MAX_OF(visit->last_opened_item, record->task.item);
    return scope_new(visit->scope->sched, record, attempt);
}

static void scope_remind(const struct scope *scope)
{
    sched_remind(scope->sched, (struct reminder){ .scope = scope->id });
}

void scope_apply_opened(struct sched *sched, const struct record *record)
{
    if ((size_t)record->subject != sched->scopes.count)
        return;
    struct visit *visit = visit_find(sched, record->task.visit);
    struct scope *scope = NULL;
    if (!record->subject) {
        sched->given_state = json_copy(json_get(record->detail, "given_state"));
        scope = scope_new(sched, record, NULL);
    } else if (visit && visit->run->node->subgraph && fanout_accepts(visit, record->task.item)) {
        scope = scope_new_inner(visit, record);
    }
    VECTOR_PUSH(&sched->scopes, scope);
    if (scope)
        scope_remind(scope);
}

static bool scope_write_first_state(struct scope *scope, struct error *error)
{
    struct json *changes = NULL;
    JSON_EACH (member, scope->opener ? scope->workflow->state : NULL)
        if (!json_get(state_value(scope->state), json_key(member)))
            changes = changes_add(changes, NULL, json_key(member), json_copy(member));
    struct names names = { scope, NULL, NULL, NULL };
    return state_write(scope, NULL, "set", changes, error) &&
           state_assign(&names, scope->workflow->set_on_start, "set", error);
}

void scope_open(struct sched *sched, struct record record)
{
    record.type = RECORD_SCOPE_OPENED;
    record.subject = (int32_t)sched->scopes.count;
    sched_emit(sched, record);
    struct scope *scope = scope_find(sched, record.subject);
    struct error error = { 0 };
    const struct node *too_deep = graph_find_too_deep(scope->graph);
    if (too_deep)
        error_at(&error, ERROR_LIMIT, too_deep->source->pos, "loops may nest only %d deep",
                 WORKFLOW_NESTING_LIMIT);
    if (error.code || !scope_write_first_state(scope, &error))
        scope_stop(scope, RUN_FAILED, error_describe(&error));
    error_clear(&error);
    budget_watch_time(scope);
}

void scope_free(void *object)
{
    struct scope *scope = object;
    for (size_t i = 0; i < scope->workflow->node_count; i++) {
        struct node_run *run = &scope->nodes[i];
        queue_free(&run->queue);
        facts_clear(&run->facts);
        payload_release(run->last_output);
        message_list_free(&run->all_outputs);
        json_free(run->memo);
        failures_free(&run->failures);
    }
    for (size_t i = 0; i < scope->workflow->edge_count; i++) {
        origins_release(scope->edges[i].cut_by);
        origins_release(scope->edges[i].handles);
    }
    if (scope->owns_state)
        state_free(scope->state);
    VECTOR_FREE(&scope->slots.line);
    free(scope->nodes);
    free(scope->edges);
    free(scope->stop.error);
    free(scope->verdict.error);
    json_free(scope->inputs);
    arena_clear(&scope->arena);
    free(scope);
}

/* Takes the verdict's error over. */
static void scope_emit(struct scope *scope, enum record_type type, struct verdict verdict)
{
    struct record record = { .type = type,
                             .task = { .scope = scope->id, .item = NO_ITEM },
                             .subject = scope->id,
                             .status = verdict.status };
    if (verdict.error) {
        record.detail = json_new_object();
        json_set_text(record.detail, "error", verdict.error);
    }
    free(verdict.error);
    sched_emit(scope->sched, record);
}

static bool is_verdict(const struct record *record)
{
    return record->status >= RUN_SUCCEEDED && record->status <= RUN_CANCELLED;
}

static void verdict_read(struct verdict *verdict, const struct record *record)
{
    free(verdict->error);
    *verdict = (struct verdict){ (enum run_status)record->status,
                                 text_copy(json_get_text(record->detail, "error")) };
}

void scope_stop(struct scope *scope, enum run_status status, char *error)
{
    scope_emit(scope, RECORD_SCOPE_STOPPED, (struct verdict){ status, error });
}

void scope_apply_stopped(struct sched *sched, const struct record *record)
{
    struct scope *scope = scope_find(sched, record->task.scope);
    if (!scope || scope->is_ended || !is_verdict(record))
        return;
    verdict_read(&scope->stop, record);
    scope->is_stopping = true;
    for (size_t i = 0; i < scope->workflow->node_count; i++)
        if (scope->nodes[i].visit)
            visit_remind(scope->nodes[i].visit);
}

bool scope_continue_last(struct scope *scope)
{
    struct node_list last =
        scope->only ? (struct node_list){ &scope->only, 1 } : scope->workflow->finally;
    size_t count = scope->finally_count;
    if (count && scope->nodes[last.items[count - 1]->index].turn->phase != TURN_DONE)
        return false;
    if (count == last.count)
        return true;
    turn_open_last(scope, &scope->nodes[last.items[scope->finally_count++]->index]);
    return false;
}

void scope_advance(struct scope *scope)
{
    if (slots_serve(scope->sched, &scope->slots))
        scope_remind(scope);
    if (scope->is_ended || !frame_is_done(scope->top))
        return;
    if (!scope->is_judged)
        scope_emit(scope, RECORD_SCOPE_JUDGED, verdict_of_graph(scope));
    if (!scope_continue_last(scope))
        return;
    scope_emit(scope, RECORD_SCOPE_ENDED, verdict_at_end(scope));
    if (scope->opener)
        subgraph_return(scope);
}

void scope_apply_judged(struct sched *sched, const struct record *record)
{
    struct scope *scope = scope_find(sched, record->task.scope);
    if (!scope || !is_verdict(record) || scope->is_judged || !frame_is_done(scope->top))
        return;
    verdict_read(&scope->verdict, record);
    scope->is_judged = true;
    scope->is_stopping = false;
    scope_continue_last(scope);
    scope_remind(scope);
}

void scope_apply_ended(struct sched *sched, const struct record *record)
{
    struct scope *scope = scope_find(sched, record->task.scope);
    if (!scope || !is_verdict(record) || !scope->is_judged || !scope_continue_last(scope))
        return;
    verdict_read(&scope->verdict, record);
    scope->is_ended = true;
    struct visit *opener = scope->opener;
    if (!opener)
        return;
    for (size_t i = 0; i < scope->workflow->node_count; i++)
        failures_move(&opener->inner_failures, &scope->nodes[i].failures, scope->opener_item);
    struct attempt *attempt = attempt_find(opener, scope->opener_item);
    if (attempt)
        attempt_note_returned(attempt);
    sched->scopes.items[scope->id] = NULL;
    arena_adopt(&sched->retired, scope, scope_free);
}
