/* The handshake, and matching replies to calls. Outcomes are delivered in a later turn, so that a
 * caller never runs inside a transport. */
#include "session.h"

#include "weir/base/duration.h"

enum { HANDSHAKE_TIMEOUT_MS = 120000, NOTICE_TIMEOUT_MS = 10000, MAX_TOOLS = 10000 };

static void call_free(struct mcp_call *call)
{
    if (call->client->transport->forget)
        call->client->transport->forget(call);
    TAILQ_REMOVE(&call->client->calls, call, link);
    loop_timer_cancel(call->timer);
    json_free(call->message);
    json_free(call->result);
    json_free(call->tools);
    error_clear(&call->error);
    free(call);
}

static void call_deliver(void *context)
{
    struct mcp_call *call = context;
    call->timer = NULL;
    if (call->done)
        call->done(call->context, call->result, &call->error);
    call_free(call);
}

void call_succeed(struct mcp_call *call, struct json *result)
{
    if (call->is_settled) {
        json_free(result);
        return;
    }
    call->is_settled = true;
    call->result = result;
    loop_timer_cancel(call->timer);
    call->timer = loop_after(call->client->loop, 0, call_deliver, call);
}

void call_fail(struct mcp_call *call, enum error_code code, const char *why)
{
    if (!call->is_settled)
        error_set(&call->error, code, "%s", why);
    call_succeed(call, NULL);
}

bool session_is_stateless(const struct mcp_client *client)
{
    return text_equal(client->version, MCP_STATELESS_VERSION);
}

static void call_send(struct mcp_call *call)
{
    struct json *params = json_get(call->message, "params");
    if (params && session_is_stateless(call->client)) {
        struct json *meta = json_set(params, "_meta", json_new_object());
        json_set_text(meta, MCP_META("protocolVersion"), MCP_STATELESS_VERSION);
        json_add(meta, MCP_META("clientCapabilities"), json_new_object());
        json_add(meta, MCP_META("clientInfo"), mcp_new_identity());
    }
    call->is_sent = true;
    call->client->transport->send(call->client, call);
}

static void call_abandon(struct mcp_call *call);

static void call_time_out(void *context)
{
    struct mcp_call *call = context;
    call->timer = NULL;
    call_abandon(call);
    char *why = text_format("timed out after %s", duration_describe(call->timeout_ms).text);
    call_fail(call, ERROR_TIMEOUT, why);
    free(why);
}

static struct mcp_call *call_new(struct mcp_client *client, struct json *message,
                                 int64_t timeout_ms, mcp_done_fn *done, void *context)
{
    struct mcp_call *call = NEW(struct mcp_call);
    *call = (struct mcp_call){
        .client = client,
        .message = message,
        .timeout_ms = timeout_ms,
        .done = done,
        .context = context,
    };
    TAILQ_INSERT_TAIL(&client->calls, call, link);
    if (timeout_ms)
        call->timer = loop_after(client->loop, timeout_ms, call_time_out, call);
    return call;
}

static void session_notify(struct mcp_client *client, struct json *message)
{
    call_send(call_new(client, message, NOTICE_TIMEOUT_MS, NULL, NULL));
}

static void call_abandon(struct mcp_call *call)
{
    if (!call->is_sent || call->is_settled || call->client->state != MCP_READY ||
        jsonrpc_type_of(call->message) != JSONRPC_REQUEST)
        return;
    struct json *params = json_new_object();
    json_set(params, "requestId", json_copy(json_get(call->message, "id")));
    session_notify(call->client, jsonrpc_new_notification("notifications/cancelled", params));
}

void mcp_cancel(struct mcp_call *call)
{
    if (!call)
        return;
    call_abandon(call);
    call_free(call);
}

