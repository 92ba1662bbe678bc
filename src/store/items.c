#include "weir/store/items.h"

#include "parts.h"

/* One integer key keeps a visit's rows together and in order, with no index beside the table. */
static int64_t item_place(int32_t visit, int32_t item)
{
    return (int64_t)visit << 32 | (uint32_t)item;
}

static void items_recount(struct store *store, const struct item_row *row)
{
    int64_t earlier =
        database_integer(&store->database, NODE_PENDING, "SELECT status FROM items WHERE place = ?",
                         VALUES(INTEGER(item_place(row->visit, row->item))));
    struct value columns[] = {
        INTEGER(row->visit),
        INTEGER((row->status == NODE_RUNNING) - (earlier == NODE_RUNNING)),
        INTEGER((row->status == NODE_SUCCEEDED) - (earlier == NODE_SUCCEEDED)),
        INTEGER((row->status == NODE_FAILED) - (earlier == NODE_FAILED)),
    };
    database_run(&store->database,
                 "INSERT INTO fan_outs (visit, running, succeeded, failed) VALUES (?1, ?2, ?3, ?4)"
                 " ON CONFLICT DO UPDATE"
                 " SET running = running + ?2, succeeded = succeeded + ?3, failed = failed + ?4",
                 columns, COUNT_OF(columns));
}

void store_put_item(struct store *store, const struct item_row *row)
{
    struct buffer data = { 0 }, file_name = { 0 };
    struct value columns[12] = {
        INTEGER(item_place(row->visit, row->item)),
        INTEGER(row->status),
        INTEGER(row->attempt),
        INTEGER(row->exit_code),
        INTEGER(row->started_ms),
        INTEGER(row->ended_ms),
        TEXT(row->key),
        TEXT(row->label),
        TEXT(row->error),
        store_bind_json(row->data, &data),
    };
    store_begin(store);
    items_recount(store, row);
    if (row->status != NODE_RUNNING)
        store_end_log_lines(store, row->visit, row->item);
    store_bind_payload(store, row->output, &file_name, columns + 10);
    database_run(&store->database, "REPLACE INTO items VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                 columns, COUNT_OF(columns));
    buffer_free(&file_name);
    buffer_free(&data);
}

void store_put_item_total(struct store *store, int32_t visit, int64_t total)
{
    store_begin(store);
    database_run(&store->database,
                 "INSERT INTO fan_outs (visit, total) VALUES (?1, ?2)"
                 " ON CONFLICT DO UPDATE SET total = ?2",
                 VALUES(INTEGER(visit), INTEGER(total)));
}

bool store_count_items(struct store *store, int32_t visit, struct item_counts *counts,
                       struct error *error)
{
    sqlite3_stmt *query = database_query(
        &store->database, "SELECT total, running, succeeded, failed FROM fan_outs WHERE visit = ?",
        VALUES(INTEGER(visit)));
    *counts = (struct item_counts){ .total = -1 };
    while (database_next(&store->database, query)) {
        *counts = (struct item_counts){
            .total = sqlite3_column_int64(query, 0),
            .running = sqlite3_column_int64(query, 1),
            .succeeded = sqlite3_column_int64(query, 2),
            .failed = sqlite3_column_int64(query, 3),
        };
    }
    return database_check(&store->database, error);
}

static struct item_row items_read_row(struct store *store, sqlite3_stmt *rows,
                                      const struct item_query *query)
{
    return (struct item_row){
        .visit = query->visit,
        .item = (int32_t)(sqlite3_column_int64(rows, 0) & INT32_MAX),
        .status = sqlite3_column_int(rows, 1),
        .attempt = sqlite3_column_int(rows, 2),
        .exit_code = sqlite3_column_int(rows, 3),
        .started_ms = sqlite3_column_int64(rows, 4),
        .ended_ms = sqlite3_column_int64(rows, 5),
        .key = column_text(rows, 6),
        .label = column_text(rows, 7),
        .error = column_text(rows, 8),
        .data = query->without_results ? NULL : store_column_json(store, rows, 9),
        .output = query->without_results ? NULL : store_column_payload(store, rows, 10),
    };
}

bool store_read_items(struct store *store, const struct item_query *query,
                      bool (*visit)(void *context, struct item_row *row), void *context,
                      struct error *error)
{
    enum node_status in_flight = query->is_abandoned ? NODE_RUNNING : NODE_UNKNOWN;
    int32_t last_item = query->end_item ? query->end_item - 1 : INT32_MAX;
    sqlite3_stmt *rows =
        database_query(&store->database,
                       "SELECT * FROM items WHERE place BETWEEN ? AND ? AND "
                       "(NOT ? OR status IN (?, ?, ?) OR exit_code NOT IN (0, ?))",
                       VALUES(INTEGER(item_place(query->visit, query->first_item)),
                              INTEGER(item_place(query->visit, last_item)),
                              INTEGER(query->only_failed), INTEGER(NODE_FAILED),
                              INTEGER(NODE_UNKNOWN), INTEGER(in_flight), INTEGER(NO_EXIT_CODE)));
    for (bool goes_on = true; goes_on && database_next(&store->database, rows);) {
        struct item_row row = items_read_row(store, rows, query);
        goes_on = !store->database.failure.code && visit(context, &row);
        payload_release(row.output);
        json_free(row.data);
    }
    sqlite3_reset(rows);
    return database_check(&store->database, error);
}
