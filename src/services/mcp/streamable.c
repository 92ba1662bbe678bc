/* MCP over streamable HTTP: each message is a POST, answered by JSON or by an event stream. */
#include <string.h>

#include "../event_stream.h"
#include "session.h"

enum { GOODBYE_MS = 1000 };

struct remote {
    struct http_client *http;
    char *session_id;
};

struct exchange {
    struct mcp_call *call;
    struct http_call *post;
    struct event_stream events;
    struct json *messages; /* Read, and not yet handed on. */
};

static void streamable_forget(struct mcp_call *call)
{
    struct exchange *exchange = call->exchange;
    if (!exchange)
        return;
    http_cancel(exchange->post);
    event_stream_free(&exchange->events);
    json_free(exchange->messages);
    free(exchange);
    call->exchange = NULL;
}

static void exchange_take_message(void *context, const char *data, size_t size)
{
    struct exchange *exchange = context;
    json_append(exchange->messages, json_parse_reply(data, size, NULL));
}

static bool response_is_stream(const struct http_response *response)
{
    return strcasestr(json_text(json_get(response->headers, "content-type"), ""),
                      "text/event-stream");
}

/* Handing a message on may send the call again, which replaces the exchange. */
static void exchange_hand_on(struct exchange *exchange, const struct http_response *response)
{
    struct mcp_client *client = exchange->call->client;
    struct remote *remote = client->connection;
    if (!client->version) {
        text_assign(&remote->session_id, json_get_text(response->headers, "mcp-session-id"));
    }
    struct json *messages = exchange->messages;
    exchange->messages = json_new_array();
    JSON_EACH (message, messages)
        session_receive(client, message);
    json_free(messages);
}

static void exchange_read(void *context, struct http_response *response)
{
    struct exchange *exchange = context;
    if (response->status / 100 != 2 || !response_is_stream(response))
        return;
    event_stream_add(&exchange->events, response->body.bytes, response->body.size,
                     exchange_take_message, exchange);
    buffer_truncate(&response->body, 0);
    exchange_hand_on(exchange, response);
}

static void exchange_done(void *context, struct http_response *response)
{
    struct exchange *exchange = context;
    struct mcp_call *call = exchange->call;
    struct remote *remote = call->client->connection;
    bool is_request = jsonrpc_type_of(call->message) == JSONRPC_REQUEST;
    exchange->post = NULL;
    if (response->status == 404 && is_request && remote->session_id && !call->was_resent &&
        call->context != call->client && !call->is_settled) {
        session_reopen(call->client, call);
    } else if (!http_succeeded(response)) {
        char *why = http_describe_failure(response);
        enum error_code code = response->status == 400 ? ERROR_INVALID : ERROR_SYSTEM;
        call_fail(call, response->error.code ? response->error.code : code, why);
        free(why);
    } else if (!is_request) {
        call_succeed(call, NULL);
    } else {
        int64_t id = json_integer(json_get(call->message, "id"), 0);
        exchange_take_message(exchange, buffer_text(&response->body), response->body.size);
        exchange_hand_on(exchange, response);
        if (id == json_integer(json_get(call->message, "id"), 0))
            call_fail(call, ERROR_SYSTEM, "the server's reply held no answer");
    }
}

static struct json *session_headers(const struct mcp_client *client)
{
    const struct remote *remote = client->connection;
    const struct json *given = json_get(client->address, "headers");
    struct json *headers = json_type(given) == JSON_OBJECT ? json_copy(given) : json_new_object();
    json_set_text(headers, "Accept", "application/json, text/event-stream");
    if (client->version)
        json_set_text(headers, "MCP-Protocol-Version", client->version);
    if (client->version && remote->session_id)
        json_set_text(headers, "Mcp-Session-Id", remote->session_id);
    return headers;
}

static void streamable_send(struct mcp_client *client, struct mcp_call *call)
{
    struct remote *remote = client->connection;
    if (!remote) {
        remote = client->connection = NEW(struct remote);
        remote->http = http_client_new(client->loop);
    }
    streamable_forget(call);
    struct exchange *exchange = call->exchange = NEW(struct exchange);
    exchange->call = call;
    exchange->messages = json_new_array();
    struct json *headers = session_headers(client);
    if (session_is_stateless(client)) {
        json_set_text(headers, "Mcp-Method", json_get_text(call->message, "method"));
        if (json_get_path(call->message, "params.name"))
            json_set(headers, "Mcp-Name", json_copy(json_get_path(call->message, "params.name")));
    }
    struct http_request request = {
        .url = json_get_text(client->address, "url"),
        .headers = headers,
        .json = call->message,
        .on_data = exchange_read,
    };
    exchange->post = http_send(remote->http, &request, exchange_done, exchange);
    json_free(headers);
}

static void streamable_close(struct mcp_client *client)
{
    struct remote *remote = client->connection;
    if (!remote)
        return;
    for (struct mcp_call *call = TAILQ_FIRST(&client->calls); call; call = TAILQ_NEXT(call, link))
        streamable_forget(call);
    if (remote->session_id && client->version) {
        struct json *headers = session_headers(client);
        struct http_request request = {
            .method = "DELETE",
            .url = json_get_text(client->address, "url"),
            .headers = headers,
            .timeout_ms = GOODBYE_MS,
        };
        struct http_response response;
        http_fetch(&request, &response);
        http_response_clear(&response);
        json_free(headers);
    }
    http_client_free(remote->http);
    free(remote->session_id);
    free(remote);
    client->connection = NULL;
}

const struct mcp_transport mcp_http_transport = { streamable_send, streamable_forget,
                                                  streamable_close };
