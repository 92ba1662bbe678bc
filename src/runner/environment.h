/* The variables of a run. A name is looked up in vars, then in the executor's environment, then in
 * .env; a subgraph's vars and .env lie over those of the workflow around it. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/workflow.h"

struct environment;

/* Borrows root and copies lines, which are NAME=VALUE and NULL-ended. */
struct environment *environment_new(const struct workflow *root, const char *const *lines);
/* Takes NULL. */
void environment_free(struct environment *environment);
/* Why a .env could not be read or the vars not be expanded, or NULL. */
const char *environment_fault(const struct environment *environment);

/* What these three return lasts as long as the environment. */

/* NULL if it is not set, or is a var that refers to one that is not. */
const char *environment_get(struct environment *environment, const struct workflow *workflow,
                            const char *name);
/* Every variable as NAME=VALUE: what each step of that workflow starts from. */
const struct text_list *environment_lines(struct environment *environment,
                                          const struct workflow *workflow);
/* The text with each ${NAME} replaced. NULL for NULL, and if one is not set. */
const char *environment_expand(struct environment *environment, const struct workflow *workflow,
                               const char *text);
/* As python_choose, for the caller to free. */
char *environment_python(struct environment *environment, const struct workflow *workflow,
                         const char *named);

/* Adds the workflow's lines, with the texts of the object changes (or NULL) laid over them. */
void environment_build(struct environment *environment, const struct workflow *workflow,
                       const struct json *changes, struct text_list *lines);
/* Sets each text of the object from (or NULL) in the object changes. */
void environment_add_changes(struct json *changes, const struct json *from);
/* The NAME of a NAME=VALUE line, for the caller to free. */
char *environment_line_name(const char *line);
