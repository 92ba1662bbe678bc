/* All the runs: listing, finding, the inbox and pruning. To hear of changes, see store/watch.h. */
#pragma once

#include "weir/client/view.h"
#include "weir/store/index.h"

/* Adds every run, newest first, with its texts in arena. A run whose executor has died is put in
 * order first, so each status is true. */
bool runs_list(struct arena *arena, struct run_entries *entries, struct error *error);
/* The name of its status, or "unreadable". */
const char *run_entry_status(const struct run_entry *entry);
/* wanted is an id, a unique prefix of one, or "last". */
bool runs_find(const char *wanted, struct run_id *id, struct error *error);
/* The view of that run, or NULL. */
struct run_view *runs_open(const char *wanted, struct error *error);

struct inbox_entry {
    struct run_header run;
    int32_t prompt;
    enum prompt_kind kind;
    const char *node, *text;
    const struct json *options;
    int64_t opened_ms, deadline_ms;
};

struct inbox {
    VECTOR_OF(struct inbox_entry);
};

/* Adds every open prompt of every run, oldest first, with its texts in arena. */
bool inbox_list(struct arena *arena, struct inbox *inbox, struct error *error);

struct prune_rule {
    int64_t older_than_ms; /* Since it ended. */
    size_t keep;           /* The newest runs stay, whatever their age. */
    bool takes_damaged;
};

/* Adds the runs that the rule would delete: never one that has not ended. See index_remove_run. */
bool prune_plan(struct arena *arena, struct prune_rule rule, struct run_entries *doomed,
                struct error *error);
