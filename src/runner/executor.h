/* The process that carries out one run. Each turn it hands the scheduler what has happened, commits
 * the records, and only then performs the effects: so a start is stored before its process exists,
 * and a result before any successor starts. */
#pragma once

#include "setup.h"
#include "weir/model/task.h"
#include "weir/sched/sched.h"

#define DEFAULT_JOBS 32

struct queued_event {
    struct event event;
    struct task_result result;
    char *text;
};

struct executor {
    struct run_id id;
    char *folder; /* The run's. */
    struct setup setup;
    struct loop *loop;
    struct watchdog *watchdog;
    struct store *store;
    struct sched *sched;

    VECTOR(struct queued_event) events;
    struct sched_output output;
    size_t stored_count; /* Of output's records. */
    struct loop_watch *wake_watch;
    int64_t sync_due_ms;
    struct loop_timer *sync_timer;
    bool is_woken, may_have_prompts, must_sync, has_reported;
    bool is_winding_up;   /* It found the run on its way to its end. */
    struct error refusal; /* Of a request, for the report. */

    /* Each of these belongs to the file of its name. */
    struct tasks *tasks;
    struct alarm *alarms;
    struct step_files *step_files;
    struct python_pool *python_pool;
    struct cluster *cluster;
    struct items *items;
    VECTOR(struct announcement *) announcements;
    struct json *changed_files; /* Shared by the gates of one turn; else NULL. */
    struct map workspaces;
    struct rerun *rerun; /* NULL unless this is one. */
};

/* Runs in the forked process, to the end, and returns its exit status. */
int executor_run_new(const struct run_request *request, struct run_id id);

/* Queues an event for the next turn. Takes over its result and copies its text. */
void executor_post(struct executor *executor, struct event event);
/* Abandons the run if the error, which may be empty, is the disk's. That is no fault of a step, so
 * it must not be retried, allowed or answered with a rollback. */
void executor_check_disk(struct executor *executor, struct error *error);
/* Adds a line of weir's own to a task's log. */
void executor_note(struct executor *executor, struct task_id task, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* For executor_start.c. */

/* Stores the records that the scheduler has made since the last call. */
void executor_store_records(struct executor *executor);
/* Applies the pending requests, in the open transaction. */
void executor_take_requests(struct executor *executor);
/* Tells whoever started this executor how that went; error may be empty. */
void executor_report(struct executor *executor, const struct error *error);
/* Runs turns until the run has ended or cannot go on. */
void executor_work(struct executor *executor);
