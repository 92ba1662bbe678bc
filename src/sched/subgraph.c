#include "subgraph.h"

#include "weir/model/inputs.h"

#include "attempt.h"
#include "names.h"
#include "scope.h"
#include "verdict.h"

/* A text that came from a template is a JSON value already, not the source of one. */
static void quote_json_texts(const struct workflow *workflow, struct json *given)
{
    for (size_t i = 0; i < workflow->input_count; i++) {
        struct json *value = json_get(given, workflow->inputs[i].name);
        const char *text = json_text(value, NULL);
        if (workflow->inputs[i].type != INPUT_JSON || !text)
            continue;
        char *source = json_print(value, JSON_COMPACT);
        json_replace(value, json_new_text(source));
        free(source);
    }
}

static struct json *subgraph_inputs(struct attempt *attempt, struct error *error)
{
    struct visit *visit = attempt->visit;
    struct names names = { visit->scope, visit->run, attempt, NULL };
    struct json *config = names_expand_config(&names, error);
    if (!config)
        return NULL;
    struct problems problems = { 0 };
    quote_json_texts(visit->run->node->subgraph, json_get(config, "inputs"));
    struct json *inputs =
        inputs_resolve(visit->run->node->subgraph, json_get(config, "inputs"), NULL, &problems);
    if (problems.count)
        error_at(error, ERROR_INVALID, node_config_pos(visit->run->node, "inputs"), "%s",
                 problems.items[0].message);
    problems_free(&problems);
    json_free(config);
    return inputs;
}

void subgraph_open(struct attempt *attempt)
{
    struct error error = { 0 };
    struct json *inputs = subgraph_inputs(attempt, &error);
    if (error.code) {
        json_free(inputs);
        attempt_fail(attempt, &error);
        return;
    }
    struct record record = { .task = attempt->id,
                             .body = attempt_item_payload(attempt),
                             .detail = json_new_object() };
    json_add(record.detail, "inputs", inputs);
    scope_open(attempt->visit->scope->sched, record);
}

static void outcome_take_final(struct outcome *outcome, const struct scope *scope)
{
    const struct node_run *final = verdict_final_node(scope);
    struct message_list outputs = { 0 };
    if (!final || !final->last_output) {
        message_list_add_text(&outputs, "", ROLE_ASSISTANT);
    } else if (scope->keeps_all_outputs && !scope->workflow->result_is_vote) {
        VECTOR_EACH (message, &final->all_outputs)
            message_list_add(&outputs, *message);
    } else {
        message_list_add(&outputs,
                         (struct message){ .body = final->last_output, .role = ROLE_ASSISTANT });
    }
    outcome_set_outputs(outcome, &outputs);
    if (final && final->facts.data_is_own) {
        outcome->facts.data = json_copy(final->facts.data);
        outcome->facts.data_is_known = outcome->facts.data_is_own = true;
    }
}

void subgraph_return(struct scope *scope)
{
    static const enum node_status statuses[] = {
        [RUN_SUCCEEDED] = NODE_SUCCEEDED,
        [RUN_FAILED] = NODE_FAILED,
        [RUN_REJECTED] = NODE_REJECTED,
        [RUN_CANCELLED] = NODE_CANCELLED,
    };
    struct attempt *attempt = attempt_find(scope->opener, scope->opener_item);
    if (!attempt)
        return;
    bool is_rejected = scope->verdict.status == RUN_REJECTED;
    const struct node_run *rejected = is_rejected ? verdict_find(scope, NODE_REJECTED) : NULL;
    struct outcome outcome = outcome_of_status(statuses[scope->verdict.status], NULL);
    outcome.facts.error = text_copy(scope->verdict.error);
    outcome.is_reused = scope->sched->options.reuse && !scope->ran_anything;
    if (rejected && rejected->facts.output) {
        struct message_list note = { 0 };
        message_list_add(&note, (struct message){ .body = rejected->facts.output });
        outcome_set_outputs(&outcome, &note);
    } else {
        outcome_take_final(&outcome, scope);
    }
    attempt_finish(attempt, &outcome);
}
