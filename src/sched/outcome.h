/* From what an attempt gave to what is recorded: the state it writes, fail_when, the message of a
 * failure, and the end of the visit. */
#pragma once

#include "run.h"

/* It owns its members. */
struct outcome {
    struct facts facts;
    struct message_list outputs, history;
    struct json *changes; /* A list, as state_apply_changes takes. */
    struct json *memo, *audit;
    struct payload *failure_message;
    struct usage usage;
    int64_t retry_at_ms;
    bool is_final;       /* Not to be retried. */
    bool is_unallowable; /* A fault in the workflow, which allow_failure does not cover. */
    bool is_fatal;       /* No edge is tried. */
    bool is_reused;
};

/* Leaves the result empty. */
struct outcome outcome_of_result(struct task_result *result);
/* text is its one output; NULL gives none. */
struct outcome outcome_of_status(enum node_status status, const char *text);
/* A final failure. Clears the error. */
struct outcome outcome_of_error(struct error *error);
/* Takes the outputs over. */
void outcome_set_outputs(struct outcome *outcome, struct message_list *outputs);
void outcome_clear(struct outcome *outcome);

/* The steps after an attempt, in order. attempt may be NULL. Each may turn it into a failure. */
void outcome_store_results(struct visit *visit, struct outcome *outcome);
void outcome_test(struct visit *visit, struct attempt *attempt, struct outcome *outcome);
void outcome_compose_failure(struct visit *visit, struct attempt *attempt, struct outcome *outcome);
/* Completes the record from the outcome, emits it after its messages, and clears the outcome. */
void outcome_emit(struct visit *visit, struct outcome *outcome, struct record record);

/* Each ends the visit, and clears what it is given. */
void outcome_end(struct visit *visit, struct outcome *outcome);
void outcome_end_as(struct visit *visit, enum node_status status, const char *text);
void outcome_end_with_error(struct visit *visit, struct error *error);

/* Whether a failure that allow_failure covers goes on as ordinary output. */
bool node_passes_failure_on(const struct node *node);
