/* Where a step's process runs: here, or in a Slurm job. A job is weir itself, started by srun and
 * told over its stdin what to run. So one job serves many steps in turn, and Slurm sees none of
 * their commands. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"
#include "weir/os/process.h"

/* The argument that makes weir serve on a node, and what it then runs. */
#define DELEGATE_COMMAND "__delegate"
int delegate_main(void);

/* How long a place on the cluster is held for more work. */
#define LAUNCHER_LINGER_MS 250

/* The jobs of one run. */
struct launcher;

/* Takes over env, the NAME=VALUE lines for srun. */
struct launcher *launcher_new(struct loop *loop, struct watchdog *watchdog, const char *job_name,
                              struct text_list env);
/* Its work must be over. Turns the loop until the jobs have ended. */
void launcher_free(struct launcher *launcher);
/* Blocks briefly to ask the cluster about an expanded runs_on. What time may mend, such as a
 * cluster that does not answer, gives ERROR_WARNING. A missing srun is not reported. */
bool launcher_check(const struct json *runs_on, const char *const *env, struct error *error);

/* A zeroed one means here. Only launcher and context must outlive the start. */
struct placement {
    struct launcher *launcher;
    const struct json *runs_on; /* Expanded. */
    /* Optional: paths that only this machine can open. The node gets a copy in memory, which takes
     * the place of each argument or variable that is such a path. */
    const struct text_list *memory_files;
    /* The work waits for a job, or no longer does; note, or NULL, is a line for its log. Unlike the
     * other callbacks it may come within a call, and must make none. */
    void (*on_queue)(void *context, bool is_queued, const char *note);
    void *context;
};

/* A process with stdout, stderr and perhaps stdin. Each call is as its process_ namesake. On the
 * cluster the timeout counts from the start on the node, and a failure to start or a lost job comes
 * as the fault of an exit. */
struct launched;

struct launched *launched_start(struct loop *loop, const struct placement *placement,
                                const struct process_options *options, struct error *error);
bool launched_write(struct launched *launched, const void *bytes, size_t size);
void launched_close_input(struct launched *launched);
/* For a process without on_drained, which answers requests: call it on a reply on stdout, and what
 * was written to stderr before that has been handed over. */
void launched_read_stderr(struct launched *launched);
void launched_cancel(struct launched *launched);
/* Whether its job is too near its time limit to be given more work. */
bool launched_is_stale(const struct launched *launched);
