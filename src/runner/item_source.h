/* Makes a fan-out's own copy of its items, and reads them back in clear. */
#pragma once

#include "executor.h"
#include "weir/os/files.h"
#include "weir/store/item_file.h"

#define ITEM_LIMIT 10000000

/* Tells items apart by value. */
struct item_key {
    char hex[17];
};

struct item_key item_key_of(const struct json *value);

/* Copies a list or a dataset in slices, so that the executor stays responsive. */
struct item_copy;

/* Takes list over, if it is given; else reads the file name, from folder. If the visit has its copy
 * already, that is kept and only counted. NULL on failure. */
struct item_copy *item_copy_new(struct executor *executor, int32_t visit, struct json *list,
                                const char *folder, const char *name, struct error *error);
/* False once it is complete, or with error filled. */
bool item_copy_advance(struct item_copy *copy, struct error *error);
int32_t item_copy_count(const struct item_copy *copy);
void item_copy_free(struct item_copy *copy);

/* As item_cursor_read, with secrets put back. */
struct json *item_source_read(struct item_cursor *cursor, struct executor *executor, int32_t visit,
                              int32_t item, struct error *error);
