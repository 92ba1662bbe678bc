/* The run's own copy of its workflow, with secrets cut out. It is stored as one text, so that a
 * large one is parsed only by its own loader. */
#pragma once

#include "weir/base/mask.h"
#include "weir/model/workflow.h"
#include "weir/store/store.h"

#define WORKFLOW_DOCUMENT "workflow"

/* secrets is as secrets_find gives it. */
void stored_workflow_put(struct store *store, const struct workflow *workflow,
                         const struct json *secrets);
/* Each is for workflow_free; NULL on failure, and for a NULL document. */
struct workflow *stored_workflow_load(const struct json *document, struct error *error);
struct workflow *stored_workflow_load_restored(const struct json *document, const struct mask *mask,
                                               struct error *error);
