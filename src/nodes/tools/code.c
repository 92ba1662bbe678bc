/* The tools that run a model's code: in the sandbox, or on the host with Python or uv. */
#include "weir/nodes/registry.h"
#include "weir/os/files.h"
#include "workspace.h"

enum { INSTALL_TIMEOUT_SECONDS = 600 };

static void start_child(struct tool_call *call, const struct node_kind *kind,
                        const struct json *config, task_done_fn *done)
{
    call->awaits_host = true;
    call->task->host->run_child(call->task, kind, config, &(struct message_list){ 0 }, done, call);
}

static void sandbox_done(void *context, struct task_result *result)
{
    if (!result->data) {
        tool_finish_with_output(context, result);
        return;
    }
    json_remove(result->data, "output");
    tool_finish(context, json_copy(result->data));
    task_result_clear(result);
}

static void run_code(struct tool_call *call)
{
    start_child(call, &code_sandbox_kind, call->arguments, sandbox_done);
}

static void execute_done(void *context, struct task_result *result)
{
    struct tool_call *call = context;
    struct buffer text = { 0 };
    tree_remove(call->work, NULL);
    tool_write_output(&text, result);
    buffer_add_text(&text, result->error_output ? result->error_output : "");
    if (result->failed && (result->timed_out || !text.size))
        buffer_format(&text, "The script failed: %s", result->error);
    tool_finish(call, json_new_bytes(buffer_text(&text), text.size));
    buffer_free(&text);
    task_result_clear(result);
}

static void execute_code(struct tool_call *call)
{
    const char *parent = call->task->host->variable(call->task, "TMPDIR");
    char *folder =
        arena_format(&call->arena, "%s/weir-code-XXXXXX", text_unless_blank(parent, "/tmp"));
    if (!mkdtemp(folder)) {
        error_from_errno(&call->error, "cannot make %s", folder);
        tool_finish(call, NULL);
        return;
    }
    call->work = folder;
    struct json *config = json_in_arena(&call->arena, json_new_object());
    json_set_text(config, "code", argument_text(call, "code"));
    json_set_text(config, "cwd", folder);
    json_set_integer(config, "timeout_seconds",
                     MAX_OF(argument_integer(call, "time_out"), 1) * 1000);
    start_child(call, &python_kind, config, execute_done);
}

/* Commands to run in turn until one fails; each is a list of texts. */
struct script {
    const struct json *command;
    int64_t timeout_seconds;
};

static void script_run_command(struct tool_call *call);

static void command_done(void *context, struct task_result *result)
{
    struct tool_call *call = context;
    struct script *script = call->work;
    if (!result->failed && json_next(script->command)) {
        script->command = json_next(script->command);
        script_run_command(call);
    } else if (result->exit_code == NO_EXIT_CODE && !result->timed_out) {
        tool_finish_with_output(call, result);
    } else {
        struct buffer output = { 0 };
        tool_write_output(&output, result);
        struct json *report = json_new_object();
        json_set(report, "command", json_copy(script->command));
        json_set(report, "stdout", json_new_bytes(buffer_text(&output), output.size));
        json_set_text(report, "stderr", result->error_output ? result->error_output : "");
        json_set(report, "returncode",
                 result->timed_out ? NULL : json_new_integer(result->exit_code));
        json_set_boolean(report, "timed_out", result->timed_out);
        tool_finish(call, report);
        buffer_free(&output);
    }
    task_result_clear(result);
}

static void script_run_command(struct tool_call *call)
{
    const struct script *script = call->work;
    struct text_list argv = { 0 };
    json_list_texts(&argv, script->command);
    struct task_process process = {
        .argv = (const char *const *)argv.items,
        .default_folder = call->root,
        .env = json_get(call->arguments, "env"),
        .stdin_messages = &(struct message_list){ 0 },
        .timeout_ms = script->timeout_seconds * 1000,
    };
    call->awaits_host = true;
    call->task->host->run_process(call->task, &process, command_done, call);
    text_list_free(&argv);
}

void tool_run_commands(struct tool_call *call, const struct json *commands, int64_t timeout_seconds)
{
    if (call->error.code || !workspace_path(call, ".", PATH_READ)) {
        tool_finish(call, NULL);
        return;
    }
    struct script *script = call->work = ARENA_NEW(&call->arena, struct script);
    *script = (struct script){ json_first(commands), MAX_OF(timeout_seconds, 1) };
    script_run_command(call);
}

struct json *commands_add(struct json *commands, const char *words)
{
    struct json *command = json_append(commands, json_new_array());
    struct text_list list = { 0 };
    text_list_split(&list, words, ' ');
    VECTOR_EACH (word, &list)
        json_append(command, json_new_text(*word));
    text_list_free(&list);
    return command;
}

