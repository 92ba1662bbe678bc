/* The functions that edges name, as conditions and as processors. */
#pragma once

#include "weir/model/kind.h"

#define PROCESSOR_UPPERCASE "uppercase_payload"
#define PROCESSOR_SAVE_AND_RUN "code_save_and_run"

/* The function that an edge's `process` names, or NULL. */
const char *edge_processor_name(const struct json *process);
/* Whether it is none of weir's own. */
bool edge_processor_is_users(const char *name);
/* As user_function_find, in the folders for each kind of function. */
char *edge_condition_find(const char *workflow_folder, const char *name);
char *edge_processor_find(const char *workflow_folder, const char *name);

void edge_add_needs(const struct workflow *workflow, const struct edge *edge,
                    struct need_list *needs);
