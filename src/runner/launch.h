/* What the launching side and the executor both have to know. */
#pragma once

#include "weir/base/hash.h"
#include "weir/runner/run.h"

/* For a new executor, once: tells whoever started it that it has taken up its work, or why not. */
void report_send(enum error_code code, const char *message);
/* The word by which a run's processes are found. */
struct hash run_family(const char *run_folder);
/* False, with ERROR_CONFLICT, if the workflow refuses overlap and another run of own->path is
 * live. */
bool overlap_check(const struct workflow *workflow, const struct run_header *own,
                   struct error *error);
