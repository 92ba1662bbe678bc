#include "outcome.h"

#include <string.h>

#include "weir/expr/template.h"

#include "facts.h"
#include "names.h"
#include "state.h"
#include "state_keys.h"
#include "visit.h"

/* How much of each stream the message of a failure ends with. */
#define FAILURE_TAIL_SIZE ((size_t)16 * 1024)

void outcome_set_outputs(struct outcome *outcome, struct message_list *outputs)
{
    outcome->outputs = *outputs;
    if (outputs->count)
        outcome->facts.output = payload_retain(outputs->items[outputs->count - 1].body);
    *outputs = (struct message_list){ 0 };
}

struct outcome outcome_of_result(struct task_result *result)
{
    struct outcome outcome = {
        .facts = { .status = result->failed ? NODE_FAILED : NODE_SUCCEEDED,
                   .data = result->data,
                   .data_is_known = result->data != NULL,
                   .data_is_own = result->data != NULL,
                   .timed_out = result->timed_out,
                   .exit_code = result->exit_code,
                   .error = result->error,
                   .error_output = result->error_output },
        .history = result->history,
        .changes = state_changes_of_object(result->state_changes),
        .memo = result->memo,
        .audit = result->audit,
        .usage = { result->input_tokens, result->output_tokens, result->cost_usd },
        .is_final = result->is_final,
    };
    outcome_set_outputs(&outcome, &result->outputs);
    if (result->failed && !outcome.facts.error)
        outcome.facts.error = text_copy("it gave no reason");
    *result = TASK_RESULT_EMPTY;
    return outcome;
}

struct outcome outcome_of_status(enum node_status status, const char *text)
{
    struct outcome outcome = { .facts = { .status = status, .exit_code = NO_EXIT_CODE } };
    struct message_list outputs = { 0 };
    if (text)
        message_list_add_text(&outputs, text, ROLE_USER);
    outcome_set_outputs(&outcome, &outputs);
    return outcome;
}

static void outcome_fail(struct outcome *outcome, struct error *error, bool is_fault)
{
    outcome->facts.status = NODE_FAILED;
    free(outcome->facts.error);
    outcome->facts.error = error_describe(error);
    outcome->is_final |= is_fault;
    outcome->is_unallowable |= is_fault;
    error_clear(error);
}

struct outcome outcome_of_error(struct error *error)
{
    struct outcome outcome = outcome_of_status(NODE_FAILED, NULL);
    outcome_fail(&outcome, error, false);
    outcome.is_final = true;
    return outcome;
}

void outcome_clear(struct outcome *outcome)
{
    facts_clear(&outcome->facts);
    message_list_free(&outcome->outputs);
    message_list_free(&outcome->history);
    json_free(outcome->changes);
    json_free(outcome->memo);
    json_free(outcome->audit);
    payload_release(outcome->failure_message);
    *outcome = (struct outcome){ .facts = outcome->facts };
}

bool node_passes_failure_on(const struct node *node)
{
    for (size_t i = 0; i < node->out.count; i++)
        if (node->out.items[i]->on == EDGE_ON_FAILURE)
            return false;
    return true;
}

static bool outcome_save(struct visit *visit, struct outcome *outcome, struct error *error)
{
    const char *path = visit->run->node->save;
    if (!path)
        return true;
    struct json *value = facts_value(&outcome->facts, error);
    return value && state_write(visit->scope, visit, "save", state_change_at(path, value), error);
}

void outcome_store_results(struct visit *visit, struct outcome *outcome)
{
    if (outcome->facts.status != NODE_SUCCEEDED)
        return;
    const struct node *node = visit->run->node;
    struct json *changes = outcome->changes;
    outcome->changes = NULL;
    if (node->parse_output && outcome->facts.output)
        changes = state_keys_parse_output(visit->scope->workflow->state_keys, node->parse_output,
                                          outcome->facts.output, changes);
    json_free(visit->written_paths);
    visit->written_paths = NULL;
    struct error error = { 0 };
    if (!state_write(visit->scope, visit, "result", changes, &error) ||
        !outcome_save(visit, outcome, &error))
        outcome_fail(outcome, &error, error.code != ERROR_INVALID);
}

