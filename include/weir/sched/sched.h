/* The scheduler: events in, records and effects out. It reads no clock and changes nothing outside
 * itself, and its state follows from its records alone, so the same events give the same run and
 * the stored records restore it.
 *
 * After each step the caller stores all the records, in one transaction (which may span steps),
 * then performs the effects in order. Outcomes come back as later events, never within a step. */
#pragma once

#include "weir/model/records.h"
#include "weir/model/workflow.h"

struct sched;
struct reuse;

typedef void record_fn(void *context, const struct record *record);
typedef void item_status_fn(void *context, int32_t item, enum node_status status,
                            const char *error);

/* What the scheduler may read. Each but variable may be NULL if the run never needs it. */
struct sched_reader {
    void *context;
    /* As ${name} in that workflow; borrowed, and NULL if unset. */
    const char *(*variable)(void *context, const struct workflow *workflow, const char *name);
    /* The path of the workspace that a scope works in; borrowed, and NULL on failure. */
    const char *(*workspace)(void *context, int32_t scope, struct error *error);
    /* Hands each stored record to each, from the first, with secrets put back. */
    bool (*journal)(void *context, record_fn *each, void *each_context, struct error *error);
    /* Hands over the stored status of each item of the visit that has one. */
    bool (*item_statuses)(void *context, int32_t visit, item_status_fn *each, void *each_context,
                          struct error *error);
    /* An item of an opened fan-out, for the caller to free. Asked for in rising order, except after
     * a restore or resume. */
    struct json *(*item)(void *context, int32_t visit, int32_t item, struct error *error);
    /* For rerun: fills result, and returns true, if that visit of the earlier run had an item with
     * this value which succeeded and exited 0. */
    bool (*earlier_item)(void *context, int32_t earlier_visit, int32_t item,
                         const struct json *value, struct task_result *result);
    /* Whether the node's kind brings its own items, as a dataset does, without `each`. */
    bool (*has_own_items)(void *context, const struct node *node);
};

/* All of it is borrowed for the scheduler's life. */
struct sched_options {
    const struct workflow *workflow; /* Free of errors. */
    const char *run_id;
    int jobs; /* Most tasks at once, of the kinds that take a job slot. */
    struct sched_reader reader;
    struct reuse *reuse;     /* NULL unless this is a rerun. */
    bool was_paused;         /* For a restore: a pause leaves no record while work is running. */
    const struct mask *mask; /* Optional: the secrets, for texts that are shortened. */
};

enum effect_type {
    EFFECT_START_TASK,  /* Answer with EVENT_TASK_ENDED. */
    EFFECT_CANCEL_TASK, /* Stop a task, call or opening of items; its event must still follow. */
    /* Run edge_call_kind as a task, with the given config and inputs, for an edge of the node.
     * Answer with EVENT_TASK_ENDED. */
    EFFECT_CALL,
    /* Copy and count the items: list, else the file at path, else the kind's own. After a restore
     * or resume the copy may exist: then keep it. Answer with EVENT_ITEMS_OPENED. */
    EFFECT_OPEN_ITEMS,
    /* Answer with EVENT_TASK_ENDED, whose one output is a JSON list with, for each item, its data,
     * else its output without trailing newlines, or null if it did not succeed. */
    EFFECT_COLLECT_ITEMS,
    EFFECT_WAKE,   /* Answer with EVENT_WAKE and this task, no sooner than time_ms. */
    EFFECT_ANSWER, /* To the task's EVENT_TASK_ASKED: text, or NULL if it was withdrawn. */
};

struct effect {
    enum effect_type type;
    struct task_id task;
    const struct workflow *workflow;
    const struct node *node;
    /* These four are valid until the event that answers the effect. */
    const struct message_list *inputs;
    const struct json *item, *memo;
    const struct json *config;
    /* These two belong to the output. */
    struct json *list;
    char *text; /* The answer; or the path of the items, relative to the workflow's folder. */
    int64_t time_ms;
    int32_t prompt; /* EFFECT_ANSWER: the number of the prompt that it closes. */
};

/* Steps append to it. A zeroed one is empty. */
struct sched_output {
    VECTOR(struct record) records;
    VECTOR(struct effect) effects;
};

/* Empties it for the next step. */
void sched_output_clear(struct sched_output *output);
void sched_output_free(struct sched_output *output);

