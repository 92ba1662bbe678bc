#include "server.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "weir/os/files.h"
#include "weir/services/jsonrpc.h"

struct server {
    struct loop *loop;
    const struct served_tools *tools;
    struct jsonrpc_reader reader;
    struct loop_watch *input; /* NULL once stdin has ended. */
    VECTOR(struct served_call *) calls;
};

/* Takes message over. If the client is gone, the end of stdin will say so. */
static void send_message(struct json *message)
{
    struct buffer line = { 0 };
    jsonrpc_write(&line, message);
    fd_write_all(STDOUT_FILENO, line.bytes, line.size);
    buffer_free(&line);
    json_free(message);
}

/* NULL for a request that follows a handshake. */
static const char *request_version(const struct json *request)
{
    return json_get_text(json_get_path(request, "params._meta"), MCP_META("protocolVersion"));
}

/* Takes result over. */
static void send_result(const struct json *request, struct json *result)
{
    if (request_version(request)) {
        json_set_text(result, "resultType", "complete");
        json_add(json_add(result, "_meta", json_new_object()), MCP_META("serverInfo"),
                 mcp_new_identity());
    }
    send_message(jsonrpc_new_result(json_get(request, "id"), result));
}

/* Only the stateless revision asks how long a listing may be kept. */
static void send_listing(const struct json *request, struct json *result)
{
    if (request_version(request)) {
        json_set_integer(result, "ttlMs", 0);
        json_set_text(result, "cacheScope", "private");
    }
    send_result(request, result);
}

static void call_free(struct served_call *call)
{
    struct server *server = call->server;
    VECTOR_REMOVE_VALUE(&server->calls, call);
    json_free(call->request);
    free(call);
}

static void call_reply_text(struct served_call *call, const char *text, bool is_error)
{
    struct json *result = json_new_object();
    struct json *item =
        json_append(json_add(result, "content", json_new_array()), json_new_object());
    json_set_text(item, "type", "text");
    json_set_text(item, "text", text);
    json_set_boolean(result, "isError", is_error);
    send_result(call->request, result);
    call_free(call);
}

void served_call_reply(struct served_call *call, struct json *value, bool is_error)
{
    char *text = json_print(value, JSON_SPACED);
    call_reply_text(call, text, is_error);
    free(text);
    json_free(value);
}

void served_call_fail(struct served_call *call, const char *reason)
{
    call_reply_text(call, reason, true);
}

struct json *listing_new(const char *name, const char *description)
{
    struct json *listing = json_new_object();
    json_set_text(listing, "name", name);
    json_set_text(listing, "description", description);
    struct json *schema = json_add(listing, "inputSchema", json_new_object());
    json_set_text(schema, "type", "object");
    json_add(schema, "properties", json_new_object());
    json_add(schema, "required", json_new_array());
    return listing;
}

struct json *listing_add_property(struct json *listing, const char *name, const char *type,
                                  const char *description, bool is_required)
{
    struct json *schema = json_get(listing, "inputSchema");
    struct json *property = json_set(json_get(schema, "properties"), name, json_new_object());
    if (type)
        json_set_text(property, "type", type);
    if (description)
        json_set_text(property, "description", description);
    if (is_required)
        json_append(json_get(schema, "required"), json_new_text(name));
    return property;
}

/* Takes versions over. */
static struct json *describe_server(const char *key, struct json *versions)
{
    struct json *result = json_new_object();
    json_add(result, key, versions);
    json_add(json_add(result, "capabilities", json_new_object()), "tools", json_new_object());
    return result;
}

static struct json *describe_handshake(const struct json *params)
{
    int known = text_index_in(json_get_text(params, "protocolVersion"), mcp_protocol_versions);
    struct json *result =
        describe_server("protocolVersion", json_new_text(mcp_protocol_versions[MAX_OF(known, 0)]));
    json_add(result, "serverInfo", mcp_new_identity());
    return result;
}

static struct json *list_versions(void)
{
    struct json *versions = json_new_array();
    json_append(versions, json_new_text(MCP_STATELESS_VERSION));
    for (const char *const *version = mcp_protocol_versions; *version; version++)
        json_append(versions, json_new_text(*version));
    return versions;
}

