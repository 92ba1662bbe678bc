/* The tasks in flight, and the host that serves them. A task's processes, calls, children and
 * questions are its parts; it is over only when all of them are. */
#pragma once

#include "capture.h"
#include "weir/services/launcher.h"

struct hosted_task {
    struct task task; /* First, so that a kind's pointer leads back here. */
    struct executor *executor;
    const struct node_kind *kind;
    struct placement placement;
    struct text_list memory_files; /* The paths of those that it has been lent. */
    struct part *as_part;          /* Of its parent; NULL if the scheduler started it. */
    VECTOR(struct part *) parts;
    struct mask_stream logs[LOG_NOTE + 1];
    struct capture output; /* Zeroed until add_output. */
    struct arena arena;
    struct task_result result;
    bool is_finished, is_cancelled, is_queued;
};

struct part {
    struct hosted_task *owner;
    void (*cancel)(struct part *part); /* part_end must follow, at once or later. */
    void *work;
    struct hosted_task *child; /* If the part is one. */
    task_done_fn *done;
    void *context;
    int32_t prompt; /* Of a question, once it is open. */
    bool is_over, is_cancelled;
    struct task_result result;
};

struct hosted_task *task_hosted(struct task *task);
/* Adds the bytes to the capture and to the log, which shares the file of a large one. */
void hosted_take_stdout(struct hosted_task *hosted, struct capture *capture, const char *bytes,
                        size_t size);
struct part *part_new(struct task *task, task_done_fn *done, void *context);
/* Takes over result; done gets it in tasks_deliver. */
void part_end(struct part *part, struct task_result *result);
/* Ends it with a failure, and clears the error. */
void part_fail(struct part *part, struct error *error);
/* Makes result a failure with the error's text and place, and clears the error. */
void result_fail(struct task_result *result, struct error *error);

struct tasks *tasks_new(void);
void tasks_free(struct executor *executor);

/* The task of an effect, with its config expanded; NULL on failure. Start it, or discard it. */
struct hosted_task *tasks_prepare(struct executor *executor, const struct effect *effect,
                                  struct error *error);
void tasks_discard(struct hosted_task *hosted);
/* Prepares the task and calls start, or ends it as failed. */
void tasks_run(struct executor *executor, const struct effect *effect,
               void (*start)(struct task *task));

/* Call before performing a turn's effects: a task that they also cancel is then never started. */
void tasks_note_cancels(struct executor *executor);
void tasks_start(struct executor *executor, const struct effect *effect);
void tasks_cancel(struct executor *executor, struct task_id id);
/* NULL unless it is running. */
struct hosted_task *tasks_find(const struct executor *executor, struct task_id id);

bool tasks_are_busy(const struct executor *executor);
/* Whether parts have ended, and calling back their tasks. */
bool tasks_have_news(const struct executor *executor);
void tasks_deliver(struct executor *executor);
bool tasks_have_services(const struct executor *executor);
/* Destroys the shared services; they are created again if needed. */
void tasks_end_services(struct executor *executor);
