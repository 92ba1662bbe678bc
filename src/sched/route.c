#include "route.h"

#include "facts.h"
#include "frame.h"
#include "join.h"
#include "names.h"
#include "processor.h"
#include "state.h"
#include "visit.h"

static void route_forget_call(struct route_progress *route)
{
    message_list_free(&route->call_inputs);
    json_free(route->call_config);
    json_free(route->operands);
    route->call_config = route->operands = NULL;
}

void route_free(struct route_progress *route)
{
    VECTOR_EACH (firing, &route->firings)
        payload_release(firing->message.body);
    VECTOR_FREE(&route->firings);
    route_forget_call(route);
    *route = (struct route_progress){ 0 };
}

static enum edge_on visit_outcome(const struct visit *visit)
{
    if (visit->run->facts.status == NODE_REJECTED)
        return EDGE_ON_REJECTED;
    bool has_failed = visit->run->facts.status == NODE_FAILED && !visit->passes_failure_on;
    return has_failed ? EDGE_ON_FAILURE : EDGE_ON_SUCCESS;
}

static void route_mark_fired(struct visit *visit, const struct edge *edge, struct origins *handles)
{
    struct edge_run *run = &visit->scope->edges[edge->index];
    run->is_fired = true;
    run->is_fresh |= !visit->is_reused;
    origins_assign(&run->handles, handles);
    if (edge->breaks)
        turn_break(visit->run->turn, edge);
}

/* Settles the edges that did not fire. Returns the visit as a set, if it has cut any off. */
static struct origins *route_cut_off(struct visit *visit)
{
    const struct node *node = visit->run->node;
    bool stops = visit_outcome(visit) != EDGE_ON_SUCCESS;
    struct origins *own = stops ? origins_of((int32_t)node->index, visit->id) : NULL;
    bool has_cut = false;
    for (size_t i = 0; i < node->out.count; i++) {
        struct edge_run *run = &visit->scope->edges[node->out.items[i]->index];
        origins_assign(&run->cut_by, NULL);
        if (stops && !run->fires_now)
            edge_cut_off(visit->scope, node->out.items[i], own);
        has_cut |= run->cut_by != NULL;
    }
    if (!has_cut)
        origins_assign(&own, NULL);
    return own;
}

static void route_mark_edges(struct visit *visit)
{
    const struct node *node = visit->run->node;
    struct origins *own = route_cut_off(visit);
    struct origins_list sets = { 0 };
    origins_list_add(&sets, visit->handles);
    origins_list_add(&sets, own);
    struct origins *with_own = origins_unite(&sets);
    for (size_t i = 0; i < node->out.count; i++) {
        const struct edge *edge = node->out.items[i];
        struct edge_run *run = &visit->scope->edges[edge->index];
        if (run->fires_now && edge->trigger)
            route_mark_fired(visit, edge, edge->on == EDGE_ON_ANY ? visit->handles : with_own);
        run->streak = run->fires_now || run->is_capped_now ? run->streak + run->fires_now : 0;
        run->fires_now = run->is_capped_now = false;
    }
    origins_release(own);
    origins_release(with_own);
}

static void route_commit(struct visit *visit)
{
    struct node_run *run = visit->run;
    run->led_on = false;
    VECTOR_EACH (firing, &visit->route.firings) {
        const struct node *target = firing->edge->to;
        queue_deliver(&visit->scope->nodes[target->index].queue, turn_moment(run->turn),
                      firing->edge, firing->message);
        run->led_on |= target != run->node && visit->scope->edges[firing->edge->index].fires_now;
    }
    route_mark_edges(visit);
    visit_close(visit);
}

void route_begin(struct visit *visit, bool tries_edges)
{
    visit->phase = VISIT_ROUTING;
    if (tries_edges && visit->outputs.count && visit->run->node->out.count)
        visit_remind(visit);
    else
        route_commit(visit);
}

static const struct edge *route_edge(const struct visit *visit)
{
    return visit->run->node->out.items[visit->route.edge];
}

static const struct message *route_message(const struct visit *visit)
{
    return &visit->outputs.items[visit->route.message];
}

