#include "fanout.h"

#include "weir/expr/template.h"

#include "attempt.h"
#include "facts.h"
#include "names.h"
#include "units.h"
#include "visit.h"

#define ITEM_LIMIT 10000000
/* Items that end at once, as reused ones do, would otherwise all be recorded in one step. */
#define RECORDS_PER_STEP 4096

static bool has_items(const struct sched *sched, const struct node *node)
{
    const struct sched_reader *reader = &sched->options.reader;
    return node->each || (reader->has_own_items && reader->has_own_items(reader->context, node));
}

bool fanout_is_needed(const struct sched *sched, const struct node *node)
{
    return has_items(sched, node) || units_find_edge(node);
}

static void fanout_grow(struct fanout *fanout, size_t count)
{
    while (fanout->statuses.count < count)
        VECTOR_PUSH(&fanout->statuses, NODE_PENDING);
}

struct fanout *fanout_new(struct visit *visit)
{
    const struct node *node = visit->run->node;
    struct fanout *fanout = NEW(struct fanout);
    if (has_items(visit->scope->sched, node))
        return fanout;
    fanout->units = units_new(node, &visit->run->queue.messages, &fanout->error);
    fanout->parallel = units_parallel(fanout->units);
    fanout->max_failures = node->max_failures;
    fanout->is_counted = fanout->is_open = fanout->ran_anything = true;
    fanout_grow(fanout, units_job_count(fanout->units));
    return fanout;
}

void fanout_free(struct fanout *fanout)
{
    if (!fanout)
        return;
    units_free(fanout->units);
    error_clear(&fanout->error);
    VECTOR_FREE(&fanout->statuses);
    free(fanout->first_error);
    free(fanout);
}

static bool each_evaluate(struct visit *visit, struct effect *effect, struct error *error)
{
    const struct each *each = visit->run->node->each;
    struct names names = { visit->scope, visit->run, NULL, NULL };
    struct expr_scope scope = names_scope(&names);
    if (each->file) {
        struct buffer path = { 0 };
        if (template_render(each->file, &scope, &path, error))
            effect->text = buffer_take(&path);
        buffer_free(&path);
        return effect->text != NULL;
    }
    effect->list = expr_evaluate(each->list, &scope, error);
    if (json_type(effect->list) == JSON_ARRAY)
        return true;
    error_at(error, ERROR_INVALID, expr_pos(each->list), "each needs a list, but %s is %s",
             expr_source(each->list), json_type_name(effect->list));
    json_free(effect->list);
    return false;
}

static void fanout_open(struct visit *visit)
{
    struct effect effect = { .type = EFFECT_OPEN_ITEMS, .inputs = &visit->run->queue.messages };
    struct error error = { 0 };
    if (visit->run->node->each && !visit->fanout->is_counted &&
        !each_evaluate(visit, &effect, &error))
        outcome_end_with_error(visit, &error);
    else
        visit_send_errand(visit, ERRAND_ITEMS, effect);
}

void fanout_finish_opening(struct visit *visit, const struct event *event)
{
    const struct node *node = visit->run->node;
    if (visit->scope->is_stopping)
        return;
    if (event->result && event->result->failed) {
        struct outcome outcome = outcome_of_result(event->result);
        outcome_end(visit, &outcome);
        return;
    }
    if (event->items.count > ITEM_LIMIT) {
        struct error error = { 0 };
        error_set(&error, ERROR_LIMIT, "a fan-out is limited to %d items", ITEM_LIMIT);
        outcome_end_with_error(visit, &error);
        return;
    }
    visit->fanout->is_open = true;
    if (visit->fanout->is_counted)
        return;
    struct record record = visit_record(visit, RECORD_ITEMS_OPENED, event->items.count);
    record.detail = json_new_object();
    json_set_integer(record.detail, "parallel",
                     event->items.parallel ? event->items.parallel : MAX_OF(node->parallel, 1));
    json_set_integer(record.detail, "max_failures",
                     event->items.max_failures ? event->items.max_failures : node->max_failures);
    sched_emit(visit->scope->sched, record);
}

void fanout_apply_opened(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || !visit->fanout || visit->fanout->is_counted)
        return;
    struct fanout *fanout = visit->fanout;
    fanout->is_counted = true;
    fanout->parallel = (int32_t)json_integer(json_get(record->detail, "parallel"), 1);
    fanout->max_failures = (int32_t)json_integer(json_get(record->detail, "max_failures"), 1);
    fanout_grow(fanout, (size_t)CLAMP(record->status, 0, ITEM_LIMIT));
}

static bool fanout_has_failed(const struct fanout *fanout)
{
    return fanout->failure_count >= MAX_OF(fanout->max_failures, 1);
}

static void fanout_end(struct visit *visit, struct outcome *outcome)
{
    const struct fanout *fanout = visit->fanout;
    if (fanout_has_failed(fanout) && outcome->facts.status == NODE_SUCCEEDED) {
        const char *noun = fanout->units ? "unit" : "item";
        const char *reason = fanout->first_error;
        outcome->facts.status = fanout->statuses.items[fanout->first_failure];
        outcome->facts.error =
            text_format("%d of %zu %ss did not succeed; the first is %s %d%s%s",
                        fanout->failure_count, fanout->statuses.count, noun, noun,
                        fanout->first_failure, reason ? ": " : "", reason ? reason : "");
    }
    outcome->is_reused =
        !fanout->ran_anything && visit->scope->sched->options.reuse && fanout->statuses.count;
    outcome_store_results(visit, outcome);
    outcome_end(visit, outcome);
}

