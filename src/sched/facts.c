#include "facts.h"

#include "attempt.h"
#include "budget.h"
#include "route.h"
#include "visit.h"

bool facts_read_data(struct facts *facts, struct error *error)
{
    struct error cause = { 0 };
    if (!facts->data_is_known)
        facts->data = payload_parse(facts->output, &cause);
    facts->data_is_known = !cause.code || error_set(error, cause.code, "%s", cause.message);
    error_clear(&cause);
    return facts->data_is_known;
}

struct json *facts_value(struct facts *facts, struct error *error)
{
    if (!facts_read_data(facts, error))
        return NULL;
    if (facts->data)
        return json_copy(facts->data);
    size_t size = 0;
    const char *bytes = facts->output ? payload_trimmed(facts->output, &size, error) : "";
    return bytes ? json_new_bytes(bytes, size) : NULL;
}

static bool detail_flag(const struct record *record, const char *key)
{
    return json_boolean(json_get(record->detail, key), false);
}

struct facts facts_of_record(const struct record *record)
{
    const struct json *data = json_get(record->detail, "data");
    return (struct facts){
        .status = (enum node_status)record->status,
        .output = payload_retain(record->body),
        .data = json_copy(data),
        .data_is_known = data != NULL,
        .data_is_own = data != NULL,
        .timed_out = detail_flag(record, "timed_out"),
        .exit_code = (int32_t)json_integer(json_get(record->detail, "exit_code"), NO_EXIT_CODE),
        .error = text_copy(json_get_text(record->detail, "error")),
    };
}

void facts_clear(struct facts *facts)
{
    payload_release(facts->output);
    json_free(facts->data);
    free(facts->error);
    free(facts->error_output);
    *facts = (struct facts){ .exit_code = NO_EXIT_CODE };
}

struct message message_of_record(const struct record *record, const char *source)
{
    bool is_user = text_equal(json_get_text(record->detail, "role"), message_role_name(ROLE_USER));
    return (struct message){ .body = record->body,
                             .source = source,
                             .role = is_user ? ROLE_USER : ROLE_ASSISTANT,
                             .keep = detail_flag(record, "keep"),
                             .fixed_role = detail_flag(record, "fixed_role") };
}

void usage_add(struct usage *total, const struct json *detail)
{
    total->input_tokens += json_integer(json_get(detail, "input_tokens"), 0);
    total->output_tokens += json_integer(json_get(detail, "output_tokens"), 0);
    total->cost_usd += json_double(json_get(detail, "cost_usd"), 0);
}

/* Makes the detail only if there is something to say. */
static void detail_set(struct record *record, const char *key, struct json *value)
{
    if (!value)
        return;
    if (!record->detail)
        record->detail = json_new_object();
    json_add(record->detail, key, value);
}

static void detail_set_flag(struct record *record, const char *key, bool value)
{
    detail_set(record, key, value ? json_new_boolean(true) : NULL);
}

static void detail_set_count(struct record *record, const char *key, int64_t value)
{
    detail_set(record, key, value ? json_new_integer(value) : NULL);
}

static void record_set_message(struct record *record, const struct message *message)
{
    record->body = payload_retain(message->body);
    if (message->role == ROLE_USER)
        detail_set(record, "role", json_new_text(message_role_name(ROLE_USER)));
    detail_set_flag(record, "keep", message->keep);
    detail_set_flag(record, "fixed_role", message->fixed_role);
}

static void emit_messages(struct sched *sched, const struct record *end,
                          const struct message_list *messages, size_t count, bool is_history)
{
    for (size_t i = 0; i < count; i++) {
        struct record record = { .type = RECORD_MESSAGE,
                                 .task = end->task,
                                 .subject = end->subject };
        record_set_message(&record, &messages->items[i]);
        detail_set_flag(&record, "history", is_history);
        sched_emit(sched, record);
    }
}

static void record_set_failure(struct record *record, const struct visit *visit,
                               struct outcome *outcome)
{
    const struct node *node = visit->run->node;
    bool is_allowed = node->allow_failure && !outcome->is_unallowable;
    struct payload *message = outcome->failure_message;
    detail_set_flag(record, "timed_out", outcome->facts.timed_out);
    detail_set_flag(record, "allowed", is_allowed);
    detail_set_flag(record, "fatal", outcome->is_fatal);
    if (message && is_allowed && node_passes_failure_on(node)) {
        outcome->facts.data_is_own = facts_read_data(&outcome->facts, NULL) && outcome->facts.data;
        payload_release(record->body);
        record->body = payload_retain(message);
    } else if (message) {
        size_t size = 0;
        const char *bytes = payload_bytes(message, &size, NULL);
        detail_set(record, "message", json_new_bytes(bytes, size));
    }
}

