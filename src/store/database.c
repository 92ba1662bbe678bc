#include "database.h"

#include <string.h>

#define USUAL_SYNCING "PRAGMA synchronous = NORMAL"
enum { BUSY_TIMEOUT_MS = 30000, TIDY_TIMEOUT_MS = 50 };

static bool database_accept(struct database *database, int result)
{
    if (result == SQLITE_OK || result == SQLITE_ROW || result == SQLITE_DONE)
        return true;
    const char *path = database->path;
    int kind = result & 0xff, system_error = sqlite3_system_errno(database->connection);
    if (kind == SQLITE_CORRUPT || kind == SQLITE_NOTADB || kind == SQLITE_ERROR)
        return error_set(&database->failure, ERROR_INVALID, "%s is damaged: %s", path,
                         sqlite3_errmsg(database->connection));
    if ((kind == SQLITE_IOERR || kind == SQLITE_CANTOPEN) && system_error)
        return error_set(&database->failure, ERROR_SYSTEM, "%s: %s", path, strerror(system_error));
    return error_set(&database->failure, ERROR_SYSTEM, "%s: %s", path, sqlite3_errstr(result));
}

void database_open(struct database *database, char *path, bool creates)
{
    *database = (struct database){ .path = path, .is_new = creates };
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | (creates ? SQLITE_OPEN_CREATE : 0);
    if (!database_accept(database, sqlite3_open_v2(path, &database->connection, flags, NULL)))
        return;
    sqlite3_busy_timeout(database->connection, BUSY_TIMEOUT_MS);
    /* A checkpoint outside the write lock could race with a commit. */
    sqlite3_db_config(database->connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    /* An answer that held a secret must not linger once it is erased. */
    database_script(database, "PRAGMA secure_delete = ON");
    /* A new file has nothing to lose until database_sync, so its first commit waits for no disk. */
    database_script(database, creates ? "PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL"
                                      : USUAL_SYNCING);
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
    database_run(database, "BEGIN IMMEDIATE", NO_VALUES);
}

bool database_end(struct database *database, struct error *error)
{
    database_run(database, "COMMIT", NO_VALUES);
    if (database->connection && !sqlite3_get_autocommit(database->connection))
        sqlite3_exec(database->connection, "ROLLBACK", NULL, NULL, NULL);
    if (database->is_new)
        database_script(database, USUAL_SYNCING);
    database->is_writing = false;
    return database_check(database, error);
}

/* Through SQLite's own descriptor: opening and closing the file would drop its locks. */
static void database_sync_file(struct database *database, int which)
{
    sqlite3_file *file = NULL;
    sqlite3_file_control(database->connection, "main", which, (void *)&file);
    if (file && file->pMethods)
        database_accept(database, file->pMethods->xSync(file, SQLITE_SYNC_FULL));
}

/* What synchronous = FULL does at each commit, at a moment of the caller's choosing. */
void database_sync(struct database *database)
{
    if (database->is_new)
        database_sync_file(database, SQLITE_FCNTL_FILE_POINTER);
    database->is_new = false;
    database_sync_file(database, SQLITE_FCNTL_JOURNAL_POINTER);
}
