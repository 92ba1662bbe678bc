/* Anthropic's Messages API. */
#include "protocol.h"

enum { DEFAULT_MAX_TOKENS = 8192 };

static struct json *block_new(const char *type, const char *key, const char *text)
{
    struct json *block = json_new_object();
    json_set_text(block, "type", type);
    json_set_text(block, key, text);
    return block;
}

static void body_add_messages(struct json *body, const struct chat_request *request)
{
    struct json *messages = body_list(body, "messages"), *last = NULL;
    JSON_EACH (turn, request->turns) {
        const char *role = json_get_text(turn, "role"), *text = json_get_text(turn, "text");
        const struct json *native = json_get(turn, "native");
        if (text_equal(role, "tool")) {
            struct json *result = json_append(body_parts_for(messages, &last, "user", "content"),
                                              block_new("tool_result", "content", text));
            json_set_text(result, "tool_use_id", json_get_text(turn, "id"));
            json_set(result, "is_error", json_copy(json_get(turn, "is_error")));
        } else if (json_get(turn, "image")) {
            struct json *block =
                json_append(body_parts_for(messages, &last, role, "content"), json_new_object());
            json_set_text(block, "type", "image");
            json_set_text(json_set(block, "source", json_copy(json_get(turn, "image"))), "type",
                          "base64");
        } else if (json_first(native)) {
            body_append_copies(body_parts_for(messages, &last, role, "content"), native);
        } else if (!text_is_blank(text)) {
            json_append(body_parts_for(messages, &last, role, "content"),
                        block_new("text", "text", text));
        }
    }
    /* The API refuses blank text, and takes a final assistant turn as the start of its reply. */
    if (!text_equal(json_get_text(last, "role"), "user"))
        json_append(body_parts_for(messages, &last, "user", "content"),
                    block_new("text", "text", "Go ahead."));
}

static void body_expand_switch(struct json *body, const char *name, const char *key,
                               const char *type)
{
    if (json_boolean(json_get(body, name), false))
        json_set_text(body_object(body, key), "type", type);
    json_remove(body, name);
}

static void anthropic_prepare(const struct chat_request *request, struct chat_wire *wire)
{
    struct json *body = wire->body;
    char *base = url_join(request->base_url, "");
    wire->url = url_join(base, text_ends_with(base, "/v1") ? "/messages" : "/v1/messages");
    free(base);
    json_set_text(wire->headers, "anthropic-version", "2023-06-01");
    if (!text_is_blank(request->api_key))
        json_set_text(wire->headers, "x-api-key", request->api_key);

    json_set_text(body, "model", request->model);
    json_set_integer(body, "max_tokens", DEFAULT_MAX_TOKENS);
    /* The API's own structured output refuses many ordinary schemas. */
    char *system = system_with_schema(request);
    if (*system)
        json_set_text(body, "system", system);
    free(system);
    body_add_messages(body, request);
    if (request->streams)
        json_set_boolean(body, "stream", true);
    body_merge_params(body, request);
    body_expand_switch(body, "enable_thinking", "thinking", "adaptive");
    body_expand_switch(body, "prompt_cache", "cache_control", "ephemeral");
    if (json_get(body, "effort"))
        body_move(body, "effort", body_object(body, "output_config"), "effort");
    JSON_EACH (tool, request->tools) {
        struct json *entry = json_append(body_list(body, "tools"), json_copy(tool));
        body_move(entry, "parameters", entry, "input_schema");
    }
}

static void reader_take_usage(struct chat_reader *reader, const struct json *usage)
{
    struct chat_reply *reply = &reader->reply;
    int64_t input_tokens = json_integer(json_get(usage, "input_tokens"), 0) +
                           json_integer(json_get(usage, "cache_creation_input_tokens"), 0) +
                           json_integer(json_get(usage, "cache_read_input_tokens"), 0);
    reply->input_tokens = MAX_OF(reply->input_tokens, input_tokens);
    reply->output_tokens = json_integer(json_get(usage, "output_tokens"), reply->output_tokens);
}

