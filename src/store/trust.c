#include "weir/store/trust.h"

#include <string.h>

#include "weir/os/files.h"
#include "weir/store/home.h"

/* One file for each grant, so that granting needs no lock. It holds the identity, for people. */
static char *trust_path(const char *identity)
{
    char *name = text_format("trust/%s", hash_bytes(identity, strlen(identity)).hex);
    char *path = home_path(name);
    free(name);
    return path;
}

bool trust_is_granted(const char *identity)
{
    char *path = trust_path(identity);
    bool is_granted = file_exists(path);
    free(path);
    return is_granted;
}

bool trust_grant(const char *identity, struct error *error)
{
    char *path = trust_path(identity), *folder = path_folder(path);
    char *line = text_format("%s\n", identity);
    bool ok =
        folder_make(folder, 0700, error) && file_replace(path, line, strlen(line), 0600, error);
    free(line);
    free(folder);
    free(path);
    return ok;
}

bool trust_revoke(const char *identity, struct error *error)
{
    char *path = trust_path(identity);
    bool ok = tree_remove(path, error);
    free(path);
    return ok;
}
