/* Chat completions and embeddings, as OpenAI and the servers that imitate it speak them. */
#include "protocol.h"

static void wire_address(const struct chat_request *request, struct chat_wire *wire,
                         const char *path)
{
    wire->url = url_join(request->base_url, path);
    json_set_text(wire->body, "model", request->model);
    if (text_is_blank(request->api_key))
        return;
    char *bearer = text_format("Bearer %s", request->api_key);
    json_set_text(wire->headers, "Authorization", bearer);
    free(bearer);
}

static struct json *message_new(const char *role, const char *content)
{
    struct json *message = json_new_object();
    json_set_text(message, "role", role);
    json_set_text(message, "content", content);
    return message;
}

static void message_add_image(struct json *message, const struct json *image)
{
    struct json *part = json_append(body_list(message, "content"), json_new_object());
    char *url = text_format("data:%s;base64,%s", json_get_text(image, "media_type"),
                            json_get_text(image, "data"));
    json_set_text(part, "type", "image_url");
    json_set_text(body_object(part, "image_url"), "url", url);
    free(url);
}

static void body_add_messages(struct json *body, const struct chat_request *request)
{
    struct json *messages = body_list(body, "messages");
    if (!text_is_blank(request->system))
        json_append(messages, message_new("system", request->system));
    JSON_EACH (turn, request->turns) {
        const struct json *native = json_get(turn, "native");
        const char *role = json_get_text(turn, "role");
        struct json *message = json_append(
            messages, native ? json_copy(native) : message_new(role, json_get_text(turn, "text")));
        if (text_equal(role, "tool"))
            json_set_text(message, "tool_call_id", json_get_text(turn, "id"));
        if (json_get(turn, "image"))
            message_add_image(message, json_get(turn, "image"));
    }
}

static void openai_prepare(const struct chat_request *request, struct chat_wire *wire)
{
    struct json *body = wire->body;
    wire_address(request, wire, "/chat/completions");
    body_add_messages(body, request);
    if (request->streams) {
        json_set_boolean(body, "stream", true);
        json_set_boolean(body_object(body, "stream_options"), "include_usage", true);
    }
    if (request->output_schema) {
        struct json *format = body_object(body, "response_format");
        json_set_text(format, "type", "json_schema");
        json_set_text(body_object(format, "json_schema"), "name", "output");
        json_set(body_object(format, "json_schema"), "schema", json_copy(request->output_schema));
    }
    if (json_first(request->tools))
        json_set_text(body, "tool_choice", "auto");
    body_merge_params(body, request);
    JSON_EACH (tool, request->tools) {
        struct json *entry = json_append(body_list(body, "tools"), json_new_object());
        json_set_text(entry, "type", "function");
        json_set(entry, "function", json_copy(tool));
    }
    if (!json_boolean(json_get(body, "stream"), false))
        json_remove(body, "stream_options");
    /* OpenAI's reasoning models refuse max_tokens, which is all that some imitators know. */
    if (text_starts_with(request->base_url, "https://api.openai.com/"))
        body_move(body, "max_tokens", body, "max_completion_tokens");
}

/* Some servers number no call, or all alike, so a new id also starts a new call. */
static void reader_add_call_piece(struct chat_reader *reader, const struct json *piece,
                                  bool is_whole)
{
    int64_t index = json_integer(json_get(piece, "index"), 0);
    const char *id = json_get_text(piece, "id");
    struct chat_block *block = reader_find_block(reader, index);
    if (!block || is_whole ||
        (!text_is_blank(id) && !text_equal(id, json_get_text(block->head, "id"))))
        block = reader_add_block(reader, index, json_copy(piece));
    const struct json *name = json_get_path(piece, "function.name");
    if (!text_is_blank(json_text(name, NULL)))
        json_set(body_object(block->head, "function"), "name", json_copy(name));
    const struct json *arguments = json_get_path(piece, "function.arguments");
    if (json_type(arguments) == JSON_OBJECT)
        json_write(&block->tail, arguments, JSON_COMPACT);
    else
        buffer_add_text(&block->tail, json_text(arguments, ""));
}

