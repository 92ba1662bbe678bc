#include "weir/store/store.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "layout.h"
#include "parts.h"
#include "weir/os/fifo.h"
#include "weir/os/files.h"
#include "weir/os/lock.h"

#define STORE_VERSION 2

/* A body or output is a blob, or the name of a file as text. JSON is declared TEXT, which keeps
 * numbers as they were written. */
static const char schema[] =
    "CREATE TABLE run (name TEXT, path TEXT, folder TEXT, user TEXT, started_ms INTEGER,"
    " status INTEGER, status_ms INTEGER, is_try INTEGER);"
    "CREATE TABLE documents (name TEXT PRIMARY KEY, value TEXT);"
    "CREATE TABLE records (sequence INTEGER PRIMARY KEY, type INTEGER, time_ms INTEGER,"
    " scope INTEGER, visit INTEGER, item INTEGER, attempt INTEGER, subject INTEGER,"
    " status INTEGER, detail TEXT, body, body_size INTEGER);"
    "CREATE TABLE prompts (number INTEGER PRIMARY KEY, outcome INTEGER, who TEXT,"
    " closed_ms INTEGER);"
    "CREATE TABLE requests (id INTEGER PRIMARY KEY, is_finished INTEGER, type INTEGER,"
    " prompt INTEGER, who TEXT, time_ms INTEGER, text TEXT, detail TEXT);"
    "CREATE INDEX pending_requests ON requests (id) WHERE NOT is_finished;"
    "CREATE TABLE items (place INTEGER PRIMARY KEY, status INTEGER, attempt INTEGER,"
    " exit_code INTEGER, started_ms INTEGER, ended_ms INTEGER, key TEXT, label TEXT, error TEXT,"
    " data TEXT, output, output_size INTEGER);"
    "CREATE TABLE fan_outs (visit INTEGER PRIMARY KEY, total INTEGER DEFAULT -1,"
    " running INTEGER DEFAULT 0, succeeded INTEGER DEFAULT 0, failed INTEGER DEFAULT 0);"
    "PRAGMA user_version = " QUOTE_VALUE(STORE_VERSION);

static struct store *store_new(const char *run_id)
{
    struct store *store = NEW(struct store);
    snprintf(store->id.text, sizeof store->id.text, "%s", run_id);
    store->folder = home_run_folder(run_id);
    store->bell_path = path_join(store->folder, BELL_FILE);
    store->door_path = path_join(store->folder, DOOR_FILE);
    store->home_bell_path = home_path(BELL_FILE);
    store->write_lock_fd = store->claim_fd = store->door_fd = -1;
    return store;
}

static bool store_connect(struct store *store, bool creates, struct error *error)
{
    store->write_lock_fd = lock_open(store->folder, error);
    if (store->write_lock_fd < 0)
        return false;
    database_open(&store->database, path_join(store->folder, DATABASE_FILE), creates);
    return database_check(&store->database, error);
}

struct store *store_create(const struct run_header *header, struct error *error)
{
    struct store *store = store_new(header->id.text);
    if (!store_claim(store, error) || !store_connect(store, true, error)) {
        store_close(store);
        return NULL;
    }
    store_begin(store);
    database_script(&store->database, schema);
    database_run(&store->database, "INSERT INTO run VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?5, ?7)",
                 VALUES(TEXT(header->name), TEXT(header->path), TEXT(header->folder),
                        TEXT(header->user), INTEGER(header->started_ms), INTEGER(RUN_RUNNING),
                        INTEGER(header->is_try)));
    store->version = STORE_VERSION;
    store->has_news = true;
    return store;
}

static bool store_fail_empty(const struct store *store, struct error *error)
{
    if (!folder_exists(store->folder))
        return error_set(error, ERROR_NOT_FOUND, "there is no run %s", store->id.text);
    return error_set(error, ERROR_NOT_FOUND, "%s is damaged: it holds no run", store->folder);
}

/* SQLite must not meet the file while it is still empty: its creator could then fail as busy. */
static bool store_check_file(const struct store *store, struct error *error)
{
    char *path = path_join(store->folder, DATABASE_FILE);
    struct stat status;
    bool has_content = stat(path, &status) == 0 && status.st_size > 0;
    free(path);
    return has_content || store_fail_empty(store, error);
}

static bool store_check_version(struct store *store, struct error *error)
{
    int64_t version = database_integer(&store->database, 0, "PRAGMA user_version", NO_VALUES);
    if (!database_check(&store->database, error))
        return false;
    if (version > STORE_VERSION)
        return error_set(error, ERROR_UNSUPPORTED,
                         "run %s was stored by a newer weir (store version %d, this weir reads %d);"
                         " upgrade weir to open it",
                         store->id.text, (int)version, STORE_VERSION);
    store->version = (int)version;
    return version > 0 || store_fail_empty(store, error);
}

