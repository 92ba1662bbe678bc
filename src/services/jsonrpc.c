#include "weir/services/jsonrpc.h"

#include <string.h>

#include "config.h"

#define LINE_LIMIT (64 * MEGABYTE)

const char *const mcp_protocol_versions[] = { "2025-11-25", "2025-06-18", "2025-03-26",
                                              "2024-11-05", NULL };

struct json *mcp_new_identity(void)
{
    struct json *identity = json_new_object();
    json_set_text(identity, "name", PACKAGE_NAME);
    json_set_text(identity, "version", PACKAGE_VERSION);
    return identity;
}

enum jsonrpc_type jsonrpc_type_of(const struct json *message)
{
    enum json_type id_type = json_type(json_get(message, "id"));
    if (json_get_text(message, "method")) {
        if (id_type == JSON_ABSENT)
            return JSONRPC_NOTIFICATION;
        return id_type == JSON_TEXT || id_type == JSON_NUMBER ? JSONRPC_REQUEST : JSONRPC_INVALID;
    }
    bool has_answer = json_get(message, "result") || json_get(message, "error");
    return has_answer ? JSONRPC_RESPONSE : JSONRPC_INVALID;
}

static struct json *message_new(void)
{
    struct json *message = json_new_object();
    json_set_text(message, "jsonrpc", "2.0");
    return message;
}

struct json *jsonrpc_new_notification(const char *method, struct json *params)
{
    struct json *message = message_new();
    json_set_text(message, "method", method);
    if (params)
        json_set(message, "params", params);
    return message;
}

struct json *jsonrpc_new_request(int64_t id, const char *method, struct json *params)
{
    struct json *message = jsonrpc_new_notification(method, params);
    json_set_integer(message, "id", id);
    return message;
}

struct json *jsonrpc_new_result(const struct json *id, struct json *result)
{
    struct json *message = message_new();
    json_set(message, "id", json_copy(id));
    json_set(message, "result", result);
    return message;
}

struct json *jsonrpc_new_error(const struct json *id, enum jsonrpc_code code, const char *message)
{
    struct json *reply = message_new();
    json_set(reply, "id", json_copy(id));
    struct json *error = json_set(reply, "error", json_new_object());
    json_set_integer(error, "code", code);
    json_set_text(error, "message", message);
    return reply;
}

void jsonrpc_write(struct buffer *out, const struct json *message)
{
    json_write(out, message, JSON_COMPACT);
    buffer_add_byte(out, '\n');
}

void jsonrpc_reader_add(struct jsonrpc_reader *reader, const char *bytes, size_t size)
{
    if (reader->line_start) {
        buffer_splice(&reader->pending, 0, reader->line_start, "", 0);
        reader->scanned -= reader->line_start;
        reader->line_start = 0;
    }
    buffer_add(&reader->pending, bytes, size);
}

bool jsonrpc_reader_next(struct jsonrpc_reader *reader, struct json **message, struct error *error)
{
    const char *bytes = buffer_text(&reader->pending);
    *message = NULL;
    while (reader->scanned < reader->pending.size) {
        const char *line = bytes + reader->line_start;
        const char *end =
            memchr(bytes + reader->scanned, '\n', reader->pending.size - reader->scanned);
        reader->scanned = end ? (size_t)(end + 1 - bytes) : reader->pending.size;
        size_t size = reader->scanned - reader->line_start;
        bool was_discarding = reader->is_discarding;
        if (!end && !was_discarding && size <= LINE_LIMIT)
            return false;
        reader->line_start = reader->scanned;
        reader->is_discarding = !end;
        if (was_discarding || strspn(line, " \t\r\n") >= size)
            continue;
        if (size > LINE_LIMIT)
            error_set(error, ERROR_LIMIT, "a message is over the limit of 64 MB");
        else
            *message = json_parse_reply(line, size, error);
        return true;
    }
    return false;
}

void jsonrpc_reader_free(struct jsonrpc_reader *reader)
{
    buffer_free(&reader->pending);
    *reader = (struct jsonrpc_reader){ 0 };
}