static void command_add_all(struct json *command, const struct json *words)
{
    JSON_EACH (word, words)
        json_append(command, json_copy(word));
}

/* Without a project of its own here, uv would change the nearest one above the workspace. */
static struct json *uv_commands_new(struct tool_call *call)
{
    struct json *commands = json_in_arena(&call->arena, json_new_array());
    const char *project = workspace_path(call, "pyproject.toml", PATH_READ);
    if (project && !file_exists(project))
        commands_add(commands, "uv init --bare --no-workspace");
    return commands;
}

static void init_python_env(struct tool_call *call)
{
    struct json *commands = uv_commands_new(call), *command = commands_add(commands, "uv sync");
    const char *version = argument_text(call, "python_version");
    if (!text_is_blank(version))
        json_append(command, json_new_text(arena_format(&call->arena, "--python=%s", version)));
    tool_run_commands(call, commands, INSTALL_TIMEOUT_SECONDS);
}

static void install_python_packages(struct tool_call *call)
{
    struct json *commands = uv_commands_new(call);
    command_add_all(commands_add(commands, argument_flag(call, "upgrade") ? "uv add --upgrade --"
                                                                          : "uv add --"),
                    json_get(call->arguments, "packages"));
    tool_run_commands(call, commands, INSTALL_TIMEOUT_SECONDS);
}

static void uv_run(struct tool_call *call)
{
    const char *module = argument_text(call, "module"), *script = argument_text(call, "script");
    if (text_is_blank(module) == text_is_blank(script))
        error_set(&call->error, ERROR_INVALID, "give either module or script");
    bool is_module = !text_is_blank(module);
    struct json *commands = uv_commands_new(call);
    struct json *command =
        commands_add(commands, is_module ? "uv run -- python -m" : "uv run -- python");
    json_append(
        command,
        json_new_text(is_module || !script ? module : workspace_path(call, script, PATH_READ)));
    command_add_all(command, json_get(call->arguments, "args"));
    tool_run_commands(call, commands, argument_integer(call, "timeout_seconds"));
}

const struct builtin_tool sandbox_tools[] = {
    {
        .name = "run_code",
        .description = "Run a program in a sandbox with no network and no files of yours.",
        .parameters = PARAMETERS(
            REQUIRED("code", FIELD_CODE, "The whole program."),
            OPTIONAL("language", FIELD_NAME, "python", "python, bash, javascript, c or c++."),
            OPTIONAL("stdin", FIELD_CODE, NULL, "Its standard input."),
            TEXTS("args", false, "Its arguments.")),
        .start = run_code,
    },
    { 0 },
};

const struct builtin_tool executor_tools[] = {
    {
        .name = "execute_code",
        .description = "Run Python in a temporary folder, and get what it printed.",
        .parameters = PARAMETERS(REQUIRED("code", FIELD_CODE, "The whole script."),
                                 OPTIONAL("time_out", FIELD_INTEGER, "60", "The most seconds.")),
        .start = execute_code,
        .need = TOOL_NEEDS_PYTHON,
    },
    { 0 },
};

const struct builtin_tool uv_tools[] = {
    {
        .name = "init_python_env",
        .description = "Make a Python project and environment in the workspace.",
        .parameters = PARAMETERS(OPTIONAL("python_version", FIELD_NAME, NULL, "Such as 3.12.")),
        .start = init_python_env,
        .need = TOOL_NEEDS_PROGRAM,
        .needed = "uv",
    },
    {
        .name = "install_python_packages",
        .description = "Add packages to the workspace's Python environment.",
        .parameters =
            PARAMETERS(TEXTS("packages", true, "Names, with versions if need be."),
                       OPTIONAL("upgrade", FIELD_BOOLEAN, "false", "Allow newer versions.")),
        .start = install_python_packages,
        .need = TOOL_NEEDS_PROGRAM,
        .needed = "uv",
    },
    {
        .name = "uv_run",
        .description = "Run a script or module in the workspace's Python environment.",
        .parameters =
            PARAMETERS(OPTIONAL("script", FIELD_NAME, NULL, "A path in the workspace."),
                       OPTIONAL("module", FIELD_NAME, NULL, "In place of script."),
                       TEXTS("args", false, "Its arguments."),
                       OPTIONAL("timeout_seconds", FIELD_INTEGER, "120", "The most seconds."),
                       { .key = "env", .shape = FIELD_MAP, .help = "Further variables." }),
        .start = uv_run,
        .need = TOOL_NEEDS_PROGRAM,
        .needed = "uv",
    },
    { 0 },
};