static void refuse_version(const struct json *request)
{
    struct json *refusal = jsonrpc_new_error(json_get(request, "id"), MCP_UNSUPPORTED_VERSION,
                                             "Unsupported protocol version");
    struct json *data = json_add(json_get(refusal, "error"), "data", json_new_object());
    json_add(data, "supported", list_versions());
    json_set_text(data, "requested", request_version(request));
    send_message(refusal);
}

static struct json *list_tools(const struct server *server)
{
    struct json *result = json_new_object();
    struct json *listings = json_add(result, "tools", json_new_array());
    VECTOR_EACH (tool, server->tools)
        json_append(listings, json_copy(tool->listing));
    return result;
}

static void start_call(struct server *server, const struct json *request)
{
    const char *name = json_text(json_get_path(request, "params.name"), "");
    VECTOR_EACH (tool, server->tools) {
        if (!text_equal(json_get_text(tool->listing, "name"), name))
            continue;
        struct served_call *call = NEW(struct served_call);
        *call = (struct served_call){ server, tool, server->loop, .request = json_copy(request) };
        call->arguments = json_get_path(call->request, "params.arguments");
        VECTOR_PUSH(&server->calls, call);
        if (json_type(call->arguments) > JSON_NULL && json_type(call->arguments) != JSON_OBJECT)
            served_call_fail(call, "The arguments must be an object.");
        else
            tool->start(call);
        return;
    }
    char *reason = text_format("Unknown tool: %s", name);
    send_message(jsonrpc_new_error(json_get(request, "id"), JSONRPC_INVALID_PARAMS, reason));
    free(reason);
}

static void take_request(struct server *server, const struct json *request)
{
    const char *method = json_get_text(request, "method");
    const struct json *id = json_get(request, "id");
    const char *version = request_version(request);
    if (version && !text_equal(version, MCP_STATELESS_VERSION))
        refuse_version(request);
    else if (text_equal(method, "initialize"))
        send_result(request, describe_handshake(json_get(request, "params")));
    else if (text_equal(method, "server/discover"))
        send_listing(request, describe_server("supportedVersions", list_versions()));
    else if (text_equal(method, "ping"))
        send_result(request, json_new_object());
    else if (text_equal(method, "tools/list"))
        send_listing(request, list_tools(server));
    else if (text_equal(method, "tools/call"))
        start_call(server, request);
    else
        send_message(jsonrpc_new_error(id, JSONRPC_METHOD_NOT_FOUND, "Method not found"));
}

static void take_notification(struct server *server, const struct json *notification)
{
    if (!text_equal(json_get_text(notification, "method"), "notifications/cancelled"))
        return;
    const struct json *id = json_get_path(notification, "params.requestId");
    VECTOR_EACH (call, &server->calls) {
        if (json_equal(json_get((*call)->request, "id"), id)) {
            (*call)->tool->cancel(*call);
            call_free(*call);
            return;
        }
    }
}

static void take_messages(struct server *server)
{
    struct json *message;
    struct error error = { 0 };
    while (jsonrpc_reader_next(&server->reader, &message, &error)) {
        enum jsonrpc_type type = jsonrpc_type_of(message);
        if (error.code)
            send_message(jsonrpc_new_error(NULL, JSONRPC_PARSE_ERROR, error.message));
        else if (type == JSONRPC_INVALID)
            send_message(jsonrpc_new_error(json_get(message, "id"), JSONRPC_INVALID_REQUEST,
                                           "Invalid request"));
        else if (type == JSONRPC_REQUEST)
            take_request(server, message);
        else if (type == JSONRPC_NOTIFICATION)
            take_notification(server, message);
        json_free(message);
        error_clear(&error);
    }
}

static void read_input(void *context, unsigned events UNUSED)
{
    struct server *server = context;
    char bytes[65536];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size > 0) {
        jsonrpc_reader_add(&server->reader, bytes, (size_t)size);
    } else if (size == 0 || errno != EAGAIN) {
        jsonrpc_reader_add(&server->reader, "\n", 1);
        loop_unwatch(server->input);
        server->input = NULL;
    }
    take_messages(server);
}

void server_run(struct loop *loop, const struct served_tools *tools)
{
    struct server server = { .loop = loop, .tools = tools };
    signal(SIGPIPE, SIG_IGN);
    server.input = loop_watch(loop, STDIN_FILENO, LOOP_READ, read_input, &server);
    while (server.input || server.calls.count)
        loop_turn(loop, -1);
    VECTOR_FREE(&server.calls);
    jsonrpc_reader_free(&server.reader);
}
