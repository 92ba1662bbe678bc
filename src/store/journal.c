#include "parts.h"

/* Keeps the tables that answer at once what would otherwise take the whole journal. */
static void journal_summarise(struct store *store, const struct record *record)
{
    struct database *database = &store->database;
    switch (record->type) {
    case RECORD_RUN_STATUS:
        database_run(database, "UPDATE run SET status = ?, status_ms = ?",
                     VALUES(INTEGER(record->status), INTEGER(record->time_ms)));
        break;
    case RECORD_PROMPT_OPENED:
        database_run(database, "REPLACE INTO prompts (number) VALUES (?)",
                     VALUES(INTEGER(record->subject)));
        break;
    case RECORD_PROMPT_CLOSED:
        store_close_prompt(store, record->subject, record->status,
                           json_get_text(record->detail, "who"), record->time_ms);
        break;
    default:
        return;
    }
    store->has_news = true;
}

int64_t store_append(struct store *store, const struct record *record)
{
    struct buffer detail = { 0 }, file_name = { 0 };
    struct value columns[11] = {
        INTEGER(record->type),
        INTEGER(record->time_ms),
        INTEGER(record->task.scope),
        INTEGER(record->task.visit),
        INTEGER(record->task.item),
        INTEGER(record->task.attempt),
        INTEGER(record->subject),
        INTEGER(record->status),
        store_bind_json(record->detail, &detail),
    };
    store_begin(store);
    store_bind_payload(store, record->body, &file_name, columns + 9);
    database_run(&store->database,
                 "INSERT INTO records VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", columns,
                 COUNT_OF(columns));
    int64_t sequence = sqlite3_last_insert_rowid(store->database.connection);
    journal_summarise(store, record);
    if (record->type == RECORD_VISIT_ENDED || record->type == RECORD_ATTEMPT_ENDED)
        store_end_log_lines(store, record->task.visit, record->task.item);
    buffer_free(&file_name);
    buffer_free(&detail);
    return sequence;
}

static struct record journal_read_row(struct store *store, sqlite3_stmt *query,
                                      const struct record_query *wanted)
{
    struct record record = {
        .sequence = sqlite3_column_int64(query, 0),
        .type = sqlite3_column_int(query, 1),
        .time_ms = sqlite3_column_int64(query, 2),
        .task = { sqlite3_column_int(query, 3), sqlite3_column_int(query, 4),
                  sqlite3_column_int(query, 5), sqlite3_column_int(query, 6) },
        .subject = sqlite3_column_int(query, 7),
        .status = sqlite3_column_int(query, 8),
    };
    uint64_t type_bit = RECORD_BIT(record.type & 63);
    if (!(wanted->without_details & type_bit))
        record.detail = store_column_json(store, query, 9);
    if (!(wanted->without_bodies & type_bit))
        record.body = store_column_payload(store, query, 10);
    return record;
}

bool store_query_records(struct store *store, const struct record_query *wanted,
                         bool (*visit)(void *context, struct record *record), void *context,
                         struct error *error)
{
    sqlite3_stmt *query = database_query(
        &store->database,
        "SELECT * FROM records WHERE sequence BETWEEN ?1 AND ?2 AND (?3 = 0 OR visit = ?3)",
        VALUES(INTEGER(wanted->first), INTEGER(wanted->last ? wanted->last : INT64_MAX),
               INTEGER(wanted->visit)));
    for (bool goes_on = true; goes_on && database_next(&store->database, query);) {
        struct record record = journal_read_row(store, query, wanted);
        goes_on = !store->database.failure.code && visit(context, &record);
        record_clear(&record);
    }
    sqlite3_reset(query);
    return database_check(&store->database, error);
}

bool store_read_records(struct store *store, int64_t after_sequence,
                        bool (*visit)(void *context, struct record *record), void *context,
                        struct error *error)
{
    return store_query_records(store, &(struct record_query){ .first = after_sequence + 1 }, visit,
                               context, error);
}
