#include "step_env.h"

#include <string.h>

#include "step_files.h"
#include "weir/os/files.h"
#include "workspace.h"

/* The kernel refuses a variable of 128 KB. Such a value is still on stdin or in its file. */
#define LONGEST_VARIABLE 130000

static void variables_set_value(struct json *variables, const char *name, const struct json *value)
{
    char *text = json_print_bare(json_type(value) == JSON_NULL ? NULL : value, JSON_COMPACT);
    if (strlen(text) < LONGEST_VARIABLE)
        json_set_text(variables, name, text);
    free(text);
}

static void variables_set_number(struct json *variables, const char *name, int32_t number)
{
    char *digits = text_format("%d", number);
    json_set_text(variables, name, digits);
    free(digits);
}

void step_env_add_inputs(struct json *variables, const struct json *inputs)
{
    JSON_EACH (input, inputs) {
        char *key = text_as_variable_name(json_key(input));
        char *name = text_format("INPUT_%s", key);
        variables_set_value(variables, name, input);
        free(name);
        free(key);
    }
}

struct json *step_env_variables(struct hosted_task *hosted, struct error *error)
{
    const struct task *task = &hosted->task;
    struct json *variables = json_new_object();
    const char *workspace = workspace_get(hosted->executor, task->id.scope, error);
    json_set_text(variables, "WEIR_RUN_ID", task->run_id);
    json_set_text(variables, "WEIR_NODE", task->node->id);
    json_set_text(variables, "WEIR_WORKSPACE", workspace ? workspace : "");
    json_set_text(variables, "WEIR_PROJECT_DIR", task->folder);
    variables_set_number(variables, "WEIR_ATTEMPT", task->id.attempt);
    step_env_add_inputs(variables, sched_inputs(hosted->executor->sched, task->id));
    json_set_text(variables, "WEIR_INPUTS_FILE", step_files_inputs(hosted, error));
    int32_t index = task->id.item;
    const struct json *item =
        task->item ? task->item
                   : sched_outer_item(hosted->executor->sched, task->id, &index, error);
    if (item) {
        variables_set_value(variables, "ITEM", item);
        variables_set_number(variables, "WEIR_ITEM_INDEX", index);
    }
    return variables;
}

void step_env_build(struct hosted_task *hosted, const struct json *extra, struct text_list *lines,
                    struct error *error)
{
    struct json *variables = step_env_variables(hosted, error);
    json_set_text(variables, "WEIR_STATE_FILE", step_files_state(hosted, error));
    /* These tell of the folder that weir was started in. */
    json_set(variables, "PWD", NULL);
    json_set(variables, "OLDPWD", NULL);
    environment_add_changes(variables, extra);
    environment_add_changes(variables, json_get(hosted->task.config, "env"));
    environment_build(hosted->executor->setup.environment, hosted->task.workflow, variables, lines);
    json_free(variables);
}

char *step_folder(const struct workflow *workflow, const struct json *config, const char *fallback)
{
    const char *cwd = json_get_text(config, "cwd");
    if (cwd && *cwd)
        return path_join(workflow->folder, cwd);
    return text_copy(fallback ? fallback : workflow->folder);
}
