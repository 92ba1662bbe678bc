/* What a rerun, or the try of one node, takes from an earlier run. */
#pragma once

#include "executor.h"

/* Sets executor->rerun, if its settings name an earlier run. */
bool rerun_open(struct executor *executor, struct error *error);

/* Each of the rest does nothing if the run is no rerun. */
void rerun_free(struct rerun *rerun);
struct reuse *rerun_reuse(const struct rerun *rerun);
/* Gives start the earlier run's input and initial state, unless it has its own. */
void rerun_fill_start(const struct rerun *rerun, struct sched_start *start);
bool rerun_copy_workspace(struct executor *executor, struct error *error);
/* As sched_reader.earlier_item, with the executor as context. */
bool rerun_earlier_item(void *context, int32_t earlier_visit, int32_t item,
                        const struct json *value, struct task_result *result);
