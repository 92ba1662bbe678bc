/* Finding, opening and loading the workflows that nodes name. */
#include "loader.h"

#include <sys/stat.h>

#include "weir/os/files.h"

/* For the files of one load together, so that files which name each other many times stay small. */
#define OPENED_SIZE_LIMIT (4 * WORKFLOW_FILE_LIMIT)

struct located_file {
    const char *path;  /* Absolute. */
    const char *shown; /* As the user would name it. */
    const struct carried_file *carried;
};

struct loaded_file {
    struct workflow *workflow; /* NULL if it could not be loaded. */
    bool is_open;
    int height;
};

static bool may_read_outside(const struct loader *loader)
{
    return loader->options->is_trusted &&
           loader->options->is_trusted(loader->options->context, loader->identity);
}

static const char *shown_path(struct arena *arena, const char *named_in, const char *path)
{
    const char *name = named_in ? path_name(named_in) : NULL;
    path += text_starts_with(path, "./") ? 2 : 0;
    if (*path == '/' || !name)
        return arena_text(arena, path);
    return arena_format(arena, "%.*s%s", (int)(name - named_in), named_in, path);
}

static bool locate_file(struct loader *loader, const char *folder, const char *path,
                        struct source_pos pos, struct located_file *file)
{
    struct arena *arena = loader->arena;
    const char *joined = arena_adopt(arena, path_join(folder, path), free);
    file->path = arena_adopt(arena, path_normalize(joined), free);
    file->shown = shown_path(arena, pos.file, path);
    const char *relative = path_below(loader->origin->folder, file->path);
    file->carried = relative ? map_get(&loader->files_by_path, relative) : NULL;
    if (file->carried)
        return true;
    if (loader->origin->dialect == DIALECT_BUNDLE) {
        problems_add(loader->problems, ERROR_NOT_FOUND, pos,
                     "the bundle does not hold the subgraph \"%s\"", path);
        return false;
    }
    file->path = arena_adopt(arena, path_resolve(joined), free);
    if (path_below(loader->origin->folder, file->path) || may_read_outside(loader))
        return true;
    problems_add(loader->problems, ERROR_UNTRUSTED, pos,
                 "the subgraph \"%s\" lies outside the workflow's folder, so it is not read until "
                 "the workflow is trusted",
                 path);
    return false;
}

static bool read_located(struct loader *loader, const struct located_file *file,
                         struct buffer *text, struct error *error)
{
    struct stat status;
    if (file->carried) {
        buffer_add(text, file->carried->bytes, file->carried->size);
    } else if (stat(file->path, &status) != 0) {
        return error_from_errno(error, "cannot read the subgraph %s", file->shown);
    } else if (!S_ISREG(status.st_mode)) {
        return error_set(error, ERROR_INVALID, "the subgraph %s is not a file", file->shown);
    } else if (source_read(file->path, text, error)) {
        text_list_add(&loader->origin->subgraph_files, file->path);
    } else {
        return false;
    }
    loader->opened_size += text->size;
    if (loader->opened_size <= OPENED_SIZE_LIMIT)
        return true;
    loader->is_past_limit = true;
    return error_set(error, ERROR_LIMIT,
                     "the subgraphs together are larger than the limit of %zu MB",
                     OPENED_SIZE_LIMIT / MEGABYTE);
}

static bool open_located(struct loader *loader, const struct located_file *file,
                         struct source_pos pos, struct import *child)
{
    struct buffer text = { 0 };
    struct error error = { 0 };
    *child = (struct import){
        .arena = loader->arena,
        .kinds = loader->options->kinds,
        .problems = loader->problems,
        .loader = loader,
        .folder = arena_adopt(loader->arena, path_folder(file->path), free),
    };
    if (read_located(loader, file, &text, &error)) {
        child->document = source_parse(loader->arena, buffer_text(&text), text.size, file->shown,
                                       loader->problems);
    } else {
        error_place(&error, pos);
        problems_take(loader->problems, &error);
    }
    buffer_free(&text);
    return child->document;
}

bool import_open(const struct import *import, const char *path, struct source_pos pos,
                 struct import *child)
{
    struct located_file file;
    return !import->loader->is_past_limit &&
           locate_file(import->loader, import->folder, path, pos, &file) &&
           open_located(import->loader, &file, pos, child);
}

static struct workflow *build_file(struct loader *loader, const struct located_file *file,
                                   struct source_pos pos)
{
    struct import child;
    if (!open_located(loader, file, pos, &child))
        return NULL;
    if (source_dialect(child.document) != DIALECT_BUNDLE)
        return loader_build(loader, &child, file->shown);
    problems_add(loader->problems, ERROR_UNSUPPORTED, pos,
                 "a bundle cannot be a subgraph; unpack it with \"weir import\"");
    return NULL;
}

/* A file that several nodes name is loaded once. */
static struct loaded_file load_file(struct loader *loader, const struct workflow *parent,
                                    const char *path, struct source_pos pos)
{
    struct located_file file;
    if (!locate_file(loader, parent->folder, path, pos, &file))
        return (struct loaded_file){ 0 };
    struct loaded_file *loaded = map_get(&loader->loaded, file.path);
    if (loaded ? loaded->is_open : text_equal(file.path, loader->identity)) {
        problems_add(loader->problems, ERROR_INVALID, pos,
                     "the subgraph \"%s\" leads back to itself", path);
        return (struct loaded_file){ 0 };
    }
    if (loaded)
        return *loaded;
    loaded = ARENA_NEW(loader->arena, struct loaded_file);
    map_put(&loader->loaded, file.path, loaded);
    loaded->is_open = true;
    loaded->workflow = build_file(loader, &file, pos);
    loaded->height = loaded->workflow ? loader_add_subgraphs(loader, loaded->workflow) : 0;
    loaded->is_open = false;
    return *loaded;
}

static struct loaded_file load_subgraph(struct loader *loader, const struct workflow *parent,
                                        const struct node *node)
{
    const char *path = json_get_text(node->config, "path");
    if (!json_get(node->config, "workflow"))
        return path ? load_file(loader, parent, path, node_config_pos(node, "path"))
                    : (struct loaded_file){ 0 };
    struct tree *body = tree_get(tree_get(node->source, "config"), "workflow");
    struct workflow *workflow = loader_build_native(loader, body, parent->path, parent->folder);
    if (!workflow)
        return (struct loaded_file){ 0 };
    if (!tree_text(tree_get(body, "name")))
        workflow->name = node->id;
    return (struct loaded_file){ workflow, false, loader_add_subgraphs(loader, workflow) };
}

int loader_add_subgraphs(struct loader *loader, struct workflow *workflow)
{
    int height = 0;
    loader->depth++;
    for (size_t i = 0; i < workflow->node_count && !loader->is_past_limit; i++) {
        struct node *node = (struct node *)&workflow->nodes[i];
        if (!node->kind || node->kind->mode != KIND_SCOPE)
            continue;
        struct loaded_file loaded = { 0 };
        if (loader->depth <= WORKFLOW_NESTING_LIMIT)
            loaded = load_subgraph(loader, workflow, node);
        if (loader->depth + loaded.height > WORKFLOW_NESTING_LIMIT) {
            loader->is_past_limit = true;
            problems_add(loader->problems, ERROR_LIMIT, node->source->pos,
                         "subgraphs are nested deeper than the limit of %d levels",
                         WORKFLOW_NESTING_LIMIT);
            break;
        }
        node->subgraph = loaded.workflow;
        height = MAX_OF(height, loaded.height + 1);
    }
    loader->depth--;
    return height;
}
