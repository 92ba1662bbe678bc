#include "examples.h"

#include <string.h>

#include "weir/base/embedded.h"
#include "weir/format/load.h"
#include "weir/format/yaml.h"
#include "weir/os/files.h"

#define EXAMPLES "examples/"
/* So that a home folder, or one full of data, opens at once. */
#define MOST_FILES_READ 300
#define MOST_FOLDERS_READ 100

const char *workflow_text_summary(struct arena *arena, const char *text, size_t size)
{
    struct arena parsed = { 0 };
    struct problems problems = { 0 };
    const struct tree *root = yaml_read(&parsed, text, size, "", &problems);
    const struct tree *graph = tree_get(root, "graph");
    const char *description = tree_text(tree_get(graph ? graph : root, "description"));
    const char *summary =
        description ? arena_copy(arena, description, strcspn(description, "\n")) : "";
    problems_free(&problems);
    arena_clear(&parsed);
    return summary;
}

static size_t embedded_count(void)
{
    size_t count = 0;
    while (embedded_files[count].path)
        count++;
    return count;
}

static void example_add_files(struct example *example, const struct embedded_file *workflow,
                              struct arena *arena)
{
    const char *folder = arena_format(arena, EXAMPLES "%s/", example->name);
    struct carried_file *files = ARENA_ARRAY(arena, struct carried_file, embedded_count());
    for (const struct embedded_file *file = embedded_files; file->path; file++)
        if (file != workflow && text_starts_with(file->path, folder))
            files[example->file_count++] =
                (struct carried_file){ file->path + strlen(folder), file->bytes, file->size,
                                       file->executable };
    example->files = files;
}

/* An example is NAME.yaml, or a folder NAME that holds NAME.yaml or workflow.yaml. */
static const char *example_name(const char *path, struct arena *arena)
{
    if (!text_starts_with(path, EXAMPLES))
        return NULL;
    path += strlen(EXAMPLES);
    const char *name = arena_copy(arena, path, strcspn(path, "/.")), *rest = path + strlen(name);
    bool is_example = text_equal(rest, ".yaml") || text_equal(rest, "/workflow.yaml") ||
                      text_equal(rest, arena_format(arena, "/%s.yaml", name));
    return is_example ? name : NULL;
}

struct examples examples_list(struct arena *arena)
{
    struct example *items = ARENA_ARRAY(arena, struct example, embedded_count());
    size_t count = 0;
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        const char *name = example_name(file->path, arena);
        if (!name)
            continue;
        items[count] = (struct example){
            .name = name,
            .summary = workflow_text_summary(arena, file->bytes, file->size),
            .text = file->bytes,
        };
        example_add_files(&items[count++], file, arena);
    }
    return (struct examples){ items, count };
}

static void folder_search(const char *folder, struct text_list *paths, struct text_list *folders,
                          size_t *files_read)
{
    struct text_list names = { 0 };
    folder_list(folder ? folder : ".", &names, NULL);
    VECTOR_EACH (name, &names) {
        if (**name == '.' || *files_read >= MOST_FILES_READ)
            continue;
        char *path = folder ? path_join(folder, *name) : text_copy(*name);
        bool may_be_workflow = text_ends_with(path, ".yaml") || text_ends_with(path, ".yml") ||
                               text_ends_with(path, ".json");
        *files_read += may_be_workflow;
        if (may_be_workflow && file_is_workflow(path))
            text_list_add(paths, path);
        else if (folders && folders->count < MOST_FOLDERS_READ && folder_exists(path))
            text_list_add(folders, path);
        free(path);
    }
    text_list_free(&names);
}

void workflow_files_list(struct text_list *paths)
{
    struct text_list folders = { 0 };
    size_t files_read = 0;
    folder_search(NULL, paths, &folders, &files_read);
    VECTOR_EACH (folder, &folders)
        folder_search(*folder, paths, NULL, &files_read);
    text_list_free(&folders);
}
