/* Another type of node as a tool. source is {type, name, description, parameters, config}. */
#pragma once

#include "tool.h"

/* The schema for a source that gives none: one text, named input. For the caller to free. */
struct json *node_tool_schema(void);
void node_tool_start(struct tool_call *call, const struct json *source);

void node_tool_validate(const struct node *node, const struct json *source, struct source_pos pos,
                        struct problems *problems);
void node_tool_needs(const struct workflow *workflow, const struct node *node,
                     const struct json *source, struct source_pos pos, struct need_list *needs);
