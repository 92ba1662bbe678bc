#include "visit.h"

#include <string.h>

#include "../fallback.h"
#include "../results.h"
#include "../service_task.h"
#include "../tools/skills.h"
#include "../tools/toolbox.h"
#include "conversation.h"
#include "memory.h"
#include "model.h"
#include "schema.h"

enum { MOST_REPAIRS = 2, LONGEST_LOGGED_RESULT = 2000 };

struct visit {
    struct task *task;
    struct task_result result;
    struct chat_request request;
    struct conversation conversation;
    struct buffer system;
    struct toolbox *toolbox;
    struct recall *recall;
    struct chat_call *call;
    const struct json *tool_call; /* The one under way; it lies in the turns. */
    struct json *images;          /* Turns that follow once every call has its result. */
    int64_t tool_rounds;
    int repairs;
    bool has_reflected, is_mid_line, is_cancelled;
};

static void visit_finish(struct visit *visit)
{
    struct task *task = visit->task;
    struct task_result result = visit->result;
    chat_cancel(visit->call);
    recall_free(visit->recall);
    toolbox_free(visit->toolbox);
    conversation_free(&visit->conversation);
    buffer_free(&visit->system);
    json_free(visit->images);
    free(visit);
    task->host->finish(task, &result);
}

static void visit_fail(struct visit *visit, enum fault fault, const char *reason)
{
    result_fail_with(&visit->result, "%s", reason);
    result_set_fault(&visit->result, fault);
    visit_finish(visit);
}

static void visit_show_text(void *context, const char *bytes, size_t size)
{
    struct visit *visit = context;
    visit->task->host->log(visit->task, LOG_STDOUT, bytes, size);
    visit->is_mid_line = bytes[size - 1] != '\n';
}

static void visit_end_line(struct visit *visit)
{
    if (visit->is_mid_line)
        visit_show_text(visit, "\n", 1);
}

static void visit_show_note(void *context, const char *note)
{
    struct visit *visit = context;
    visit_end_line(visit);
    task_note(visit->task, "%s", note);
}

static void visit_take_reply(void *context, const struct chat_reply *reply);

static void visit_ask(struct visit *visit)
{
    double budget_usd = json_double(json_get(visit->task->config, "budget_usd"), 0);
    if (budget_usd > 0 && visit->result.cost_usd >= budget_usd) {
        result_fail_with(&visit->result, "the budget of $%g is spent", budget_usd);
        visit->result.is_final = true;
        visit_finish(visit);
        return;
    }
    visit->request.turns = visit->conversation.turns;
    visit->call = chat_send(visit->task->loop, task_http(visit->task), &visit->request,
                            visit_take_reply, visit);
}

static void visit_succeed(struct visit *visit, const char *answer)
{
    struct conversation *conversation = &visit->conversation;
    struct task_result *result = &visit->result;
    struct error error = { 0 };
    message_list_add_text(&result->outputs, answer, ROLE_ASSISTANT);
    if (conversation->history.count) {
        message_list_add(&conversation->history, result->outputs.items[0]);
        result->history = conversation->history;
        conversation->history = (struct message_list){ 0 };
    }
    if (!memories_store(visit->task, buffer_text(&conversation->news), answer, &error))
        result_fail_with(result, "%s", error.message);
    error_clear(&error);
    visit_finish(visit);
}

static void visit_ask_for_repair(struct visit *visit, const char *answer, const char *mismatch)
{
    char *schema = json_print(json_get(visit->task->config, "output_schema"), JSON_COMPACT);
    char *request = text_format("That answer cannot be used: %s. Answer again with JSON alone, "
                                "matching this JSON Schema: %s",
                                mismatch, schema);
    task_note(visit->task, "the answer does not fit output_schema (%s); asking again", mismatch);
    json_append(visit->conversation.turns, chat_turn_new("assistant", answer));
    json_append(visit->conversation.turns, chat_turn_new("user", request));
    free(request);
    free(schema);
    visit_ask(visit);
}

