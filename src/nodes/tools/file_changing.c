/* The tools that change the workspace. */
#include <stdio.h>
#include <string.h>

#include "weir/os/files.h"
#include "workspace.h"

static bool entry_exists(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0;
}

static struct json *result_for(struct tool_call *call, const char *path)
{
    struct json *result = json_new_object();
    json_set_text(result, "path", workspace_name(call, path));
    json_set_text(result, "absolute_path", path);
    struct stat facts;
    if (lstat(path, &facts) == 0 && S_ISREG(facts.st_mode))
        json_set_integer(result, "size", facts.st_size);
    return result;
}

static struct json *refuse(struct tool_call *call, const char *key, const char *why)
{
    error_set(&call->error, ERROR_INVALID, "%s %s", argument_text(call, key), why);
    return NULL;
}

static struct json *save_file(struct tool_call *call)
{
    const char *path = workspace_path(call, argument_text(call, "path"), PATH_WRITE);
    const char *content = argument_text(call, "content"),
               *encoding = argument_text(call, "encoding");
    if (path && text_equal(argument_text(call, "mode"), "append") && file_exists(path)) {
        const char *earlier = workspace_read(call, path, encoding);
        content = earlier ? arena_format(&call->arena, "%s%s", earlier, content) : NULL;
    }
    return path && content && workspace_write(call, path, content, encoding)
               ? result_for(call, path)
               : NULL;
}

static const char *newline_wanted(const struct tool_call *call, const char *text)
{
    const char *choice = argument_text(call, "newline");
    if (text_equal(choice, "preserve"))
        return strstr(text, "\r\n") ? "\r\n" : "\n";
    return text_equal(choice, "crlf") ? "\r\n" : "\n";
}

static void write_line(struct buffer *out, const char *line, const char *newline)
{
    size_t size = strlen(line);
    size -= text_ends_with(line, "\r\n") ? 2 : text_ends_with(line, "\n");
    buffer_add(out, line, size);
    buffer_add_text(out, newline);
}

static char *edit_lines(struct tool_call *call, const char *text, const struct text_list *lines,
                        size_t start, size_t end)
{
    const char *newline = newline_wanted(call, text),
               *replacement = argument_text(call, "replacement");
    struct text_list added = { 0 };
    struct buffer out = { 0 };
    lines_split(&added, replacement ? replacement : "");
    for (size_t i = 0; i < start; i++)
        write_line(&out, lines->items[i], newline);
    VECTOR_EACH (line, &added)
        write_line(&out, *line, newline);
    for (size_t i = end; i < lines->count; i++)
        write_line(&out, lines->items[i], newline);
    text_list_free(&added);
    bool ended_line = !*text || text_ends_with(text, "\n");
    if (out.size && !json_boolean(json_get(call->arguments, "ensure_trailing_newline"), ended_line))
        buffer_truncate(&out, out.size - strlen(newline));
    return arena_adopt(&call->arena, buffer_take(&out), free);
}

static struct json *apply_text_edits(struct tool_call *call)
{
    const char *path = workspace_path(call, argument_text(call, "path"), PATH_WRITE);
    const char *encoding = argument_text(call, "encoding");
    const char *text = path ? workspace_read(call, path, encoding) : NULL;
    if (!text)
        return NULL;
    struct text_list lines = { 0 };
    lines_split(&lines, text);
    int64_t first = argument_integer(call, "start_line"), total = (int64_t)lines.count;
    int64_t last = json_integer(json_get(call->arguments, "end_line"), first);
    struct json *result = NULL;
    if (first < 1 || first > total + 1 || last < first - 1)
        error_set(&call->error, ERROR_INVALID, "that is no range of the file's %zu lines",
                  lines.count);
    else if (workspace_write(
                 call, path,
                 edit_lines(call, text, &lines, (size_t)first - 1, (size_t)MIN_OF(last, total)),
                 encoding))
        result = result_for(call, path);
    text_list_free(&lines);
    return result;
}

static struct json *create_folder(struct tool_call *call)
{
    const char *path = workspace_path(call, argument_text(call, "path"), PATH_WRITE);
    if (!path)
        return NULL;
    if (entry_exists(path) && (!argument_flag(call, "exist_ok") || !folder_exists(path)))
        return refuse(call, "path", "exists already");
    if (!argument_flag(call, "parents") &&
        !folder_exists(arena_adopt(&call->arena, path_folder(path), free)))
        return refuse(call, "path", "has no parent folder");
    return folder_make(path, 0777, &call->error) ? result_for(call, path) : NULL;
}

