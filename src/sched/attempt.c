#include "attempt.h"

#include "budget.h"
#include "fanout.h"
#include "prompt.h"
#include "recall.h"
#include "scope.h"
#include "slots.h"
#include "subgraph.h"
#include "units.h"
#include "visit.h"

#define LONGEST_DELAY_MS 1e12

struct attempt *attempt_find(const struct visit *visit, int32_t item)
{
    struct attempt *attempt = NULL;
    if (visit)
        HASH_FIND(hh, visit->attempts, &item, sizeof item, attempt);
    return attempt;
}

void attempt_set_phase(struct attempt *attempt, enum attempt_phase phase)
{
    struct sched *sched = attempt->visit->scope->sched;
    sched->delayed_count -= attempt->phase == ATTEMPT_DELAYED;
    sched->delayed_count += phase == ATTEMPT_DELAYED;
    attempt->phase = phase;
}

struct attempt *attempt_require(struct visit *visit, struct task_id id)
{
    struct attempt *attempt = attempt_find(visit, id.item);
    if (!attempt) {
        attempt = NEW(struct attempt);
        *attempt = (struct attempt){ .id = id, .visit = visit };
        HASH_ADD(hh, visit->attempts, id.item, sizeof id.item, attempt);
        fanout_note(visit, id.item, NODE_RUNNING, NULL);
    }
    attempt->id = id;
    attempt_set_phase(attempt, ATTEMPT_RUNNING);
    return attempt;
}

static void attempt_free(void *object)
{
    struct attempt *attempt = object;
    message_list_free(&attempt->inputs);
    message_list_free(&attempt->outputs);
    json_free(attempt->item);
    free(attempt);
}

void attempt_remove(struct attempt *attempt)
{
    attempt_set_phase(attempt, ATTEMPT_RETURNED);
    HASH_DEL(attempt->visit->attempts, attempt);
    arena_adopt(&attempt->visit->scope->sched->retired, attempt, attempt_free);
}

void attempts_free(struct visit *visit)
{
    struct attempt *attempt = visit->attempts;
    HASH_CLEAR(hh, visit->attempts);
    while (attempt) {
        struct attempt *next = attempt->hh.next;
        attempt_free(attempt);
        attempt = next;
    }
}

static bool attempt_is_stored_item(const struct attempt *attempt)
{
    return attempt->visit->fanout && !attempt->visit->fanout->units;
}

void attempt_note_returned(struct attempt *attempt)
{
    attempt->child_scope = attempt->prompt = 0;
    attempt_set_phase(attempt, ATTEMPT_RETURNED);
    /* The journal does not hold the end of an item. */
    if (!attempt->visit->scope->sched->output && attempt_is_stored_item(attempt))
        attempt_remove(attempt);
}

const struct message_list *attempt_inputs(struct attempt *attempt)
{
    const struct fanout *fanout = attempt->visit->fanout;
    if (!fanout || !fanout->units)
        return &attempt->visit->run->queue.messages;
    if (!attempt->inputs.count)
        units_add_inputs(fanout->units, attempt->id.item, &attempt->inputs);
    return &attempt->inputs;
}

const struct json *attempt_item(struct attempt *attempt, struct error *error)
{
    const struct sched_reader *reader = &attempt->visit->scope->sched->options.reader;
    if (!attempt->item && attempt_is_stored_item(attempt))
        attempt->item = reader->item(reader->context, attempt->id.visit, attempt->id.item, error);
    return attempt->item;
}

struct payload *attempt_item_payload(struct attempt *attempt)
{
    const struct json *item = attempt_item(attempt, NULL);
    if (!item)
        return NULL;
    char *text = json_print_bare(item, JSON_COMPACT);
    struct payload *payload = payload_from_text(text);
    free(text);
    return payload;
}

void attempt_update_load(struct attempt *attempt)
{
    struct sched *sched = attempt->visit->scope->sched;
    bool is_busy = attempt->is_dispatched && !attempt->open_questions;
    int change = is_busy - attempt->is_busy;
    attempt->is_busy = is_busy;
    sched->busy_count += (size_t)change;
    slots_count(attempt->visit, change);
}

void attempt_fail(struct attempt *attempt, struct error *error)
{
    struct outcome outcome = outcome_of_error(error);
    attempt_finish(attempt, &outcome);
}

void attempt_dispatch(struct attempt *attempt)
{
    struct visit *visit = attempt->visit;
    struct error error = { 0 };
    const struct json *item = attempt_item(attempt, &error);
    if (error.code) {
        attempt_fail(attempt, &error);
        return;
    }
    if (item && recall_item(attempt))
        return;
    if (visit->run->node->kind->mode == KIND_QUESTION) {
        question_open(attempt);
    } else if (visit->run->node->kind->mode == KIND_SCOPE) {
        subgraph_open(attempt);
    } else {
        attempt->is_dispatched = true;
        attempt_update_load(attempt);
        sched_request(visit->scope->sched, visit,
                      (struct effect){ .type = EFFECT_START_TASK,
                                       .task = attempt->id,
                                       .inputs = attempt_inputs(attempt),
                                       .item = item,
                                       .memo = visit->run->memo });
    }
}

