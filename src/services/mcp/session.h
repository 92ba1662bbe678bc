/* What the MCP client and its two transports share. */
#pragma once

#include <sys/queue.h>

#include "weir/services/http.h"
#include "weir/services/jsonrpc.h"
#include "weir/services/mcp.h"

struct mcp_transport {
    /* May report a failure at once. A notification's call is settled once it is delivered. */
    void (*send)(struct mcp_client *client, struct mcp_call *call);
    /* Optional: the call is about to be freed. */
    void (*forget)(struct mcp_call *call);
    void (*close)(struct mcp_client *client);
};

extern const struct mcp_transport mcp_stdio_transport, mcp_http_transport;

struct mcp_call {
    struct mcp_client *client;
    TAILQ_ENTRY(mcp_call) link;
    struct json *message, *result;
    struct json *tools; /* Those listed so far; NULL for other calls. */
    struct error error;
    bool is_sent, is_settled, was_resent;
    int64_t timeout_ms;
    struct loop_timer *timer;
    void *exchange; /* The transport's. */
    mcp_done_fn *done;
    void *context;
};

struct mcp_client {
    struct loop *loop;
    struct watchdog *watchdog;
    struct json *address;
    const struct mcp_transport *transport;
    void *connection; /* The transport's. */
    enum { MCP_CLOSED, MCP_OPENING, MCP_READY } state;
    const char *version;
    char *refusal; /* Of the handshake, while the stateless revision is being tried. */
    int64_t last_id;
    TAILQ_HEAD(, mcp_call) calls;
};

bool session_is_stateless(const struct mcp_client *client);
void session_receive(struct mcp_client *client, const struct json *message);
/* Fails every open call; the next one connects again. */
void session_break(struct mcp_client *client, const char *why);
/* The server has forgotten the session: opens another and sends the call again. */
void session_reopen(struct mcp_client *client, struct mcp_call *call);
/* The first outcome stands. call_succeed takes result over. */
void call_succeed(struct mcp_call *call, struct json *result);
void call_fail(struct mcp_call *call, enum error_code code, const char *why);
