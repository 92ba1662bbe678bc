/* Finding users' own Python functions by reading their files, without running them. */
#pragma once

#include "weir/model/kind.h"

/* The .py file that defines the function at its top level, or for "module:All" the file of that
 * name. It is looked for in the folder named by override, unless that is NULL, else in
 * functions/GROUP and functions, beside the workflow and then one folder up. The path starts at
 * the workflow's folder, and is the caller's to free; NULL if there is none. */
char *user_function_find(const char *workflow_folder, const char *group, const char *override,
                         const char *name);
/* Adds what calling a function in that file needs. */
void user_function_add_needs(struct need_list *needs, const char *file, struct source_pos pos);
