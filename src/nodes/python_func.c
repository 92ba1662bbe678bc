/* The python-func kind: calls fn(state, config) in a warm worker. */
#include <string.h>

#include "config_checks.h"
#include "process_fields.h"
#include "results.h"
#include "weir/nodes/registry.h"

static const struct field python_func_fields[] = {
    { .key = "callable_path",
      .type = FIELD_TEXT,
      .required = true,
      .help = "module:function. The dict that it returns is merged into the state." },
    { .key = "params",
      .type = FIELD_JSON_TEMPLATE,
      .help = "An object that the function gets as config." },
    INTERPRETER_FIELD,
    ENV_FIELD,
    CWD_FIELD,
    TIMEOUT_FIELD(NULL),
    { .key = "require_dict",
      .type = FIELD_BOOLEAN,
      .default_text = "false",
      .is_advanced = true,
      .help = "Fail unless the function returns a dict." },
    { .key = "state_param",
      .type = FIELD_NAME,
      .is_advanced = true,
      .help = "A key under which config holds the state too." },
    { .key = "extra_state",
      .type = FIELD_JSON,
      .is_advanced = true,
      .help = "Further keys for the state argument; they are not stored." },
};

static void python_func_describe(const struct node *node, struct buffer *out)
{
    const char *callable = json_text(json_get(node->config, "callable_path"), "");
    const char *colon = strrchr(callable, ':');
    buffer_format(out, "%s()", colon ? colon + 1 : callable);
}

static bool callable_is_well_formed(const char *callable)
{
    const char *colon = strrchr(callable, ':');
    return colon && callable + strspn(callable, " \t") < colon && !text_is_blank(colon + 1);
}

static void python_func_validate(const struct node *node, struct problems *problems)
{
    const char *callable = json_get_text(node->config, "callable_path");
    if (callable && !strstr(callable, "${") && !callable_is_well_formed(callable))
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "callable_path"),
                     "callable_path must be \"module:function\", not \"%s\"", callable);
    const struct json *extra = json_get(node->config, "extra_state");
    if (json_type(extra) > JSON_NULL && json_type(extra) != JSON_OBJECT)
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "extra_state"),
                     "extra_state must be an object, not %s", json_type_name(extra));
}

static void python_func_needs(const struct workflow *workflow UNUSED, const struct node *node,
                              struct need_list *needs)
{
    const char *callable = json_text(json_get(node->config, "callable_path"), "");
    const char *interpreter = json_get_text(node->config, "interpreter");
    const char *what = arena_format(needs->arena, "the Python function %s", callable);
    need_add_at(needs, node, "callable_path", (struct need){ NEED_HOST_CODE, .name = what });
    need_add_at(needs, node, "interpreter", (struct need){ NEED_PYTHON, .name = interpreter });
    if (callable_is_well_formed(callable) || strstr(callable, "${"))
        need_add_at(needs, node, "callable_path",
                    (struct need){ NEED_CALLABLE, .name = callable, .detail = interpreter });
}

static void result_count_usage(struct task_result *result)
{
    const struct json *audit = result->audit;
    result->input_tokens = json_integer(json_get(audit, "input_tokens"), 0);
    result->output_tokens = json_integer(json_get(audit, "output_tokens"), 0);
    if (!result->input_tokens && !result->output_tokens)
        result->output_tokens = json_integer(json_get(audit, "tokens_used"), 0);
    result->cost_usd = json_double(json_get(audit, "cost_usd"), 0);
}

static void python_func_end(void *context, struct task_result *result)
{
    struct task *task = context;
    if (json_type(result->data) == JSON_OBJECT) {
        result->state_changes = json_copy(result->data);
    } else if (!result->failed && json_boolean(json_get(task->config, "require_dict"), false)) {
        result->failed = true;
        result->error = text_format(
            "%s must return a dict, not %s", json_get_text(task->config, "callable_path"),
            json_type(result->data) == JSON_NULL ? "None" : json_type_name(result->data));
    }
    result_count_usage(result);
    task->host->finish(task, result);
}

static void python_func_start(struct task *task)
{
    const struct json *params = json_get(task->config, "params");
    struct json *config = json_type(params) > JSON_NULL ? json_copy(params) : json_new_object();
    if (task->item && json_type(config) == JSON_OBJECT && !json_get(config, "item"))
        json_set(config, "item", json_copy(task->item));
    struct python_call call = {
        .type = PYTHON_STEP,
        .callable = json_get_text(task->config, "callable_path"),
        .arguments = config,
        .timeout_ms = json_integer(json_get(task->config, "timeout_seconds"), 0),
        .state_param = json_get_text(task->config, "state_param"),
        .extra_state = json_get(task->config, "extra_state"),
    };
    task->host->call_python(task, &call, python_func_end, task);
    json_free(config);
}

const struct node_kind python_func_kind = {
    .name = "python-func",
    .summary = "Call a Python function with the run's state.",
    .fields = python_func_fields,
    .field_count = COUNT_OF(python_func_fields),
    .takes_job_slot = true,
    .can_run_remotely = true,
    .describe = python_func_describe,
    .validate = python_func_validate,
    .needs = python_func_needs,
    .start = python_func_start,
    .cancel = task_cancel_parts,
};
