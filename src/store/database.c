#include "database.h"

#include <errno.h>
#include <string.h>

#include "weir/base/buffer.h"

#define USUAL_SYNCING "PRAGMA synchronous = NORMAL"
enum { BUSY_TIMEOUT_MS = 30000, TIDY_TIMEOUT_MS = 50 };

static bool database_accept(struct database *database, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    const char *path = database->path;
    int kind = result & 0xff;
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_ERROR)
        return error_set(&database->failure, ERROR_INVALID, "%s is damaged: %s", path,
                         sqlite3_errmsg(database->connection));
    int cause = kind == SQLITE_FULL ? ENOSPC : 0;
    if (kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN)
        cause = sqlite3_system_errno(database->connection);
    bool is_the_disk = kind == SQLITE_FULL || kind == SQLITE_IOERR;
    return error_set(&database->failure, is_the_disk ? ERROR_DISK : ERROR_SYSTEM, "%s: %s", path,
                     cause ? strerror(cause) : sqlite3_errstr(result));
}

static void database_connect(struct database *database, const char *name, int flags)
{
    flags |= SQLITE_OPEN_NOMUTEX;
    if (!database_accept(database, sqlite3_open_v2(name, &database->connection, flags, NULL)))
        return;
    sqlite3_busy_timeout(database->connection, BUSY_TIMEOUT_MS);
    /* A checkpoint outside the write lock could race with a commit. */
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* An answer that held a secret must not linger once it is erased. */
    database_script(database, "PRAGMA secure_delete = ON");
    /* A new file has nothing to lose until database_sync, so its first commit waits for no disk. */
    database_script(database, database->is_new
                                  ? "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL"
                                  : USUAL_SYNCING);
}

/* Even a reader has to write the WAL's index, unless it keeps one of its own in memory. */
static void database_reconnect_for_reading(struct database *database)
{
    struct buffer uri = { 0 };
    buffer_add_text(&uri, "file:");
    for (const char *at = database->path; *at; at++)
        buffer_format(&uri, strchr("%?#", *at) ? "%%%02x" : "%c", *at);
    buffer_add_text(&uri, "?readonly_shm=1");
    database->no_room = database->failure;
    database->failure = (struct error){ 0 };
    sqlite3_close(database->connection);
    database_connect(database, uri.bytes, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI);
    buffer_free(&uri);
}

void database_open(struct database *database, char *path, bool creates)
{
    *database = (struct database){ .path = path, .is_new = creates };
    database_connect(database, path, SQLITE_OPEN_READWRITE | (creates ? SQLITE_OPEN_CREATE : 0));
    if (!creates && database->failure.code == ERROR_DISK)
        database_reconnect_for_reading(database);
}

void database_close(struct database *database, bool tidies)
{
    VECTOR_EACH (cached, &database->statements)
        sqlite3_finalize(cached->statement);
    VECTOR_FREE(&database->statements);
    if (tidies) {
        sqlite3_busy_timeout(database->connection, TIDY_TIMEOUT_MS);
        sqlite3_wal_checkpoint_v2(database->connection, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL,
                                  NULL);
        sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    }
    sqlite3_close(database->connection);
    error_clear(&database->failure);
    error_clear(&database->no_room);
    free(database->path);
}

bool database_check(struct database *database, struct error *error)
{
    if (!database->failure.code)
        return true;
    error_set(error, database->failure.code, "%s", database->failure.message);
    if (!database->is_writing)
        error_clear(&database->failure);
    return false;
}

static sqlite3_stmt *database_prepare(struct database *database, const char *sql)
{
    VECTOR_EACH (cached, &database->statements) {
        if (cached->sql == sql && !sqlite3_stmt_busy(cached->statement))
            return cached->statement;
    }
    sqlite3_stmt *statement;
    if (database_accept(database,
                        sqlite3_prepare_v2(database->connection, sql, -1, &statement, NULL)))
        VECTOR_PUSH(&database->statements, (struct cached_statement){ sql, statement });
    return statement;
}

static int value_bind(const struct value *value, sqlite3_stmt *query, int place)
{
    if (value->type == VALUE_INTEGER)
        return sqlite3_bind_int64(query, place, value->number);
    if (value->type == VALUE_TEXT)
        return sqlite3_bind_text(query, place, value->bytes, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(query, place, value->bytes, value->number, SQLITE_STATIC);
}

sqlite3_stmt *database_query(struct database *database, const char *sql, const struct value *values,
                             size_t count)
{
    sqlite3_stmt *query = database->failure.code ? NULL : database_prepare(database, sql);
    for (size_t i = 0; query && i < count; i++)
        database_accept(database, value_bind(&values[i], query, (int)i + 1));
    return query;
}

bool database_next(struct database *database, sqlite3_stmt *query)
{
    int result = database->failure.code ? SQLITE_DONE : sqlite3_step(query);
    if (result == SQLITE_ROW)
        return true;
    database_accept(database, result);
    sqlite3_reset(query);
    return false;
}

int64_t database_integer(struct database *database, int64_t fallback, const char *sql,
                         const struct value *values, size_t count)
{
    sqlite3_stmt *query = database_query(database, sql, values, count);
    int64_t number = database_next(database, query) ? sqlite3_column_int64(query, 0) : fallback;
    sqlite3_reset(query);
    /* SQLite may look at borrowed bytes for as long as they are bound. */
    if (query)
        sqlite3_clear_bindings(query);
    return number;
}

void database_run(struct database *database, const char *sql, const struct value *values,
                  size_t count)
{
    database_integer(database, 0, sql, values, count);
}

void database_script(struct database *database, const char *sql)
{
    if (!database->failure.code)
        database_accept(database, sqlite3_exec(database->connection, sql, NULL, NULL, NULL));
}

const char *column_text(sqlite3_stmt *query, int column)
{
    return (const char *)sqlite3_column_text(query, column);
}

void database_begin(struct database *database)
{
    database->is_writing = true;
    if (database->no_room.code)
        error_set(&database->failure, ERROR_DISK, "%s", database->no_room.message);
    database_run(database, "BEGIN IMMEDIATE", NO_VALUES);
}

bool database_end(struct database *database, struct error *error)
{
    database_run(database, "COMMIT", NO_VALUES);
    if (database->connection && !sqlite3_get_autocommit(database->connection))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    if (database->is_new)
        database_script(database, USUAL_SYNCING);
    database->is_writing = database->is_new = false;
    return database_check(database, error);
}

/* Through SQLite's own descriptor: opening and closing the file would drop its locks. */
static void database_sync_file(struct database *database, int which)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(database->connection, "main", which, (void *)&file);
    if (file && file->pMethods && file->pMethods->xSync(file, SQLITE_SYNC_FULL) != SQLITE_OK)
        error_from_errno(&database->failure, "cannot sync %s", database->path);
}

/* What synchronous = FULL does at each commit, at a moment of the caller's choosing. */
void database_sync(struct database *database)
{
    /* SQLite drops the WAL of an empty file, and the file's maker may have died before syncing. */
    if (!database->has_synced)
        database_sync_file(database, SQLITE_FCNTL_FILE_POINTER);
    database->has_synced = true;
    database_sync_file(database, SQLITE_FCNTL_JOURNAL_POINTER);
}
