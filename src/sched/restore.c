#include "restore.h"

#include "attempt.h"
#include "budget.h"
#include "fanout.h"
#include "prompt.h"
#include "visit.h"

struct replay {
    struct sched *sched;
    struct holds holds; /* Used up as the ends go by. */
    struct holds found; /* Those that the journal's resumes call for. */
    bool is_scouting;   /* Stops applying at the first of those. */
};

void holds_add(struct holds *holds, int32_t visit)
{
    while (holds->count <= (size_t)visit)
        VECTOR_PUSH(holds, 0);
    holds->items[visit]++;
}

static void replay_record(void *context, const struct record *record)
{
    struct replay *replay = context;
    struct sched *sched = replay->sched;
    size_t visit = (size_t)record->task.visit;
    if (replay->is_scouting && record->type == RECORD_VISIT_RESUMED &&
        record->status == NODE_FAILED && record->task.visit > 0)
        holds_add(&replay->found, record->task.visit);
    if (replay->is_scouting && replay->found.count)
        return;
    if (record->type == RECORD_VISIT_ENDED && visit < replay->holds.count &&
        replay->holds.items[visit]) {
        replay->holds.items[visit]--;
        budget_add_usage(scope_find(sched, record->task.scope), record->detail);
        return;
    }
    sched_apply(sched, record);
    arena_clear(&sched->retired);
}

static void restore_item(void *context, int32_t item, enum node_status status, const char *error)
{
    struct visit *visit = context;
    struct attempt *attempt = attempt_find(visit, item);
    bool is_task = visit->run->node->kind->mode == KIND_TASK;
    /* A task that asked a question has left an attempt in the journal, but not its end. */
    if (attempt && is_task && status == NODE_RUNNING)
        attempt_set_phase(attempt, ATTEMPT_RUNNING);
    else if (attempt && is_task)
        attempt_remove(attempt);
    if (!fanout_accepts(visit, item) || attempt_find(visit, item))
        return;
    fanout_note(visit, item, status, error);
    if (status == NODE_RUNNING)
        attempt_require(visit, (struct task_id){ visit->scope->id, visit->id, item, 1 });
}

static bool restore_items(struct sched *sched, struct error *error)
{
    const struct sched_reader *reader = &sched->options.reader;
    VECTOR_EACH (visit, &sched->visits) {
        const struct fanout *fanout = *visit ? (*visit)->fanout : NULL;
        if (fanout && !fanout->units && fanout->is_counted &&
            !reader->item_statuses(reader->context, (*visit)->id, restore_item, *visit, error))
            return false;
    }
    return true;
}

static bool replay_read(struct replay *replay, struct error *error)
{
    const struct sched_reader *reader = &replay->sched->options.reader;
    sched_reset(replay->sched);
    return reader->journal(reader->context, replay_record, replay, error);
}

bool sched_replay(struct sched *sched, const struct holds *holds, struct error *error)
{
    struct replay replay = { .sched = sched, .is_scouting = true };
    VECTOR_EACH (count, holds)
        VECTOR_PUSH(&replay.found, *count);
    bool is_read = replay_read(&replay, error);
    if (is_read && replay.found.count) {
        replay = (struct replay){ .sched = sched, .holds = replay.found };
        is_read = replay_read(&replay, error);
    }
    VECTOR_FREE(&replay.holds);
    VECTOR_FREE(&replay.found);
    if (is_read && !sched->scopes.count)
        return error_set(error, ERROR_INVALID, "the run's record has no beginning");
    return is_read && restore_items(sched, error);
}

static bool attempt_was_in_flight(const struct attempt *attempt)
{
    return attempt->phase == ATTEMPT_RUNNING && attempt->visit->run->node->kind->mode == KIND_TASK;
}

static void visit_mark_lost(struct visit *visit)
{
    struct sched *sched = visit->scope->sched;
    bool is_lost = false;
    struct attempt *attempt, *next;
    HASH_ITER (hh, visit->attempts, attempt, next) {
        if (!attempt_was_in_flight(attempt))
            continue;
        is_lost = true;
        prompts_withdraw_questions(attempt);
        struct record record = visit_record(visit, RECORD_ITEM_ENDED, NODE_UNKNOWN);
        record.task = attempt->id;
        if (visit->fanout && !visit->fanout->units)
            sched_emit(sched, record);
    }
    if (is_lost)
        sched_emit(sched, visit_record(visit, RECORD_VISIT_LOST, NODE_UNKNOWN));
}

void visit_apply_lost(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || visit->phase != VISIT_WORKING)
        return;
    sched->lost_count += !visit->is_lost;
    visit->is_lost = true;
    for (struct attempt *attempt = visit->attempts; attempt; attempt = attempt->hh.next)
        if (attempt->phase != ATTEMPT_RETURNED)
            attempt_set_phase(attempt, ATTEMPT_LOST);
}

void sched_rearm(struct sched *sched)
{
    for (size_t i = 0; i < sched->visits.count; i++) {
        struct visit *visit = sched->visits.items[i];
        if (!visit)
            continue;
        for (struct attempt *attempt = visit->attempts; attempt; attempt = attempt->hh.next)
            if (attempt->phase == ATTEMPT_DELAYED)
                attempt_schedule(attempt);
        gate_watch_deadline(visit);
    }
    for (size_t i = 0; i < sched->scopes.count; i++)
        if (sched->scopes.items[i])
            budget_watch_time(sched->scopes.items[i]);
}

bool sched_restore(struct sched *sched, int64_t time_ms, struct sched_output *output,
                   struct error *error)
{
    if (!sched_replay(sched, &(struct holds){ 0 }, error))
        return false;
    sched_begin(sched, time_ms, output);
    sched->last_record_ms = time_ms;
    sched->is_paused = sched->status == RUN_PAUSED || sched->options.was_paused;
    VECTOR_EACH (visit, &sched->visits)
        if (*visit)
            visit_mark_lost(*visit);
    sched_rearm(sched);
    sched_finish(sched);
    return true;
}

bool sched_is_winding_up(const struct sched *sched)
{
    const struct scope *root = scope_find(sched, 0);
    return (root->is_ended || root->stop.status) && !sched->lost_count;
}

void visit_apply_resumed(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || visit->phase == VISIT_ROUTING)
        return;
    sched->lost_count -= visit->is_lost;
    visit->is_lost = false;
    visit->is_to_be_skipped = json_boolean(json_get(record->detail, "skip"), false);
    message_list_free(&visit->outputs);
    message_list_free(&visit->history);
    failures_free(&visit->inner_failures);
    for (struct attempt *attempt = visit->attempts; attempt; attempt = attempt->hh.next) {
        if (attempt->child_scope)
            continue;
        attempt_set_phase(attempt, ATTEMPT_DELAYED);
        attempt->retry_at_ms = 0;
        attempt->earlier_tries = attempt->id.attempt;
    }
    if (visit->fanout && visit->fanout->units)
        fanout_requeue(visit, NODE_FAILED);
    visit_remind(visit);
}
