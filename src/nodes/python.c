/* The python kind: runs a script in the run's shared workspace. */
#include <string.h>
#include <strings.h>

#include "config_checks.h"
#include "fenced_code.h"
#include "process_fields.h"
#include "results.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"
#include "weir/services/python.h"

static const struct field python_fields[] = {
    { .key = "code",
      .type = FIELD_CODE,
      .language = "py",
      .is_multiline = true,
      .help = "The script. With neither code nor file, the last input is the script." },
    { .key = "file", .type = FIELD_TEXT, .help = "A script file, from the workflow's folder." },
    INTERPRETER_FIELD,
    { .key = "args",
      .type = FIELD_TEMPLATE,
      .shape = FIELD_LIST,
      .is_argument = true,
      .help = "Arguments for the interpreter, such as -O; they come before the script." },
    { .key = "script_args",
      .type = FIELD_TEMPLATE,
      .shape = FIELD_LIST,
      .is_argument = true,
      .help = "Arguments for the script, found in sys.argv." },
    ENV_FIELD,
    CWD_FIELD,
    TIMEOUT_FIELD("60s"),
    { .key = "encoding",
      .type = FIELD_TEXT,
      .default_text = "utf-8",
      .is_advanced = true,
      .help = "The encoding in which the script reads and prints." },
};

static void python_describe(const struct node *node, struct buffer *out)
{
    const char *code = json_get_text(node->config, "code");
    const char *file = json_get_text(node->config, "file");
    size_t lines = 0;
    for (const char *at = code; at && *at; at++)
        lines += *at == '\n' || !at[1];
    buffer_add_text(out, "py ");
    if (lines > 1)
        buffer_format(out, "%zu lines", lines);
    else if (code)
        code_describe(out, code);
    else
        buffer_add_text(out, file ? file : "from its input");
}

static void python_validate(const struct node *node, struct problems *problems)
{
    if (json_get(node->config, "code") && json_get(node->config, "file"))
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "file"),
                     "a python node takes \"code\" or \"file\", not both");
}

static void python_needs(const struct workflow *workflow UNUSED, const struct node *node,
                         struct need_list *needs)
{
    const char *file = json_get_text(node->config, "file");
    const char *what = json_get(node->config, "code") ? "a Python script" : "its input as Python";
    need_add_at(needs, node, "code", (struct need){ NEED_HOST_CODE, .name = file ? file : what });
    need_add_at(needs, node, "interpreter",
                (struct need){ NEED_PYTHON, .name = json_get_text(node->config, "interpreter") });
    if (file)
        need_add_at(needs, node, "file", (struct need){ NEED_FILE, .name = file });
}

/* Python would refuse a word or a long option, so those can only be meant for the script. */
static bool args_are_for_script(const struct json *config, const char *interpreter)
{
    const char *first = json_text(json_first(json_get(config, "args")), "-u");
    return (json_get(config, "code") || json_get(config, "file")) &&
           text_starts_with(path_name(interpreter), "python") &&
           (first[0] != '-' || first[1] == '-');
}

static struct json *python_environment(struct task *task, const char *workspace,
                                       const char *encoding)
{
    const char *inherited = task->host->variable(task, "PYTHONPATH");
    char *path = text_format("%s:%s%s%s", workspace, task->folder, inherited ? ":" : "",
                             inherited ? inherited : "");
    struct json *env = json_new_object();
    json_set_text(env, "PYTHONPATH", path);
    json_set_text(env, "PYTHONUNBUFFERED", "1");
    /* Bytecode goes by the second, so a module that steps rewrite in a loop would be stale. */
    json_set_text(env, "PYTHONDONTWRITEBYTECODE", "1");
    json_set_text(env, "PYTHONIOENCODING", encoding ? encoding : "utf-8:surrogateescape");
    free(path);
    return env;
}

static const char *task_variable(void *task, const char *name)
{
    return ((struct task *)task)->host->variable(task, name);
}

/* process comes with its script, unless that is a file of the workflow. */
static void python_run(struct task *task, struct task_process process)
{
    const char *named = json_get_text(task->config, "interpreter");
    const char *file = json_get_text(task->config, "file");
    const char *encoding = json_get_text(task->config, "encoding");
    struct text_list argv = { 0 }, after = { 0 };
    text_list_give(&argv, python_choose(task->workflow, named, task_variable, task));
    json_list_texts(args_are_for_script(task->config, argv.items[0]) ? &after : &argv,
                    json_get(task->config, "args"));
    if (file)
        text_list_give(&argv, path_join(task->folder, file));
    json_list_texts(&after, json_get(task->config, "script_args"));
    if (strcasecmp(encoding, "utf-8") != 0 && strcasecmp(encoding, "utf8") != 0)
        process.encoding = encoding;

    struct json *env = python_environment(task, process.default_folder, process.encoding);
    char *missing_text = text_format("Interpreter %s not found", named ? named : argv.items[0]);
    process.argv = (const char *const *)argv.items;
    process.script_arguments = (const char *const *)after.items;
    process.env = env;
    process.missing_text = missing_text;
    task->host->run_process(task, &process, task_finish_with, task);
    free(missing_text);
    json_free(env);
    text_list_free(&argv);
    text_list_free(&after);
}

static void python_run_input(struct task *task, const char *workspace)
{
    const struct message_list *inputs = &task->inputs;
    const char *text = json_text(task->item, NULL);
    if (!text && inputs->count)
        text = payload_bytes(inputs->items[inputs->count - 1].body, NULL, NULL);
    char *code = text ? fenced_code_extract(text) : NULL;
    if (!code) {
        task_finish_failed(task, "No executable code segment found");
        return;
    }
    /* Such a script expects to lie among the files that it works on. */
    char *path = task->id.item == NO_ITEM
                     ? text_format("%s/script_%d.py", workspace, task->id.visit)
                     : text_format("%s/script_%d_%d.py", workspace, task->id.visit, task->id.item);
    python_run(task, (struct task_process){ .script = code,
                                            .script_path = path,
                                            .default_folder = workspace,
                                            .stdin_messages = &(struct message_list){ 0 } });
    free(path);
    free(code);
}

static void python_start(struct task *task)
{
    struct error error = { 0 };
    const char *workspace = task->host->workspace(task, &error);
    const char *code = json_get_text(task->config, "code");
    if (!workspace)
        task_finish_failed(task, error.message);
    else if (code || json_get(task->config, "file"))
        python_run(task, (struct task_process){ .script = code, .default_folder = workspace });
    else
        python_run_input(task, workspace);
    error_clear(&error);
}

const struct node_kind python_kind = {
    .name = "python",
    .summary = "Run a Python script in the shared workspace.",
    .fields = python_fields,
    .field_count = COUNT_OF(python_fields),
    .takes_job_slot = true,
    .can_run_remotely = true,
    .describe = python_describe,
    .validate = python_validate,
    .needs = python_needs,
    .start = python_start,
    .cancel = task_cancel_parts,
};
