#include "weir/nodes/registry.h"

/* In the order in which lists offer them. */
static const struct node_kind *const kinds[] = {
    &shell_kind,        //
    &python_kind,       //
    &python_func_kind,  //
    &code_sandbox_kind, //
    &agent_kind,        //
    &coding_agent_kind, //
    &http_kind,         //
    &github_kind,       //
    &mcp_kind,          //
    &human_kind,        //
    &literal_kind,      //
    &passthrough_kind,  //
    &loop_counter_kind, //
    &loop_timer_kind,   //
    &subgraph_kind,     //
};

const struct kind_registry node_registry = { kinds, COUNT_OF(kinds) };
