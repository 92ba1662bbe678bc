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
/* Succeeded, failed, rejected or cancelled. */
bool run_status_is_final(enum run_status status);

/* Whether outer is this path, as in "deploy/test", or that of a subgraph node around it. */
bool node_path_covers(const char *outer, const char *path);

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
    int32_t exit_code;           /* NO_EXIT_CODE if no process exited. */
    struct message_list outputs; /* Usually one. A failed attempt gives what it wrote. */
    char *error_output;          /* The end of stderr. */
    struct json *data;           /* NULL: the last output parsed, if it is JSON. */
    struct json *state_changes;  /* Top-level keys to replace; extensions is merged. */
    struct json *memo;           /* Handed to the node's next visit in this scope; NULL keeps it. */
    struct message_list history; /* Joins the node's own queue in place of outputs. */
    struct json *audit;          /* For the record only. */
    int64_t input_tokens, output_tokens;
    double cost_usd;
};

#define TASK_RESULT_EMPTY ((struct task_result){ .exit_code = NO_EXIT_CODE })

void task_result_clear(struct task_result *result);

/* These numbers are stored: add new ones at the end. A plain visit is VISIT_STARTED, VISIT_ENDED
 * and an EDGE_DECIDED for each edge. Quoted words are keys of the detail, each absent where it does
 * not apply. Every record has task.scope; those about a visit have task.visit. Unless said
 * otherwise, the subject is the index of the node in its scope's workflow. */
enum record_type {
    /* status: enum run_status, on each change. A final one has the run's output as its body, and
     * "error". Only resume follows a final one. */
    RECORD_RUN_STATUS = 1,
    /* The first record of a run, and of each run of a subgraph. subject: the new scope. task: the
     * attempt that opened it, whose node's subgraph is its workflow. "inputs". For scope 0 also
     * "state" (as it starts), "given_state", "only" (the index of a node that is tried alone), and
     * a body if there was an --input; for an item's scope the body is the item. */
    RECORD_SCOPE_OPENED,
    /* Nothing more starts in the scope but its finally nodes. status: RUN_CANCELLED, or RUN_FAILED
     * with "error" (a budget, max_visits). */
    RECORD_SCOPE_STOPPED,
    /* All but the finally nodes are done. status: enum run_status so far; "error". */
    RECORD_SCOPE_JUDGED,
    /* As SCOPE_JUDGED, after the finally nodes. */
    RECORD_SCOPE_ENDED,
    /* subject: the loop's head; status: the number of the pass, from 1. */
    RECORD_PASS_STARTED,
    /* subject: the loop's head; status: enum loop_end. */
    RECORD_LOOP_ENDED,
    /* The node's turn came and it did not run. status: enum skip_reason. "node": the id of the
     * failed or rejected node (SKIP_CUT_OFF), or of a source that did not fire (SKIP_JOIN_ALL).
     * A node that had a visit before keeps that visit's status. */
    RECORD_NODE_SKIPPED,
    /* A visit that does not start at once. status: NODE_WAITING for a gate, whose prompt follows,
     * else NODE_PENDING. It does not count as a visit yet. */
    RECORD_VISIT_OPENED,
    /* The node runs, and its count of visits goes up. task.attempt is 1 if its first attempt
     * starts with this record, and 0 if items or units follow. */
    RECORD_VISIT_STARTED,
    /* A further attempt, or one at a unit of a dynamic edge (task.item). */
    RECORD_ATTEMPT_STARTED,
    /* An attempt that does not end its visit: one at a unit, or one with "retry_at_ms". status,
     * body and detail as VISIT_ENDED. */
    RECORD_ATTEMPT_ENDED,
    /* Comes just before the end of a visit or attempt, for each output but the last, and with
     * "history": true for each message of its history. body, "role", "keep", "fixed_role". */
    RECORD_MESSAGE,
    /* status: NODE_SUCCEEDED, FAILED, REJECTED, CANCELLED, or SKIPPED (by resume --skip). body: the
     * output; NULL if there is no message. "data" (if absent: the output parsed, see record_data),
     * "exit_code", "error", "timed_out", "allowed" (by allow_failure), "fatal" (no edge is tried),
     * "message" (what travels, if not the body), "role", "keep", "fixed_role", "memo", "audit",
     * "reused" (from an earlier run), "input_tokens", "output_tokens", "cost_usd". The last three
     * add up over VISIT_ENDED, ATTEMPT_ENDED and ITEM_SPENT. */
    RECORD_VISIT_ENDED,
    /* Its executor died with the visit in flight: the node is NODE_UNKNOWN. */
    RECORD_VISIT_LOST,
    /* The user resumed a visit that was NODE_FAILED or NODE_UNKNOWN (the status). It goes on under
     * its old number, or with "skip" ends at once. Nodes that it cut off are pending again. */
    RECORD_VISIT_RESUMED,
    /* subject: the edge. status: enum edge_verdict. task.item: which of the visit's messages.
     * "operands": as expr_test gives them. body: the message, if a processor changed it. */
    RECORD_EDGE_DECIDED,
    /* subject: the node that wrote, or -1. status: whose state: 0 for the run's, else a scope that
     * has its own copy. "changes": see state_apply_changes. "same": paths that were written with
     * the value they had. "cause": "result", "save", "failure", "set" or "edge". */
    RECORD_STATE_CHANGED,
    /* subject: the prompt's number, from 1; its id is "p" and that number. status: enum
     * prompt_kind. "node" (the id; inside subgraphs, as in "outer/inner"), "text", "options",
     * "deadline_ms". body: the messages that the node has got, shortened if very long. The runner
     * adds "shown" to a gate's: what will run. */
    RECORD_PROMPT_OPENED,
    /* subject: the prompt's number. status: enum prompt_outcome. "who", "text" (note or answer). */
    RECORD_PROMPT_CLOSED,
    /* A fan-out knows its items. status: their number. "parallel", "max_failures". */
    RECORD_ITEMS_OPENED,
    /* These two belong in the table of items, not in the journal. ITEM_ENDED is as VISIT_ENDED; its
     * status may also be NODE_UNKNOWN, or NODE_PENDING for one that will be tried again. */
    RECORD_ITEM_STARTED,
    RECORD_ITEM_ENDED,
    /* Comes just before the end of an item that has used tokens or money, and carries those. */
    RECORD_ITEM_SPENT,
    /* status: 1 while all of a running visit's work waits for a cluster's job, then 0. */
    RECORD_VISIT_QUEUED,
};

