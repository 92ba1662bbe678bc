/* Every node type that weir has. To add one, declare it here and list it in registry.c. */
#pragma once

#include "weir/model/kind.h"

extern const struct kind_registry node_registry;

extern const struct node_kind shell_kind;
extern const struct node_kind python_kind;
extern const struct node_kind python_func_kind;
extern const struct node_kind code_sandbox_kind;
extern const struct node_kind agent_kind;
extern const struct node_kind coding_agent_kind;
extern const struct node_kind http_kind;
extern const struct node_kind github_kind;
extern const struct node_kind mcp_kind;
extern const struct node_kind human_kind;
extern const struct node_kind literal_kind;
extern const struct node_kind passthrough_kind;
extern const struct node_kind loop_counter_kind;
extern const struct node_kind loop_timer_kind;
extern const struct node_kind subgraph_kind;