void session_break(struct mcp_client *client, const char *why)
{
    client->state = MCP_CLOSED;
    for (struct mcp_call *call = TAILQ_FIRST(&client->calls); call; call = TAILQ_NEXT(call, link)) {
        /* What is left of this handshake must not disturb the next. */
        if (call->context == client)
            call->done = NULL;
        call_fail(call, ERROR_SYSTEM, why);
    }
}

static void session_become_ready(void *context, const struct json *result UNUSED,
                                 const struct error *error)
{
    struct mcp_client *client = context;
    if (error->code) {
        session_break(client, error->message);
        return;
    }
    client->state = MCP_READY;
    for (struct mcp_call *call = TAILQ_FIRST(&client->calls); call; call = TAILQ_NEXT(call, link))
        if (!call->is_sent && !call->is_settled)
            call_send(call);
}

static void session_take_discovery(void *context, const struct json *result,
                                   const struct error *error)
{
    struct mcp_client *client = context;
    if (result) {
        session_become_ready(client, result, error);
        return;
    }
    session_break(client, client->refusal);
    client->transport->close(client);
}

/* Asking in this order costs the many servers with a handshake nothing. */
static void session_try_stateless(struct mcp_client *client, const char *refusal)
{
    free(client->refusal);
    client->refusal = text_copy(refusal);
    client->version = MCP_STATELESS_VERSION;
    call_send(call_new(client,
                       jsonrpc_new_request(++client->last_id, "server/discover", json_new_object()),
                       NOTICE_TIMEOUT_MS, session_take_discovery, client));
}

static void session_take_greeting(void *context, const struct json *result,
                                  const struct error *error)
{
    struct mcp_client *client = context;
    if (error->code == ERROR_INVALID) {
        session_try_stateless(client, error->message);
        return;
    }
    const char *version = json_text(json_get(result, "protocolVersion"), "");
    int known = text_index_in(version, mcp_protocol_versions);
    if (known < 0) {
        char *why = result
                        ? text_format("the server speaks MCP \"%s\", which weir does not", version)
                        : text_copy(error->message);
        session_break(client, why);
        free(why);
        client->transport->close(client);
        return;
    }
    client->version = mcp_protocol_versions[known];
    call_send(call_new(client, jsonrpc_new_notification("notifications/initialized", NULL),
                       NOTICE_TIMEOUT_MS, session_become_ready, client));
}

static void session_open(struct mcp_client *client)
{
    client->state = MCP_OPENING;
    client->version = NULL;
    struct json *params = json_new_object();
    json_set_text(params, "protocolVersion", mcp_protocol_versions[0]);
    json_set(params, "capabilities", json_new_object());
    json_set(params, "clientInfo", mcp_new_identity());
    call_send(call_new(client, jsonrpc_new_request(++client->last_id, "initialize", params),
                       HANDSHAKE_TIMEOUT_MS, session_take_greeting, client));
}

static void session_submit(struct mcp_client *client, struct mcp_call *call)
{
    call->is_sent = false;
    if (client->state == MCP_READY)
        call_send(call);
    else if (client->state == MCP_CLOSED)
        session_open(client);
}

void session_reopen(struct mcp_client *client, struct mcp_call *call)
{
    call->was_resent = true;
    if (client->state == MCP_READY)
        client->state = MCP_CLOSED;
    session_submit(client, call);
}

static void call_take_tools(struct mcp_call *call, const struct json *page)
{
    JSON_EACH (tool, json_get(page, "tools"))
        if (json_get_text(tool, "name"))
            json_append(call->tools, json_copy(tool));
    const char *cursor = json_get_text(page, "nextCursor");
    if (text_is_blank(cursor)) {
        call_succeed(call, json_copy(call->tools));
    } else if (json_count(call->tools) > MAX_TOOLS) {
        call_fail(call, ERROR_LIMIT, "the server lists over 10,000 tools");
    } else {
        json_set_text(json_get(call->message, "params"), "cursor", cursor);
        json_set_integer(call->message, "id", ++call->client->last_id);
        call_send(call);
    }
}

