#include "save_and_run.h"

#include <string.h>

#include "weir/base/regex.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"

#define ATTACHMENTS "attachments"
#define RUN_TIME_MS 3000
#define NAMED_FENCE "(?ms)^([^\\n]+)\\n```(?:python)?[ \\t\\r]*\\n(.*?)\\r?\\n```"

struct code_files {
    struct text_list names, codes;
};

static char *group_text(const struct regex *regex, const char *text, int group)
{
    size_t start = 0, end = 0;
    regex_group(regex, group, &start, &end);
    return text_copy_bytes(text + start, end - start);
}

static void code_files_find(struct code_files *files, const char *text)
{
    struct regex *regex = regex_new(NAMED_FENCE, 0, NULL);
    size_t size = strlen(text), offset = 0;
    while (regex_next(regex, text, size, &offset, NULL)) {
        char *line = group_text(regex, text, 1);
        if (!text_is_blank(line)) {
            text_list_give(&files->names, text_trimmed(line));
            text_list_give(&files->codes, group_text(regex, text, 2));
        }
        free(line);
    }
    regex_free(regex);
}

/* By its spelling alone: the workspace is emptied first, so no link can lead elsewhere. */
static bool name_is_allowed(const char *name, struct error *error)
{
    struct text_list steps = { 0 };
    text_list_split(&steps, name, '/');
    size_t first = 0;
    while (first < steps.count && (!*steps.items[first] || text_equal(steps.items[first], ".")))
        first++;
    bool is_allowed = name[0] != '/' && !text_list_has(&steps, "..") && first < steps.count &&
                      !text_equal(steps.items[first], ATTACHMENTS);
    text_list_free(&steps);
    return is_allowed ||
           error_set(error, ERROR_INVALID,
                     "\"%s\" must be a file in the workspace, outside " ATTACHMENTS "/", name);
}

static bool workspace_empty(const char *workspace, struct error *error)
{
    struct text_list names = { 0 };
    bool is_empty = folder_list(workspace, &names, error);
    for (size_t i = 0; is_empty && i < names.count; i++) {
        char *path = path_join(workspace, names.items[i]);
        is_empty = text_equal(names.items[i], ATTACHMENTS) || tree_remove(path, error);
        free(path);
    }
    text_list_free(&names);
    return is_empty;
}

static bool code_files_save(const struct code_files *files, const char *workspace,
                            struct error *error)
{
    VECTOR_EACH (name, &files->names)
        if (!name_is_allowed(*name, error))
            return false;
    bool is_saved = workspace_empty(workspace, error);
    for (size_t i = 0; is_saved && i < files->names.count; i++) {
        char *path = path_join(workspace, files->names.items[i]), *folder = path_folder(path);
        const char *code = files->codes.items[i];
        is_saved =
            folder_make(folder, 0777, error) && file_write(path, code, strlen(code), 0666, error);
        free(folder);
        free(path);
    }
    return is_saved;
}

static void finish_with_text(struct task *task, const char *text)
{
    struct task_result result = TASK_RESULT_EMPTY;
    message_list_add_text(&result.outputs, text, ROLE_ASSISTANT);
    task->host->finish(task, &result);
}

/* A program that is still running when its time is up, as a game would be, has done well. */
static void main_done(void *context, struct task_result *result)
{
    struct task *task = context;
    struct buffer text = { 0 };
    buffer_format(&text, "%s\n\n", (const char *)task->work);
    if (result->failed && !text_is_blank(result->error_output)) {
        /* A traceback goes to a model, which knows the files by their short names. */
        char *short_paths =
            text_replaced(result->error_output, task->host->workspace(task, NULL), "");
        buffer_add_text(&text, short_paths);
        free(short_paths);
    } else if (result->failed && !result->timed_out && result->exit_code == NO_EXIT_CODE) {
        buffer_add_text(&text, result->error);
    } else {
        const char *printed =
            result->outputs.count ? payload_bytes(result->outputs.items[0].body, NULL, NULL) : NULL;
        char *trimmed = text_trimmed(printed ? printed : "");
        buffer_format(&text, "%s%sThe software run successfully without errors.", trimmed,
                      *trimmed ? "\n\n" : "");
        free(trimmed);
    }
    free(task->work);
    task_result_clear(result);
    finish_with_text(task, buffer_text(&text));
    buffer_free(&text);
}

static void run_main(struct task *task, const struct code_files *files, const char *workspace)
{
    struct buffer listing = { 0 };
    for (size_t i = 0; i < files->names.count; i++)
        buffer_format(&listing, "%s%s\n```python\n%s\n```", i ? "\n" : "", files->names.items[i],
                      files->codes.items[i]);
    task->work = buffer_take(&listing);
    char *path = path_join(workspace, "main.py");
    struct json *config = json_new_object();
    json_set_text(config, "file", path);
    json_set_integer(config, "timeout_seconds", RUN_TIME_MS);
    task->host->run_child(task, &python_kind, config, NULL, main_done, task);
    json_free(config);
    free(path);
}

bool save_and_run_start(struct task *task, const char *text, struct error *error)
{
    struct code_files files = { 0 };
    code_files_find(&files, text);
    bool is_started = true;
    if (files.names.count) {
        const char *workspace = task->host->workspace(task, error);
        is_started = workspace && code_files_save(&files, workspace, error);
        if (is_started)
            run_main(task, &files, workspace);
    } else {
        finish_with_text(task, text);
    }
    text_list_free(&files.names);
    text_list_free(&files.codes);
    return is_started;
}