void attempt_start(struct visit *visit, int32_t item)
{
    const struct attempt *earlier = attempt_find(visit, item);
    bool is_stored = visit->fanout && !visit->fanout->units;
    struct record record =
        visit_record(visit, is_stored ? RECORD_ITEM_STARTED : RECORD_ATTEMPT_STARTED, NODE_RUNNING);
    record.task.item = item;
    record.task.attempt = earlier ? earlier->id.attempt + 1 : 1;
    sched_emit(visit->scope->sched, record);
    attempt_dispatch(attempt_find(visit, item));
}

void attempts_start_due(struct visit *visit)
{
    while (visit->due_retries.count && visit->phase == VISIT_WORKING &&
           !visit->scope->is_stopping && visit_may_start(visit)) {
        int32_t item = visit->due_retries.items[--visit->due_retries.count];
        const struct attempt *attempt = attempt_find(visit, item);
        if (attempt && attempt->phase == ATTEMPT_DELAYED &&
            attempt->retry_at_ms <= visit->scope->sched->now_ms)
            attempt_start(visit, item);
    }
}

void attempt_schedule(struct attempt *attempt)
{
    struct visit *visit = attempt->visit;
    struct sched *sched = visit->scope->sched;
    if (attempt->retry_at_ms > sched->now_ms) {
        sched_request(sched, visit,
                      (struct effect){ .type = EFFECT_WAKE,
                                       .task = attempt->id,
                                       .time_ms = attempt->retry_at_ms });
        return;
    }
    VECTOR_PUSH(&visit->due_retries, attempt->id.item);
    visit_remind(visit);
}

static void attempt_emit_end(struct attempt *attempt, struct outcome *outcome)
{
    bool is_stored = attempt_is_stored_item(attempt);
    struct record record =
        visit_record(attempt->visit, is_stored ? RECORD_ITEM_ENDED : RECORD_ATTEMPT_ENDED,
                     is_stored && outcome->retry_at_ms ? NODE_PENDING : outcome->facts.status);
    record.task = attempt->id;
    outcome_emit(attempt->visit, outcome, record);
}

static int64_t attempt_retry_time(const struct attempt *attempt, const struct outcome *outcome)
{
    const struct retry *retry = &attempt->visit->run->node->retry;
    int tries = attempt->id.attempt - attempt->earlier_tries;
    if (outcome->facts.status != NODE_FAILED || outcome->is_final || tries >= retry->attempts)
        return 0;
    double delay_ms = (double)retry->delay_ms;
    for (int i = 1; i < tries && retry->backoff > 1 && delay_ms > 0 && delay_ms < LONGEST_DELAY_MS;
         i++)
        delay_ms *= retry->backoff;
    int64_t time_ms =
        attempt->visit->scope->sched->now_ms + (int64_t)MIN_OF(delay_ms, LONGEST_DELAY_MS);
    return MAX_OF(time_ms, 1);
}

void attempt_finish(struct attempt *attempt, struct outcome *outcome)
{
    struct visit *visit = attempt->visit;
    struct scope *scope = visit->scope;
    attempt->is_dispatched = false;
    attempt_update_load(attempt);
    prompts_withdraw_questions(attempt);
    if (scope->is_stopping && outcome->facts.status == NODE_FAILED)
        outcome->facts.status = NODE_CANCELLED;
    if (!visit->fanout)
        outcome_store_results(visit, outcome);
    outcome_test(visit, attempt, outcome);

    outcome->retry_at_ms = scope->is_stopping ? 0 : attempt_retry_time(attempt, outcome);
    if (outcome->retry_at_ms) {
        attempt_emit_end(attempt, outcome);
        attempt_schedule(attempt);
    } else if (visit->fanout) {
        if (visit->fanout->units)
            outcome_compose_failure(visit, attempt, outcome);
        attempt_emit_end(attempt, outcome);
    } else {
        outcome_end(visit, outcome);
    }
    budget_check(scope);
}

static void attempt_cancel(struct attempt *attempt)
{
    struct sched *sched = attempt->visit->scope->sched;
    struct scope *child = attempt->child_scope ? scope_find(sched, attempt->child_scope) : NULL;
    if (child) {
        if (!child->is_judged && !child->is_stopping)
            scope_stop(child, RUN_CANCELLED, NULL);
        return;
    }
    prompts_withdraw_questions(attempt);
    if (attempt->is_dispatched) {
        sched_request(sched, attempt->visit,
                      (struct effect){ .type = EFFECT_CANCEL_TASK, .task = attempt->id });
    } else if (attempt->visit->fanout) {
        struct outcome outcome = outcome_of_status(NODE_CANCELLED, NULL);
        attempt_emit_end(attempt, &outcome);
    } else {
        attempt_remove(attempt);
    }
}

void attempts_cancel(struct visit *visit)
{
    struct attempt *attempt, *next;
    HASH_ITER (hh, visit->attempts, attempt, next)
        attempt_cancel(attempt);
}

void attempt_apply_started(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (visit && fanout_accepts(visit, record->task.item))
        attempt_require(visit, record->task);
}

void attempt_apply_ended(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    struct attempt *attempt = attempt_find(visit, record->task.item);
    if (!attempt || attempt->child_scope)
        return;
    budget_add_usage(visit->scope, record->detail);
    attempt->retry_at_ms = json_integer(json_get(record->detail, "retry_at_ms"), 0);
    if (attempt->retry_at_ms) {
        attempt_set_phase(attempt, ATTEMPT_DELAYED);
    } else if (visit->fanout) {
        attempt_remove(attempt);
        fanout_note_end(attempt, record);
        visit_remind(visit);
    }
}
