#include "protocol.h"

#include <inttypes.h>

#include "weir/os/clock.h"

struct json *chat_turn_new(const char *role, const char *text)
{
    struct json *turn = json_new_object();
    json_set_text(turn, "role", role);
    json_set_text(turn, "text", text);
    return turn;
}

void reader_clear(struct chat_reader *reader)
{
    VECTOR_EACH (block, &reader->blocks) {
        json_free(block->head);
        buffer_free(&block->tail);
    }
    VECTOR_FREE(&reader->blocks);
    buffer_free(&reader->reasoning);
    buffer_free(&reader->reply.text);
    json_free(reader->reply.calls);
    json_free(reader->reply.native);
    free(reader->reply.error);
    *reader = (struct chat_reader){ 0 };
}

struct chat_block *reader_find_block(struct chat_reader *reader, int64_t index)
{
    for (size_t i = reader->blocks.count; i-- > 0;)
        if (reader->blocks.items[i].index == index)
            return &reader->blocks.items[i];
    return NULL;
}

struct chat_block *reader_add_block(struct chat_reader *reader, int64_t index, struct json *head)
{
    VECTOR_PUSH(&reader->blocks, (struct chat_block){ .index = index, .head = head });
    return &reader->blocks.items[reader->blocks.count - 1];
}

struct json *reader_add_call(struct chat_reader *reader, const char *id, const char *name,
                             const char *arguments)
{
    struct json *call = json_append(reader->reply.calls, json_new_object());
    uint32_t number;
    random_fill(&number, sizeof number);
    char *own_id = text_format("call_%08" PRIx32, number);
    json_set_text(call, "id", text_unless_blank(id, own_id));
    json_set_text(call, "name", name ? name : "");
    json_set_text(call, "arguments", text_unless_blank(arguments, "{}"));
    free(own_id);
    return call;
}

void reader_fail(struct chat_reader *reader, enum fault fault, const char *format, ...)
{
    if (reader->reply.error)
        return;
    va_list arguments;
    va_start(arguments, format);
    reader->reply.error = text_vformat(format, arguments);
    va_end(arguments);
    reader->reply.fault = fault;
}

void body_move(struct json *from, const char *key, struct json *to, const char *new_key)
{
    struct json *value = json_get(from, key);
    if (value)
        json_set(to, new_key, json_detach(from, value));
}

struct json *body_object(struct json *parent, const char *key)
{
    struct json *found = json_get(parent, key);
    return json_type(found) == JSON_OBJECT ? found : json_set(parent, key, json_new_object());
}

struct json *body_list(struct json *parent, const char *key)
{
    struct json *found = json_get(parent, key);
    return json_type(found) == JSON_ARRAY ? found : json_set(parent, key, json_new_array());
}

struct json *body_parts_for(struct json *messages, struct json **last, const char *role,
                            const char *key)
{
    if (!text_equal(json_get_text(*last, "role"), role)) {
        *last = json_append(messages, json_new_object());
        json_set_text(*last, "role", role);
    }
    return body_list(*last, key);
}

void body_append_copies(struct json *list, const struct json *items)
{
    JSON_EACH (item, items)
        json_append(list, json_copy(item));
}

void body_merge_params(struct json *body, const struct chat_request *request)
{
    static const char *const engine_keys[] = { "timeout", "tool_loop_limit", "protocol", NULL };
    JSON_EACH (param, request->params) {
        if (json_type(param) == JSON_NULL)
            json_remove(body, json_key(param));
        else if (text_index_in(json_key(param), engine_keys) < 0)
            json_set(body, json_key(param), json_copy(param));
    }
    body_move(body, "max_output_tokens", body, "max_tokens");
}

char *system_with_schema(const struct chat_request *request)
{
    struct buffer text = { 0 };
    if (!text_is_blank(request->system))
        buffer_add_text(&text, request->system);
    if (request->output_schema) {
        buffer_format(&text, "%sGive your final answer as JSON alone, matching this JSON Schema: ",
                      text.size ? "\n\n" : "");
        json_write(&text, request->output_schema, JSON_COMPACT);
    }
    return buffer_take(&text);
}
