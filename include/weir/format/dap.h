/* Writing a workflow for DAP. workflow_load reads DAP's bundles. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/model/workflow.h"

/* Appends the pipeline-export/2 bundle of a root that has no errors. False, with an error added for
 * each thing that DAP cannot express and each literal credential; a warning names what DAP does a
 * little differently. */
bool dap_export(struct buffer *out, const struct workflow *root, struct problems *problems);
