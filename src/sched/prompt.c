#include "prompt.h"

#include "weir/base/duration.h"
#include "weir/expr/template.h"

#include "attempt.h"
#include "fanout.h"
#include "names.h"
#include "visit.h"

#define SHOWN_INPUT_LIMIT ((size_t)256 * 1024)

static struct prompt *prompt_find_open(const struct sched *sched, int32_t number)
{
    bool is_open =
        number > 0 && (size_t)number < sched->prompts.count && sched->prompts.items[number].is_open;
    return is_open ? &sched->prompts.items[number] : NULL;
}

/* As a process would read them, and cut at a line's end. */
static struct payload *shown_input(const struct visit *visit, const struct message_list *messages)
{
    struct buffer text = { 0 };
    uint64_t whole_size = 0;
    VECTOR_EACH (message, messages) {
        whole_size += payload_size(message->body);
        if (text.size >= SHOWN_INPUT_LIMIT)
            continue;
        if (text.size && text.bytes[text.size - 1] != '\n')
            buffer_add_byte(&text, '\n');
        payload_write_head(&text, message->body, SHOWN_INPUT_LIMIT - text.size);
    }
    if (text.size >= SHOWN_INPUT_LIMIT) {
        size_t size = text.size;
        while (size && text.bytes[size - 1] != '\n')
            size--;
        buffer_truncate(&text, size);
        buffer_format(&text, ELLIPSIS " [shortened from %llu bytes]\n",
                      (unsigned long long)whole_size);
    }
    struct payload *payload =
        messages->count ? payload_from_shortened(&text, visit->scope->sched->options.mask) : NULL;
    buffer_free(&text);
    return payload;
}

/* The caller adds to its detail and emits it. */
static struct record prompt_record(const struct visit *visit, struct task_id task,
                                   enum prompt_kind kind, const char *text)
{
    struct record record = { .type = RECORD_PROMPT_OPENED,
                             .task = task,
                             .subject = (int32_t)visit->scope->sched->prompts.count,
                             .status = kind,
                             .detail = json_new_object() };
    char *path = visit_path(visit);
    json_set_text(record.detail, "node", path);
    json_set_text(record.detail, "text", text);
    free(path);
    return record;
}

static void prompt_close(struct sched *sched, int32_t number, enum prompt_outcome outcome,
                         const char *who, const char *text)
{
    struct json *detail = json_new_object();
    if (who)
        json_set_text(detail, "who", who);
    if (text)
        json_set_text(detail, "text", text);
    sched_emit(sched, (struct record){ .type = RECORD_PROMPT_CLOSED,
                                       .task = sched->prompts.items[number].task,
                                       .subject = number,
                                       .status = outcome,
                                       .detail = detail });
}

bool gate_test(struct scope *scope, struct node_run *run, bool *asks, struct error *error)
{
    struct names names = { scope, run, NULL, NULL };
    struct expr_scope expr_scope = names_scope(&names);
    *asks = !run->node->gate->when;
    return *asks || expr_test(run->node->gate->when, &expr_scope, asks, NULL, error);
}

static bool gate_open(struct visit *visit, struct error *error)
{
    const struct node *node = visit->run->node;
    struct sched *sched = visit->scope->sched;
    struct names names = { visit->scope, visit->run, NULL, NULL };
    struct expr_scope scope = names_scope(&names);
    struct buffer text = { 0 };
    if (!node->gate->message)
        buffer_format(&text, "Run %s?", node->id);
    bool is_ready =
        !node->gate->message || template_render(node->gate->message, &scope, &text, error);
    if (is_ready) {
        struct record record =
            prompt_record(visit, visit_task(visit), PROMPT_GATE, buffer_text(&text));
        record.body = shown_input(visit, &visit->run->queue.messages);
        if (node->gate->timeout_ms)
            json_set_integer(record.detail, "deadline_ms", sched->now_ms + node->gate->timeout_ms);
        sched_emit(sched, record);
        gate_watch_deadline(visit);
    }
    buffer_free(&text);
    return is_ready;
}

