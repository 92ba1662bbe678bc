#include "visit.h"

#include "attempt.h"
#include "fanout.h"
#include "frame.h"
#include "join.h"
#include "outcome.h"
#include "prompt.h"
#include "recall.h"
#include "route.h"
#include "scope.h"
#include "slots.h"

struct task_id visit_task(const struct visit *visit)
{
    return (struct task_id){ .scope = visit->scope->id, .visit = visit->id, .item = NO_ITEM };
}

struct record visit_record(const struct visit *visit, enum record_type type, int32_t status)
{
    return (struct record){ .type = type,
                            .task = visit_task(visit),
                            .subject = (int32_t)visit->run->node->index,
                            .status = status };
}

void visit_remind(const struct visit *visit)
{
    sched_remind(visit->scope->sched,
                 (struct reminder){ .scope = visit->scope->id, .visit = visit->id });
}

void visit_send_errand(struct visit *visit, enum errand errand, struct effect effect)
{
    visit->errand = errand;
    visit->scope->sched->busy_count++;
    effect.task = visit_task(visit);
    sched_request(visit->scope->sched, visit, effect);
}

char *visit_path(const struct visit *visit)
{
    char *outer = visit->scope->opener ? visit_path(visit->scope->opener) : NULL;
    char *path = text_format("%s%s%s", outer ? outer : "", outer ? "/" : "", visit->run->node->id);
    free(outer);
    return path;
}

static int visit_context_window(const struct visit *visit)
{
    const struct node *node = visit->run->node;
    if (node->context_window_is_stated)
        return node->context_window;
    return node->kind->keeps_conversation ? -1 : 0;
}

bool visit_may_start(struct visit *visit)
{
    return !visit->scope->sched->is_paused && slots_admit(visit);
}

static bool is_past_max_visits(const struct scope *scope)
{
    int limit = scope->workflow->max_visits;
    return limit && !scope->is_judged && scope->visits_since_gate >= limit;
}

void visit_begin(struct scope *scope, struct node_run *run)
{
    struct sched *sched = scope->sched;
    const struct node *node = run->node;
    bool is_plain = !node->gate && !sched->options.reuse && !fanout_is_needed(sched, node) &&
                    !turn_overrun_head(run->turn) && !is_past_max_visits(scope);
    bool starts = is_plain && !sched->is_paused && slots_have_room(scope, node);
    struct record record = {
        .type = starts ? RECORD_VISIT_STARTED : RECORD_VISIT_OPENED,
        .task = { scope->id, (int32_t)sched->visits.count, NO_ITEM, starts },
        .subject = (int32_t)node->index,
    };
    if (node->gate) {
        bool asks = false;
        queue_gather(&run->queue, turn_moment(run->turn));
        gate_test(scope, run, &asks, NULL);
        record.status = asks ? NODE_WAITING : NODE_PENDING;
    }
    sched_emit(sched, record);
    if (starts)
        attempt_dispatch(attempt_find(visit_find(sched, record.task.visit), NO_ITEM));
}

static struct visit *visit_new(struct scope *scope, struct node_run *run, int32_t id)
{
    struct visit *visit = NEW(struct visit);
    *visit = (struct visit){ .id = id, .scope = scope, .run = run };
    run->visit = visit;
    run->turn->phase = TURN_ACTIVE;
    queue_gather(&run->queue, turn_moment(run->turn));
    join_consume(visit);
    return visit;
}

void visit_apply_opened(struct sched *sched, const struct record *record)
{
    struct node_run *run = node_run_find(sched, record);
    if ((size_t)record->task.visit == sched->visits.count) {
        struct visit *created = run && turn_is_due(run)
                                    ? visit_new(run->turn->frame->scope, run, record->task.visit)
                                    : NULL;
        VECTOR_PUSH(&sched->visits, created);
    }
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || visit->phase != VISIT_OPEN)
        return;
    visit_remind(visit);
    if (record->type == RECORD_VISIT_OPENED)
        return;
    visit->phase = VISIT_WORKING;
    visit->run->visit_count++;
    visit->scope->visits_since_gate++;
    struct task_id first = visit_task(visit);
    first.attempt = 1;
    if (!record->task.attempt && fanout_is_needed(sched, visit->run->node))
        visit->fanout = fanout_new(visit);
    else
        attempt_require(visit, first);
}

static void visit_fail_overrun(struct visit *visit)
{
    struct error error = { 0 };
    error_set(&error, ERROR_LIMIT, "its loop went past max_passes (%d)",
              visit->scope->workflow->max_passes);
    outcome_end_with_error(visit, &error);
}