struct store *store_open(const char *run_id, struct error *error)
{
    if (!run_id_is_valid(run_id)) {
        error_set(error, ERROR_NOT_FOUND, "there is no run %s", run_id);
        return NULL;
    }
    struct store *store = store_new(run_id);
    if (store_check_file(store, error) && store_connect(store, false, error) &&
        store_check_version(store, error))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    if (store->database.is_writing) {
        error_set(&store->database.failure, ERROR_SYSTEM, "the store was closed");
        store_commit(store, NULL);
    }
    store_release(store);
    bool tidies = store->was_claimed && store->database.connection;
    if (tidies)
        lock_take(store->write_lock_fd);
    database_close(&store->database, tidies);
    if (store->write_lock_fd >= 0)
        close(store->write_lock_fd);
    text_list_free(&store->unsynced_files);
    free(store->home_bell_path);
    free(store->door_path);
    free(store->bell_path);
    free(store->folder);
    free(store);
}

const char *store_run_id(const struct store *store)
{
    return store->id.text;
}

const char *store_folder(const struct store *store)
{
    return store->folder;
}

bool store_read_header(struct store *store, struct arena *arena, struct run_header *header,
                       struct error *error)
{
    sqlite3_stmt *query = database_query(
        &store->database,
        "SELECT coalesce(name, ''), path, folder, user, started_ms, status, status_ms,"
        " EXISTS (SELECT 1 FROM prompts WHERE outcome IS NULL), is_try FROM run",
        NO_VALUES);
    if (!database_next(&store->database, query))
        return database_check(&store->database, error) && store_fail_empty(store, error);
    *header = (struct run_header){
        .id = store->id,
        .name = arena_text(arena, column_text(query, 0)),
        .path = arena_text(arena, column_text(query, 1)),
        .folder = arena_text(arena, column_text(query, 2)),
        .user = arena_text(arena, column_text(query, 3)),
        .started_ms = sqlite3_column_int64(query, 4),
        .status = CLAMP(sqlite3_column_int(query, 5), RUN_RUNNING, RUN_CANCELLED),
        .status_ms = sqlite3_column_int64(query, 6),
        .has_open_prompts = sqlite3_column_int(query, 7),
        .is_try = sqlite3_column_int(query, 8),
    };
    sqlite3_reset(query);
    return true;
}

/* The lock comes first because SQLite's own busy handler starves writers. */
void store_begin(struct store *store)
{
    if (store->database.is_writing)
        return;
    lock_take(store->write_lock_fd);
    database_begin(&store->database);
}

static void store_sync_files(struct store *store)
{
    text_list_sort_unique(&store->unsynced_files);
    VECTOR_EACH (path, &store->unsynced_files) {
        if (!store->database.failure.code && !path_sync(*path))
            error_from_errno(&store->database.failure, "cannot sync %s", *path);
    }
    text_list_free(&store->unsynced_files);
}

bool store_commit(struct store *store, struct error *error)
{
    if (!store->database.is_writing)
        return true;
    int64_t changes = sqlite3_total_changes64(store->database.connection);
    bool has_changed = changes != store->database.committed_changes;
    store->database.committed_changes = changes;
    /* A row may reach the disk at any time from now on, and must not get there before its file. */
    store_sync_files(store);
    bool ok = database_end(&store->database, error);
    lock_release(store->write_lock_fd);
    if (ok && has_changed) {
        store->needs_sync = true;
        bell_ring(store->bell_path);
    }
    if (ok && store->has_news)
        bell_ring(store->home_bell_path);
    store->has_news = false;
    return ok;
}

bool store_sync(struct store *store, struct error *error)
{
    if (!store->needs_sync)
        return true;
    if (!store->database.has_synced) {
        /* The folders that lead to the run. SQLite syncs the run's own with the WAL. */
        text_list_give(&store->unsynced_files, home_path("runs"));
        text_list_give(&store->unsynced_files, home_path("."));
        store_sync_files(store);
    }
    database_sync(&store->database);
    store->needs_sync = !database_check(&store->database, error);
    return !store->needs_sync;
}

struct value store_bind_json(const struct json *value, struct buffer *text)
{
    if (value)
        json_write(text, value, JSON_COMPACT);
    return TEXT(value ? buffer_text(text) : NULL);
}

struct json *store_column_json(struct store *store, sqlite3_stmt *query, int column)
{
    const char *text = column_text(query, column);
    if (!text)
        return NULL;
    struct json *value = json_parse_stored(text, sqlite3_column_bytes(query, column), NULL);
    if (!value)
        error_set(&store->database.failure, ERROR_INVALID, "%s is damaged: a row is not JSON",
                  store->database.path);
    return value;
}

void store_put(struct store *store, const char *name, const struct json *value)
{
    struct buffer text = { 0 };
    struct value columns[] = { TEXT(name), store_bind_json(value, &text) };
    store_begin(store);
    database_run(&store->database, "REPLACE INTO documents VALUES (?, ?)", columns,
                 COUNT_OF(columns));
    buffer_free(&text);
}

struct json *store_get(struct store *store, const char *name, struct error *error)
{
    sqlite3_stmt *query = database_query(
        &store->database, "SELECT value FROM documents WHERE name = ?", VALUES(TEXT(name)));
    bool is_found = database_next(&store->database, query);
    struct json *value = is_found ? store_column_json(store, query, 0) : NULL;
    sqlite3_reset(query);
    database_check(&store->database, error);
    return value;
}