bool gate_is_passed(struct visit *visit)
{
    if (!visit->run->node->gate || visit->is_approved)
        return true;
    if (visit->gate_prompt)
        return false;
    struct error error = { 0 };
    bool asks = false;
    if (gate_test(visit->scope, visit->run, &asks, &error) && (!asks || gate_open(visit, &error)))
        return !asks;
    outcome_end_with_error(visit, &error);
    return false;
}

static void visit_reject(struct visit *visit, const char *note, char *reason)
{
    struct outcome outcome = outcome_of_status(NODE_REJECTED, note ? note : "");
    outcome.facts.error = reason;
    outcome_end(visit, &outcome);
}

static void gate_time_out(struct visit *visit)
{
    const struct gate *gate = visit->run->node->gate;
    char *note = text_format("nobody decided within %s", duration_describe(gate->timeout_ms).text);
    prompt_close(visit->scope->sched, visit->gate_prompt, PROMPT_TIMED_OUT, NULL, note);
    if (gate->fails_on_timeout) {
        struct outcome outcome = outcome_of_status(NODE_FAILED, NULL);
        outcome.facts.error = text_copy("gate approval timed out");
        outcome.is_unallowable = outcome.is_fatal = true;
        outcome_end(visit, &outcome);
    } else {
        visit_reject(visit, note, text_format("its gate timed out: %s", note));
    }
    free(note);
}

void gate_watch_deadline(struct visit *visit)
{
    struct sched *sched = visit->scope->sched;
    const struct prompt *prompt = prompt_find_open(sched, visit->gate_prompt);
    if (!prompt || !prompt->deadline_ms)
        return;
    if (sched->now_ms >= prompt->deadline_ms)
        gate_time_out(visit);
    else
        sched_request(sched, visit,
                      (struct effect){ .type = EFFECT_WAKE,
                                       .task = visit_task(visit),
                                       .time_ms = prompt->deadline_ms });
}

void question_open(struct attempt *attempt)
{
    struct visit *visit = attempt->visit;
    struct names names = { visit->scope, visit->run, attempt, NULL };
    struct error error = { 0 };
    struct json *config = names_expand_config(&names, &error);
    if (!config) {
        attempt_fail(attempt, &error);
        return;
    }
    const char *text = json_text(json_get(config, "description"), visit->run->node->id);
    struct record record = prompt_record(visit, attempt->id, PROMPT_QUESTION, text);
    record.body = attempt->item ? attempt_item_payload(attempt)
                                : shown_input(attempt->visit, attempt_inputs(attempt));
    if (json_first(json_get(config, "options")))
        json_add(record.detail, "options", json_copy(json_get(config, "options")));
    json_free(config);
    sched_emit(visit->scope->sched, record);
}

void question_open_for_task(struct attempt *attempt, const char *text)
{
    struct visit *visit = attempt->visit;
    sched_emit(visit->scope->sched, prompt_record(visit, attempt->id, PROMPT_QUESTION, text));
    attempt->open_questions++;
    attempt_update_load(attempt);
    if (visit->scope->is_stopping)
        prompts_withdraw_questions(attempt);
}

static void question_return_to_task(struct attempt *attempt, int32_t number, const char *answer)
{
    attempt->open_questions--;
    attempt_update_load(attempt);
    sched_request(attempt->visit->scope->sched, attempt->visit,
                  (struct effect){ .type = EFFECT_ANSWER,
                                   .task = attempt->id,
                                   .text = text_copy(answer),
                                   .prompt = number });
}

static char *rejection_reason(const struct event *event)
{
    bool has_note = !text_is_blank(event->text);
    return text_format("rejected%s%s%s%s", event->who ? " by " : "", event->who ? event->who : "",
                       has_note ? ": " : "", has_note ? event->text : "");
}