void outcome_test(struct visit *visit, struct attempt *attempt, struct outcome *outcome)
{
    const struct expr *condition = visit->run->node->fail_when;
    if (!condition || outcome->facts.status != NODE_SUCCEEDED)
        return;
    struct names names = { visit->scope, visit->run, attempt, &outcome->facts };
    struct expr_scope scope = names_scope(&names);
    struct error error = { 0 };
    bool fails = false;
    if (!expr_test(condition, &scope, &fails, NULL, &error)) {
        outcome_fail(outcome, &error, true);
    } else if (fails) {
        error_set(&error, ERROR_INVALID, "fail_when is true: %s", expr_source(condition));
        outcome_fail(outcome, &error, false);
    }
}

/* Starts at a whole line where it can. */
static void write_tail(struct buffer *out, const char *bytes, size_t size)
{
    if (size > FAILURE_TAIL_SIZE) {
        bytes += size - FAILURE_TAIL_SIZE;
        size = FAILURE_TAIL_SIZE;
        const char *line_end = memchr(bytes, '\n', size - 1);
        size -= line_end ? (size_t)(line_end + 1 - bytes) : 0;
        bytes = line_end ? line_end + 1 : bytes;
        buffer_add_text(out, ELLIPSIS);
    }
    utf8_repair(out, bytes, size);
    if (size && bytes[size - 1] != '\n')
        buffer_add_byte(out, '\n');
}

static void write_default_failure(struct buffer *out, const struct node *node,
                                  const struct facts *facts)
{
    buffer_format(out, "%s failed: %s\n", node->id, facts->error);
    if (facts->output) {
        struct buffer tail = { 0 };
        payload_write_tail(&tail, facts->output, FAILURE_TAIL_SIZE + 1);
        write_tail(out, buffer_text(&tail), tail.size);
        buffer_free(&tail);
    }
    if (facts->error_output)
        write_tail(out, facts->error_output, strlen(facts->error_output));
}

void outcome_compose_failure(struct visit *visit, struct attempt *attempt, struct outcome *outcome)
{
    if (outcome->facts.status != NODE_FAILED || outcome->failure_message)
        return;
    const struct node *node = visit->run->node;
    struct names names = { visit->scope, visit->run, attempt, &outcome->facts };
    struct expr_scope scope = names_scope(&names);
    struct buffer text = { 0 };
    struct error error = { 0 };
    if (node->failure_text && !template_render(node->failure_text, &scope, &text, &error))
        outcome_fail(outcome, &error, true);
    if (!node->failure_text || outcome->is_unallowable) {
        buffer_truncate(&text, 0);
        write_default_failure(&text, node, &outcome->facts);
    }
    outcome->failure_message = payload_from_shortened(&text, visit->scope->sched->options.mask);
    buffer_free(&text);
}

static void outcome_assign(struct visit *visit, struct outcome *outcome,
                           struct assignments assignments, const char *cause)
{
    struct names names = { visit->scope, visit->run, NULL, &outcome->facts };
    struct error error = { 0 };
    if (!state_assign(&names, assignments, cause, &error))
        outcome_fail(outcome, &error, true);
}

static void outcome_run_assignments(struct visit *visit, struct outcome *outcome)
{
    const struct node *node = visit->run->node;
    struct error error = { 0 };
    if (outcome->facts.status == NODE_FAILED) {
        if (node->allow_failure && !outcome->is_unallowable &&
            !outcome_save(visit, outcome, &error))
            outcome_fail(outcome, &error, true);
        outcome_assign(visit, outcome, visit->scope->workflow->set_on_failure, "failure");
    }
    if (visit->phase == VISIT_WORKING && outcome->facts.status != NODE_CANCELLED)
        outcome_assign(visit, outcome, node->set, "set");
}

void outcome_end(struct visit *visit, struct outcome *outcome)
{
    const struct attempt *attempt = attempt_find(visit, NO_ITEM);
    outcome_run_assignments(visit, outcome);
    outcome_compose_failure(visit, NULL, outcome);
    struct record record = visit_record(visit, RECORD_VISIT_ENDED, outcome->facts.status);
    record.task.attempt = attempt ? attempt->id.attempt : 0;
    outcome_emit(visit, outcome, record);
}

void outcome_end_as(struct visit *visit, enum node_status status, const char *text)
{
    struct outcome outcome = outcome_of_status(status, text);
    outcome_end(visit, &outcome);
}

void outcome_end_with_error(struct visit *visit, struct error *error)
{
    struct outcome outcome = outcome_of_error(error);
    outcome.is_unallowable = true;
    outcome_end(visit, &outcome);
}