static void visit_check_answer(struct visit *visit, const char *answer)
{
    struct error error = { 0 };
    struct json *value = reply_find_json(answer);
    if (!value)
        error_set(&error, ERROR_INVALID, "it is not JSON");
    if (value && schema_check(visit->request.output_schema, value, &error)) {
        struct json *whole = json_parse_reply(answer, strlen(answer), NULL);
        char *bare = whole ? text_copy(answer) : json_print(value, JSON_SPACED);
        visit->result.data = json_copy(value);
        visit_succeed(visit, bare);
        free(bare);
        json_free(whole);
    } else if (visit->repairs++ < MOST_REPAIRS) {
        visit_ask_for_repair(visit, answer, error.message);
    } else {
        message_list_add_text(&visit->result.outputs, answer, ROLE_ASSISTANT);
        result_fail_with(&visit->result, "the answer does not fit output_schema: %s",
                         error.message);
        visit_finish(visit);
    }
    json_free(value);
    error_clear(&error);
}

static void visit_reflect(struct visit *visit, const char *answer, const char *reflection_prompt)
{
    struct buffer text = { 0 };
    buffer_add_text(&text, "Here is a conversation between two roles: ");
    size_t opening_size = text.size;
    recall_write(&text, visit->recall, "post_gen_thinking");
    buffer_format(&text, "%sSYSTEM: %s\n\nUSER: %s\n\nASSISTANT: %s %s",
                  text.size > opening_size ? "\n\n" : "",
                  json_text(json_get(visit->task->config, "role"), ""),
                  buffer_text(&visit->conversation.labelled), answer, reflection_prompt);
    json_append(json_replace(visit->conversation.turns, json_new_array()),
                chat_turn_new("user", text.bytes));
    buffer_free(&text);
    visit->has_reflected = true;
    visit->request.system = NULL;
    task_note(visit->task, "reflecting");
    visit_ask(visit);
}

static void visit_take_answer(struct visit *visit, const char *answer)
{
    const struct json *thinking = json_get(visit->task->config, "thinking");
    if (thinking && !visit->has_reflected)
        visit_reflect(visit, answer,
                      json_text(json_get_path(thinking, "config.reflection_prompt"), ""));
    else if (visit->request.output_schema)
        visit_check_answer(visit, answer);
    else
        visit_succeed(visit, answer);
}

static void visit_call_tool(struct visit *visit);

static void visit_take_tool_outcome(void *context, const struct tool_outcome *outcome)
{
    struct visit *visit = context;
    result_add_usage(&visit->result, outcome->spent);
    if (visit->is_cancelled) {
        visit_fail(visit, FAULT_OTHER, "cancelled");
        return;
    }
    /* Shown whole or not at all, since a cut could leave half of a secret unmasked. */
    if (strlen(outcome->text) <= LONGEST_LOGGED_RESULT)
        task_note(visit->task, "← %s", outcome->text);
    else
        task_note(visit->task, "← %zu bytes", strlen(outcome->text));
    struct json *turn =
        json_append(visit->conversation.turns, chat_turn_new("tool", outcome->text));
    json_set_text(turn, "id", json_get_text(visit->tool_call, "id"));
    json_set_text(turn, "name", json_get_text(visit->tool_call, "name"));
    json_set_boolean(turn, "is_error", outcome->failed);
    if (outcome->image)
        json_set(json_append(visit->images, chat_turn_new("user", outcome->text)), "image",
                 json_copy(outcome->image));
    visit->tool_call = json_next(visit->tool_call);
    visit_call_tool(visit);
}

static void visit_call_tool(struct visit *visit)
{
    if (!visit->tool_call) {
        while (json_first(visit->images))
            json_append(visit->conversation.turns,
                        json_detach(visit->images, json_first(visit->images)));
        visit_ask(visit);
        return;
    }
    const char *name = json_get_text(visit->tool_call, "name");
    const char *arguments = json_get_text(visit->tool_call, "arguments");
    task_note(visit->task, "→ %s %s", name, arguments);
    toolbox_call(visit->toolbox, name, arguments, visit_take_tool_outcome);
}

