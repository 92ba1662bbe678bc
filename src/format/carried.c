#include "carried.h"

#include <string.h>

#include "weir/base/text.h"

#define LONGEST_NAME 255
#define LONGEST_PATH 1024

static bool is_env_name(const char *name)
{
    static const char *const samples[] = { ".env.example", ".env.sample", ".env.template", NULL };
    return text_ends_with(name, ".env") || text_equal(name, ".envrc") ||
           (text_starts_with(name, ".env.") && text_index_in(name, samples) < 0);
}

/* name is in lower case, since some file systems ignore case. */
static const char *name_fault(const char *name)
{
    /* Other programs, and other workflows in the folder, run or believe what is in these. */
    static const char *const reserved[] = { ".git", ".hg", ".svn", ".venv", ".ssh", NULL };
    if (text_equal(name, ".."))
        return "it leads out of the folder";
    if (!*name || text_equal(name, "."))
        return "it has an empty part";
    if (is_env_name(name))
        return "a .env file is for secrets";
    if (text_index_in(name, reserved) >= 0)
        return "that folder belongs to another program";
    return strlen(name) > LONGEST_NAME ? "a name in it is too long" : NULL;
}

const char *carried_path_fault(const char *path)
{
    size_t size = strlen(path);
    if (*path == '/')
        return "it is absolute";
    if (size > LONGEST_PATH)
        return "it is too long";
    for (const char *at = path; *at; at++)
        if ((unsigned char)*at < ' ' || *at == '\x7F' || *at == '\\')
            return "it holds a control character or a backslash";
    if (utf8_valid_size(path, size) != size)
        return "it is not UTF-8";
    char *lowercase = text_lowercase(path);
    struct text_list names = { 0 };
    text_list_split(&names, lowercase, '/');
    const char *fault = NULL;
    for (size_t i = 0; i < names.count && !fault; i++)
        fault = name_fault(names.items[i]);
    text_list_free(&names);
    free(lowercase);
    return fault;
}