enum event_type {
    EVENT_TASK_ENDED,     /* task, result. */
    EVENT_TASK_ASKED,     /* task, text: a running task has a question, and lends its job slot. */
    EVENT_VISIT_QUEUED,   /* task, is_queued: only for the record. */
    EVENT_ITEMS_OPENED,   /* task, items; or a failed result. */
    EVENT_PROMPT_DECIDED, /* prompt, outcome, who, text. Ignored unless the prompt is open. */
    EVENT_WAKE,           /* task. One that is no longer needed is ignored. */
    EVENT_PAUSE,
    EVENT_CANCEL, /* While finally nodes run, it stops those. */
};

struct event {
    enum event_type type;
    int64_t time_ms;
    struct task_id task;
    struct task_result *result; /* Taken over, and left empty. */
    int32_t prompt;
    enum prompt_outcome outcome;
    const char *who, *text;
    bool is_queued;
    struct {
        int32_t count;
        int32_t parallel, max_failures; /* 0: as the node says. */
    } items;
};

struct sched *sched_new(const struct sched_options *options);
void sched_free(struct sched *sched);

/* What a new run is given; all borrowed, and each may be NULL. */
struct sched_start {
    const struct json *inputs; /* Checked, with the defaults filled in. */
    const struct json *state;  /* Laid over the workflow's own. */
    struct payload *input;
    /* To try one top-level node: it alone runs, behind its gate. With reuse it sees the earlier
     * run's nodes and state, and without input gets the messages that it got there. */
    const struct node *only;
};

/* Whether the workflow's state_keys accept this --state. */
bool sched_check_state(const struct workflow *workflow, const struct json *state,
                       struct error *error);
/* A scheduler's first call is one of these two. */
void sched_start(struct sched *sched, const struct sched_start *start, int64_t time_ms,
                 struct sched_output *output);
/* Reads the journal, marks what was in flight as unknown, and goes on with whatever can, unless
 * the run was paused or has ended. Open prompts stay open. */
bool sched_restore(struct sched *sched, int64_t time_ms, struct sched_output *output,
                   struct error *error);

void sched_step(struct sched *sched, const struct event *event, struct sched_output *output);

struct sched_resume {
    /* NULL-ended or NULL. Node ids; inside subgraphs, as in "outer/inner" or just "outer". */
    const char *const *retry, *const *skip;
    bool retries_all_unknown;
};

/* Ends a pause; tries again, or skips, the named visits that are unknown; and in a failed run tries
 * every failed visit again unless it is skipped. Every record so far must be stored. False, with
 * nothing changed, if the run is over for good, a name is wrong, an unknown visit is left unnamed,
 * or a failure edge has acted. */
bool sched_resume(struct sched *sched, const struct sched_resume *resume, int64_t time_ms,
                  struct sched_output *output, struct error *error);

/* That of the last RECORD_RUN_STATUS. */
enum run_status sched_status(const struct sched *sched);
/* Whether the run is over or was stopped, and needs nobody's word to get to its end. */
bool sched_is_winding_up(const struct sched *sched);

/* The rest is for a task that has started and not ended, or for a visit at its gate. */

/* Its node's config with variables and templates expanded, for the caller to free. */
struct json *sched_config(struct sched *sched, struct task_id task, struct error *error);
/* NULL once the visit is over. */
const struct node *sched_node(const struct sched *sched, struct task_id task);
/* The nearest scope around it whose subgraph node has `workspace: own`, else 0. */
int32_t sched_workspace_scope(const struct sched *sched, struct task_id task);
/* Appends a folder path, such as "3/1-0/", that each visit to a subgraph node gives its scope, one
 * for each item of `each`. Scope 0 has none. */
void sched_write_scope_place(struct buffer *out, const struct sched *sched, int32_t id);
/* Its messages, and the inputs of its scope. */
const struct message_list *sched_messages(struct sched *sched, struct task_id task);
const struct json *sched_inputs(const struct sched *sched, struct task_id task);
const struct workflow *sched_workflow(const struct sched *sched, struct task_id task);
/* The item of the nearest subgraph around it that runs for one, or NULL. *index gets its place. */
const struct json *sched_outer_item(struct sched *sched, struct task_id task, int32_t *index,
                                    struct error *error);
/* The state that it sees, live. Subgraphs share the run's, except that one which runs for an item
 * or unit has a copy. *owner, if given, gets the status that its RECORD_STATE_CHANGED carry. */
const struct json *sched_state(const struct sched *sched, struct task_id task, int32_t *owner);
