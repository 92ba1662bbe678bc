/* The files through which a step reads its script, the state and the inputs. Each lasts while a
 * task uses it. One that holds a secret never touches the disk. */
#pragma once

#include "tasks.h"

struct step_files *step_files_new(void);
void step_files_free(struct executor *executor);
void step_files_note_state_change(struct executor *executor);

/* Each gives a path that is good until the task ends, or NULL on failure. */
const char *step_files_state(struct hosted_task *hosted, struct error *error);
const char *step_files_inputs(struct hosted_task *hosted, struct error *error);
/* With a wanted path, the file is left there afterwards. */
const char *step_files_script(struct hosted_task *hosted, const char *script, const char *wanted,
                              struct error *error);
