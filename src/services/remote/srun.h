/* From the settings under runs_on.slurm to srun's command line. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"

/* Adds srun and its options, and sets *limit_ms to the job's time limit, or 0. */
bool srun_command(const struct json *settings, struct text_list *argv, int64_t *limit_ms,
                  struct error *error);
/* What srun wrote to stderr as one line, for the caller to free. */
char *srun_words(const char *said);
