#include "workspace.h"

#include <stdio.h>
#include <sys/stat.h>

#include "weir/format/bundle.h"
#include "weir/os/files.h"

static bool workspace_take_file(const char *source, const char *target, int64_t since_ms,
                                struct error *error)
{
    struct stat status;
    if (stat(source, &status) != 0)
        return error_from_errno(error, "cannot read %s", source);
    int64_t changed_ms = (int64_t)status.st_ctim.tv_sec * 1000 + status.st_ctim.tv_nsec / 1000000;
    if (file_exists(target) && changed_ms < since_ms)
        return true;
    char *folder = path_folder(target);
    bool ok = folder_make(folder, 0777, error) && tree_remove(target, error) &&
              file_copy(source, target, (status.st_mode & 0777) | S_IWUSR, error);
    free(folder);
    return ok;
}

static bool workspace_take_includes(const char *workspace, const struct workflow *workflow,
                                    int64_t since_ms, struct error *error)
{
    struct text_list names = { 0 };
    bool ok = true;
    include_list_files(workflow, &names);
    VECTOR_EACH (name, &names) {
        char *source = path_join(workflow->folder, *name), *target = path_join(workspace, *name);
        ok = ok && workspace_take_file(source, target, since_ms, error);
        free(source);
        free(target);
    }
    text_list_free(&names);
    return ok;
}

bool workspace_fill(const char *workspace, const struct workflow *workflow, int64_t since_ms,
                    struct error *error)
{
    bool ok = folder_make(workspace, 0777, error) &&
              workspace_take_includes(workspace, workflow, since_ms, error);
    for (size_t i = 1; ok && i < workflow->all_count; i++)
        ok = workspace_take_includes(workspace, workflow->all[i], INT64_MAX, error);
    return ok;
}

/* It is filled under another name, so that a crash cannot leave half of one. */
static bool workspace_make(const char *path, const struct workflow *workflow, struct error *error)
{
    char *draft = text_format("%s.new", path);
    bool ok = workspace_fill(draft, workflow, 0, error) &&
              (rename(draft, path) == 0 || error_from_errno(error, "cannot make %s", path));
    free(draft);
    return ok;
}

const char *workspace_get(struct executor *executor, int32_t scope, struct error *error)
{
    struct task_id owner = { .scope = sched_workspace_scope(executor->sched,
                                                            (struct task_id){ .scope = scope }) };
    struct buffer name = { 0 };
    buffer_format(&name, "%s/%s", executor->folder, owner.scope ? "subgraphs/" : "");
    sched_write_scope_place(&name, executor->sched, owner.scope);
    buffer_add_text(&name, WORKSPACE_NAME);
    char *path = buffer_take(&name);
    const char *known = map_get(&executor->workspaces, path);
    if (known) {
        free(path);
        return known;
    }
    if (!folder_exists(path) &&
        !workspace_make(path, sched_workflow(executor->sched, owner), error)) {
        executor_check_disk(executor, error);
        free(path);
        return NULL;
    }
    map_put(&executor->workspaces, path, path);
    return path;
}
