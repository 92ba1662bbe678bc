/* A run, as the scheduler's own files see it.
 *
 * Each file has two halves. Its *_apply functions take a record and change the state; they decide
 * nothing, and ignore a record that does not fit. Its *_advance functions look at the state and
 * emit the next records and effects; they may be called at any time, and put nothing in the state
 * that a restore would need. Members marked "live" belong to this executor alone. */
#pragma once

#include <uthash.h>

#include "weir/base/text.h"
#include "weir/model/graph.h"
#include "weir/model/kind.h"
#include "weir/sched/sched.h"

#include "origins.h"
#include "queue.h"

struct usage {
    int64_t input_tokens, output_tokens;
    double cost_usd;
};

/* Live. */
struct slots {
    int used, limit;      /* A limit of 0 is none. */
    VECTOR(int32_t) line; /* The visits that wait for one. */
    size_t first_in_line;
};

/* What expressions can read of an outcome. It owns its members. */
struct facts {
    enum node_status status;
    struct payload *output;
    struct json *data;
    bool data_is_known; /* Otherwise the output is yet to be parsed. */
    bool data_is_own;   /* Not parsed from the output. */
    bool timed_out;
    int32_t exit_code;
    char *error, *error_output;
};

/* A visit that failed, and the item of the visit around it that it ran for. */
struct failure {
    int32_t visit, item;
    char *path;
    bool was_acted_on; /* It fired an edge to a node. */
};

struct failures {
    VECTOR_OF(struct failure);
};

struct node_run {
    const struct node *node;
    struct turn *turn;   /* In the innermost frame that has been entered. */
    struct visit *visit; /* NULL between visits. */
    struct queue queue;
    struct facts facts;              /* Of its last visit. */
    struct payload *last_output;     /* Of any visit. */
    struct message_list all_outputs; /* Only where the scope's opener wants them. */
    struct json *memo;
    struct failures failures; /* What resume would try again for its last visit. */
    int32_t visit_count, last_visit;
    bool has_start_trigger, failure_is_allowed, led_on;
};

struct edge_run {
    struct origins *cut_by, *handles;
    int streak;
    bool is_fired;
    bool is_fresh;                 /* Fired by a visit that was not reused. */
    bool fires_now, is_capped_now; /* While its source's edges are tried. */
};

enum turn_phase { TURN_BLOCKED, TURN_DUE, TURN_ACTIVE, TURN_DONE };

/* The place of one part in a frame. */
struct turn {
    struct frame *frame;
    const struct graph_part *part;
    enum turn_phase phase;
    int32_t blockers;
    struct frame *loops; /* One for each head that this loop has had. */
};

/* The top level of a scope, or a loop with a given head, in its current pass. */
struct frame {
    struct scope *scope;
    struct turn *owner; /* NULL at the top. */
    struct frame *next;
    const struct graph_level *level;
    const struct pass *pass;
    struct turn *turns;
    size_t first_open; /* Every turn before it is done. */
    int32_t break_depth;
    bool head_was_skipped;
};

enum attempt_phase {
    ATTEMPT_RUNNING,
    ATTEMPT_RETURNED, /* Its prompt or scope is over. */
    ATTEMPT_DELAYED,
    ATTEMPT_LOST,
};

struct attempt {
    struct task_id id;
    struct visit *visit;
    enum attempt_phase phase;
    int64_t retry_at_ms;
    int32_t earlier_tries;               /* Those before a resume, which retry does not count. */
    int32_t child_scope, prompt;         /* 0 if it has none. prompt is its latest question. */
    struct message_list inputs, outputs; /* Those of a unit. */
    struct json *item;                   /* Live, as are the next three. */
    int32_t open_questions;
    bool is_dispatched, is_busy;
    UT_hash_handle hh;
};

struct firing {
    const struct edge *edge;
    struct message message;
};

/* How far the edges of an ended visit have been tried. */
struct route_progress {
    size_t message, edge;
    bool any_fired, conditional_fired; /* For this message. */
    VECTOR(struct firing) firings;
    /* Live: what a call for this edge is given, and what its condition read. */
    struct message_list call_inputs;
    struct json *call_config, *operands;
};

enum visit_phase { VISIT_OPEN, VISIT_WORKING, VISIT_ROUTING, VISIT_CLOSED };

/* What a visit awaits from the runner, other than its attempts. Live. */
enum errand {
    ERRAND_NONE,
    ERRAND_ITEMS,
    ERRAND_RESULTS,
    ERRAND_CONDITION,
    ERRAND_PROCESSOR,
    ERRAND_NEXT_STEP
};

