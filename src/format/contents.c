#include "contents.h"

#include <string.h>
#include <sys/stat.h>

#include "carried.h"
#include "globs.h"
#include "loader.h"
#include "python_imports.h"
#include "weir/format/bundle.h"
#include "weir/model/shell_words.h"
#include "weir/os/files.h"

/* A larger script is carried, but not searched for what it uses. */
#define SCRIPT_SEARCH_LIMIT MEGABYTE

/* Who names a file: a script's relative paths start where its node's do. */
struct user {
    const struct workflow *workflow;
    struct source_pos pos;
};

static const char *joined(struct contents *contents, const char *folder, const char *name)
{
    return arena_adopt(&contents->arena, path_join(folder, name), free);
}

/* From the root's folder; NULL if the name leads out of it or would not move with it. */
static const char *relative_path(struct contents *contents, const char *folder, const char *name)
{
    const char *path =
        arena_adopt(&contents->arena, path_normalize(joined(contents, folder, name)), free);
    return *name == '/' ? NULL : path_below(contents->root->folder, path);
}

static void list_path(struct contents *contents, const char *path, struct user user)
{
    if (map_has(&contents->listed, path))
        return;
    map_put(&contents->listed, path, arena_copy(&contents->arena, &user, sizeof user));
}

/* Lists a file, or all that is below a folder. False if there is nothing to carry. */
static bool take_path(struct contents *contents, const char *path, struct user user)
{
    if (map_has(&contents->listed, path) || map_has(&contents->carried, path) ||
        file_can_be_carried(contents->root->folder, path)) {
        list_path(contents, path, user);
        return true;
    }
    const char *prefix = arena_format(&contents->arena, "%s/", path);
    bool has_any = false;
    MAP_EACH (entry, &contents->carried)
        has_any |= text_starts_with(map_key(entry), prefix);
    struct text_list below = { 0 };
    if (*path && folder_exists(joined(contents, contents->root->folder, path)))
        glob_list_files(contents->root->folder, path, &below);
    VECTOR_EACH (file, &below)
        list_path(contents, *file, user);
    has_any |= below.count > 0;
    text_list_free(&below);
    return has_any;
}

static bool is_made_at_run_time(const char *name)
{
    return strstr(name, "${") || strstr(name, "{{") || strstr(name, "{%");
}

/* Returns why the file is left out, or NULL if it was taken. */
static const char *take_named(struct contents *contents, const char *name, struct user user)
{
    const char *path = relative_path(contents, user.workflow->folder, name);
    if (is_made_at_run_time(name))
        return "its name is known only at run time; add it to \"include\"";
    if (!path)
        return *name == '/' ? "its path is absolute" : "it lies outside the workflow's folder";
    if (take_path(contents, path, user))
        return NULL;
    if (carried_path_fault(path))
        return carried_path_fault(path);
    struct stat status;
    bool exists = lstat(joined(contents, contents->root->folder, path), &status) == 0;
    return exists ? "it is empty, no ordinary file, or a link to one that cannot be carried"
                  : "there is no such file";
}

static void take_file(struct contents *contents, const char *name, struct user user)
{
    const char *reason = take_named(contents, name, user);
    if (reason)
        problems_add(&contents->left_out, ERROR_WARNING, user.pos,
                     "\"%s\" is left out of the bundle: %s", name, reason);
}

static bool take_module_from(struct contents *contents, const char *folder, const char *module,
                             struct user user)
{
    const char *path = relative_path(contents, folder, module);
    if (!path)
        return false;
    if (take_path(contents, arena_format(&contents->arena, "%s.py", path), user))
        return true;
    /* A folder of data that happens to have a module's name is no package. */
    struct text_list sources = { 0 };
    const char *pattern = arena_format(&contents->arena, "%s/**/*.py", path);
    glob_list_files(contents->root->folder, pattern, &sources);
    bool is_package =
        sources.count || !folder_exists(joined(contents, contents->root->folder, path));
    text_list_free(&sources);
    return is_package && !file_can_be_carried(contents->root->folder, path) &&
           take_path(contents, path, user);
}

/* Looks beside the script that imports it, then in the workflow's folder. False if it is not local.
 */
static bool take_module(struct contents *contents, const char *script_folder, const char *module,
                        struct user user)
{
    const char *key =
        arena_format(&contents->arena, "%s\n%s\n%s", script_folder, user.workflow->folder, module);
    if (map_has(&contents->modules, key))
        return map_get(&contents->modules, key);
    bool is_local = !python_module_is_standard(module) &&
                    (take_module_from(contents, script_folder, module, user) ||
                     take_module_from(contents, user.workflow->folder, module, user));
    map_put(&contents->modules, key, is_local ? contents : NULL);
    if (!is_local && !python_module_is_standard(module))
        text_list_add(&contents->python, module);
    return is_local;
}

