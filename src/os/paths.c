#include <libgen.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "weir/os/files.h"

enum { LINK_LIMIT = 40 };

char *path_join(const char *folder, const char *name)
{
    if (name[0] == '/' || !folder || !folder[0])
        return text_copy(name);
    return text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", name);
}

char *path_folder(const char *path)
{
    char *scratch = text_copy(path);
    char *folder = text_copy(dirname(scratch));
    free(scratch);
    return folder;
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* Appends path to resolved, which is "" for the root, one name at a time. */
static void resolve_names(struct buffer *resolved, const char *path, int *links_left)
{
    if (path[0] == '/')
        buffer_truncate(resolved, 0);
    struct text_list names = { 0 };
    text_list_split(&names, path, '/');
    VECTOR_EACH (name, &names) {
        size_t parent_size = resolved->size;
        if (text_equal(*name, "..") && parent_size)
            buffer_truncate(resolved, (size_t)(strrchr(resolved->bytes, '/') - resolved->bytes));
        if (!**name || text_equal(*name, ".") || text_equal(*name, ".."))
            continue;
        buffer_format(resolved, "/%s", *name);
        char target[PATH_MAX] = { 0 };
        if (*links_left && readlink(resolved->bytes, target, sizeof target - 1) > 0) {
            (*links_left)--;
            buffer_truncate(resolved, parent_size);
            resolve_names(resolved, target, links_left);
        }
    }
    text_list_free(&names);
}

char *path_resolve(const char *path)
{
    struct buffer resolved = { 0 };
    char here[PATH_MAX];
    if (path[0] != '/' && getcwd(here, sizeof here) && here[1])
        buffer_add_text(&resolved, here);
    resolve_names(&resolved, path, &(int){ LINK_LIMIT });
    if (!resolved.size)
        buffer_add_byte(&resolved, '/');
    return buffer_take(&resolved);
}

char *path_normalize(const char *path)
{
    struct buffer normal = { 0 };
    resolve_names(&normal, path, &(int){ 0 });
    if (!normal.size)
        buffer_add_byte(&normal, '/');
    return buffer_take(&normal);
}

const char *path_below(const char *folder, const char *path)
{
    if (!text_starts_with(path, folder))
        return NULL;
    const char *rest = path + strlen(folder);
    if (!*rest || text_ends_with(folder, "/"))
        return rest;
    return *rest == '/' ? rest + 1 : NULL;
}

bool path_is_inside(const char *folder, const char *path)
{
    char *outer = path_resolve(folder), *inner = path_resolve(path);
    bool is_inside = path_below(outer, inner);
    free(outer);
    free(inner);
    return is_inside;
}

bool paths_match(const char *first, const char *second)
{
    if (!first || !second)
        return false;
    char *a = path_resolve(first), *b = path_resolve(second);
    bool match = text_equal(a, b);
    free(a);
    free(b);
    return match;
}

/* Takes path over, and gives it back only if it can be run. */
static char *keep_if_program(char *path)
{
    if (access(path, X_OK) == 0 && file_exists(path))
        return path;
    free(path);
    return NULL;
}

char *path_find_program(const char *name, const char *search_path, const char *folder)
{
    if (strchr(name, '/'))
        return keep_if_program(path_join(folder, name));
    struct text_list entries = { 0 };
    text_list_split(&entries, search_path ? search_path : "/usr/local/bin:/usr/bin:/bin", ':');
    char *program = NULL;
    for (size_t i = 0; !program && i < entries.count; i++) {
        char *entry = path_join(folder, *entries.items[i] ? entries.items[i] : ".");
        program = keep_if_program(path_join(entry, name));
        free(entry);
    }
    text_list_free(&entries);
    return program;
}
