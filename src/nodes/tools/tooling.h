/* The tools that an agent's config asks for. */
#pragma once

#include "tool.h"

extern const struct field tool_fields[4], tooling_fields[3];

enum wish_type {
    WISH_BUILTIN,
    WISH_FUNCTION, /* A user's function, or a module of them. */
    WISH_SERVER,   /* Every tool of an MCP server. */
    WISH_NODE,
};

struct wish {
    enum wish_type type;
    const char *prefix; /* May be NULL, as may name for a server. */
    const char *name;
    const struct builtin_tool *builtin;
    const struct json *entry;  /* May give a description and parameters. */
    const struct json *config; /* Of its tooling entry. */
};

struct wishes {
    VECTOR_OF(struct wish);
};

/* They point into config. */
void wishes_list(struct wishes *wishes, const struct json *config);
/* The name that the model sees, in the arena. */
const char *wish_tool_name(struct arena *arena, const struct wish *wish, const char *name);
/* As user_function_find, in the arena. */
const char *wish_find_function(struct arena *arena, const struct wish *wish,
                               const char *workflow_folder);

void tooling_validate(const struct node *node, struct problems *problems);
void tooling_needs(const struct workflow *workflow, const struct node *node,
                   struct need_list *needs);