static void session_take_response(struct mcp_client *client, const struct json *message)
{
    const struct json *id = json_get(message, "id"), *result = json_get(message, "result");
    for (struct mcp_call *call = TAILQ_FIRST(&client->calls); call; call = TAILQ_NEXT(call, link)) {
        if (call->is_settled || jsonrpc_type_of(call->message) != JSONRPC_REQUEST ||
            !json_equal(json_get(call->message, "id"), id))
            continue;
        if (!result)
            call_fail(call, ERROR_INVALID,
                      json_text(json_get_path(message, "error.message"), "the server refused"));
        else if (text_equal(json_get_text(result, "resultType"), "input_required"))
            call_fail(call, ERROR_UNSUPPORTED, "the server asks for input, which weir cannot give");
        else if (call->tools)
            call_take_tools(call, result);
        else
            call_succeed(call, json_copy(result));
        return;
    }
}

void session_receive(struct mcp_client *client, const struct json *message)
{
    enum jsonrpc_type type = jsonrpc_type_of(message);
    const struct json *id = json_get(message, "id");
    if (type == JSONRPC_RESPONSE)
        session_take_response(client, message);
    else if (type == JSONRPC_REQUEST && text_equal(json_get_text(message, "method"), "ping"))
        session_notify(client, jsonrpc_new_result(id, json_new_object()));
    else if (type == JSONRPC_REQUEST)
        session_notify(client, jsonrpc_new_error(id, JSONRPC_METHOD_NOT_FOUND, "Method not found"));
}

struct mcp_call *mcp_list_tools(struct mcp_client *client, int64_t timeout_ms, mcp_done_fn *done,
                                void *context)
{
    struct json *request = jsonrpc_new_request(++client->last_id, "tools/list", json_new_object());
    struct mcp_call *call = call_new(client, request, timeout_ms, done, context);
    call->tools = json_new_array();
    session_submit(client, call);
    return call;
}

struct mcp_call *mcp_call_tool(struct mcp_client *client, const char *name,
                               const struct json *arguments, int64_t timeout_ms, mcp_done_fn *done,
                               void *context)
{
    struct json *params = json_new_object();
    json_set_text(params, "name", name);
    json_set(params, "arguments", arguments ? json_copy(arguments) : json_new_object());
    struct json *request = jsonrpc_new_request(++client->last_id, "tools/call", params);
    struct mcp_call *call = call_new(client, request, timeout_ms, done, context);
    session_submit(client, call);
    return call;
}

char *mcp_result_text(const struct json *result)
{
    const struct json *content = json_get(result, "content");
    const struct json *structured = json_get(result, "structuredContent");
    if (!json_first(content) && structured)
        return json_print(structured, JSON_INDENTED);
    struct buffer out = { 0 };
    JSON_EACH (block, content) {
        const char *text = json_text(json_get(block, "text"),
                                     json_text(json_get_path(block, "resource.text"), NULL));
        if (block != json_first(content))
            buffer_add_byte(&out, '\n');
        if (text)
            buffer_add_text(&out, text);
        else
            buffer_format(&out, "[%s: %s]", json_text(json_get(block, "type"), "content"),
                          json_text(json_get(block, "uri"), "not text, so left out"));
    }
    return buffer_take(&out);
}

struct mcp_client *mcp_client_new(struct loop *loop, struct watchdog *watchdog,
                                  const struct json *address)
{
    struct mcp_client *client = NEW(struct mcp_client);
    client->loop = loop;
    client->watchdog = watchdog;
    client->address = json_copy(address);
    client->transport = json_get(address, "url") ? &mcp_http_transport : &mcp_stdio_transport;
    TAILQ_INIT(&client->calls);
    return client;
}

void mcp_client_free(struct mcp_client *client)
{
    while (!TAILQ_EMPTY(&client->calls))
        call_free(TAILQ_FIRST(&client->calls));
    client->transport->close(client);
    json_free(client->address);
    free(client->refusal);
    free(client);
}
