/* One attempt at a node, as its kind sees it, and the services that the runner lends it. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/kind.h"
#include "weir/model/records.h"
#include "weir/os/loop.h"

struct placement;
struct watchdog;

enum log_stream { LOG_STDOUT, LOG_STDERR, LOG_NOTE };

/* Everything is borrowed, and valid until finish. Secrets are in clear here; the runner cuts them
 * out of whatever is logged or stored. */
struct task {
    struct task_id id;
    const struct workflow *workflow; /* The scope's. */
    const struct node *node;
    const struct json *config; /* With variables and templates expanded. */
    struct message_list inputs;
    const struct json *item;  /* NULL outside a fan-out. */
    const struct json *state; /* Live: read it within start. */
    const struct json *memo;  /* From the node's last visit, or NULL. */
    const char *run_id;
    const char *folder;      /* The workflow's. */
    int jobs;                /* As given with --jobs; 0 if it was not. */
    const struct mask *mask; /* For what a kind shortens or stores by itself. */
    struct loop *loop;
    struct watchdog *watchdog; /* For process_start. It outlives every shared service. */
    const struct task_host *host;
    void *work; /* The kind's own. */
};

/* Something that the tasks of one executor share, such as a connection pool or a warm worker. */
struct shared_service {
    void *(*create)(struct loop *loop);
    void (*destroy)(void *service);
};

/* Takes over result. */
typedef void task_done_fn(void *context, struct task_result *result);

/* A process that the runner starts for a task, here or where runs_on says: it gets the run's
 * environment and the config's env, cwd and timeout_seconds, and its output is logged. */
struct task_process {
    const char *const *argv;
    /* Optional: a text that is put in a file, whose path replaces the NULL that ends argv and is
     * followed by script_arguments. */
    const char *script;
    const char *script_path;                   /* NULL: a place of the runner's choosing. */
    const char *const *script_arguments;       /* May be NULL. */
    const char *default_folder;                /* NULL: the workflow's. */
    const struct json *env;                    /* Further variables, or NULL. */
    const struct message_list *stdin_messages; /* NULL: the task's item, else its inputs. */
    const char *encoding;                      /* Of its streams; NULL leaves the bytes alone. */
    const char *missing_text; /* Optional: the error if there is no such program. */
    int64_t timeout_ms;       /* Above 0, in place of the config's. */
    bool is_quiet;            /* Keep stdout out of the log. */
    /* Optional: sees stdout as it comes, with the context that run_process was given. */
    void (*on_stdout)(void *context, const char *bytes, size_t size);
};

enum python_call_type {
    /* fn(state, config) for callable "module:attribute"; arguments is the config. */
    PYTHON_STEP,
    /* Calls the function named callable, found in path. A parameter named _context gets the
     * workspace and the node's id. The result's data is the returned value, and its output is that
     * value as text: a string bare, anything else as JSON. With named arguments it is a model's
     * tool: a value other than a dict goes through str(), and so does an exception. */
    PYTHON_FUNCTION,
    /* The result's data lists the public functions in path, each as {"name", "module",
     * "description", "parameters"}, the last a JSON Schema made from its signature. */
    PYTHON_DESCRIBE,
};

/* A call in a warm Python worker. What it prints is logged; the task's config gives interpreter,
 * env and cwd if it has them. */
struct python_call {
    enum python_call_type type;
    const char *path; /* A .py file, or a folder of them; from the workflow's folder. */
    const char *callable;
    const struct json *arguments; /* An object is passed by keyword, a list by position. */
    int64_t timeout_ms;           /* 0: none. */
    /* For PYTHON_STEP, each optional: a key under which config holds the state too, and an object
     * of further keys for the state argument. */
    const char *state_param;
    const struct json *extra_state;
};

/* Borrowed. data and error may be NULL. */
struct item_outcome {
    int32_t index;
    const struct json *item, *data;
    enum node_status status; /* NODE_PENDING if it never started. */
    const char *error;
};

/* Returns false, with error filled, to stop. */
typedef bool item_outcome_fn(void *context, const struct item_outcome *outcome,
                             struct error *error);

struct item_plan {
    const char *path;               /* A dataset, from the workflow's folder. */
    int32_t parallel, max_failures; /* 0: as the node says. */
};

/* A fan-out without `each`. Every item is a task of the node with task->item set. */
struct kind_items {
    bool (*applies)(const struct node *node);
    /* The task lasts for this call only, and is not finished. plan comes zeroed. */
    bool (*plan)(struct task *task, struct item_plan *plan, struct error *error);
    /* Starts, as node_kind.start does, the task that gives the visit's result once its items are
     * done. It reads them with each_item. */
    void (*collect)(struct task *task);
};

struct task_host {
    /* Takes over what result holds. The task is gone when this returns. */
    void (*finish)(struct task *task, struct task_result *result);
    void (*log)(struct task *task, enum log_stream stream, const char *bytes, size_t size);
    /* Appends to an output of any size, which finish adds to the result's. */
    void (*add_output)(struct task *task, const char *bytes, size_t size);
    /* The run's code_workspace/, made on first use; NULL, with error filled, if that fails. */
    const char *(*workspace)(struct task *task, struct error *error);
    /* As ${name}: vars, the environment, then .env. NULL if unset. */
    const char *(*variable)(struct task *task, const char *name);
    /* Adds the NAME=VALUE lines that a process of this task gets. */
    void (*environment)(struct task *task, struct text_list *lines);
    /* Where runs_on sends the task, for work that does not go through run_process. */
    const struct placement *(*placement)(struct task *task);
    /* The one instance of service in this executor, created on first use. */
    void *(*service)(struct task *task, const struct shared_service *service);
    /* Streams all the items of the task's visit, in order. */
    bool (*each_item)(struct task *task, item_outcome_fn *visit, void *context,
                      struct error *error);

    /* Each of the next four calls back exactly once, never within the call. */
    void (*run_process)(struct task *task, const struct task_process *process, task_done_fn *done,
                        void *context);
    void (*call_python)(struct task *task, const struct python_call *call, task_done_fn *done,
                        void *context);
    /* Runs another kind as a part of this task, as tools do. Copies config and adds defaults. It
     * gets the task's item only if inputs is &task->inputs. */
    void (*run_child)(struct task *task, const struct node_kind *kind, const struct json *config,
                      const struct message_list *inputs, task_done_fn *done, void *context);
    /* Opens a question; the answer is the result's one output. */
    void (*ask)(struct task *task, const char *text, task_done_fn *done, void *context);
    /* Ends this task's processes, calls, children and questions; each calls back as failed. */
    void (*cancel_parts)(struct task *task);
};