/* Takes body over. */
static void route_emit(struct visit *visit, enum edge_verdict verdict, struct payload *body,
                       struct error *error)
{
    struct record record = visit_record(visit, RECORD_EDGE_DECIDED, verdict);
    record.subject = (int32_t)route_edge(visit)->index;
    record.task.item = (int32_t)visit->route.message;
    record.body = body;
    if (error || json_first(visit->route.operands))
        record.detail = json_new_object();
    if (json_first(visit->route.operands)) {
        json_add(record.detail, "operands", visit->route.operands);
        visit->route.operands = NULL;
    }
    if (error) {
        char *text = error_describe(error);
        json_set_text(record.detail, "error", text);
        free(text);
        error_clear(error);
    }
    route_forget_call(&visit->route);
    sched_emit(visit->scope->sched, record);
}

/* An edge sees the visit's facts, but of several messages the one that it is tried for. */
static struct names route_names(struct visit *visit, struct facts *of_message)
{
    struct facts *facts = &visit->run->facts;
    if (visit->route.message + 1 < visit->outputs.count) {
        *of_message = (struct facts){ .status = facts->status,
                                      .output = payload_retain(route_message(visit)->body),
                                      .exit_code = facts->exit_code };
        facts = of_message;
    }
    return (struct names){ visit->scope, visit->run, NULL, facts };
}

static void route_fire(struct visit *visit, struct payload *changed)
{
    struct facts of_message = { 0 };
    struct names names = route_names(visit, &of_message);
    struct error error = { 0 };
    bool is_stored = state_assign(&names, route_edge(visit)->set, "edge", &error);
    facts_clear(&of_message);
    route_emit(visit, is_stored ? EDGE_FIRED : EDGE_ERROR, changed, is_stored ? NULL : &error);
}

static void route_call(struct visit *visit, enum errand errand, const char *function)
{
    struct route_progress *route = &visit->route;
    if (visit->scope->is_stopping) {
        route_emit(visit, EDGE_DROPPED, NULL, NULL);
        return;
    }
    message_list_free(&route->call_inputs);
    message_list_add(&route->call_inputs, *route_message(visit));
    json_free(route->call_config);
    route->call_config = json_new_object();
    json_set_text(route->call_config, errand == ERRAND_CONDITION ? "condition" : "processor",
                  function);
    visit_send_errand(visit, errand,
                      (struct effect){ .type = EFFECT_CALL,
                                       .inputs = &route->call_inputs,
                                       .config = route->call_config });
}

static void route_pass_condition(struct visit *visit)
{
    const struct edge *edge = route_edge(visit);
    struct payload *changed = NULL;
    if (edge->max && visit->scope->edges[edge->index].streak >= edge->max)
        route_emit(visit, EDGE_AT_MAX, NULL, NULL);
    else if (!edge->process || !edge->carry_data)
        route_fire(visit, NULL);
    else if (processor_function(edge->process))
        route_call(visit, ERRAND_PROCESSOR, processor_function(edge->process));
    else if (processor_run(edge->process, route_message(visit)->body, &changed))
        route_fire(visit, changed);
    else
        route_emit(visit, EDGE_DROPPED, NULL, NULL);
}

static bool route_test(struct visit *visit, bool *is_met, struct error *error)
{
    const struct edge *edge = route_edge(visit);
    *is_met = !(edge->is_else && visit->route.conditional_fired);
    if (!edge->when)
        return true;
    struct facts of_message = { 0 };
    struct names names = route_names(visit, &of_message);
    struct expr_scope scope = names_scope(&names);
    visit->route.operands = json_new_array();
    bool is_known = expr_test(edge->when, &scope, is_met, visit->route.operands, error);
    facts_clear(&of_message);
    return is_known;
}

