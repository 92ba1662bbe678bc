/* A run as clients see it, folded from its records and brought up to date incrementally. Reading it
 * never runs the scheduler. Everything is read-only, and pointers into it stay valid until it is
 * closed, except state, output and the items of vectors, which a refresh may replace.
 * Secrets read as ***. Texts are anyone's: pass them through base/ansi.h before a terminal.
 *
 * To follow a run, call run_view_refresh from a store_watch_run (store/watch.h). */
#pragma once

#include "weir/model/workflow.h"
#include "weir/store/items.h"

struct visit_view {
    int32_t id;     /* As in struct task_id. */
    int32_t number; /* From 1, among its node's visits. */
    const struct scope_view *scope;
    const struct node *node;
    const struct visit_view *previous; /* Its node's visit before, or NULL. */
    const struct scope_view *inner;    /* The last scope that it opened, or NULL. */
    enum node_status status;
    int32_t attempts, exit_code;
    int64_t opened_ms, started_ms, ended_ms; /* 0: not yet. A gate lies between the first two. */
    int64_t tokens;
    double cost_usd;
    bool is_fan_out;
    bool is_queued; /* It is NODE_RUNNING, but all of its work waits for a cluster's job. */
    struct item_counts items;
    const char *error; /* Or NULL. */
    bool is_reused, failure_is_allowed;

    /* The rest is for this layer. */
    int64_t first_sequence, last_sequence; /* Its records lie between these. */
    int64_t result_sequence;               /* 0 until it has ended. */
    enum node_status stored_status;
    int32_t attempts_in_flight, open_prompts;
};

struct node_view {
    enum node_status status;
    int32_t visits;                /* The times it ran. */
    const struct visit_view *last; /* Or NULL. */
    int64_t busy_ms, tokens;       /* Of its ended visits together, as is cost_usd. */
    double cost_usd;
    int64_t skip_sequence;         /* Of its last RECORD_NODE_SKIPPED, or 0. */
    const struct node *cut_off_by; /* The failed or rejected node behind that skip, or NULL. */
    int64_t resume_sequence;       /* Of its last RECORD_VISIT_RESUMED, or 0. */
};

struct edge_view {
    int32_t fired;          /* How often. */
    bool last_fired;        /* Its last decision. */
    int64_t sequence;       /* Of that decision; 0 if it was never tried. */
    int64_t fired_sequence; /* Of the last decision that fired it, or 0. */
};

struct scope_view {
    int32_t id;
    const struct workflow *workflow;
    const struct visit_view *parent; /* NULL at the top level. */
    int32_t item;                    /* Of the parent's fan-out, or NO_ITEM. */
    struct node_view *nodes;         /* By node->index. */
    struct edge_view *edges;         /* By edge->index. */
};

struct prompt_view {
    int32_t number; /* "p1" is 1. */
    enum prompt_kind kind;
    const struct visit_view *visit;
    const char *node; /* As run_view_node_path gives it. */
    const char *text;
    const struct json *options;     /* A list of texts, or NULL. */
    int64_t opened_ms, deadline_ms; /* 0: no timeout. */
    int64_t sequence;
    enum prompt_outcome outcome;
    const char *who,
        *note; /* Once closed; either may be NULL. The note of a question answers it. */
    int64_t closed_ms;
};

struct run_view {
    struct run_header header; /* With the status as it is now. */
    bool has_executor;
    bool has_requests; /* Some that no executor has taken up yet. */
    const struct workflow *workflow;
    const struct json *inputs, *state;
    struct payload *output; /* See output_read. NULL until there is one, as is error. */
    const char *error;
    int64_t tokens;
    double cost_usd;
    const struct scope_view *top;
    VECTOR(struct visit_view *) visits;   /* In the order they opened. */
    VECTOR(struct prompt_view *) prompts; /* Closed ones too. */
    VECTOR(struct prompt_view *) open_prompts;
    int64_t sequence; /* Of the last record taken in. */
    struct view_source *source;
};

/* A run whose executor has died is put in order, here and in each refresh. */
struct run_view *run_view_open(const char *run_id, struct error *error);
/* Takes NULL. */
void run_view_close(struct run_view *view);
/* Takes in what has happened since; cheap if nothing has. */
bool run_view_refresh(struct run_view *view, struct error *error);
/* How many decimals to show a cost with, so that a small one is not 0.00. */
int cost_decimals(double usd);
/* From its start to its end, or to now_ms. */
int64_t run_elapsed_ms(const struct run_header *header, int64_t now_ms);

/* NULL if there is none. */
const struct visit_view *run_view_visit(const struct run_view *view, int32_t visit_id);
/* As node_status_name, but "queued" if visit, which may be NULL, is. */
const char *visit_status_name(const struct visit_view *visit, enum node_status status);
/* "deploy", or "release/deploy" within a subgraph. For the caller to free. */
char *run_view_node_path(const struct scope_view *scope, const struct node *node);

struct node_place {
    const struct scope_view *scope;
    const struct node *node;
};

/* The reverse, taking each subgraph's last scope. The error suggests the nearest name. */
bool run_view_find_node(const struct run_view *view, const char *path, struct node_place *place,
                        struct error *error);
/* The same for a node alone, whose subgraph need not have run. NULL if there is none. */
const struct node *run_view_find_declared_node(const struct run_view *view, const char *path,
                                               struct error *error);
/* Whether the task is a visit of that node, or lies within one: a filter for logs. */
bool run_view_task_is_of(const struct run_view *view, struct task_id task, const struct node *node);
