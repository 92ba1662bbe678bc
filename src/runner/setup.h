/* What a run is set up with: its workflow, variables and secrets, and the documents that let a
 * later executor set it up the same way, or tell that it cannot. */
#pragma once

#include "environment.h"
#include "weir/base/mask.h"
#include "weir/model/kind.h"
#include "weir/runner/run.h"

/* A zeroed one is empty. It must not move. */
struct setup {
    struct workflow *workflow;
    bool owns_workflow;
    struct environment *environment;
    struct mask mask;
    struct need_list needs;
    struct json *secrets;  /* Label to value. */
    struct json *settings; /* "jobs", "on_prompt", "earlier_run", "from_node", and the hashes. */
    struct arena arena;
};

/* For a new run. Borrows the request's workflow. */
void setup_create(struct setup *setup, const struct run_request *request);
/* For a stored run, with only the variables that its first executor had. */
bool setup_restore(struct setup *setup, struct store *store, struct error *error);
void setup_free(struct setup *setup);

/* Stores a new run's documents. */
void setup_store(struct setup *setup, struct store *store, const struct json *inputs);
/* Adds a sentence for each difference from what was stored. */
bool setup_list_changes(struct setup *setup, struct store *store, struct text_list *sentences,
                        struct error *error);
/* Stores the variables and the machine's boot as they are now. */
void setup_accept_changes(struct setup *setup, struct store *store);
void setup_list_changed_files(const struct json *settings, const struct workflow *workflow,
                              struct text_list *paths);
