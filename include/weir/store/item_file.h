/* A fan-out's own copy of its items: a file in the run's folder with one line of JSON for each, and
 * secrets cut out. Reading holds one item in memory at a time. */
#pragma once

#include <stdio.h>

#include "weir/store/store.h"

/* For the caller to free. */
char *item_file_path(const struct store *store, int32_t visit);

/* A zeroed one is at the start. */
struct item_cursor {
    FILE *file;
    int32_t next;
    char *line;
    size_t capacity;
};

/* As stored, for the caller to free. NULL past the end, or with error filled. Going back starts
 * over. */
struct json *item_cursor_read(struct item_cursor *cursor, const struct store *store, int32_t visit,
                              int32_t item, struct error *error);
void item_cursor_close(struct item_cursor *cursor);