static void visit_take_calls(struct visit *visit, const struct chat_reply *reply)
{
    const struct json *config = visit->task->config;
    const char *text = buffer_text(&reply->text);
    int64_t most_rounds = json_integer(json_get_path(config, "params.tool_loop_limit"),
                                       json_integer(json_get(config, "max_turns"), 0));
    if (visit->tool_rounds++ < most_rounds) {
        struct json *turn =
            json_append(visit->conversation.turns, chat_turn_new("assistant", text));
        json_set(turn, "native", json_copy(reply->native));
        visit->tool_call = json_first(json_set(turn, "calls", json_copy(reply->calls)));
        message_list_add_text(&visit->conversation.history, text, ROLE_ASSISTANT);
        visit_call_tool(visit);
    } else if (text_equal(json_get_text(config, "on_max_turns"), "continue")) {
        visit_take_answer(visit, text);
    } else {
        result_fail_with(&visit->result,
                         "the model still calls tools after %lld rounds (max_turns)",
                         (long long)most_rounds);
        visit_finish(visit);
    }
}

static void visit_take_reply(void *context, const struct chat_reply *reply)
{
    struct visit *visit = context;
    visit->call = NULL;
    visit_end_line(visit);
    model_add_usage(visit->task, &visit->result, visit->task->config, reply);
    if (reply->hit_token_limit)
        task_note(visit->task, "the reply was cut short by the token limit (params.max_tokens)");
    if (reply->error) {
        if (reply->text.size)
            message_list_add_text(&visit->result.outputs, reply->text.bytes, ROLE_ASSISTANT);
        visit->result.is_final = !fault_can_pass(reply->fault);
        visit_fail(visit, reply->fault, reply->error);
    } else if (json_first(reply->calls)) {
        visit_take_calls(visit, reply);
    } else {
        visit_take_answer(visit, buffer_text(&reply->text));
    }
}

static void visit_take_recall(void *context, const char *error)
{
    struct visit *visit = context;
    if (error) {
        visit_fail(visit, FAULT_OTHER, error);
        return;
    }
    struct buffer memory = { 0 };
    recall_write(&memory, visit->recall, "gen");
    if (memory.size)
        conversation_add_memory(&visit->conversation, visit->task, memory.bytes);
    buffer_free(&memory);
    visit_ask(visit);
}

static void visit_take_tools(void *context, const struct tool_outcome *outcome)
{
    struct visit *visit = context;
    if (outcome->failed || visit->is_cancelled)
        visit_fail(visit, FAULT_OTHER, visit->is_cancelled ? "cancelled" : outcome->text);
    else if (json_first(json_get(visit->task->config, "memories")))
        visit->recall = recall_start(visit->task, buffer_text(&visit->conversation.labelled),
                                     &visit->result, visit_take_recall, visit);
    else
        visit_ask(visit);
}

void visit_start(struct task *task)
{
    struct visit *visit = task->work = NEW(struct visit);
    struct chat_request *request = &visit->request;
    struct error error = { 0 };
    visit->task = task;
    visit->result = TASK_RESULT_EMPTY;
    visit->toolbox = toolbox_new(task, visit);
    visit->images = json_new_array();
    if (!model_request_prepare(request, task, task->config, &error) ||
        !conversation_begin(&visit->conversation, task, &error)) {
        visit->result.is_final = true;
        visit_fail(visit, error.code == ERROR_NOT_FOUND ? FAULT_UNAVAILABLE : FAULT_OTHER,
                   error.message);
        error_clear(&error);
        return;
    }
    buffer_add_text(&visit->system, json_text(json_get(task->config, "role"), ""));
    bool has_skills = skills_write_list(&visit->system, task);
    const struct json *schema = json_get(task->config, "output_schema");
    request->system = buffer_text(&visit->system);
    request->tools = toolbox_definitions(visit->toolbox);
    request->output_schema = json_type(schema) == JSON_OBJECT ? schema : NULL;
    request->on_text = visit_show_text;
    request->on_note = visit_show_note;
    toolbox_open(visit->toolbox, has_skills, visit_take_tools);
}

void visit_cancel(struct task *task)
{
    struct visit *visit = task->work;
    visit->is_cancelled = true;
    if (!toolbox_cancel(visit->toolbox))
        visit_fail(visit, FAULT_OTHER, "cancelled");
}
