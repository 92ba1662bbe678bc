/* The step: take an event, work through what it has made possible, and say where the run stands. */
#include "attempt.h"
#include "budget.h"
#include "facts.h"
#include "fanout.h"
#include "frame.h"
#include "join.h"
#include "prompt.h"
#include "recall.h"
#include "restore.h"
#include "route.h"
#include "scope.h"
#include "slots.h"
#include "state.h"
#include "state_keys.h"
#include "verdict.h"
#include "visit.h"

static void run_apply_status(struct sched *sched, const struct record *record)
{
    sched->status = (enum run_status)record->status;
}

static void item_apply_spent(struct sched *sched, const struct record *record)
{
    budget_add_usage(scope_find(sched, record->task.scope), record->detail);
}

static void (*const appliers[])(struct sched *sched, const struct record *record) = {
    [RECORD_RUN_STATUS] = run_apply_status,
    [RECORD_SCOPE_OPENED] = scope_apply_opened,
    [RECORD_SCOPE_STOPPED] = scope_apply_stopped,
    [RECORD_SCOPE_JUDGED] = scope_apply_judged,
    [RECORD_SCOPE_ENDED] = scope_apply_ended,
    [RECORD_PASS_STARTED] = pass_apply_started,
    [RECORD_LOOP_ENDED] = loop_apply_ended,
    [RECORD_NODE_SKIPPED] = join_apply_skipped,
    [RECORD_VISIT_OPENED] = visit_apply_opened,
    [RECORD_VISIT_STARTED] = visit_apply_opened,
    [RECORD_ATTEMPT_STARTED] = attempt_apply_started,
    [RECORD_ATTEMPT_ENDED] = attempt_apply_ended,
    [RECORD_MESSAGE] = message_apply,
    [RECORD_VISIT_ENDED] = visit_apply_ended,
    [RECORD_VISIT_LOST] = visit_apply_lost,
    [RECORD_VISIT_RESUMED] = visit_apply_resumed,
    [RECORD_EDGE_DECIDED] = route_apply_decided,
    [RECORD_STATE_CHANGED] = state_apply_changed,
    [RECORD_PROMPT_OPENED] = prompt_apply_opened,
    [RECORD_PROMPT_CLOSED] = prompt_apply_closed,
    [RECORD_ITEMS_OPENED] = fanout_apply_opened,
    [RECORD_ITEM_STARTED] = attempt_apply_started,
    [RECORD_ITEM_ENDED] = attempt_apply_ended,
    [RECORD_ITEM_SPENT] = item_apply_spent,
};

int64_t sched_active_ms(const struct sched *sched)
{
    bool is_counting = sched->status == RUN_RUNNING && sched->scopes.count;
    return sched->active_ms + (is_counting ? MAX_OF(sched->now_ms - sched->last_record_ms, 0) : 0);
}

void sched_apply(struct sched *sched, const struct record *record)
{
    bool follows_a_death = record->type == RECORD_VISIT_LOST ||
                           (record->type == RECORD_RUN_STATUS && record->status == RUN_INTERRUPTED);
    sched->now_ms = record->time_ms;
    if (!follows_a_death)
        sched->active_ms = sched_active_ms(sched);
    sched->last_record_ms = record->time_ms;
    if ((size_t)record->type < COUNT_OF(appliers) && appliers[record->type])
        appliers[record->type](sched, record);
}

void sched_emit(struct sched *sched, struct record record)
{
    record.time_ms = sched->now_ms;
    VECTOR_PUSH(&sched->output->records, record);
    sched_apply(sched, &record);
}

void sched_request(struct sched *sched, const struct visit *visit, struct effect effect)
{
    effect.workflow = visit ? visit->scope->workflow : NULL;
    effect.node = visit ? visit->run->node : NULL;
    VECTOR_PUSH(&sched->output->effects, effect);
}

void sched_remind(struct sched *sched, struct reminder reminder)
{
    VECTOR_PUSH(&sched->agenda, reminder);
}

