/* Gemini's generateContent API. */
#include "protocol.h"
#include "weir/os/files.h"

static struct json *part_new(const char *text)
{
    struct json *part = json_new_object();
    json_set_text(part, "text", text);
    return part;
}

static bool parts_have_call_id(const struct json *parts, const char *id)
{
    JSON_EACH (part, parts)
        if (text_equal(json_text(json_get_path(part, "functionCall.id"), NULL), id))
            return true;
    return false;
}

static struct json *result_part_new(const struct json *turn, const struct json *calling_parts)
{
    struct json *part = json_new_object(), *result = body_object(part, "functionResponse");
    const char *id = json_get_text(turn, "id");
    if (parts_have_call_id(calling_parts, id))
        json_set_text(result, "id", id);
    json_set_text(result, "name", json_get_text(turn, "name"));
    json_set_text(body_object(result, "response"),
                  json_boolean(json_get(turn, "is_error"), false) ? "error" : "output",
                  json_get_text(turn, "text"));
    return part;
}

static void body_add_contents(struct json *body, const struct chat_request *request)
{
    struct json *contents = body_list(body, "contents"), *last = NULL;
    const struct json *calling_parts = NULL;
    JSON_EACH (turn, request->turns) {
        const char *role = json_get_text(turn, "role"), *text = json_get_text(turn, "text");
        const char *speaker = text_equal(role, "assistant") ? "model" : "user";
        if (text_equal(role, "tool")) {
            json_append(body_parts_for(contents, &last, speaker, "parts"),
                        result_part_new(turn, calling_parts));
        } else if (json_get(turn, "image")) {
            struct json *part =
                json_append(body_parts_for(contents, &last, speaker, "parts"), json_new_object());
            struct json *image = json_set(part, "inlineData", json_copy(json_get(turn, "image")));
            body_move(image, "media_type", image, "mimeType");
        } else if (json_first(json_get(turn, "native"))) {
            calling_parts = json_get(turn, "native");
            body_append_copies(body_parts_for(contents, &last, speaker, "parts"), calling_parts);
        } else if (*text) {
            json_append(body_parts_for(contents, &last, speaker, "parts"), part_new(text));
        }
    }
    /* The API refuses empty text, and a conversation that the user does not end. */
    if (!text_equal(json_get_text(last, "role"), "user"))
        json_append(body_parts_for(contents, &last, "user", "parts"), part_new("Go ahead."));
}

static char *key_to_camel_case(const char *key)
{
    struct buffer out = { 0 };
    for (; *key; key++) {
        bool starts_word = *key == '_' && key[1] >= 'a' && key[1] <= 'z';
        buffer_add_byte(&out, starts_word ? (char)(*++key - 'a' + 'A') : *key);
    }
    return buffer_take(&out);
}

/* Most params are sampling settings, which this API keeps in generationConfig. */
static void body_add_params(struct json *body, const struct chat_request *request)
{
    static const char *const top_keys[] = { "safetySettings", "tools", "toolConfig",
                                            "cachedContent", NULL };
    struct json *params = json_new_object(), *generation = body_object(body, "generationConfig");
    body_merge_params(params, request);
    body_move(params, "max_tokens", params, "max_output_tokens");
    if (json_get(params, "thinking_budget"))
        body_move(params, "thinking_budget", body_object(generation, "thinkingConfig"),
                  "thinkingBudget");
    JSON_EACH (param, params) {
        char *key = key_to_camel_case(json_key(param));
        if (text_equal(key, "generationConfig") && json_type(param) == JSON_OBJECT) {
            JSON_EACH (setting, param)
                json_set(generation, json_key(setting), json_copy(setting));
        } else {
            json_set(text_index_in(key, top_keys) < 0 ? generation : body, key, json_copy(param));
        }
        free(key);
    }
    json_free(params);
}

