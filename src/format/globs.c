/* The files that include globs match: * ? [a-z] within a name, ** across folders. */
#include "globs.h"

#include <fnmatch.h>
#include <string.h>
#include <sys/stat.h>

#include "carried.h"
#include "weir/format/bundle.h"
#include "weir/os/files.h"
#include "weir/os/user.h"

struct search {
    const char *folder;
    char *weir_home; /* Never entered: merely reading a run's database would drop its locks. */
    struct text_list names; /* Of the pattern. */
    struct map seen;        /* So that several ** cost no more than one each. */
    struct text_list *paths;
};

static void match_from(struct search *search, const char *relative, size_t index);

bool file_can_be_carried(const char *folder, const char *relative)
{
    struct stat status;
    char *path = path_join(folder, relative), *real_path = path_resolve(path);
    const char *real_relative = path_below(folder, real_path);
    bool can = real_relative && !carried_path_fault(relative) &&
               !carried_path_fault(real_relative) && stat(real_path, &status) == 0 &&
               S_ISREG(status.st_mode);
    free(real_path);
    free(path);
    return can;
}

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static void match_child(struct search *search, const char *relative, const char *name, size_t index)
{
    char *child = *relative ? path_join(relative, name) : text_copy(name);
    match_from(search, child, index);
    free(child);
}

/* Past the pattern's end, a folder stands for all that is below it, as after a last **. */
static void match_in_folder(struct search *search, const char *path, const char *relative,
                            size_t index)
{
    const char *pattern = index < search->names.count ? search->names.items[index] : "**";
    bool is_deep = text_equal(pattern, "**");
    struct text_list names = { 0 };
    if (strpbrk(pattern, "*?[\\"))
        folder_list(path, &names, NULL);
    else
        text_list_add(&names, pattern);
    VECTOR_EACH (name, &names) {
        if (is_deep && **name != '.' && !text_equal(*name, "__pycache__"))
            match_child(search, relative, *name, index);
        else if (!is_deep && fnmatch(pattern, *name, FNM_PERIOD) == 0)
            match_child(search, relative, *name, index + 1);
    }
    if (is_deep && index < search->names.count)
        match_from(search, relative, index + 1);
    text_list_free(&names);
}

static void match_from(struct search *search, const char *relative, size_t index)
{
    char *state = text_format("%zu/%s", index, relative);
    bool is_seen = map_put(&search->seen, state, search);
    free(state);
    if (is_seen)
        return;
    char *path = path_join(search->folder, relative);
    if (!*relative || (is_real_folder(path) && !text_equal(path, search->weir_home)))
        match_in_folder(search, path, relative, index);
    else if (index == search->names.count && file_can_be_carried(search->folder, relative))
        text_list_add(search->paths, relative);
    free(path);
}

void glob_list_files(const char *folder, const char *pattern, struct text_list *paths)
{
    struct search search = { .folder = folder, .weir_home = user_weir_home(), .paths = paths };
    struct text_list names = { 0 };
    text_list_split(&names, pattern, '/');
    VECTOR_EACH (name, &names)
        if (**name && !text_equal(*name, "."))
            text_list_add(&search.names, *name);
    if (*pattern && *pattern != '/' && !text_list_has(&names, ".."))
        match_from(&search, "", 0);
    text_list_free(&names);
    text_list_free(&search.names);
    map_free(&search.seen, NULL);
    free(search.weir_home);
}

void include_list_files(const struct workflow *workflow, struct text_list *paths)
{
    JSON_EACH (pattern, workflow->include)
        glob_list_files(workflow->folder, json_text(pattern, ""), paths);
    text_list_sort_unique(paths);
}