void fanout_finish_collecting(struct visit *visit, struct task_result *result)
{
    struct outcome outcome = outcome_of_result(result);
    if (visit->scope->is_stopping)
        outcome_clear(&outcome);
    else
        fanout_end(visit, &outcome);
}

static void fanout_collect(struct visit *visit)
{
    if (!visit->fanout->units) {
        visit_send_errand(visit, ERRAND_RESULTS, (struct effect){ .type = EFFECT_COLLECT_ITEMS });
        return;
    }
    struct outcome outcome = outcome_of_status(NODE_SUCCEEDED, NULL);
    struct message_list outputs = { 0 };
    units_add_results(visit->fanout->units, &outputs);
    outcome_set_outputs(&outcome, &outputs);
    fanout_end(visit, &outcome);
}

static bool fanout_has_more(struct fanout *fanout)
{
    while (fanout->next < fanout->statuses.count &&
           fanout->statuses.items[fanout->next] != NODE_PENDING)
        fanout->next++;
    return fanout->next < fanout->statuses.count && !fanout_has_failed(fanout);
}

static void fanout_start_next(struct visit *visit)
{
    struct sched *sched = visit->scope->sched;
    struct fanout *fanout = visit->fanout;
    unsigned parallel = visit->run->node->kind->keeps_memo ? 1 : (unsigned)fanout->parallel;
    if (HASH_COUNT(visit->attempts) >= parallel || !visit_may_start(visit))
        return;
    if (sched->output->records.count >= sched->step_start + RECORDS_PER_STEP) {
        visit_send_errand(visit, ERRAND_NEXT_STEP,
                          (struct effect){ .type = EFFECT_WAKE, .time_ms = sched->now_ms });
        return;
    }
    visit_remind(visit);
    attempt_start(visit, (int32_t)fanout->next);
}

void fanout_advance(struct visit *visit)
{
    struct fanout *fanout = visit->fanout;
    if (visit->errand)
        return;
    if (fanout->error.code) {
        struct error error = { 0 };
        error_at(&error, fanout->error.code, fanout->error.pos, "%s", fanout->error.message);
        outcome_end_with_error(visit, &error);
    } else if (!fanout->is_open) {
        fanout_open(visit);
    } else if (fanout_has_more(fanout)) {
        fanout_start_next(visit);
    } else if (!visit->attempts) {
        fanout_collect(visit);
    }
}

bool fanout_accepts(const struct visit *visit, int32_t item)
{
    if (visit->phase != VISIT_WORKING)
        return false;
    return visit->fanout ? (size_t)item < visit->fanout->statuses.count : item == NO_ITEM;
}

static bool is_failure(enum node_status status)
{
    return status == NODE_FAILED || status == NODE_REJECTED;
}

void fanout_note(struct visit *visit, int32_t item, enum node_status status, const char *error)
{
    struct fanout *fanout = visit->fanout;
    if (!fanout)
        return;
    if (is_failure(status) && (!fanout->failure_count || item < fanout->first_failure)) {
        fanout->first_failure = item;
        text_assign(&fanout->first_error, error);
    }
    fanout->failure_count += is_failure(status) - is_failure(fanout->statuses.items[item]);
    fanout->statuses.items[item] = (uint8_t)status;
    if (status == NODE_PENDING)
        fanout->next = MIN_OF(fanout->next, (size_t)item);
}

void fanout_note_end(struct attempt *attempt, const struct record *record)
{
    struct visit *visit = attempt->visit;
    struct fanout *fanout = visit->fanout;
    const struct node *node = visit->run->node;
    int32_t item = record->task.item;
    bool passes_on = fanout->units && node_passes_failure_on(node) &&
                     json_boolean(json_get(record->detail, "allowed"), false);
    enum node_status status = passes_on ? NODE_SUCCEEDED : (enum node_status)record->status;
    fanout_note(visit, item, status, json_get_text(record->detail, "error"));
    fanout->ran_anything |= !json_get(record->detail, "reused");
    if (visit->run->node->kind->keeps_memo)
        memo_apply(visit->run, record);
    if (!fanout->units || status != NODE_SUCCEEDED)
        return;
    if (record->body)
        message_list_add(&attempt->outputs, message_of_record(record, node->id));
    units_finish_job(fanout->units, item, &attempt->outputs);
    fanout_grow(fanout, units_job_count(fanout->units));
}

void fanout_requeue(struct visit *visit, enum node_status status)
{
    struct fanout *fanout = visit->fanout;
    for (int32_t item = 0; (size_t)item < fanout->statuses.count; item++) {
        if (fanout->statuses.items[item] != status || attempt_find(visit, item))
            continue;
        fanout_note(visit, item, NODE_PENDING, NULL);
        struct record record = visit_record(visit, RECORD_ITEM_ENDED, NODE_PENDING);
        record.task.item = item;
        if (!fanout->units && visit->scope->sched->output)
            sched_emit(visit->scope->sched, record);
    }
}
