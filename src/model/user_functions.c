#include "weir/model/user_functions.h"

#include <string.h>

#include "weir/os/files.h"

#define SOURCE_LIMIT (16 * MEGABYTE)

static bool source_defines(const char *source, const char *name)
{
    for (const char *line = source; *line; line += strspn(line, "\r\n")) {
        line += text_starts_with(line, "async ") ? 6 : 0;
        if (text_starts_with(line, "def ")) {
            const char *defined = line + 4 + strspn(line + 4, " ");
            if (strcspn(defined, " ([") == strlen(name) && text_starts_with(defined, name))
                return true;
        }
        line += strcspn(line, "\r\n");
    }
    return false;
}

static bool file_offers(const char *path, const char *name)
{
    const char *file_name = path_name(path);
    if (file_name[0] == '_' || !text_ends_with(file_name, ".py"))
        return false;
    if (text_ends_with(name, ":All"))
        return strlen(file_name) - 3 == strlen(name) - 4 &&
               !strncmp(file_name, name, strlen(name) - 4);
    struct buffer source = { 0 };
    file_read(path, SOURCE_LIMIT, &source, NULL);
    const char *text = buffer_text(&source);
    bool defines = source_defines(text + utf8_bom_size(text, source.size), name);
    buffer_free(&source);
    return defines;
}

static char *find_in(const char *workflow_folder, const char *folder, const char *name)
{
    char *absolute = path_join(workflow_folder, folder), *found = NULL;
    struct text_list names = { 0 };
    folder_list(absolute, &names, NULL);
    for (size_t i = 0; !found && i < names.count; i++) {
        char *path = path_join(absolute, names.items[i]);
        if (file_offers(path, name))
            found = path_join(folder, names.items[i]);
        free(path);
    }
    text_list_free(&names);
    free(absolute);
    return found;
}

char *user_function_find(const char *workflow_folder, const char *group, const char *override,
                         const char *name)
{
    static const char *const roots[] = { "functions", "../functions" };
    if (!text_is_blank(override))
        return find_in(workflow_folder, override, name);
    char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(roots); i++) {
        char *folder = path_join(roots[i], group);
        found = find_in(workflow_folder, folder, name);
        if (!found)
            found = find_in(workflow_folder, roots[i], name);
        free(folder);
    }
    return found;
}

void user_function_add_needs(struct need_list *needs, const char *file, struct source_pos pos)
{
    const char *kept = arena_text(needs->arena, file);
    VECTOR_PUSH(needs, (struct need){ NEED_HOST_CODE, .name = kept, .pos = pos });
    VECTOR_PUSH(needs, (struct need){ NEED_FILE, .name = kept, .pos = pos });
    VECTOR_PUSH(needs, (struct need){ NEED_PYTHON, .pos = pos });
}
