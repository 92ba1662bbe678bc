/* Bodies and outputs: small ones in their row, large ones in files beside the database. */
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "layout.h"
#include "parts.h"
#include "weir/os/files.h"

#define LARGEST_INLINE_PAYLOAD ((size_t)256 * 1024)

int store_new_file(struct store *store, char **path, struct error *error)
{
    char *folder = path_join(store->folder, PAYLOAD_FOLDER);
    *path = path_join(folder, "XXXXXX");
    int fd = folder_make(folder, 0700, error) ? mkostemp(*path, O_CLOEXEC) : -1;
    if (fd < 0) {
        error_from_errno(error, "cannot make a file in %s", folder);
        free(*path);
        *path = NULL;
    }
    free(folder);
    return fd;
}

static bool payload_fill_file(struct payload *payload, int fd, const char *path,
                              struct error *error)
{
    const char *source = payload_path(payload);
    if (source)
        return (unlink(path) == 0 && link(source, path) == 0) ||
               file_copy(source, path, 0600, error);
    return fd_write_all(fd, payload_bytes(payload, NULL, NULL), payload_size(payload)) ||
           error_from_errno(error, "cannot write %s", path);
}

/* The path of a file in the payload folder that holds the payload, or NULL. */
static char *store_keep_file(struct store *store, struct payload *payload, const char *folder)
{
    const char *source = payload_path(payload);
    if (source && text_starts_with(source, folder) && source[strlen(folder)] == '/')
        return text_copy(source);
    char *path;
    int fd = store_new_file(store, &path, &store->database.failure);
    if (fd < 0)
        return NULL;
    if (!payload_fill_file(payload, fd, path, &store->database.failure)) {
        unlink(path);
        free(path);
        path = NULL;
    }
    close(fd);
    return path;
}

void store_bind_payload(struct store *store, struct payload *payload, struct buffer *name,
                        struct value columns[2])
{
    uint64_t size = payload ? payload_size(payload) : 0;
    columns[1] = INTEGER(size);
    if (!payload || (!payload_path(payload) && size <= LARGEST_INLINE_PAYLOAD)) {
        columns[0] = BLOB(payload ? payload_bytes(payload, NULL, NULL) : NULL, size);
        return;
    }
    char *folder = path_join(store->folder, PAYLOAD_FOLDER);
    char *path = store_keep_file(store, payload, folder);
    if (path) {
        buffer_add_text(name, path_name(path));
        text_list_give(&store->unsynced_files, path);
        text_list_add(&store->unsynced_files, folder);
        text_list_add(&store->unsynced_files, store->folder);
    }
    columns[0] = TEXT(buffer_text(name));
    free(folder);
}

struct payload *store_column_payload(const struct store *store, sqlite3_stmt *query, int column)
{
    int type = sqlite3_column_type(query, column);
    if (type == SQLITE_BLOB) {
        const void *bytes = sqlite3_column_blob(query, column);
        return payload_from_bytes(bytes, sqlite3_column_bytes(query, column));
    }
    if (type != SQLITE_TEXT)
        return NULL;
    char *path = text_format("%s/%s/%s", store->folder, PAYLOAD_FOLDER,
                             path_name(column_text(query, column)));
    struct payload *payload = payload_from_file(path, sqlite3_column_int64(query, column + 1));
    free(path);
    return payload;
}
