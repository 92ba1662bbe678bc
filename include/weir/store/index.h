/* The list of runs. It is only a cache of their headers: stores keep it current, and whatever is
 * missing, stale or damaged in it is read again from the run folders. */
#pragma once

#include "weir/store/store.h"

struct run_entry {
    struct run_header header;
    const char *damage; /* Why the run cannot be read, else NULL. Then only the id and time hold. */
    bool is_ruined;     /* For good: not by a newer weir, a full disk or a lack of rights. */
    bool has_executor;
};

struct run_entries {
    VECTOR_OF(struct run_entry);
};

/* Adds every run, newest first, with its texts in arena. */
bool index_list(struct arena *arena, struct run_entries *entries, struct error *error);
/* Deletes a run's folder. ERROR_CONFLICT unless it has ended or is damaged. */
bool index_remove_run(const char *run_id, struct error *error);
