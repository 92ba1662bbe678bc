#include "loader.h"

#include <string.h>
#include <sys/stat.h>

#include "chatdev.h"
#include "dap.h"
#include "native.h"
#include "weir/model/validate.h"
#include "weir/os/files.h"

static struct tree *native_import(struct import *import)
{
    return import->document;
}

static import_fn *const importers[] = {
    [DIALECT_NATIVE] = native_import,
    [DIALECT_BUNDLE] = bundle_import,
    [DIALECT_CHATDEV] = chatdev_import,
    [DIALECT_DAP] = dap_import,
};

/* "etl" for "jobs/etl.weir.json". */
static const char *name_of_path(struct arena *arena, const char *path)
{
    const char *name = path ? path_name(path) : "";
    size_t size = strcspn(name, ".");
    return size ? arena_copy(arena, name, size) : UNTITLED;
}

struct workflow *loader_build_native(struct loader *loader, struct tree *source, const char *path,
                                     const char *folder)
{
    const struct tree *nodes = tree_get(source, "nodes");
    loader->node_count += nodes ? nodes->count : 0;
    if (nodes && loader->node_count > WORKFLOW_NODE_LIMIT) {
        loader->is_past_limit = true;
        problems_add(loader->problems, ERROR_LIMIT, nodes->key_pos,
                     "%zu nodes are more than the limit of %d", loader->node_count,
                     WORKFLOW_NODE_LIMIT);
        return NULL;
    }
    if (tree_is_null(nodes) || (nodes->type == TREE_LIST && !nodes->count))
        problems_add(loader->problems, ERROR_INVALID, nodes ? nodes->key_pos : source->pos,
                     "the workflow has no nodes");
    struct workflow *workflow =
        native_build(loader->arena, source, loader->options->kinds, loader->problems);
    workflow->path = path;
    workflow->folder = folder;
    workflow->home = loader->origin->dialect == DIALECT_BUNDLE ? loader->origin->folder : folder;
    if (!workflow->name)
        workflow->name = name_of_path(loader->arena, path);
    VECTOR_PUSH(&loader->all, workflow);
    return workflow;
}

struct workflow *loader_build(struct loader *loader, struct import *import, const char *path)
{
    import_fn *translate = importers[source_dialect(import->document)];
    struct problems *problems = loader->problems;
    size_t first = problems->count;
    struct tree *source = translate(import);
    problems_copy(&loader->origin->translation_problems, problems, first);
    problems_sort(&loader->origin->translation_problems);
    return source ? loader_build_native(loader, source, path, import->folder) : NULL;
}

char *load_identity_of_path(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && !S_ISREG(status.st_mode) ? NULL : path_resolve(path);
}

/* That of the real file, so that a link elsewhere cannot lend a trusted workflow other scripts. */
static const char *folder_of_root(struct arena *arena, const char *path)
{
    char *real_path = path ? load_identity_of_path(path) : NULL;
    char *folder = real_path ? path_folder(real_path) : path_resolve(".");
    free(real_path);
    return arena_adopt(arena, folder, free);
}

static void origin_release(void *object)
{
    struct workflow_origin *origin = object;
    text_list_free(&origin->subgraph_files);
    problems_free(&origin->translation_problems);
}

struct carried_files carried_files_copy(struct arena *arena, struct carried_files files)
{
    struct carried_file *copies = ARENA_ARRAY(arena, struct carried_file, files.count);
    for (size_t i = 0; i < files.count; i++) {
        copies[i] = files.items[i];
        copies[i].path = arena_text(arena, copies[i].path);
        copies[i].bytes = arena_copy(arena, copies[i].bytes, copies[i].size);
    }
    return (struct carried_files){ copies, files.count };
}

static void finish_root(struct loader *loader, struct workflow *root)
{
    for (size_t i = 0; i < loader->files.count; i++)
        map_put(&loader->files_by_path, loader->files.items[i].path, &loader->files.items[i]);
    loader_add_subgraphs(loader, root);
    root->identity = loader->identity;
    root->origin = loader->origin;
    root->files = loader->files.items;
    root->file_count = loader->files.count;
    root->all =
        arena_copy(loader->arena, loader->all.items, loader->all.count * sizeof *loader->all.items);
    root->all_count = loader->all.count;
    for (size_t i = 0; i < root->all_count; i++)
        workflow_validate(root->all[i], loader->problems);
}

static void arena_free(struct arena *arena)
{
    arena_clear(arena);
    free(arena);
}

struct workflow *load_root(const struct root_source *source, const struct load_options *options,
                           struct problems *problems)
{
    struct arena *arena = source->arena;
    struct loader loader = {
        .arena = arena,
        .options = options,
        .problems = problems,
        .identity = arena_text(arena, source->identity),
        .origin = arena_adopt(arena, ARENA_NEW(arena, struct workflow_origin), origin_release),
        .files = carried_files_copy(arena, source->files),
    };
    loader.origin->dialect = source_dialect(source->document);
    loader.origin->folder = folder_of_root(arena, source->path);
    struct import import = { arena,    options->kinds, source->document, loader.origin->folder,
                             problems, &loader };
    struct workflow *root =
        source->document ? loader_build(&loader, &import, arena_text(arena, source->path)) : NULL;
    if (root)
        finish_root(&loader, root);
    else
        arena_free(arena);
    map_free(&loader.files_by_path, NULL);
    map_free(&loader.loaded, NULL);
    VECTOR_FREE(&loader.all);
    problems_sort(problems);
    return root;
}

static struct workflow *load_bytes(const char *bytes, size_t size, const char *path,
                                   bool is_from_file, const struct load_options *options,
                                   struct problems *problems)
{
    struct arena *arena = NEW(struct arena);
    struct root_source source = { .arena = arena, .path = path };
    source.document =
        source_parse(arena, bytes, size, arena_text(arena, path ? path : UNTITLED), problems);
    enum dialect dialect = source_dialect(source.document);
    if (is_from_file && dialect != DIALECT_BUNDLE && dialect != DIALECT_DAP)
        source.identity = arena_adopt(arena, load_identity_of_path(path), free);
    if (is_from_file && !source.identity)
        source.identity = arena_format(arena, "sha256:%s", hash_bytes(bytes, size).hex);
    return load_root(&source, options, problems);
}

struct workflow *workflow_load_text(const char *bytes, size_t size, const char *path,
                                    const struct load_options *options, struct problems *problems)
{
    return load_bytes(bytes, size, path, false, options, problems);
}

struct workflow *workflow_load(const char *path, const struct load_options *options,
                               struct problems *problems)
{
    struct buffer text = { 0 };
    struct error error = { 0 };
    struct workflow *root = NULL;
    if (source_read(path, &text, &error))
        root = load_bytes(buffer_text(&text), text.size, path, true, options, problems);
    else
        problems_take(problems, &error);
    buffer_free(&text);
    return root;
}
