/* How a scope came out, and its output. */
#pragma once

#include "run.h"

/* Before the finally nodes, and after them. The caller frees the error. */
struct verdict verdict_of_graph(struct scope *scope);
struct verdict verdict_at_end(const struct scope *scope);
/* The first node, by depth and place, whose last visit ended so and was not allowed to; or NULL. */
const struct node_run *verdict_find(const struct scope *scope, enum node_status status);
/* The node whose last output is the scope's, or NULL. */
const struct node_run *verdict_final_node(const struct scope *scope);