static char *request_address(const struct chat_request *request)
{
    char *base = url_join(request->base_url, "");
    const char *model = request->model + (text_starts_with(request->model, "models/") ? 7 : 0);
    struct buffer path = { 0 };
    bool has_version = text_starts_with(path_name(base), "v1");
    buffer_add_text(&path, has_version ? "/models/" : "/v1beta/models/");
    url_write_escaped(&path, model, "");
    buffer_add_text(&path,
                    request->streams ? ":streamGenerateContent?alt=sse" : ":generateContent");
    char *url = url_join(base, buffer_text(&path));
    buffer_free(&path);
    free(base);
    return url;
}

static void gemini_prepare(const struct chat_request *request, struct chat_wire *wire)
{
    struct json *body = wire->body;
    wire->url = request_address(request);
    if (!text_is_blank(request->api_key))
        json_set_text(wire->headers, "x-goog-api-key", request->api_key);
    /* Not every model takes a response schema together with tools. */
    bool has_tools = json_first(request->tools);
    char *system = has_tools ? system_with_schema(request) : text_copy(request->system);
    if (!text_is_blank(system))
        json_append(body_list(body_object(body, "systemInstruction"), "parts"), part_new(system));
    free(system);
    body_add_contents(body, request);
    if (request->output_schema && !has_tools) {
        struct json *generation = body_object(body, "generationConfig");
        json_set_text(generation, "responseMimeType", "application/json");
        json_set(generation, "responseJsonSchema", json_copy(request->output_schema));
    }
    body_add_params(body, request);
    if (!has_tools)
        return;
    struct json *group = json_append(body_list(body, "tools"), json_new_object());
    JSON_EACH (tool, request->tools) {
        struct json *entry = json_append(body_list(group, "functionDeclarations"), json_copy(tool));
        body_move(entry, "parameters", entry, "parametersJsonSchema");
    }
}

static void reader_add_part(struct chat_reader *reader, const struct json *part)
{
    const struct json *call = json_get(part, "functionCall");
    const char *text = json_get_text(part, "text");
    if (json_get(part, "inlineData"))
        reader_fail(reader, FAULT_OTHER,
                    "the reply holds a generated image or other file, which weir does not support");
    if (text && !json_boolean(json_get(part, "thought"), false))
        buffer_add_text(&reader->reply.text, text);
    if (call) {
        const struct json *given = json_get(call, "args");
        char *arguments = given ? json_print(given, JSON_COMPACT) : NULL;
        reader_add_call(reader, json_get_text(call, "id"), json_get_text(call, "name"), arguments);
        free(arguments);
    }
    /* Parts go back as they came, since one may carry a thought signature. */
    if (!reader->reply.native)
        reader->reply.native = json_new_array();
    if (!text_equal(text, "") || json_get(part, "thoughtSignature"))
        json_append(reader->reply.native, json_copy(part));
}

static void gemini_read(struct chat_reader *reader, const struct json *event)
{
    struct chat_reply *reply = &reader->reply;
    const struct json *usage = json_get(event, "usageMetadata");
    if (usage) {
        reply->input_tokens = json_integer(json_get(usage, "promptTokenCount"), 0) +
                              json_integer(json_get(usage, "toolUsePromptTokenCount"), 0);
        reply->output_tokens = json_integer(json_get(usage, "candidatesTokenCount"), 0) +
                               json_integer(json_get(usage, "thoughtsTokenCount"), 0);
    }
    const char *blocked = json_text(json_get_path(event, "promptFeedback.blockReason"), NULL);
    if (blocked)
        reader_fail(reader, FAULT_OTHER, "the provider blocked the prompt: %s", blocked);
    const struct json *candidate = json_get_path(event, "candidates.0");
    JSON_EACH (part, json_get_path(candidate, "content.parts"))
        reader_add_part(reader, part);

    const char *reason = json_get_text(candidate, "finishReason");
    if (!reason)
        return;
    reader->is_complete = true;
    reply->hit_token_limit = text_equal(reason, "MAX_TOKENS");
    if (!reply->hit_token_limit && !text_equal(reason, "STOP"))
        reader_fail(reader,
                    text_equal(reason, "MALFORMED_FUNCTION_CALL") ? FAULT_UNAVAILABLE : FAULT_OTHER,
                    "the provider stopped the reply: %s", reason);
}

const struct chat_protocol gemini_protocol = { gemini_prepare, gemini_read, NULL };