static void reminder_follow(struct sched *sched, struct reminder reminder)
{
    struct scope *scope = scope_find(sched, reminder.scope);
    struct visit *visit = visit_find(sched, reminder.visit);
    if (!scope)
        return;
    if (visit)
        visit_advance(visit);
    else if (reminder.turn)
        turn_advance(reminder.turn);
    else if (reminder.frame)
        frame_advance(reminder.frame);
    else if (!reminder.visit)
        scope_advance(scope);
}

/* Those that have waited for a slot go before anything new. */
static void sched_work(struct sched *sched)
{
    for (;; arena_clear(&sched->retired)) {
        if (slots_serve(sched, &sched->slots))
            continue;
        if (sched->agenda_next == sched->agenda.count)
            break;
        reminder_follow(sched, sched->agenda.items[sched->agenda_next++]);
    }
    sched->agenda_next = sched->agenda.count = 0;
}

static enum run_status sched_current_status(const struct sched *sched)
{
    const struct scope *root = scope_find(sched, 0);
    if (root->is_ended)
        return root->verdict.status;
    if (sched->busy_count)
        return RUN_RUNNING;
    if (sched->is_paused)
        return RUN_PAUSED;
    if (sched->delayed_count)
        return RUN_RUNNING;
    return sched->lost_count ? RUN_INTERRUPTED : RUN_WAITING;
}

void sched_report(struct sched *sched, enum run_status status)
{
    const struct scope *root = scope_find(sched, 0);
    struct record record = { .type = RECORD_RUN_STATUS, .task.item = NO_ITEM, .status = status };
    if (root->is_ended) {
        const struct node_run *final = verdict_final_node(root);
        record.body = payload_retain(final ? final->last_output : NULL);
    }
    if (root->is_ended && root->verdict.error) {
        record.detail = json_new_object();
        json_set_text(record.detail, "error", root->verdict.error);
    }
    sched_emit(sched, record);
}

void sched_begin(struct sched *sched, int64_t time_ms, struct sched_output *output)
{
    sched->now_ms = time_ms;
    sched->output = output;
    sched->step_start = output->records.count;
}

void sched_finish(struct sched *sched)
{
    do {
        sched_work(sched);
        enum run_status status = sched_current_status(sched);
        if (status != sched->status)
            sched_report(sched, status);
        if (status == RUN_RUNNING)
            budgets_resume_watching(sched);
    } while (sched->agenda.count);
    sched->output = NULL;
}

void sched_unpause(struct sched *sched)
{
    if (!sched->is_paused)
        return;
    sched->is_paused = false;
    VECTOR_EACH (visit, &sched->visits)
        if (*visit)
            visit_remind(*visit);
}

static void on_errand_ended(struct visit *visit, const struct event *event)
{
    enum errand errand = visit->errand;
    visit->errand = ERRAND_NONE;
    visit->scope->sched->busy_count--;
    visit_remind(visit);
    if (errand == ERRAND_ITEMS)
        fanout_finish_opening(visit, event);
    else if (errand == ERRAND_RESULTS)
        fanout_finish_collecting(visit, event->result);
    else if (errand != ERRAND_NEXT_STEP)
        route_finish_call(visit, errand, event->result);
}

/* The running task that an event is about, or NULL. */
static struct attempt *event_task(const struct sched *sched, const struct event *event)
{
    struct attempt *attempt = attempt_find(visit_find(sched, event->task.visit), event->task.item);
    bool fits = attempt && attempt->is_dispatched && attempt->id.attempt == event->task.attempt;
    return fits ? attempt : NULL;
}

static void on_task_ended(struct sched *sched, const struct event *event)
{
    struct visit *visit = visit_find(sched, event->task.visit);
    struct attempt *attempt = event_task(sched, event);
    if (attempt) {
        struct outcome outcome = outcome_of_result(event->result);
        attempt_finish(attempt, &outcome);
    } else if (visit && visit->errand && event->task.item == NO_ITEM) {
        on_errand_ended(visit, event);
    }
}

