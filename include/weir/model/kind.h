/* A node type: its fields, what it needs from the world, and how it runs. Code outside nodes/ is
 * handed the registry and never tests a kind's name. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/model/workflow.h"

struct task;

enum need_type {
    NEED_HOST_CODE,   /* Runs code on the host; name says what, for the trust question. */
    NEED_NETWORK,     /* name is the address, as written; detail a variable that replaces it. */
    NEED_PROGRAM,     /* A name on PATH, or a path. */
    NEED_FILE,        /* Read from the workflow's folder, and carried in a bundle. */
    NEED_DATA_FILE,   /* Read at run time, perhaps made by an earlier step; never bundled. */
    NEED_OUTPUT_FILE, /* Written. */
    NEED_VARIABLE,    /* Read by name at run time, and secret. */
    NEED_PYTHON,      /* name is the interpreter, or NULL for the default. */
    NEED_CALLABLE,    /* name is "module:attribute"; detail is the interpreter, or NULL. */
    NEED_PRICE, /* name is a model that costs money; detail is set if the node has a budget. */
    NEED_UNSUPPORTED, /* name is a message: always an error, or a warning if is_optional. */
};

/* name and detail are as written, so they may hold ${NAME} or a template. */
struct need {
    enum need_type type;
    const char *name, *detail;
    struct source_pos pos;
    bool is_optional; /* Its absence is no problem. */
    /* Filled by workflow_needs. Paths start at this workflow's folder; node is NULL for an edge. */
    const struct workflow *workflow;
    const struct node *node;
};

struct need_list {
    struct arena *arena; /* For texts that a kind makes up. */
    VECTOR_OF(struct need);
};

enum kind_mode {
    KIND_TASK,     /* The runner calls start. */
    KIND_QUESTION, /* The scheduler opens a prompt; the answer is the output. */
    KIND_SCOPE,    /* The scheduler runs node->subgraph: config's "path" or "workflow". */
};

struct node_kind {
    const char *name, *summary;
    const struct field *fields;
    size_t field_count;
    enum kind_mode mode;
    bool takes_job_slot;     /* Counts against --jobs. */
    bool keeps_conversation; /* Without a stated context_window, its queue keeps everything. */
    bool keeps_memo;         /* Each item needs the memo of the last, so they run one at a time. */
    bool can_run_remotely;   /* Accepts runs_on. */

    /* A few words for the node's box, such as "$ make check". The config may be incomplete. */
    void (*describe)(const struct node *node, struct buffer *out);
    /* Optional, without I/O: the rules between fields that the table cannot state. */
    void (*validate)(const struct node *node, struct problems *problems);
    /* Optional: feeds readiness, trust and bundles. */
    void (*needs)(const struct workflow *workflow, const struct node *node,
                  struct need_list *needs);
    /* Optional, once trusted: readiness that has to ask the world. config has ${NAME} expanded. */
    void (*probe)(const struct workflow *workflow, const struct node *node,
                  const struct json *config, struct problems *problems);

    /* Never blocks. It ends, at once or later, with exactly one task->host->finish. */
    void (*start)(struct task *task);
    /* Stops the work; finish must still follow, once nothing is left running. May be NULL for a
     * kind that finishes within start. */
    void (*cancel)(struct task *task);
    /* Optional: for a kind that can fan out by itself. See model/task.h. */
    const struct kind_items *items;
};

struct kind_registry {
    const struct node_kind *const *kinds;
    size_t count;
};

/* NULL if there is none. */
const struct node_kind *kind_find(const struct kind_registry *registry, const char *name);
/* Appends what a root and its subgraphs need: what the kinds declare, each's file, srun for
 * runs_on, and the edges' processors. */
void workflow_needs(const struct workflow *root, struct need_list *needs);