static void visit_start(struct visit *visit)
{
    struct scope *scope = visit->scope;
    if (turn_overrun_head(visit->run->turn)) {
        visit_fail_overrun(visit);
        return;
    }
    if (!gate_is_passed(visit))
        return;
    if (visit->is_to_be_skipped) {
        outcome_end_as(visit, NODE_SKIPPED, "");
        return;
    }
    if (is_past_max_visits(scope)) {
        scope_stop(scope, RUN_FAILED,
                   text_format("the run went past max_visits (%d)", scope->workflow->max_visits));
        return;
    }
    if (recall_visit(visit) || !visit_may_start(visit))
        return;
    struct record record = visit_record(visit, RECORD_VISIT_STARTED, 0);
    record.task.attempt = !fanout_is_needed(scope->sched, visit->run->node);
    sched_emit(scope->sched, record);
    if (record.task.attempt)
        attempt_dispatch(attempt_find(visit, NO_ITEM));
}

static void visit_wind_down(struct visit *visit)
{
    if (!visit->is_winding_down) {
        visit->is_winding_down = true;
        prompt_withdraw(visit->scope->sched, visit->gate_prompt);
        attempts_cancel(visit);
        if (visit->errand)
            sched_request(visit->scope->sched, visit,
                          (struct effect){ .type = EFFECT_CANCEL_TASK, .task = visit_task(visit) });
    }
    if (visit->phase == VISIT_ROUTING)
        route_advance(visit);
    else if (!visit->attempts && !visit->errand)
        outcome_end_as(visit, NODE_CANCELLED, NULL);
}

static void visit_work(struct visit *visit)
{
    if (visit->is_to_be_skipped) {
        outcome_end_as(visit, NODE_SKIPPED, "");
        return;
    }
    attempts_start_due(visit);
    if (visit->fanout && visit->phase == VISIT_WORKING)
        fanout_advance(visit);
}

void visit_advance(struct visit *visit)
{
    if (visit->scope->is_stopping)
        visit_wind_down(visit);
    else if (visit->phase == VISIT_OPEN)
        visit_start(visit);
    else if (visit->phase == VISIT_ROUTING)
        route_advance(visit);
    else if (!visit->is_lost)
        visit_work(visit);
}

static void visit_remember_outputs(struct visit *visit)
{
    struct node_run *run = visit->run;
    int window = visit_context_window(visit);
    bool gave_outputs = run->facts.status == NODE_SUCCEEDED || visit->passes_failure_on;
    if (window) {
        VECTOR_EACH (message, &visit->history)
            message_list_add(&run->queue.messages, *message);
    }
    queue_trim(&run->queue, window);
    if (!window || !gave_outputs || visit->history.count)
        return;
    VECTOR_EACH (output, &visit->outputs) {
        struct message message = *output;
        message.role = message.fixed_role ? message.role : ROLE_ASSISTANT;
        queue_deliver(&run->queue, turn_moment(run->turn), NULL, message);
    }
}

static void visit_remember_failures(struct visit *visit)
{
    struct node_run *run = visit->run;
    failures_free(&run->failures);
    if (run->facts.status != NODE_FAILED || run->failure_is_allowed)
        return;
    VECTOR_PUSH(&run->failures, (struct failure){ .visit = visit->id,
                                                  .path = visit_path(visit),
                                                  .was_acted_on = run->led_on });
    failures_move(&run->failures, &visit->inner_failures, NO_ITEM);
}

void visit_close(struct visit *visit)
{
    struct sched *sched = visit->scope->sched;
    struct node_run *run = visit->run;
    visit_remember_outputs(visit);
    visit_remember_failures(visit);
    visit->phase = VISIT_CLOSED;
    visit->scope->ran_anything |= !visit->is_reused;
    run->visit = NULL;
    sched->visits.items[visit->id] = NULL;
    arena_adopt(&sched->retired, visit, visit_free);
    turn_finish(run->turn);
}

void visit_free(void *object)
{
    struct visit *visit = object;
    attempts_free(visit);
    fanout_free(visit->fanout);
    route_free(&visit->route);
    origins_release(visit->handles);
    message_list_free(&visit->outputs);
    message_list_free(&visit->history);
    failures_free(&visit->inner_failures);
    VECTOR_FREE(&visit->due_retries);
    json_free(visit->written_paths);
    free(visit);
}

void failures_move(struct failures *target, struct failures *source, int32_t item)
{
    VECTOR_EACH (failure, source) {
        failure->item = item;
        VECTOR_PUSH(target, *failure);
    }
    VECTOR_FREE(source);
}

void failures_drop_item(struct failures *failures, int32_t item)
{
    size_t left = 0;
    VECTOR_EACH (failure, failures) {
        if (failure->item == item)
            free(failure->path);
        else
            failures->items[left++] = *failure;
    }
    failures->count = left;
}

void failures_free(struct failures *failures)
{
    VECTOR_EACH (failure, failures)
        free(failure->path);
    VECTOR_FREE(failures);
}