static void route_decide(struct visit *visit)
{
    const struct edge *edge = route_edge(visit);
    struct error error = { 0 };
    bool is_met = false;
    if (edge->on != EDGE_ON_ANY && edge->on != visit_outcome(visit))
        route_emit(visit, EDGE_OTHER_OUTCOME, NULL, NULL);
    else if (visit->run->node->route == ROUTE_FIRST && visit->route.any_fired)
        route_emit(visit, EDGE_NOT_FIRST, NULL, NULL);
    else if (!route_test(visit, &is_met, &error))
        route_emit(visit, EDGE_ERROR, NULL, &error);
    else if (!is_met)
        route_emit(visit, EDGE_FALSE, NULL, NULL);
    else if (edge->when_function)
        route_call(visit, ERRAND_CONDITION, edge->when_function);
    else
        route_pass_condition(visit);
}

void route_advance(struct visit *visit)
{
    while (visit->phase == VISIT_ROUTING && !visit->errand)
        route_decide(visit);
}

void route_finish_call(struct visit *visit, enum errand errand, const struct task_result *result)
{
    const struct message_list *outputs = &result->outputs;
    struct error error = { 0 };
    if (errand == ERRAND_PROCESSOR && result->failed) {
        route_fire(visit, NULL);
    } else if (errand == ERRAND_PROCESSOR) {
        if (outputs->count)
            route_fire(visit, payload_retain(outputs->items[0].body));
        else
            route_emit(visit, EDGE_DROPPED, NULL, NULL);
    } else if (result->failed && !visit->scope->is_stopping) {
        const struct edge *edge = route_edge(visit);
        error_at(&error, ERROR_INVALID, edge->source->pos, "the condition %s failed: %s",
                 edge->when_function, result->error);
        route_emit(visit, EDGE_ERROR, NULL, &error);
    } else if (json_boolean(result->data, false)) {
        route_pass_condition(visit);
    } else {
        route_emit(visit, EDGE_FALSE, NULL, NULL);
    }
}

static void route_stage(struct visit *visit, const struct record *record)
{
    const struct edge *edge = route_edge(visit);
    struct message message = *route_message(visit);
    if (record->body)
        message.body = record->body;
    if (!edge->carry_data || record->status == EDGE_DROPPED)
        message.body = NULL;
    if (!message.fixed_role)
        message.role = edge->to == edge->from ? ROLE_ASSISTANT : ROLE_USER;
    message.keep |= edge->keep_message;
    message.is_dynamic = edge->dynamic != NULL;
    payload_retain(message.body);
    VECTOR_PUSH(&visit->route.firings, (struct firing){ edge, message });
}

static void route_apply_error(struct visit *visit, const struct record *record)
{
    struct node_run *run = visit->run;
    bool had_failed = run->facts.status == NODE_FAILED;
    const char *error = json_text(json_get(record->detail, "error"), "");
    run->facts.status = NODE_FAILED;
    text_assign(&run->facts.error, error);
    run->failure_is_allowed = visit->passes_failure_on = false;
    for (size_t i = 0; i < run->node->out.count; i++) {
        struct edge_run *edge = &visit->scope->edges[run->node->out.items[i]->index];
        edge->fires_now = edge->is_capped_now = false;
    }
    route_free(&visit->route);
    message_list_free(&visit->outputs);
    message_list_add_text(&visit->outputs, error, ROLE_ASSISTANT);
    visit->outputs.items[0].source = run->node->id;
    route_begin(visit, !had_failed);
}

void route_apply_decided(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || visit->phase != VISIT_ROUTING ||
        route_edge(visit)->index != (size_t)record->subject)
        return;
    if (record->status == EDGE_ERROR) {
        route_apply_error(visit, record);
        return;
    }
    struct route_progress *route = &visit->route;
    const struct edge *edge = route_edge(visit);
    struct edge_run *run = &visit->scope->edges[edge->index];
    if (edge->to && (record->status == EDGE_FIRED || record->status == EDGE_DROPPED))
        route_stage(visit, record);
    run->is_capped_now |= record->status == EDGE_AT_MAX;
    if (record->status == EDGE_FIRED) {
        run->fires_now = route->any_fired = true;
        route->conditional_fired |= edge->when_text || edge->when_function || edge->max;
    }
    if (++route->edge < visit->run->node->out.count)
        return;
    route->edge = 0;
    route->any_fired = route->conditional_fired = false;
    if (++route->message == visit->outputs.count)
        route_commit(visit);
}
