#include "weir/store/requests.h"

#include "parts.h"
#include "weir/base/duration.h"
#include "weir/os/clock.h"

enum prompt_outcome request_outcome(enum request_type type)
{
    return type == REQUEST_APPROVE  ? PROMPT_APPROVED
           : type == REQUEST_REJECT ? PROMPT_REJECTED
                                    : PROMPT_ANSWERED;
}

const char *prompt_kind_name(enum prompt_kind kind)
{
    return kind == PROMPT_GATE ? "gate" : "question";
}

const char *prompt_outcome_words(enum prompt_outcome outcome)
{
    static const char *const words[] = {
        [PROMPT_APPROVED] = "approved",   [PROMPT_REJECTED] = "rejected",
        [PROMPT_ANSWERED] = "answered",   [PROMPT_TIMED_OUT] = "timed out",
        [PROMPT_WITHDRAWN] = "withdrawn",
    };
    return (size_t)outcome < COUNT_OF(words) ? words[outcome] : "closed";
}

void store_close_prompt(struct store *store, int32_t number, enum prompt_outcome outcome,
                        const char *who, int64_t time_ms)
{
    database_run(&store->database,
                 "UPDATE prompts SET outcome = ?, who = ?, closed_ms = ?"
                 " WHERE number = ? AND outcome IS NULL",
                 VALUES(INTEGER(outcome), TEXT(who), INTEGER(time_ms), INTEGER(number)));
    store->has_news = true;
}

static void prompt_fail_closed(int32_t number, sqlite3_stmt *row, struct error *error)
{
    enum prompt_outcome outcome = sqlite3_column_int(row, 0);
    const char *who = column_text(row, 1);
    error_set(error, ERROR_CONFLICT, "prompt p%d %s %s%s%s %s ago", (int)number,
              outcome == PROMPT_TIMED_OUT ? "already" : "was already",
              prompt_outcome_words(outcome), who ? " by " : "", who ? who : "",
              duration_describe(clock_wall_ms() - sqlite3_column_int64(row, 2)).text);
}

bool store_check_prompt(struct store *store, int32_t number, struct error *error)
{
    sqlite3_stmt *query = database_query(
        &store->database, "SELECT outcome, who, closed_ms FROM prompts WHERE number = ?",
        VALUES(INTEGER(number)));
    if (!database_next(&store->database, query))
        return database_check(&store->database, error) &&
               error_set(error, ERROR_NOT_FOUND, "run %s has no prompt p%d", store->id.text,
                         (int)number);
    bool is_open = sqlite3_column_type(query, 0) == SQLITE_NULL;
    if (!is_open)
        prompt_fail_closed(number, query, error);
    sqlite3_reset(query);
    return is_open;
}

/* The cancel would be applied first, and withdraw the prompt that was said to be decided. */
static bool store_check_uncancelled(struct store *store, struct error *error)
{
    const char *sql = "SELECT 1 FROM requests WHERE NOT is_finished AND type = ?";
    return !database_integer(&store->database, 0, sql, VALUES(INTEGER(REQUEST_CANCEL))) ||
           error_set(error, ERROR_CONFLICT, "run %s is being cancelled", store->id.text);
}

/* The command that left one behind has failed or died, so this is its user's last word. */
static void requests_replace_unread(struct store *store, enum request_type type)
{
    database_run(&store->database,
                 "UPDATE requests SET is_finished = 1 WHERE NOT is_finished AND type IN (?, ?)",
                 VALUES(INTEGER(type), INTEGER(type == REQUEST_CANCEL ? REQUEST_RESUME : type)));
}

static void request_insert(struct store *store, const struct request *request)
{
    if (request->prompt)
        store_close_prompt(store, request->prompt, request_outcome(request->type), request->who,
                           request->time_ms);
    else
        requests_replace_unread(store, request->type);
    struct buffer detail = { 0 };
    struct value columns[] = {
        INTEGER(request->type), INTEGER(request->prompt),
        TEXT(request->who),     INTEGER(request->time_ms),
        TEXT(request->text),    store_bind_json(request->detail, &detail),
    };
    database_run(&store->database, "INSERT INTO requests VALUES (NULL, 0, ?, ?, ?, ?, ?, ?)",
                 columns, COUNT_OF(columns));
    buffer_free(&detail);
}

bool store_request(struct store *store, const struct request *request, struct error *error)
{
    store_begin(store);
    bool is_in_time = !request->prompt || (store_check_prompt(store, request->prompt, error) &&
                                           store_check_uncancelled(store, error));
    if (is_in_time) {
        request_insert(store, request);
        /* The executor waits for this transaction, so dying just after it loses no wake-up. */
        store_wake(store);
    }
    if (!store_commit(store, error) || !is_in_time)
        return false;
    struct error cause = { 0 };
    bool is_synced = store_sync(store, &cause);
    if (!is_synced)
        error_set(error, ERROR_SYSTEM,
                  "this is recorded and stands, but may not be on the disk: %s", cause.message);
    error_clear(&cause);
    return is_synced;
}

bool store_read_requests(struct store *store, struct arena *arena, struct request_list *requests,
                         struct error *error)
{
    sqlite3_stmt *query = database_query(&store->database,
                                         "SELECT id, type, prompt, who, time_ms, text, detail"
                                         " FROM requests WHERE NOT is_finished ORDER BY id",
                                         NO_VALUES);
    while (database_next(&store->database, query)) {
        struct json *detail = store_column_json(store, query, 6);
        struct request request = {
            .id = sqlite3_column_int64(query, 0),
            .type = sqlite3_column_int(query, 1),
            .prompt = sqlite3_column_int(query, 2),
            .who = arena_text(arena, column_text(query, 3)),
            .time_ms = sqlite3_column_int64(query, 4),
            .text = arena_text(arena, column_text(query, 5)),
            .detail = detail ? json_in_arena(arena, detail) : NULL,
        };
        VECTOR_PUSH(requests, request);
    }
    return database_check(&store->database, error);
}

bool store_was_told_to_pause(struct store *store)
{
    const char *sql = "SELECT type FROM requests WHERE NOT prompt ORDER BY id DESC LIMIT 1";
    return database_integer(&store->database, 0, sql, NO_VALUES) == REQUEST_PAUSE;
}

void store_finish_request(struct store *store, int64_t request_id)
{
    store_begin(store);
    database_run(&store->database, "UPDATE requests SET is_finished = 1, text = NULL WHERE id = ?",
                 VALUES(INTEGER(request_id)));
}
