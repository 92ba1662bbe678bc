/* Starting executors, and reading what they keep beside a run's records. Whatever an executor
 * stores has its secrets cut out: show it through base/mask.h. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/workflow.h"
#include "weir/store/store.h"

/* main() hands `weir EXECUTOR_COMMAND RUN_ID` to executor_main. */
#define EXECUTOR_COMMAND "--executor"
int executor_main(const char *run_id);

/* Any pointer but workflow and inputs may be NULL. */
struct run_request {
    struct workflow *workflow; /* Ready and without errors. A bundle is unpacked into the run. */
    bool is_trusted;
    const struct json *inputs; /* From inputs_resolve. */
    const char *input;         /* For the start nodes. */
    size_t input_size;
    const struct json *state; /* Replaces these keys of the initial state. */
    int jobs;                 /* 0: the default. */
    const char *on_prompt;    /* A shell command. */
    /* A rerun: reuses that run's results upstream of from_node, else all that succeeded. Its input
     * and initial state hold unless others are given. */
    const char *earlier_run, *from_node;
    /* A try: this node alone. With earlier_run it sees that run's results and state, and unless
     * input is given it gets what it got there. */
    const char *only_node;
};

/* Forks the executor of a new run and returns once the run is stored. Refuses with
 * ERROR_UNTRUSTED, or with ERROR_CONFLICT for `overlap: refuse`. */
bool runner_start(const struct run_request *request, struct run_id *id, struct error *error);

/* After store_request: wakes the run's executor, or starts one and returns once that has acted on
 * the requests. If variables have changed, a new executor acts only on a cancel or on a resume that
 * accepts the changes, and otherwise leaves the run interrupted.
 *
 * The detail of a REQUEST_RESUME is {"retry": [visit ids], "skip": [visit ids],
 * "accepts_changes": bool}; each key is optional. */
bool runner_wake(struct store *store, struct error *error);
/* For a run found without its executor: kills any step that the watchdog did not. */
void runner_end_abandoned_steps(const struct store *store);

/* The run's workflow, for workflow_free, and its inputs, for json_free. NULL on failure. */
struct workflow *runner_read_workflow(struct store *store, struct error *error);
struct json *runner_read_inputs(struct store *store, struct error *error);
/* Adds a sentence for each variable that an executor started from here would find changed or
 * missing, and one if the machine has restarted in mid-run. */
bool runner_list_changes(struct store *store, struct text_list *sentences, struct error *error);
/* Adds the workflow's files that have changed, gone or appeared since the run began. */
bool runner_list_changed_files(struct store *store, const struct workflow *workflow,
                               struct text_list *paths, struct error *error);
/* Whether the user trusted the run's workflow when it was started, if only for that run. */
bool runner_was_trusted(struct store *store);
/* A request's text without those of the run's secrets that are set here, for the caller to free;
 * the executor puts them back. NULL stays NULL. */
char *runner_cut_secrets(struct store *store, const char *text);
