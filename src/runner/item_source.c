#include "item_source.h"

#include <string.h>

#include "weir/base/dataset.h"

#define ITEMS_IN_A_SLICE 2048

struct item_copy {
    struct executor *executor;
    struct json *list;
    const struct json *next;
    struct dataset *dataset;
    struct replacement target; /* Unused if the copy was there already. */
    int32_t count;
};

struct item_key item_key_of(const struct json *value)
{
    char *text = json_print(value, JSON_COMPACT);
    struct item_key key = { 0 };
    memcpy(key.hex, hash_bytes(text, strlen(text)).hex, sizeof key.hex - 1);
    free(text);
    return key;
}

static bool lines_count(void *context, const char *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *(int32_t *)context += bytes[i] == '\n';
    return true;
}

static bool item_folder_make(const struct executor *executor, const char *path, struct error *error)
{
    return folder_make(path, 0700, error) &&
           (path_sync(executor->folder) || error_from_errno(error, "cannot sync %s", path));
}

static bool item_copy_begin(struct item_copy *copy, const char *target, const char *folder,
                            const char *name, struct error *error)
{
    if (file_exists(target))
        return file_read_chunks(target, lines_count, &copy->count, error);
    if (!copy->list && !name)
        return error_set(error, ERROR_NOT_FOUND, "the run's copy of the items is gone: %s", target);
    char *source = copy->list ? NULL : path_join(folder, name), *parent = path_folder(target);
    bool ok = (copy->list || (copy->dataset = dataset_open(source, name, error))) &&
              (folder_exists(parent) || item_folder_make(copy->executor, parent, error)) &&
              replacement_begin(&copy->target, target, 0600, error);
    free(parent);
    free(source);
    return ok;
}

struct item_copy *item_copy_new(struct executor *executor, int32_t visit, struct json *list,
                                const char *folder, const char *name, struct error *error)
{
    struct item_copy *copy = NEW(struct item_copy);
    *copy = (struct item_copy){ .executor = executor, .list = list, .next = json_first(list) };
    char *target = item_file_path(executor->store, visit);
    if (!item_copy_begin(copy, target, folder, name, error)) {
        item_copy_free(copy);
        copy = NULL;
    }
    free(target);
    return copy;
}

/* False at the end, or with error filled. */
static bool item_copy_one(struct item_copy *copy, struct buffer *lines, struct error *error)
{
    const struct mask *mask = &copy->executor->setup.mask;
    struct json *row = copy->dataset ? dataset_next(copy->dataset, error) : NULL;
    const struct json *item = copy->dataset ? row : copy->next;
    if (!item)
        return false;
    struct json *cut = mask->count ? mask_apply_json(mask, MASK_CUT, item) : NULL;
    json_write(lines, cut ? cut : item, JSON_COMPACT);
    buffer_add_byte(lines, '\n');
    json_free(cut);
    json_free(row);
    copy->next = copy->next ? json_next(copy->next) : NULL;
    return ++copy->count <= ITEM_LIMIT ||
           error_set(error, ERROR_LIMIT, "a fan-out can have at most 10 million items");
}

bool item_copy_advance(struct item_copy *copy, struct error *error)
{
    if (!copy->target.path)
        return false;
    struct buffer lines = { 0 };
    bool has_more = true;
    for (int i = 0; has_more && i < ITEMS_IN_A_SLICE && lines.size < MEGABYTE; i++)
        has_more = item_copy_one(copy, &lines, error);
    if (!fd_write_all(copy->target.fd, lines.bytes, lines.size))
        error_from_errno(error, "cannot write %s", copy->target.path);
    buffer_free(&lines);
    if (!has_more && !error->code)
        replacement_commit(&copy->target, error);
    return has_more && !error->code;
}

int32_t item_copy_count(const struct item_copy *copy)
{
    return copy->count;
}

void item_copy_free(struct item_copy *copy)
{
    replacement_abandon(&copy->target);
    dataset_close(copy->dataset);
    json_free(copy->list);
    free(copy);
}

struct json *item_source_read(struct item_cursor *cursor, struct executor *executor, int32_t visit,
                              int32_t item, struct error *error)
{
    struct json *cut = item_cursor_read(cursor, executor->store, visit, item, error);
    if (!cut || !executor->setup.mask.count)
        return cut;
    struct json *clear = mask_apply_json(&executor->setup.mask, MASK_RESTORE, cut);
    json_free(cut);
    return clear;
}
