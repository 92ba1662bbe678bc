/* The builder: a tree in weir's own structure becomes a workflow. */
#pragma once

#include "weir/model/kind.h"

/* Reports every mistake and always returns a workflow, without its path, folders and subgraphs,
 * and with a name only if the tree states one. */
struct workflow *native_build(struct arena *arena, struct tree *source,
                              const struct kind_registry *kinds, struct problems *problems);

/* Fills the workflow's inputs from their typed map. */
void native_build_inputs(struct workflow *workflow, const struct json *typed,
                         struct problems *problems);