static void question_decide(struct attempt *attempt, const struct event *event)
{
    bool is_answered = event->outcome == PROMPT_ANSWERED;
    const char *text = event->text ? event->text : "";
    if (attempt->is_dispatched) {
        question_return_to_task(attempt, event->prompt, is_answered ? text : NULL);
        return;
    }
    struct outcome outcome = outcome_of_status(is_answered ? NODE_SUCCEEDED : NODE_REJECTED, text);
    outcome.facts.error = is_answered ? NULL : rejection_reason(event);
    attempt_finish(attempt, &outcome);
}

void prompt_decide(struct sched *sched, const struct event *event)
{
    const struct prompt *prompt = prompt_find_open(sched, event->prompt);
    struct visit *visit = prompt ? visit_find(sched, prompt->task.visit) : NULL;
    if (!visit)
        return;
    bool is_gate = prompt->kind == PROMPT_GATE;
    if (event->outcome != PROMPT_REJECTED &&
        event->outcome != (is_gate ? PROMPT_APPROVED : PROMPT_ANSWERED))
        return;
    if (prompt->deadline_ms && sched->now_ms >= prompt->deadline_ms) {
        gate_time_out(visit);
        return;
    }
    struct attempt *attempt = attempt_find(visit, prompt->task.item);
    prompt_close(sched, event->prompt, event->outcome, event->who, event->text);
    if (!is_gate && attempt)
        question_decide(attempt, event);
    else if (is_gate && event->outcome == PROMPT_REJECTED)
        visit_reject(visit, event->text, rejection_reason(event));
}

void prompt_withdraw(struct sched *sched, int32_t number)
{
    if (prompt_find_open(sched, number))
        prompt_close(sched, number, PROMPT_WITHDRAWN, NULL, NULL);
}

void prompts_withdraw_questions(struct attempt *attempt)
{
    struct sched *sched = attempt->visit->scope->sched;
    for (int32_t number = attempt->prompt; number; number = sched->prompts.items[number].earlier) {
        if (attempt->is_dispatched && prompt_find_open(sched, number))
            question_return_to_task(attempt, number, NULL);
        prompt_withdraw(sched, number);
    }
    attempt->open_questions = 0;
}

void prompt_apply_opened(struct sched *sched, const struct record *record)
{
    if ((size_t)record->subject != sched->prompts.count)
        return;
    struct visit *visit = visit_find(sched, record->task.visit);
    struct prompt prompt = {
        .task = record->task,
        .kind = (enum prompt_kind)record->status,
        .deadline_ms = json_integer(json_get(record->detail, "deadline_ms"), 0),
    };
    if (visit && prompt.kind == PROMPT_GATE && visit->run->node->gate) {
        prompt.is_open = true;
        visit->gate_prompt = record->subject;
    } else if (visit && prompt.kind == PROMPT_QUESTION &&
               fanout_accepts(visit, record->task.item)) {
        struct attempt *attempt = attempt_require(visit, record->task);
        prompt.is_open = true;
        prompt.earlier = attempt->prompt;
        attempt->prompt = record->subject;
    }
    VECTOR_PUSH(&sched->prompts, prompt);
}

void prompt_apply_closed(struct sched *sched, const struct record *record)
{
    struct prompt *prompt = prompt_find_open(sched, record->subject);
    struct visit *visit = prompt ? visit_find(sched, prompt->task.visit) : NULL;
    if (!visit)
        return;
    prompt->is_open = false;
    struct attempt *attempt = attempt_find(visit, prompt->task.item);
    if (prompt->kind == PROMPT_GATE) {
        visit->gate_prompt = 0;
        visit->is_approved = record->status == PROMPT_APPROVED;
        visit->scope->visits_since_gate = 0;
        visit_remind(visit);
    } else if (attempt && visit->run->node->kind->mode == KIND_QUESTION) {
        attempt_note_returned(attempt);
    }
}
