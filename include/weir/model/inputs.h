/* The values of a workflow's inputs. */
#pragma once

#include "weir/model/workflow.h"

/* An object with a value for each input, for the caller to free: the given one, else the default.
 * Given text is read as the input's type. Reports each that is missing, mistaken or unknown. */
struct json *inputs_resolve(const struct workflow *workflow, const struct json *given,
                            struct problems *problems);
