/* One Slurm job: an srun, and the channel to the weir that it starts on a node. */
#pragma once

#include "weir/base/text.h"
#include "weir/os/process.h"
#include "wire.h"

struct job;

struct job_options {
    const char *const *argv, *const *env; /* env and job_name must outlive the job. */
    const char *job_name;                 /* As argv gives it. */
    struct loop *loop;
    struct watchdog *watchdog;
    /* Each gets the job; none is called within a job_ call. */
    void (*on_news)(struct job *job, const char *note); /* While it is queued, and as it starts. */
    void (*on_frame)(struct job *job, const struct frame *frame);
    void (*on_gone)(struct job *job, const char *reason); /* The job is freed when this returns. */
    void *context;
};

struct job {
    struct job_options options;
    char *name;         /* "job 7 on n1"; NULL while it is queued. */
    int64_t started_ms; /* On the steady clock. */
    bool is_ending;
    struct errand *errand; /* For the owner. */

    char *number;
    int missed_beats;
    struct process *srun;
    struct wire wire;
    struct buffer said; /* On srun's stderr, since the last change of state. */
    struct loop_timer *flush_timer, *end_timer, *beat_timer;
};

struct job *job_start(const struct job_options *options, struct error *error);
/* Takes the frame over. The frames of one turn travel together. */
void job_send(struct job *job, struct frame *frame);
/* Leaves the queue, or ends what runs and gives the node back. on_gone follows. */
void job_end(struct job *job);
/* Ends it after this long, unless that is planned already or job_keep comes first. */
void job_end_after(struct job *job, int64_t delay_ms);
void job_keep(struct job *job);
