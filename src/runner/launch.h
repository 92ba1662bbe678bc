/* What the launching side and the executor both have to know. */
#pragma once

#include "weir/base/hash.h"
#include "weir/runner/run.h"

/* The word by which a run's processes are found. */
struct hash run_family(const char *run_folder);
/* False, with ERROR_CONFLICT, if the workflow refuses overlap and another run of own->path is
 * live. */
bool overlap_check(const struct workflow *workflow, const struct run_header *own,
                   struct error *error);
