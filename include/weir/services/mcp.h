/* A client of one MCP server, over stdio or streamable HTTP. It connects on first use, and again
 * after the server has gone. */
#pragma once

#include "weir/base/json.h"
#include "weir/os/loop.h"

struct mcp_client;
struct mcp_call;
struct watchdog;

/* address is copied: {url, headers} or {argv, env, folder}, where env lists NAME=VALUE lines. */
struct mcp_client *mcp_client_new(struct loop *loop, struct watchdog *watchdog,
                                  const struct json *address);
/* Ends the session or the server, which may take a moment. Open calls do not call back. */
void mcp_client_free(struct mcp_client *client);

/* result is NULL on failure. Both are freed when this returns; so is the call. */
typedef void mcp_done_fn(void *context, const struct json *result, const struct error *error);

/* Each calls done once, never within this call. The first gives the list of every tool. */
struct mcp_call *mcp_list_tools(struct mcp_client *client, int64_t timeout_ms, mcp_done_fn *done,
                                void *context);
struct mcp_call *mcp_call_tool(struct mcp_client *client, const char *name,
                               const struct json *arguments, int64_t timeout_ms, mcp_done_fn *done,
                               void *context);
/* Tells the server, and frees the call without calling back. Takes NULL. */
void mcp_cancel(struct mcp_call *call);

/* The text of a tool's result, with other content named, for the caller to free. */
char *mcp_result_text(const struct json *result);

/* The name as MCP and model providers take a tool's: at most 64 letters, digits, "_" and "-". */
const char *mcp_tool_name(struct arena *arena, const char *name);
