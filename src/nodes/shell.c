/* The shell kind: runs a script in the workflow's folder. */
#include <string.h>

#include "config_checks.h"
#include "process_fields.h"
#include "results.h"
#include "weir/model/shell_words.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"

/* The kernel refuses an argument of 128 KB. */
#define LONGEST_INLINE_SCRIPT 100000

static const struct field shell_fields[] = {
    { .key = "run",
      .type = FIELD_CODE,
      .language = "sh",
      .required = true,
      .is_multiline = true,
      .help = "The script. Its messages come on stdin, and its stdout is the output." },
    { .key = "shell",
      .type = FIELD_TEXT,
      .default_text = "bash",
      .choices = (const char *const[]){ "bash", "sh", "zsh", NULL },
      .help = "bash gets -e -o pipefail and sh gets -e. A #! line in the script wins." },
    ENV_FIELD,
    CWD_FIELD,
    TIMEOUT_FIELD(NULL),
};

/* Splits a #! line as the kernel does: a program and at most one argument. */
static void command_add_shebang(struct text_list *argv, const char *script)
{
    const char *program = script + 2 + strspn(script + 2, " \t");
    size_t size = strcspn(program, " \t\r\n");
    text_list_give(argv, text_copy_bytes(program, size));
    char *rest = text_copy_bytes(program + size, strcspn(program + size, "\n"));
    if (!text_is_blank(rest))
        text_list_give(argv, text_trimmed(rest));
    free(rest);
}

/* The program and its options. Returns whether it is a shell that takes -c. */
static bool command_build(struct text_list *argv, const struct json *config)
{
    static const char *const with_pipefail[] = { "bash", "zsh", NULL };
    static const char *const without_pipefail[] = { "sh", "dash", "ash", "ksh", NULL };
    const char *script = json_text(json_get(config, "run"), "");
    const char *shell = json_text(json_get(config, "shell"), "bash");
    if (text_starts_with(script, "#!")) {
        command_add_shebang(argv, script);
        return false;
    }
    bool has_pipefail = text_index_in(path_name(shell), with_pipefail) >= 0;
    text_list_add(argv, shell);
    if (!has_pipefail && text_index_in(path_name(shell), without_pipefail) < 0)
        return false;
    text_list_split(argv, has_pipefail ? "-e -o pipefail" : "-e", ' ');
    return true;
}

static void shell_describe(const struct node *node, struct buffer *out)
{
    buffer_add_text(out, "$ ");
    code_describe(out, json_text(json_get(node->config, "run"), ""));
}

static void needs_add_guesses(struct need_list *needs, const struct node *node, enum need_type type,
                              const struct text_list *names)
{
    VECTOR_EACH (name, names)
        need_add_at(needs, node, "run",
                    (struct need){ type, arena_text(needs->arena, *name), .is_optional = true });
}

static void shell_needs(const struct workflow *workflow UNUSED, const struct node *node,
                        struct need_list *needs)
{
    const char *script = json_text(json_get(node->config, "run"), "");
    struct text_list argv = { 0 }, programs = { 0 }, files = { 0 };
    struct buffer what = { 0 };
    code_describe(&what, script);
    if (command_build(&argv, node->config) || text_ends_with(argv.items[argv.count - 1], "sh"))
        shell_list_uses(script, &programs, &files);
    need_add_at(
        needs, node, "run",
        (struct need){ NEED_HOST_CODE, .name = arena_text(needs->arena, buffer_text(&what)) });
    need_add_at(needs, node, text_starts_with(script, "#!") ? "run" : "shell",
                (struct need){ NEED_PROGRAM, .name = arena_text(needs->arena, argv.items[0]) });
    needs_add_guesses(needs, node, NEED_PROGRAM, &programs);
    if (!json_get(node->config, "cwd"))
        needs_add_guesses(needs, node, NEED_FILE, &files);
    text_list_free(&argv);
    text_list_free(&programs);
    text_list_free(&files);
    buffer_free(&what);
}

static void shell_start(struct task *task)
{
    const char *script = json_get_text(task->config, "run");
    struct text_list argv = { 0 };
    bool is_inline = command_build(&argv, task->config) && strlen(script) < LONGEST_INLINE_SCRIPT;
    if (is_inline) {
        text_list_add(&argv, "-c");
        text_list_add(&argv, script);
    }
    struct task_process process = { .argv = (const char *const *)argv.items,
                                    .script = is_inline ? NULL : script };
    task->host->run_process(task, &process, task_finish_with, task);
    text_list_free(&argv);
}

const struct node_kind shell_kind = {
    .name = "shell",
    .summary = "Run a shell script.",
    .fields = shell_fields,
    .field_count = COUNT_OF(shell_fields),
    .takes_job_slot = true,
    .can_run_remotely = true,
    .describe = shell_describe,
    .needs = shell_needs,
    .start = shell_start,
    .cancel = task_cancel_parts,
};