static void on_wake(struct sched *sched, const struct event *event)
{
    struct task_id task = event->task;
    struct scope *scope = scope_find(sched, task.scope);
    struct visit *visit = visit_find(sched, task.visit);
    struct attempt *attempt = attempt_find(visit, task.item);
    if (attempt && attempt->phase == ATTEMPT_DELAYED && attempt->id.attempt == task.attempt)
        attempt_schedule(attempt);
    else if (visit && !task.attempt && visit->errand == ERRAND_NEXT_STEP)
        on_errand_ended(visit, event);
    else if (visit && !task.attempt)
        gate_watch_deadline(visit);
    else if (scope && !task.visit)
        budget_watch_time(scope);
}

static void on_visit_queued(struct sched *sched, const struct event *event)
{
    const struct visit *visit = visit_find(sched, event->task.visit);
    if (visit)
        sched_emit(sched, visit_record(visit, RECORD_VISIT_QUEUED, event->is_queued));
}

static void on_cancel(struct sched *sched)
{
    struct scope *root = scope_find(sched, 0);
    sched_unpause(sched);
    if (!root->is_stopping) {
        scope_stop(root, RUN_CANCELLED, NULL);
        return;
    }
    VECTOR_EACH (scope, &sched->scopes)
        if (*scope && (*scope)->is_judged && !(*scope)->is_stopping)
            scope_stop(*scope, RUN_CANCELLED, NULL);
}

static void sched_handle(struct sched *sched, const struct event *event)
{
    switch (event->type) {
    case EVENT_TASK_ENDED:
    case EVENT_ITEMS_OPENED:
        on_task_ended(sched, event);
        break;
    case EVENT_TASK_ASKED:
        if (event_task(sched, event))
            question_open_for_task(event_task(sched, event), event->text);
        break;
    case EVENT_VISIT_QUEUED:
        on_visit_queued(sched, event);
        break;
    case EVENT_PROMPT_DECIDED:
        prompt_decide(sched, event);
        break;
    case EVENT_WAKE:
        on_wake(sched, event);
        break;
    case EVENT_PAUSE:
        sched->is_paused = true;
        break;
    case EVENT_CANCEL:
        on_cancel(sched);
        break;
    }
}

void sched_step(struct sched *sched, const struct event *event, struct sched_output *output)
{
    if (!scope_find(sched, 0)->is_ended) {
        sched_begin(sched, event->time_ms, output);
        sched_handle(sched, event);
        sched_finish(sched);
    }
    if (event->result)
        task_result_clear(event->result);
}

static struct json *first_state(const struct sched *sched, const struct sched_start *start)
{
    const struct workflow *workflow = sched->options.workflow;
    const struct json *earlier = start->only ? recall_state(sched) : NULL;
    struct json *state = json_copy(earlier ? earlier : workflow->state);
    struct json *changes = state_changes_of_object(json_copy(start->state));
    state = state ? state : json_new_object();
    state_keys_conform(workflow->state_keys, changes, NULL);
    state_apply_changes(state, changes);
    json_free(changes);
    return state;
}

static struct json *object_copy(const struct json *object)
{
    return object ? json_copy(object) : json_new_object();
}

void sched_start(struct sched *sched, const struct sched_start *start, int64_t time_ms,
                 struct sched_output *output)
{
    struct record record = { .task.item = NO_ITEM,
                             .body = payload_retain(start->input),
                             .detail = json_new_object() };
    json_add(record.detail, "inputs", object_copy(start->inputs));
    json_add(record.detail, "state", first_state(sched, start));
    json_add(record.detail, "given_state", object_copy(start->state));
    if (start->only)
        json_set_integer(record.detail, "only", (int64_t)start->only->index);
    sched_begin(sched, time_ms, output);
    scope_open(sched, record);
    sched_finish(sched);
}
