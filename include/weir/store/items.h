/* The items of fan-outs, one row each, kept apart from the journal so that nobody has to load a
 * million of them. */
#pragma once

#include "weir/store/store.h"

struct item_row {
    int32_t visit, item;
    enum node_status status; /* NODE_RUNNING from its start until it ends. */
    int32_t attempt, exit_code;
    int64_t started_ms, ended_ms;
    /* Each of the rest may be NULL. */
    const char *key;   /* Identifies the item's value, so that a rerun can tell that it changed. */
    const char *label; /* The start of the item's value, for tables. */
    const char *error;
    struct payload *output;
    struct json *data;
    const struct json *value; /* The whole item; only a client's reader fills it. */
};

struct item_counts {
    int64_t total; /* -1 while unknown. */
    int64_t running, succeeded, failed;
};

/* Borrows the row, and replaces an earlier one of the same visit and item. */
void store_put_item(struct store *store, const struct item_row *row);
void store_put_item_total(struct store *store, int32_t visit, int64_t total);
/* In constant time. */
bool store_count_items(struct store *store, int32_t visit, struct item_counts *counts,
                       struct error *error);

struct item_query {
    int32_t visit, first_item;
    int32_t end_item;     /* The first that is not wanted; 0 for none. */
    bool only_failed;     /* Those that failed, exited non-zero, or whose end is unknown. */
    bool is_abandoned;    /* Those stored as running have an unknown end. */
    bool without_results; /* Leaves output and data NULL. */
    bool with_values;     /* Asks a client's reader for each row's value. */
};

/* Calls visit, which returns false to stop, for each row in order. The row is borrowed, but visit
 * may retain its output, or take its data by setting it to NULL. */
bool store_read_items(struct store *store, const struct item_query *query,
                      bool (*visit)(void *context, struct item_row *row), void *context,
                      struct error *error);
