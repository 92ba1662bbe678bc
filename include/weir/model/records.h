/* The record of a run: an ordered journal of facts. The scheduler makes them, the store keeps
 * them, clients fold them into what they show, and a new executor restores itself from them
 * without deciding anything again. */
#pragma once

#include "weir/base/json.h"
#include "weir/model/message.h"

enum run_status {
    RUN_RUNNING,
    RUN_WAITING,
    RUN_PAUSED,
    RUN_INTERRUPTED,
    RUN_SUCCEEDED,
    RUN_FAILED,
    RUN_REJECTED,
    RUN_CANCELLED,
};

enum node_status {
    NODE_PENDING,
    NODE_WAITING,
    NODE_RUNNING,
    NODE_SUCCEEDED,
    NODE_FAILED,
    NODE_REJECTED,
    NODE_SKIPPED,
    NODE_CANCELLED,
    NODE_UNKNOWN,
};

const char *run_status_name(enum run_status status);
const char *node_status_name(enum node_status status);

#define NO_ITEM (-1)
#define NO_EXIT_CODE INT32_MIN

/* One attempt at one visit, or at one item of it. */
struct task_id {
    int32_t scope;   /* 0 is the top level; each run of a subgraph opens another. */
    int32_t visit;   /* From 1, unique in the run. */
    int32_t item;    /* From 0, or NO_ITEM. */
    int32_t attempt; /* From 1. */
};

/* What one attempt gave. It owns everything in it. */
struct task_result {
    bool failed;
    bool is_final; /* Trying again cannot help. */
    bool timed_out;
    char *error;
    int32_t exit_code;            /* NO_EXIT_CODE if no process exited. */
    struct message_list outputs;  /* Usually one. A failed attempt gives what it wrote. */
    char *error_output;           /* The end of stderr. */
    struct json *data;            /* NULL: the last output parsed, if it is JSON. */
    struct json *state_changes;   /* Top-level keys to replace; extensions is merged. */
    struct json *memo;            /* Handed to the node's next visit in this scope; NULL keeps it. */
    struct message_list history;  /* Joins the node's own queue in place of outputs. */
    struct json *audit;           /* For the record only. */
    int64_t input_tokens, output_tokens;
    double cost_usd;
};

#define TASK_RESULT_EMPTY ((struct task_result){ .exit_code = NO_EXIT_CODE })

void task_result_clear(struct task_result *result);

/* These numbers are stored: add new ones at the end. */
enum record_type {
    RECORD_RUN_STATUS = 1,
    RECORD_SCOPE_OPENED,
    RECORD_VISIT_OPENED,
    RECORD_ATTEMPT_STARTED,
    RECORD_ATTEMPT_ENDED,
    RECORD_VISIT_ENDED,
    RECORD_NODE_SKIPPED,
    RECORD_EDGE_DECIDED,
    RECORD_STATE_CHANGED,
    RECORD_PROMPT_OPENED,
    RECORD_PROMPT_CLOSED,
};

/* One row of the journal; each type uses some of the members. */
struct record {
    enum record_type type;
    int64_t sequence; /* From 1; given by the store. */
    int64_t time_ms;
    struct task_id task;
    int32_t subject; /* The index of a node or edge in its scope's workflow. */
    int32_t status;
    struct payload *body;
    struct json *detail;
};
