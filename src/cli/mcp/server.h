/* An MCP server on stdin and stdout. Calls run side by side, and replies come as they finish. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"
#include "weir/os/loop.h"

struct served_call {
    struct server *server;
    const struct served_tool *tool;
    struct loop *loop;
    struct json *request;
    const struct json *arguments;
    void *work; /* The tool's own. */
};

struct served_tool {
    struct json *listing; /* As tools/list gives it. */
    void *context;
    /* Ends, at once or later, with served_call_reply. */
    void (*start)(struct served_call *call);
    /* Stops the work without a reply. */
    void (*cancel)(struct served_call *call);
};

struct served_tools {
    VECTOR_OF(struct served_tool);
};

/* Serves until stdin ends and every call has its reply. */
void server_run(struct loop *loop, const struct served_tools *tools);

/* Both free the call. The first takes value over and sends it as JSON text. */
void served_call_reply(struct served_call *call, struct json *value, bool is_error);
void served_call_fail(struct served_call *call, const char *reason);

/* A listing whose schema has no properties yet. */
struct json *listing_new(const char *name, const char *description);
/* Returns the property's schema. type and description may be NULL. */
struct json *listing_add_property(struct json *listing, const char *name, const char *type,
                                  const char *description, bool is_required);

/* Each adds a tool that lives as long as the arena. */
bool run_code_tool_add(struct served_tools *tools, struct arena *arena, struct loop *loop,
                       struct error *error);
bool workflow_tool_add(struct served_tools *tools, struct arena *arena, const char *path,
                       bool is_trusted, struct problems *problems);
