/* How a config names an MCP server, for the mcp kind and for an agent's tools alike. */
#pragma once

#include "service_task.h"
#include "weir/services/mcp.h"

#define MCP_SERVER_FIELDS                                                                          \
    { .key = "command", .type = FIELD_TEXT, .help = "The program of a local MCP server." },        \
        { .key = "args",                                                                           \
          .type = FIELD_TEMPLATE,                                                                  \
          .shape = FIELD_LIST,                                                                     \
          .is_argument = true,                                                                     \
          .help = "Its arguments." },                                                              \
        { .key = "env",                                                                            \
          .type = FIELD_TEMPLATE,                                                                  \
          .shape = FIELD_MAP,                                                                      \
          .help = "Its further environment variables." },                                          \
        { .key = "cwd",                                                                            \
          .type = FIELD_TEXT,                                                                      \
          .is_advanced = true,                                                                     \
          .help = "Its folder, from the workflow's." },                                            \
        { .key = "inherit_env",                                                                    \
          .type = FIELD_BOOLEAN,                                                                   \
          .is_advanced = true,                                                                     \
          .help = "False gives it only env, PATH, HOME and the like." },                           \
        { .key = "server",                                                                         \
          .alias = "url",                                                                          \
          .type = FIELD_TEXT,                                                                      \
          .help = "In place of command: the address of a streamable HTTP server." },               \
        HEADERS_FIELD, WAIT_FIELD("2m")

/* The executor's client of that server. It is started on first use and kept for the run. */
struct mcp_client *mcp_server_client(struct task *task, const struct json *config);
/* The command or the address. */
const char *mcp_server_name(const struct json *config);

void mcp_server_validate(const struct node *node, const struct json *config, struct source_pos pos,
                         struct problems *problems);
void mcp_server_needs(const struct workflow *workflow, const struct node *node,
                      const struct json *config, struct need_list *needs);
