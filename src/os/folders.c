#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "weir/os/files.h"

bool folder_exists(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

bool folder_make(const char *path, mode_t mode, struct error *error)
{
    if (mkdir(path, mode) == 0)
        return true;
    if (errno == ENOENT) {
        char *parent = path_folder(path);
        bool has_parent = !text_equal(parent, path) && folder_make(parent, mode, error);
        free(parent);
        if (has_parent && mkdir(path, mode) == 0)
            return true;
    }
    return (errno == EEXIST && folder_exists(path)) ||
           error_from_errno(error, "cannot make the folder %s", path);
}

bool folder_list(const char *path, struct text_list *names, struct error *error)
{
    DIR *folder = opendir(path);
    if (!folder)
        return error_from_errno(error, "cannot list %s", path);
    for (struct dirent *entry; (entry = readdir(folder));)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            text_list_add(names, entry->d_name);
    closedir(folder);
    text_list_sort_unique(names);
    return true;
}

bool tree_remove(const char *path, struct error *error)
{
    struct stat facts;
    if (lstat(path, &facts) != 0 || !S_ISDIR(facts.st_mode))
        return unlink(path) == 0 || errno == ENOENT ||
               error_from_errno(error, "cannot remove %s", path);
    /* Package caches leave read-only folders behind. */
    chmod(path, facts.st_mode | S_IRWXU);
    struct text_list names = { 0 };
    bool done = folder_list(path, &names, error);
    for (size_t i = 0; done && i < names.count; i++) {
        char *child = path_join(path, names.items[i]);
        done = tree_remove(child, error);
        free(child);
    }
    text_list_free(&names);
    return done && (rmdir(path) == 0 || error_from_errno(error, "cannot remove %s", path));
}

static bool symlink_copy(const char *from, const char *to, struct error *error)
{
    char target[PATH_MAX] = { 0 };
    return (readlink(from, target, sizeof target - 1) > 0 && symlink(target, to) == 0) ||
           error_from_errno(error, "cannot copy the link %s", from);
}

bool tree_copy(const char *from, const char *to, struct error *error)
{
    struct stat facts;
    if (lstat(from, &facts) != 0)
        return error_from_errno(error, "cannot copy %s", from);
    if (S_ISLNK(facts.st_mode))
        return symlink_copy(from, to, error);
    /* Pipes, sockets and devices have no contents to copy. */
    if (!S_ISDIR(facts.st_mode))
        return !S_ISREG(facts.st_mode) || file_copy(from, to, facts.st_mode & 0777, error);
    struct text_list names = { 0 };
    bool done = folder_list(from, &names, error) &&
                folder_make(to, (facts.st_mode & 0777) | S_IRWXU, error);
    for (size_t i = 0; done && i < names.count; i++) {
        char *source = path_join(from, names.items[i]), *target = path_join(to, names.items[i]);
        done = tree_copy(source, target, error);
        free(source);
        free(target);
    }
    text_list_free(&names);
    return done;
}
