/* A SQLite file in WAL mode, with cached statements. A failure is kept until database_check, and
 * makes the statements after it do nothing, so a series of them needs one check. */
#pragma once

#include <sqlite3.h>

#include "weir/base/error.h"

struct database {
    sqlite3 *connection;
    char *path;
    VECTOR(struct cached_statement {
        const char *sql;
        sqlite3_stmt *statement;
    })
    statements;
    struct error failure;
    struct error no_room; /* Why it could be opened only for reading. */
    int64_t committed_changes;
    bool is_writing; /* The failure outlives checks, for the commit to find. */
    bool is_new;     /* Its first commit is still to come. */
    bool has_synced;
};

/* Bytes are borrowed until the statement is done; NULL binds null. */
struct value {
    enum { VALUE_INTEGER, VALUE_TEXT, VALUE_BLOB } type;
    int64_t number;
    const char *bytes;
};

#define INTEGER(whole) ((struct value){ .type = VALUE_INTEGER, .number = (whole) })
#define TEXT(text) ((struct value){ .type = VALUE_TEXT, .number = -1, .bytes = (text) })
#define BLOB(start, size) ((struct value){ .type = VALUE_BLOB, .number = (size), .bytes = (start) })
#define VALUES(...)                                                                                \
    (struct value[]){ __VA_ARGS__ }, sizeof((struct value[]){ __VA_ARGS__ }) / sizeof(struct value)
#define NO_VALUES NULL, 0

/* Takes path over. Close it even after a failure. On a full disk it opens for reading only. */
void database_open(struct database *database, char *path, bool creates);
/* With tidies, which needs the write lock, it first moves the WAL into the file. */
void database_close(struct database *database, bool tidies);
/* False, with error filled, if anything failed since the last check. */
bool database_check(struct database *database, struct error *error);

/* sql must be a constant: its address is the key of the cache. */
sqlite3_stmt *database_query(struct database *database, const char *sql, const struct value *values,
                             size_t count);
/* Moves to the next row. At the end it resets the query; stop earlier with sqlite3_reset. */
bool database_next(struct database *database, sqlite3_stmt *query);
void database_run(struct database *database, const char *sql, const struct value *values,
                  size_t count);
/* The first column of the first row. */
int64_t database_integer(struct database *database, int64_t fallback, const char *sql,
                         const struct value *values, size_t count);
/* Several statements, not cached. */
void database_script(struct database *database, const char *sql);
const char *column_text(sqlite3_stmt *query, int column);

void database_begin(struct database *database);
/* Commits, or after a failure rolls back. */
bool database_end(struct database *database, struct error *error);
void database_sync(struct database *database);