static struct json *delete_path(struct tool_call *call)
{
    const char *path = workspace_path(call, argument_text(call, "path"), PATH_REMOVE);
    if (!path)
        return NULL;
    bool existed = entry_exists(path);
    if (!existed && !argument_flag(call, "missing_ok"))
        return refuse(call, "path", "does not exist");
    if (argument_flag(call, "recursive") && !tree_remove(path, &call->error))
        return NULL;
    if (entry_exists(path) && remove(path) != 0) {
        error_from_errno(&call->error, "cannot delete %s", argument_text(call, "path"));
        return NULL;
    }
    struct json *result = result_for(call, path);
    json_set_boolean(result, "deleted", existed);
    return result;
}

/* Clears the way for src to become dst, and returns dst's path. */
static const char *prepare_target(struct tool_call *call, const char *source)
{
    const char *target =
        source ? workspace_path(call, argument_text(call, "dst"), PATH_REMOVE) : NULL;
    if (!target)
        return NULL;
    if (!entry_exists(source))
        refuse(call, "src", "does not exist");
    else if (path_is_inside(source, target) || path_is_inside(target, source))
        refuse(call, "dst", "and the source lie one inside the other");
    else if (entry_exists(target) && !argument_flag(call, "overwrite"))
        refuse(call, "dst", "exists already");
    else if (tree_remove(target, &call->error) &&
             folder_make(arena_adopt(&call->arena, path_folder(target), free), 0777, &call->error))
        return target;
    return NULL;
}

static struct json *copy_path(struct tool_call *call)
{
    const char *source = workspace_path(call, argument_text(call, "src"), PATH_READ);
    const char *target = prepare_target(call, source);
    return target && tree_copy(source, target, &call->error) ? result_for(call, target) : NULL;
}

static struct json *move_path(struct tool_call *call)
{
    const char *source = workspace_path(call, argument_text(call, "src"), PATH_REMOVE);
    const char *target = prepare_target(call, source);
    if (target && rename(source, target) == 0)
        return result_for(call, target);
    error_from_errno(&call->error, "cannot move %s", argument_text(call, "src"));
    return NULL;
}

static const char *const save_modes[] = { "overwrite", "append", NULL };
static const char *const newlines[] = { "preserve", "lf", "crlf", NULL };

static const struct field transfer_parameters[] = {
    REQUIRED("src", FIELD_NAME, "A path in the workspace."),
    REQUIRED("dst", FIELD_NAME, "Its new path."),
    OPTIONAL("overwrite", FIELD_BOOLEAN, "false", "Replace what is there."),
    { 0 },
};

const struct builtin_tool file_changing_tools[] = {
    {
        .name = "save_file",
        .description = "Write a text file, making its folders.",
        .parameters = PARAMETERS(PATH_PARAMETER, REQUIRED("content", FIELD_CODE, "The text."),
                                 ENCODING_PARAMETER,
                                 { .key = "mode",
                                   .type = FIELD_CHOICE,
                                   .choices = save_modes,
                                   .default_text = "overwrite",
                                   .help = "What to do with an existing file." }),
        .run = save_file,
    },
    {
        .name = "apply_text_edits",
        .description = "Replace a range of lines in a text file.",
        .parameters =
            PARAMETERS(PATH_PARAMETER, REQUIRED("start_line", FIELD_INTEGER, "Counted from 1."),
                       OPTIONAL("end_line", FIELD_INTEGER, NULL,
                                "The last line to replace; start_line - 1 inserts."),
                       OPTIONAL("replacement", FIELD_CODE, NULL, "The new lines; none deletes."),
                       OPTIONAL("ensure_trailing_newline", FIELD_BOOLEAN, NULL,
                                "End the file with a newline."),
                       ENCODING_PARAMETER,
                       { .key = "newline",
                         .type = FIELD_CHOICE,
                         .choices = newlines,
                         .default_text = "preserve",
                         .help = "The line ending to write." }),
        .run = apply_text_edits,
    },
    {
        .name = "create_folder",
        .description = "Make a folder.",
        .parameters = PARAMETERS(
            PATH_PARAMETER, OPTIONAL("parents", FIELD_BOOLEAN, "true", "Make its parents too."),
            OPTIONAL("exist_ok", FIELD_BOOLEAN, "true", "Accept one that is there.")),
        .run = create_folder,
    },
    {
        .name = "delete_path",
        .description = "Delete a file or folder.",
        .parameters = PARAMETERS(
            PATH_PARAMETER, OPTIONAL("recursive", FIELD_BOOLEAN, "false", "With its contents."),
            OPTIONAL("missing_ok", FIELD_BOOLEAN, "false", "Accept one that is not there.")),
        .run = delete_path,
    },
    { .name = "copy_path",
      .description = "Copy a file or folder.",
      .parameters = transfer_parameters,
      .run = copy_path },
    { .name = "move_path",
      .description = "Move a file or folder.",
      .parameters = transfer_parameters,
      .run = move_path },
    { .name = "rename_path",
      .description = "Rename a file or folder.",
      .parameters = transfer_parameters,
      .run = move_path },
    { 0 },
};