static void reader_take_usage(struct chat_reader *reader, const struct json *usage)
{
    struct chat_reply *reply = &reader->reply;
    reply->input_tokens = json_integer(json_get(usage, "prompt_tokens"), reply->input_tokens);
    reply->output_tokens = json_integer(json_get(usage, "completion_tokens"), reply->output_tokens);
    reply->cost_usd = json_double(json_get(usage, "cost"), reply->cost_usd);
}

static void openai_read(struct chat_reader *reader, const struct json *event)
{
    reader_take_usage(reader, json_get(event, "usage"));
    const struct json *choice = json_get_path(event, "choices.0");
    if (json_integer(json_get(choice, "index"), 0) != 0)
        return;
    const struct json *delta = json_get(choice, "delta");
    const struct json *message = delta ? delta : json_get(choice, "message");
    const struct json *content = json_get(message, "content");
    buffer_add_text(&reader->reply.text, json_text(content, ""));
    JSON_EACH (part, content)
        buffer_add_text(&reader->reply.text, json_text(json_get(part, "text"), ""));
    buffer_add_text(&reader->reply.text, json_text(json_get(message, "refusal"), ""));
    buffer_add_text(&reader->reasoning, json_text(json_get(message, "reasoning_content"), ""));
    JSON_EACH (piece, json_get(message, "tool_calls"))
        if (json_type(piece) == JSON_OBJECT)
            reader_add_call_piece(reader, piece, !delta);

    const char *reason = json_get_text(choice, "finish_reason");
    reader->is_complete |= !text_is_blank(reason) || (message && !delta);
    reader->reply.hit_token_limit |= text_equal(reason, "length");
    if (text_equal(reason, "content_filter"))
        reader_fail(reader, FAULT_OTHER, "the provider's content filter stopped the reply");
}

static void openai_finish(struct chat_reader *reader)
{
    struct chat_reply *reply = &reader->reply;
    bool has_content = reply->text.size || !reader->blocks.count;
    reply->native = message_new("assistant", has_content ? buffer_text(&reply->text) : NULL);
    if (reader->reasoning.size && reader->blocks.count)
        json_set_text(reply->native, "reasoning_content", buffer_text(&reader->reasoning));
    VECTOR_EACH (block, &reader->blocks) {
        /* The head may carry a signature that the server wants back. */
        struct json *entry =
            json_append(body_list(reply->native, "tool_calls"), json_copy(block->head));
        struct json *function = body_object(entry, "function");
        struct json *call =
            reader_add_call(reader, json_get_text(entry, "id"), json_get_text(function, "name"),
                            buffer_text(&block->tail));
        json_remove(entry, "index");
        json_set_text(entry, "id", json_get_text(call, "id"));
        json_set_text(entry, "type", "function");
        json_set_text(function, "arguments", json_get_text(call, "arguments"));
    }
}

const struct chat_protocol openai_protocol = { openai_prepare, openai_read, openai_finish };

static void embedding_prepare(const struct chat_request *request, struct chat_wire *wire)
{
    wire_address(request, wire, "/embeddings");
    json_set(wire->body, "input", json_copy(request->texts_to_embed));
    body_merge_params(wire->body, request);
}

static void embedding_read(struct chat_reader *reader, const struct json *event)
{
    reader_take_usage(reader, json_get(event, "usage"));
    JSON_EACH (item, json_get(event, "data")) {
        if (!reader->reply.native)
            reader->reply.native = json_new_array();
        json_append(reader->reply.native, json_copy(json_get(item, "embedding")));
        reader->is_complete = true;
    }
}

const struct chat_protocol openai_embedding_protocol = { embedding_prepare, embedding_read, NULL };
