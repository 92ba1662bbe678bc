#include "weir/store/item_file.h"

#include "weir/base/text.h"

char *item_file_path(const struct store *store, int32_t visit)
{
    return text_format("%s/items/%d.jsonl", store_folder(store), visit);
}

static bool item_cursor_open(struct item_cursor *cursor, const struct store *store, int32_t visit,
                             struct error *error)
{
    char *path = item_file_path(store, visit);
    item_cursor_close(cursor);
    cursor->file = fopen(path, "re");
    if (!cursor->file)
        error_from_errno(error, "cannot read the stored items %s", path);
    free(path);
    return cursor->file != NULL;
}

struct json *item_cursor_read(struct item_cursor *cursor, const struct store *store, int32_t visit,
                              int32_t item, struct error *error)
{
    if ((!cursor->file || item < cursor->next) && !item_cursor_open(cursor, store, visit, error))
        return NULL;
    ssize_t size = 0;
    for (; cursor->next <= item; cursor->next++)
        if ((size = getline(&cursor->line, &cursor->capacity, cursor->file)) < 0)
            return NULL;
    return json_parse_stored(cursor->line, (size_t)size, error);
}

void item_cursor_close(struct item_cursor *cursor)
{
    if (cursor->file)
        fclose(cursor->file);
    free(cursor->line);
    *cursor = (struct item_cursor){ 0 };
}