static void take_imports(struct contents *contents, const char *script_folder, const char *code,
                         struct user user)
{
    struct text_list modules = { 0 };
    python_list_imports(code, &modules);
    VECTOR_EACH (module, &modules)
        take_module(contents, script_folder, *module, user);
    text_list_free(&modules);
}

static void take_callable(struct contents *contents, const char *callable, struct user user)
{
    const char *module = arena_copy(&contents->arena, callable, strcspn(callable, ".:"));
    if (is_made_at_run_time(module))
        take_file(contents, callable, user);
    else if (!take_module(contents, user.workflow->folder, module, user) &&
             !python_module_is_standard(module))
        problems_add(&contents->left_out, ERROR_WARNING, user.pos,
                     "the callable \"%s\" is left out of the bundle: \"%s\" is not in the "
                     "workflow's folder, so it must be installed",
                     callable, module);
}

static void take_inline_imports(struct contents *contents, const struct node *node,
                                struct user user)
{
    for (size_t i = 0; node && i < node->kind->field_count; i++) {
        const struct field *field = &node->kind->fields[i];
        const char *code = json_get_text(node->config, field->key);
        if (code && field->type == FIELD_CODE && text_equal(field->language, "py"))
            take_imports(contents, user.workflow->folder, code, user);
    }
}

static void take_program(struct contents *contents, const char *name, struct user user)
{
    if (!is_made_at_run_time(name) && (!strchr(name, '/') || take_named(contents, name, user)))
        text_list_add(&contents->programs, name);
}

static void take_need(struct contents *contents, const struct need *need)
{
    struct user user = { need->workflow, need->pos };
    if (need->type == NEED_PYTHON) {
        take_program(contents, need->name ? need->name : "python3", user);
        take_inline_imports(contents, need->node, user);
    } else if (need->type == NEED_PROGRAM && need->name) {
        take_program(contents, need->name, user);
    } else if (need->type == NEED_FILE && need->name) {
        take_file(contents, need->name, user);
    } else if (need->type == NEED_CALLABLE && need->name) {
        take_callable(contents, need->name, user);
    }
}

static void take_includes(struct contents *contents, const struct workflow *workflow)
{
    const struct tree *written = tree_get(workflow->source, "include");
    const char *folder = path_below(contents->root->folder, workflow->folder);
    size_t index = 0;
    JSON_EACH (pattern, workflow->include) {
        const struct tree *source = tree_at(written, index++);
        struct user user = { workflow, source ? source->pos : written->pos };
        struct text_list paths = { 0 };
        if (folder)
            glob_list_files(workflow->folder, json_text(pattern, ""), &paths);
        VECTOR_EACH (path, &paths)
            list_path(contents, relative_path(contents, workflow->folder, *path), user);
        if (!paths.count && !contents->root->file_count)
            problems_add(&contents->left_out, ERROR_WARNING, user.pos,
                         "\"%s\" matches no file that a bundle can hold", json_text(pattern, ""));
        text_list_free(&paths);
    }
}

static void take_subgraph_files(struct contents *contents, const struct workflow *workflow)
{
    for (const struct node *node = workflow->nodes; node < workflow->nodes + workflow->node_count;
         node++)
        if (node->subgraph && !json_get(node->config, "workflow"))
            take_named(contents, json_get_text(node->config, "path"),
                       (struct user){ workflow, node->source->pos });
}

static void take_shell_uses(struct contents *contents, const char *script, struct user user)
{
    struct text_list programs = { 0 }, files = { 0 };
    shell_list_uses(script, &programs, &files);
    buffer_format(&contents->shell_scripts, "\n%s", script);
    VECTOR_EACH (program, &programs)
        text_list_add(&contents->programs, *program);
    VECTOR_EACH (file, &files)
        take_file(contents, *file, user);
    text_list_free(&programs);
    text_list_free(&files);
}

static bool is_script_for(const struct carried_file *file, const char *ending,
                          const char *interpreter)
{
    size_t line_size = strcspn(file->bytes, "\n");
    return text_ends_with(file->path, ending) ||
           (text_starts_with(file->bytes, "#!") &&
            memmem(file->bytes, line_size, interpreter, strlen(interpreter)));
}

