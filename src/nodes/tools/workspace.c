#include "workspace.h"

#include <string.h>

#include "weir/base/recode.h"
#include "weir/os/files.h"

static const char *resolve_in(struct arena *arena, const char *folder, const char *name)
{
    char *joined = path_join(folder, name);
    char *resolved = path_resolve(joined);
    free(joined);
    return arena_adopt(arena, resolved, free);
}

static const char *workspace_root(struct tool_call *call)
{
    const char *folder = call->task->host->workspace(call->task, &call->error);
    return folder ? resolve_in(&call->arena, folder, ".") : NULL;
}

const char *workspace_path(struct tool_call *call, const char *name, enum path_use use)
{
    struct arena *arena = &call->arena;
    const char *root = call->root = workspace_root(call);
    if (!root)
        return NULL;
    const char *last = path_name(name);
    bool keeps_last =
        use == PATH_REMOVE && *last && !text_equal(last, ".") && !text_equal(last, "..");
    const char *followed =
        resolve_in(arena, root, keeps_last ? arena_copy(arena, name, (size_t)(last - name)) : name);
    const char *path = keeps_last ? arena_format(arena, "%s/%s", followed, last) : followed;
    const char *attachments = resolve_in(arena, root, "attachments");

    if (!path_below(root, path) || !text_equal(followed, resolve_in(arena, root, followed)))
        error_set(&call->error, ERROR_INVALID, "%s is outside the workspace", name);
    else if (use != PATH_READ && text_equal(path, root))
        error_set(&call->error, ERROR_INVALID, "the workspace itself cannot be changed");
    else if (use != PATH_READ && (path_below(attachments, path) || path_below(path, attachments) ||
                                  path_below(arena_format(arena, "%s/attachments", root), path)))
        error_set(&call->error, ERROR_INVALID, "attachments/ is read-only");
    else
        return path;
    return NULL;
}

const char *workspace_name(const struct tool_call *call, const char *path)
{
    const char *rest = path + strlen(call->root);
    return *rest ? rest + 1 : ".";
}

const char *workspace_read(struct tool_call *call, const char *path, const char *encoding)
{
    struct buffer bytes = { 0 }, text = { 0 };
    bool is_read =
        (file_is_regular(path) || error_set(&call->error, ERROR_NOT_FOUND, "%s is not a file",
                                            workspace_name(call, path))) &&
        file_read(path, TOOL_FILE_LIMIT, &bytes, &call->error) &&
        buffer_recode(&bytes, encoding, NULL, &call->error);
    utf8_repair(&text, buffer_text(&bytes), bytes.size);
    buffer_free(&bytes);
    const char *kept = arena_adopt(&call->arena, buffer_take(&text), free);
    return is_read ? kept : NULL;
}

bool workspace_write(struct tool_call *call, const char *path, const char *text,
                     const char *encoding)
{
    struct stat facts;
    if (lstat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return error_set(&call->error, ERROR_INVALID, "%s is not a file",
                         workspace_name(call, path));
    struct buffer bytes = { 0 };
    buffer_add_text(&bytes, text);
    bool is_written =
        buffer_recode(&bytes, NULL, encoding, &call->error) &&
        folder_make(arena_adopt(&call->arena, path_folder(path), free), 0777, &call->error) &&
        file_replace(path, buffer_text(&bytes), bytes.size, 0666, &call->error);
    buffer_free(&bytes);
    return is_written;
}

bool workspace_walk(struct walk *walk, const char *folder, int depth)
{
    struct text_list names = { 0 };
    folder_list(folder, &names, NULL);
    bool goes_on = true;
    for (size_t i = 0; goes_on && i < names.count; i++) {
        char *path = path_join(folder, names.items[i]);
        struct stat facts;
        if ((walk->includes_hidden || names.items[i][0] != '.') && lstat(path, &facts) == 0) {
            goes_on = walk->visit(walk, path, &facts, depth);
            if (goes_on && S_ISDIR(facts.st_mode) && depth < walk->max_depth)
                goes_on = workspace_walk(walk, path, depth + 1);
        }
        free(path);
    }
    text_list_free(&names);
    return goes_on;
}

void lines_split(struct text_list *lines, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\n");
        size += text[size] == '\n';
        text_list_give(lines, text_copy_bytes(text, size));
        text += size;
    }
}
