/* One run of a coding agent, with the git commands around it. */
#pragma once

#include "programs.h"
#include "weir/services/jsonrpc.h"

struct job;
typedef void job_step_fn(struct job *job);

struct job {
    struct task *task;
    const struct coding_program *program;
    struct arena arena;
    const char *request;
    struct task_result result;
    struct transcript transcript;
    struct jsonrpc_reader lines;
    bool is_cancelled;

    const char *branch; /* NULL: whatever is checked out. */
    const char *base, *start_commit;
    struct json *changes; /* In the arena. */
    /* The git command under way, and then its outcome. */
    job_step_fn *next, *after_git;
    bool git_may_fail, git_succeeded;
    const char *git_output;
    size_t git_output_size;
};

/* Frees the job. */
void job_finish(struct job *job);

/* Each calls next, perhaps at once, or fails and finishes the job. The first checks the branch
 * out; the second applies the guards, pushes, and adds what changed to the result. */
void repository_prepare(struct job *job, job_step_fn *next);
void repository_conclude(struct job *job, job_step_fn *next);
bool config_uses_git(const struct json *config);