static void reader_take_stop(struct chat_reader *reader, const struct json *holder)
{
    const char *reason = json_get_text(holder, "stop_reason");
    reader->reply.hit_token_limit |=
        text_equal(reason, "max_tokens") || text_equal(reason, "model_context_window_exceeded");
    if (text_equal(reason, "refusal"))
        reader_fail(reader, FAULT_OTHER, "the model refused the request");
    if (text_equal(reason, "pause_turn"))
        reader_fail(
            reader, FAULT_OTHER,
            "the provider paused while it ran its own tools, and weir cannot continue that");
}

static void reader_start_block(struct chat_reader *reader, int64_t index, const struct json *head)
{
    if (json_type(head) != JSON_OBJECT)
        return;
    struct chat_block *block = reader_add_block(reader, index, json_copy(head));
    buffer_add_text(&block->tail, json_text(json_get(head, "text"), ""));
    buffer_add_text(&reader->reply.text, buffer_text(&block->tail));
}

static void reader_extend_block(struct chat_reader *reader, int64_t index, const struct json *delta)
{
    static const char *const piece_keys[] = { "text", "thinking", "partial_json" };
    struct chat_block *block = reader_find_block(reader, index);
    buffer_add_text(&reader->reply.text, json_text(json_get(delta, "text"), ""));
    if (!block)
        return;
    for (size_t i = 0; i < COUNT_OF(piece_keys); i++)
        buffer_add_text(&block->tail, json_text(json_get(delta, piece_keys[i]), ""));
    if (json_get_text(delta, "signature"))
        json_set_text(block->head, "signature", json_get_text(delta, "signature"));
}

static void anthropic_read(struct chat_reader *reader, const struct json *event)
{
    const char *type = json_get_text(event, "type");
    int64_t index = json_integer(json_get(event, "index"), 0);
    reader_take_usage(reader, json_get(event, "usage"));
    if (text_equal(type, "message_start")) {
        reader_take_usage(reader, json_get_path(event, "message.usage"));
    } else if (text_equal(type, "content_block_start")) {
        reader_start_block(reader, index, json_get(event, "content_block"));
    } else if (text_equal(type, "content_block_delta")) {
        reader_extend_block(reader, index, json_get(event, "delta"));
    } else if (text_equal(type, "message_delta")) {
        reader_take_stop(reader, json_get(event, "delta"));
    } else if (text_equal(type, "message_stop")) {
        reader->is_complete = true;
    } else if (json_type(json_get(event, "content")) == JSON_ARRAY) {
        JSON_EACH (block, json_get(event, "content"))
            reader_start_block(reader, index++, block);
        reader_take_stop(reader, event);
        reader->is_complete = true;
    }
}

static void anthropic_finish(struct chat_reader *reader)
{
    reader->reply.native = json_new_array();
    VECTOR_EACH (block, &reader->blocks) {
        const char *type = json_get_text(block->head, "type"), *tail = buffer_text(&block->tail);
        if (text_equal(type, "text") && text_is_blank(tail))
            continue;
        struct json *whole = json_append(reader->reply.native, json_copy(block->head));
        if (*tail && (text_equal(type, "text") || text_equal(type, "thinking"))) {
            json_set_text(whole, type, tail);
        } else if (*tail) {
            struct json *input = json_parse_reply(tail, block->tail.size, NULL);
            json_set(whole, "input", input ? input : json_new_object());
        }
        if (text_equal(type, "tool_use")) {
            char *arguments = json_print(body_object(whole, "input"), JSON_COMPACT);
            reader_add_call(reader, json_get_text(whole, "id"), json_get_text(whole, "name"),
                            arguments);
            free(arguments);
        }
    }
}

const struct chat_protocol anthropic_protocol = { anthropic_prepare, anthropic_read,
                                                  anthropic_finish };
