#include "weir/nodes/edge_call.h"

#include <string.h>

#include "results.h"
#include "save_and_run.h"
#include "weir/model/edge_functions.h"

#define FUNCTION_TIMEOUT_MS ((int64_t)10 * 60 * 1000)

static bool is_true_in_python(const struct json *value)
{
    return json_boolean(value, false) || json_double(value, 0) != 0 || *json_text(value, "") ||
           json_first(value);
}

static void condition_done(void *context, struct task_result *result)
{
    bool is_met = is_true_in_python(result->data);
    json_free(result->data);
    result->data = json_new_boolean(is_met);
    task_finish_with(context, result);
}

static void processor_done(void *context, struct task_result *result)
{
    struct task *task = context;
    if (result->failed) {
        char *note = text_format("the edge processor failed, so its message is unchanged: %s\n",
                                 result->error);
        task->host->log(task, LOG_NOTE, note, strlen(note));
        free(note);
    } else if (json_type(result->data) == JSON_NULL ||
               is_true_in_python(json_get(result->data, "drop"))) {
        message_list_free(&result->outputs);
    } else if (json_type(result->data) == JSON_OBJECT) {
        const char *unchanged = payload_bytes(task->inputs.items[0].body, NULL, NULL);
        message_list_free(&result->outputs);
        message_list_add_text(&result->outputs,
                              json_text(json_get(result->data, "content"), unchanged), ROLE_USER);
    }
    task_finish_with(task, result);
}

static void edge_call_fail(struct task *task, task_done_fn *done, char *reason)
{
    struct task_result result = TASK_RESULT_EMPTY;
    result.failed = true;
    result.error = reason;
    done(task, &result);
}

/* Takes file over. */
static void call_function(struct task *task, char *file, const char *name, const char *text,
                          task_done_fn *done)
{
    if (!file) {
        edge_call_fail(task, done, text_format("there is no function \"%s\"", name));
        return;
    }
    struct json *arguments = json_new_array();
    json_append(arguments, json_new_text(text));
    struct python_call call = { .type = PYTHON_FUNCTION,
                                .path = file,
                                .callable = name,
                                .arguments = arguments,
                                .timeout_ms = FUNCTION_TIMEOUT_MS };
    task->host->call_python(task, &call, done, task);
    json_free(arguments);
    free(file);
}

static void edge_call_start(struct task *task)
{
    const char *condition = json_get_text(task->config, "condition");
    const char *processor = json_get_text(task->config, "processor");
    task_done_fn *done = condition ? condition_done : processor_done;
    struct error error = { 0 };
    const char *text = payload_bytes(task->inputs.items[0].body, NULL, &error);
    if (!text)
        edge_call_fail(task, done, error_describe(&error));
    else if (condition)
        call_function(task, edge_condition_find(task->folder, condition), condition, text, done);
    else if (edge_processor_is_users(processor))
        call_function(task, edge_processor_find(task->folder, processor), processor, text, done);
    else if (!save_and_run_start(task, text, &error))
        edge_call_fail(task, done, error_describe(&error));
    error_clear(&error);
}

const struct node_kind edge_call_kind = {
    .name = "edge",
    .start = edge_call_start,
    .cancel = task_cancel_parts,
};
