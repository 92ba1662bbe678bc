/* The values of a workflow's inputs. */
#pragma once

#include "weir/model/workflow.h"

/* The inputs, typed and with defaults, for the caller to free. given (or NULL) maps names to texts
 * as typed, or to values of the input's type. Adds a problem for each input that is unknown,
 * missing or of the wrong type. A given file is looked for from folder and becomes an absolute
 * path; if folder is NULL, no file is looked at. */
struct json *inputs_resolve(const struct workflow *workflow, const struct json *given,
                            const char *folder, struct problems *problems);
