/* The folder that a run's scripts and tools share. */
#pragma once

#include "executor.h"

#define WORKSPACE_NAME "code_workspace"

/* That of a scope, made and filled on first use. It lasts as long as the executor; NULL on failure.
 */
const char *workspace_get(struct executor *executor, int32_t scope, struct error *error);
/* Copies in the include files of a workflow and its subgraphs. One that is there already is
 * replaced only if its source was changed after since_ms. */
bool workspace_fill(const char *workspace, const struct workflow *workflow, int64_t since_ms,
                    struct error *error);
