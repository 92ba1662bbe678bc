/* What clients ask of a run's executor. A prompt is open from its RECORD_PROMPT_OPENED until its
 * RECORD_PROMPT_CLOSED or a request that decides it, whichever is stored first.
 *
 * So that a person who was told "approved" is never overruled, an executor that may close a prompt
 * itself (a timeout, a cancel) calls store_begin and applies the pending requests first. */
#pragma once

#include "weir/store/store.h"

/* These numbers are stored: add new ones at the end. */
enum request_type {
    REQUEST_APPROVE = 1,
    REQUEST_REJECT,
    REQUEST_ANSWER,
    REQUEST_CANCEL,
    REQUEST_PAUSE,
    REQUEST_RESUME,
};

struct request {
    int64_t id; /* Given by the store, in order. */
    enum request_type type;
    int32_t prompt;   /* The number in "p1"; 0 for a request that decides none. */
    const char *text; /* The note or the answer; may be NULL, as may detail. */
    const char *who;
    int64_t time_ms;
    const struct json *detail;
};

struct request_list {
    VECTOR_OF(struct request);
};

/* What a request that decides a prompt makes of it. */
enum prompt_outcome request_outcome(enum request_type type);
const char *prompt_kind_name(enum prompt_kind kind);
/* "approved", "timed out" and so on. */
const char *prompt_outcome_words(enum prompt_outcome outcome);
/* False unless the prompt is open, with the error that store_request would give. */
bool store_check_prompt(struct store *store, int32_t number, struct error *error);

/* Stores the request and closes its prompt in a transaction of its own, and syncs. A prompt that is
 * not open gives ERROR_CONFLICT, saying who decided it, how and when. A request to steer
 * replaces an unread one of its type, and a cancel an unread resume. The caller wakes the executor.
 */
bool store_request(struct store *store, const struct request *request, struct error *error);
/* Adds the requests not yet finished, oldest first, with their parts in arena. */
bool store_read_requests(struct store *store, struct arena *arena, struct request_list *requests,
                         struct error *error);
/* Whether the last request to steer the run was to pause it. */
bool store_was_told_to_pause(struct store *store);
/* For the executor, in the transaction that records the request's effect. It erases the text, which
 * may hold a secret that only the executor knows. */
void store_finish_request(struct store *store, int64_t request_id);