/* What a script uses joins the end of the list that is being walked. */
static void follow_scripts(struct contents *contents)
{
    MAP_EACH (entry, &contents->listed) {
        const struct user *user = map_value(entry);
        const char *path = map_key(entry), *ending = strrchr(path_name(path), '.');
        struct carried_file file;
        if ((ending && !text_equal(ending, ".py") && !text_equal(ending, ".sh")) ||
            !contents_read(contents, &contents->arena, path, SCRIPT_SEARCH_LIMIT, &file, NULL))
            continue;
        const char *folder = arena_adopt(
            &contents->arena, path_folder(joined(contents, contents->root->folder, path)), free);
        if (is_script_for(&file, ".py", "python"))
            take_imports(contents, folder, file.bytes, *user);
        else if (is_script_for(&file, ".sh", "sh"))
            take_shell_uses(contents, file.bytes, *user);
    }
}

/* What one script calls may be a function from another that it reads in. */
static void drop_shell_functions(struct contents *contents)
{
    struct text_list programs = { 0 };
    VECTOR_EACH (name, &contents->programs) {
        const char *scripts = buffer_text(&contents->shell_scripts);
        if (!strstr(scripts, arena_format(&contents->arena, "\n%s()", *name)) &&
            !strstr(scripts, arena_format(&contents->arena, "\n%s ()", *name)) &&
            !strstr(scripts, arena_format(&contents->arena, "\nfunction %s ", *name)))
            text_list_add(&programs, *name);
    }
    text_list_free(&contents->programs);
    contents->programs = programs;
}

static void name_data_files(struct contents *contents)
{
    VECTOR_EACH (need, &contents->needs)
        if (need->type == NEED_DATA_FILE && need->name && !is_made_at_run_time(need->name) &&
            !contents_hold(contents, need->workflow, need->name))
            problems_add(&contents->left_out, ERROR_WARNING, need->pos,
                         "the data file \"%s\" is left out of the bundle; to carry it, add it to "
                         "\"include\"",
                         need->name);
}

void contents_gather(struct contents *contents, const struct workflow *root)
{
    *contents = (struct contents){ .root = root, .needs.arena = &contents->arena };
    for (size_t i = 0; i < root->file_count; i++)
        map_put(&contents->carried, root->files[i].path, &root->files[i]);
    workflow_needs(root, &contents->needs);
    VECTOR_EACH (need, &contents->needs)
        take_need(contents, need);
    for (size_t i = 0; i < root->all_count; i++) {
        take_subgraph_files(contents, root->all[i]);
        take_includes(contents, root->all[i]);
    }
    struct user user = { root, root->source->pos };
    VECTOR_EACH (path, &root->origin->subgraph_files)
        if (root->origin->dialect != DIALECT_CHATDEV && path_below(root->folder, *path))
            take_path(contents, path_below(root->folder, *path), user);
    for (size_t i = 0; i < root->file_count; i++)
        list_path(contents, root->files[i].path, user);
    follow_scripts(contents);
    name_data_files(contents);

    const char *own_path = root->identity ? path_below(root->folder, root->identity) : NULL;
    MAP_EACH (entry, &contents->listed)
        if (!text_equal(map_key(entry), own_path))
            text_list_add(&contents->paths, map_key(entry));
    text_list_sort_unique(&contents->paths);
    text_list_sort_unique(&contents->programs);
    drop_shell_functions(contents);
    text_list_sort_unique(&contents->python);
}

void contents_free(struct contents *contents)
{
    VECTOR_FREE(&contents->needs);
    text_list_free(&contents->paths);
    text_list_free(&contents->programs);
    text_list_free(&contents->python);
    problems_free(&contents->left_out);
    map_free(&contents->listed, NULL);
    map_free(&contents->carried, NULL);
    map_free(&contents->modules, NULL);
    buffer_free(&contents->shell_scripts);
    arena_clear(&contents->arena);
}

bool contents_read(struct contents *contents, struct arena *arena, const char *path, size_t limit,
                   struct carried_file *file, struct error *error)
{
    const struct carried_file *carried = map_get(&contents->carried, path);
    if (carried) {
        *file = *carried;
        return true;
    }
    struct buffer bytes = { 0 };
    struct stat status;
    const char *full_path = joined(contents, contents->root->folder, path);
    bool is_read = file_read(full_path, limit, &bytes, error);
    *file = (struct carried_file){ .path = path,
                                   .size = bytes.size,
                                   .is_executable =
                                       stat(full_path, &status) == 0 && status.st_mode & S_IXUSR };
    file->bytes = arena_adopt(arena, buffer_take(&bytes), free);
    return is_read;
}

bool contents_hold(struct contents *contents, const struct workflow *workflow, const char *name)
{
    const char *path = relative_path(contents, workflow->folder, name);
    return path && map_has(&contents->listed, path);
}

void bundle_list_files(const struct workflow *root, struct text_list *paths)
{
    struct contents contents;
    contents_gather(&contents, root);
    VECTOR_EACH (path, &contents.paths)
        text_list_add(paths, *path);
    contents_free(&contents);
}