enum loop_end { LOOP_FINISHED, LOOP_BROKEN, LOOP_AT_MAX_PASSES };

enum skip_reason {
    SKIP_NOT_TRIGGERED, /* No edge into it fired. */
    SKIP_JOIN_ALL,
    SKIP_CUT_OFF,
    SKIP_LOOP_BROKEN, /* A break ended its loop first. */
    SKIP_STOPPED,     /* By SCOPE_STOPPED. */
};

enum edge_verdict {
    EDGE_FIRED,
    EDGE_OTHER_OUTCOME, /* Its `on` is for another outcome. */
    EDGE_FALSE,         /* Its condition; for `else`, an earlier one fired. */
    EDGE_AT_MAX,
    EDGE_NOT_FIRST, /* route: first, and an earlier edge fired. */
    EDGE_DROPPED,   /* By its processor. */
    /* "error". The visit counts as NODE_FAILED with that error from here on, and its earlier
     * decisions are void. If it had not failed before, its edges are tried again. */
    EDGE_ERROR,
};

enum prompt_kind { PROMPT_GATE, PROMPT_QUESTION };

enum prompt_outcome {
    PROMPT_APPROVED,
    PROMPT_REJECTED,
    PROMPT_ANSWERED,
    PROMPT_TIMED_OUT,
    PROMPT_WITHDRAWN, /* Its task or run was stopped. */
};

/* One row of the journal. body and detail may be NULL. */
struct record {
    enum record_type type;
    int64_t sequence; /* From 1; given by the store. */
    int64_t time_ms;
    struct task_id task;
    int32_t subject;
    int32_t status;
    struct payload *body;
    struct json *detail;
};

/* Releases the body and the detail. */
void record_clear(struct record *record);
/* The data of an ended visit, attempt or item, for the caller to free; NULL if it has none. */
struct json *record_data(const struct record *record);

/* Applies a list of {"path": ["a", "b"], "value": V}, making objects along each path. */
void state_apply_changes(struct json *state, const struct json *changes);
/* A path is a JSON list of keys. NULL if nothing is there. */
const struct json *state_get_path(const struct json *state, const struct json *path);
/* Copies value, making objects along the path. */
void state_put_path(struct json *state, const struct json *path, const struct json *value);