struct visit {
    int32_t id;
    struct scope *scope;
    struct node_run *run;
    enum visit_phase phase;
    struct origins *handles;
    int32_t gate_prompt; /* 0 unless it is open. */
    bool is_approved, is_lost, is_to_be_skipped;
    bool has_fresh_cause, is_reused;
    bool passes_failure_on;   /* It failed, and its message goes on as ordinary output. */
    struct attempt *attempts; /* By item. */
    struct fanout *fanout;
    struct message_list outputs, history;
    struct failures inner_failures;
    int32_t last_opened_item; /* The highest that has had a scope. */
    struct route_progress route;
    /* The rest is live. */
    VECTOR(int32_t) due_retries; /* Items. */
    struct json *written_paths;
    enum errand errand;
    const struct slots *awaited_slots;
    bool is_winding_down;
};

struct prompt {
    struct task_id task;
    enum prompt_kind kind;
    int64_t deadline_ms;
    int32_t earlier; /* The question that its attempt opened before it, or 0. */
    bool is_open;
};

struct verdict {
    enum run_status status; /* RUN_RUNNING while there is none. */
    char *error;
};

struct scope {
    int32_t id;
    struct sched *sched;
    struct arena arena;
    const struct workflow *workflow;
    struct graph *graph;
    struct visit *opener; /* NULL for scope 0. */
    int32_t opener_item;
    const struct node *only; /* The node that is tried alone, or NULL. */
    struct json *inputs;
    struct state *state;
    const struct site *site;
    struct node_run *nodes;
    struct edge_run *edges;
    struct frame *top;
    size_t finally_count; /* Those whose turn has come. */
    struct verdict stop, verdict;
    bool is_stopping, is_judged, is_ended;
    bool owns_state, keeps_all_outputs, ran_anything;
    int visits_since_gate;
    struct slots slots;
    struct usage usage;
    int64_t opened_at_active_ms;
    const char *reuse_key; /* NULL where nothing is reused. */
};

/* Something to look at again: a turn, a frame whose pass is over, a visit or, with none of these,
 * the scope itself. */
struct reminder {
    int32_t scope, visit;
    struct turn *turn;
    struct frame *frame;
};

struct sched {
    struct sched_options options;
    struct map graphs; /* By the address of their workflow. */
    /* By number; NULL once over. */
    VECTOR(struct scope *) scopes;
    VECTOR(struct visit *) visits;
    VECTOR(struct prompt) prompts;
    struct json *given_state;
    enum run_status status;
    bool is_paused;
    int64_t active_ms, last_record_ms; /* Time spent running, up to that record. */
    size_t delayed_count, lost_count;

    /* The rest is live. */
    struct sched_output *output; /* NULL while restoring. */
    size_t step_start;           /* How many records the output held when this step began. */
    int64_t now_ms;
    VECTOR(struct reminder) agenda;
    VECTOR(int32_t) dozing_scopes;
    struct slots slots;
    size_t agenda_next, busy_count;
    struct arena retired; /* Frees what has ended, once nothing is in the middle of using it. */
};

/* Stamps the record, applies it, and hands it to the output, which takes over body and detail. */
void sched_emit(struct sched *sched, struct record record);
void sched_apply(struct sched *sched, const struct record *record);
/* Fills in the workflow and node from the visit, which may be NULL. */
void sched_request(struct sched *sched, const struct visit *visit, struct effect effect);
void sched_remind(struct sched *sched, struct reminder reminder);
/* Between these two a step may emit. sched_finish works through the agenda. */
void sched_begin(struct sched *sched, int64_t time_ms, struct sched_output *output);
void sched_finish(struct sched *sched);
/* Records the status; if the run has ended, with its output and error. */
void sched_report(struct sched *sched, enum run_status status);
void sched_unpause(struct sched *sched);
/* Back to how sched_new left it. */
void sched_reset(struct sched *sched);
int64_t sched_active_ms(const struct sched *sched);

/* NULL if there is none, or it is over. */
struct scope *scope_find(const struct sched *sched, int32_t id);
struct visit *visit_find(const struct sched *sched, int32_t id);
struct attempt *attempt_find(const struct visit *visit, int32_t item);
/* The node that a record's scope and subject name, or NULL. */
struct node_run *node_run_find(const struct sched *sched, const struct record *record);