static struct json *json_take(struct json **slot)
{
    struct json *value = *slot;
    *slot = NULL;
    return value;
}

static void record_set_usage(struct record *record, const struct usage *usage)
{
    detail_set_count(record, "input_tokens", usage->input_tokens);
    detail_set_count(record, "output_tokens", usage->output_tokens);
    if (usage->cost_usd > 0)
        detail_set(record, "cost_usd", json_new_double(usage->cost_usd));
}

void outcome_emit(struct visit *visit, struct outcome *outcome, struct record record)
{
    struct sched *sched = visit->scope->sched;
    struct facts *facts = &outcome->facts;
    const struct message_list *outputs = &outcome->outputs;
    if (facts->status == NODE_SUCCEEDED && record.type != RECORD_ITEM_ENDED && outputs->count)
        emit_messages(sched, &record, outputs, outputs->count - 1, false);
    if (record.type == RECORD_VISIT_ENDED)
        emit_messages(sched, &record, &outcome->history, outcome->history.count, true);
    if (outputs->count)
        record_set_message(&record, &outputs->items[outputs->count - 1]);
    if (facts->status == NODE_FAILED)
        record_set_failure(&record, visit, outcome);

    if (facts->exit_code != NO_EXIT_CODE)
        detail_set(&record, "exit_code", json_new_integer(facts->exit_code));
    detail_set(&record, "error", facts->error ? json_new_text(facts->error) : NULL);
    detail_set(&record, "data", outcome->facts.data_is_own ? json_take(&facts->data) : NULL);
    detail_set(&record, "memo", json_take(&outcome->memo));
    detail_set(&record, "audit", json_take(&outcome->audit));
    detail_set_flag(&record, "reused", outcome->is_reused);
    detail_set_count(&record, "retry_at_ms", outcome->retry_at_ms);
    struct record spent = { .type = RECORD_ITEM_SPENT,
                            .task = record.task,
                            .subject = record.subject };
    record_set_usage(record.type == RECORD_ITEM_ENDED ? &spent : &record, &outcome->usage);
    if (spent.detail)
        sched_emit(sched, spent);
    outcome_clear(outcome);
    sched_emit(sched, record);
}

void message_apply(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || !record->body || visit->phase == VISIT_ROUTING)
        return;
    struct message message = message_of_record(record, visit->run->node->id);
    struct attempt *attempt = attempt_find(visit, record->task.item);
    if (record->task.item == NO_ITEM)
        message_list_add(detail_flag(record, "history") ? &visit->history : &visit->outputs,
                         message);
    else if (attempt)
        message_list_add(&attempt->outputs, message);
}

static void visit_collect_outputs(struct visit *visit, const struct record *record)
{
    struct node_run *run = visit->run;
    const char *failure = json_get_text(record->detail, "message");
    if (failure) {
        message_list_add_text(&visit->outputs, failure, ROLE_ASSISTANT);
        visit->outputs.items[visit->outputs.count - 1].source = run->node->id;
    } else if (record->body) {
        message_list_add(&visit->outputs, message_of_record(record, run->node->id));
    }
    if (!record->body || !run->visit_count || record->status == NODE_REJECTED)
        return;
    payload_release(run->last_output);
    run->last_output = payload_retain(record->body);
    if (visit->scope->keeps_all_outputs) {
        VECTOR_EACH (output, &visit->outputs)
            message_list_add(&run->all_outputs, *output);
    }
}

void memo_apply(struct node_run *run, const struct record *record)
{
    const struct json *memo = json_get(record->detail, "memo");
    if (!memo)
        return;
    json_free(run->memo);
    run->memo = json_copy(memo);
}

void visit_apply_ended(struct sched *sched, const struct record *record)
{
    struct visit *visit = visit_find(sched, record->task.visit);
    if (!visit || visit->phase == VISIT_ROUTING)
        return;
    for (struct attempt *attempt = visit->attempts; attempt; attempt = attempt->hh.next)
        if (attempt->child_scope)
            return;
    while (visit->attempts)
        attempt_remove(visit->attempts);
    budget_add_usage(visit->scope, record->detail);

    struct node_run *run = visit->run;
    facts_clear(&run->facts);
    run->facts = facts_of_record(record);
    run->last_visit = visit->id;
    run->failure_is_allowed = detail_flag(record, "allowed");
    memo_apply(run, record);
    sched->lost_count -= visit->is_lost;
    visit->is_lost = false;
    visit->is_reused = detail_flag(record, "reused");
    visit->passes_failure_on = run->failure_is_allowed && node_passes_failure_on(run->node);
    visit_collect_outputs(visit, record);
    route_begin(visit, !detail_flag(record, "fatal") && record->status != NODE_CANCELLED &&
                           !visit->scope->is_judged);
}
