/* The run's work on the cluster: its launcher, and which visits are only waiting for a job. */
#pragma once

#include "tasks.h"

struct cluster *cluster_new(void);
void cluster_free(struct executor *executor);
/* Returns once the run has no job left. No task may be on the cluster. */
void cluster_leave(struct executor *executor);

/* Fills the placement of a task whose placement.runs_on is set. Remove it before it is freed. */
void cluster_add_task(struct hosted_task *hosted);
void cluster_remove_task(struct hosted_task *hosted);
