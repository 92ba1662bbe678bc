/* Finding Python, and asking it whether callables can be imported. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/workflow.h"

/* The interpreter to start, for the caller to free: the named one (or NULL), else .venv beside the
 * workflow, else the active environment, else python3. A path comes back absolute. */
char *python_choose(const struct workflow *workflow, const char *named,
                    const char *(*variable)(void *context, const char *name), void *context);

/* Imports each "module:attribute" with folder importable, and blocks meanwhile. Adds one text for
 * each to faults: what is wrong with it, or an empty one. */
void python_check_callables(const char *interpreter, const char *folder, const char *const *env,
                            const struct text_list *callables, struct text_list *faults);
