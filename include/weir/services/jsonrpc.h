/* JSON-RPC 2.0 messages, and their framing as one line each, for both ends of MCP. */
#pragma once

#include "weir/base/json.h"

enum jsonrpc_code {
    JSONRPC_PARSE_ERROR = -32700,
    JSONRPC_INVALID_REQUEST = -32600,
    JSONRPC_METHOD_NOT_FOUND = -32601,
    JSONRPC_INVALID_PARAMS = -32602,
    MCP_UNSUPPORTED_VERSION = -32022,
};

enum jsonrpc_type { JSONRPC_INVALID, JSONRPC_REQUEST, JSONRPC_NOTIFICATION, JSONRPC_RESPONSE };

/* The MCP revisions with a handshake that weir speaks, newest first and NULL-ended. */
extern const char *const mcp_protocol_versions[];
/* The revision without one, in which each request says who asks, under these keys of its _meta. */
#define MCP_STATELESS_VERSION "2026-07-28"
#define MCP_META(name) "io.modelcontextprotocol/" name
/* weir's name and version, as either end gives them. */
struct json *mcp_new_identity(void);

/* NULL is invalid. */
enum jsonrpc_type jsonrpc_type_of(const struct json *message);

/* Each takes params or result over; params may be NULL. An id is copied, and NULL gives null. */
struct json *jsonrpc_new_request(int64_t id, const char *method, struct json *params);
struct json *jsonrpc_new_notification(const char *method, struct json *params);
struct json *jsonrpc_new_result(const struct json *id, struct json *result);
struct json *jsonrpc_new_error(const struct json *id, enum jsonrpc_code code, const char *message);

/* Appends the message as one line. */
void jsonrpc_write(struct buffer *out, const struct json *message);

/* Cuts a stream into messages. A zeroed reader is ready. */
struct jsonrpc_reader {
    struct buffer pending;
    size_t line_start, scanned;
    bool is_discarding;
};

void jsonrpc_reader_add(struct jsonrpc_reader *reader, const char *bytes, size_t size);
/* False until another line that is not blank is whole. Then *message is the caller's to free, or
 * NULL with error filled, for a line that is not JSON or is over 64 MB. */
bool jsonrpc_reader_next(struct jsonrpc_reader *reader, struct json **message, struct error *error);
void jsonrpc_reader_free(struct jsonrpc_reader *reader);
