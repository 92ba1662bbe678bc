/* What lies behind a run view, shared by the files of this layer. */
#pragma once

#include "weir/client/view.h"

struct view_source {
    struct store *store;
    struct arena arena;
    struct workflow *workflow;
    struct json *state;
    enum run_status stored_status;
    bool is_abandoned;        /* It has no executor, so nothing in it is running. */
    bool has_stranded_visits; /* That left some in flight. */
    bool has_resumed;         /* Since the last fold_finish. */
    VECTOR(struct scope_view *) scopes_by_id;
    VECTOR(struct visit_view *) visits_by_id;
    VECTOR(struct visit_view *) live_fan_outs;
};

/* parent is NULL for the top level. */
const struct scope_view *fold_add_scope(struct run_view *view, int32_t id,
                                        const struct visit_view *parent, int32_t item);
bool fold_new_records(struct run_view *view, struct error *error);
/* Closes the prompt of that number. Without a sequence, it is a request that awaits its record. */
void fold_decision(struct run_view *view, const struct prompt_view *decided);
/* Brings up to date what follows from many records at once. */
bool fold_finish(struct run_view *view, bool is_abandoned, struct error *error);

/* One stored record, for record_clear. It stays zeroed if sequence is 0. */
bool view_read_record(const struct run_view *view, int64_t sequence, struct record *record,
                      struct error *error);
#define LARGEST_WHOLE_OUTPUT MEGABYTE

/* Stored things as they may be shown; NULL stays NULL. A payload is for payload_release, and one
 * that is still a file must be read through client/details.h. */
const char *shown_text(struct arena *arena, const char *stored);
const struct json *shown_json(struct arena *arena, const struct json *stored);
struct payload *shown_payload(struct payload *stored);
/* The data of a record that ends a visit, for the caller to free, or NULL. */
struct json *shown_data(const struct record *record);
