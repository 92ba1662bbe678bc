/* The variables that a task adds to its workflow's environment. */
#pragma once

#include "tasks.h"

/* Sets INPUT_<NAME> in the object for each of a scope's inputs. */
void step_env_add_inputs(struct json *variables, const struct json *inputs);
/* What says which task this is, with its inputs and item, for the caller to free. If the workspace
 * cannot be made, error is filled and the rest is still there. */
struct json *step_env_variables(struct hosted_task *hosted, struct error *error);
/* Adds every line for a process: those, the state and inputs files, extra (or NULL), and last the
 * config's env. */
void step_env_build(struct hosted_task *hosted, const struct json *extra, struct text_list *lines,
                    struct error *error);
/* The config's cwd, else fallback, else the workflow's folder. For the caller to free. */
char *step_folder(const struct workflow *workflow, const struct json *config, const char *fallback);
