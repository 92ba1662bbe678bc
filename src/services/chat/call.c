/* Sends a request, reads the reply as a stream or as one body, and tries again where it can help.
 */
#include <string.h>

#include "../event_stream.h"
#include "protocol.h"
#include "weir/base/duration.h"
#include "weir/os/clock.h"

struct chat_call {
    struct loop *loop;
    struct http_client *http;
    struct chat_request request;
    const struct chat_protocol *protocol;
    struct chat_wire wire;
    struct http_call *exchange;
    struct loop_timer *pause;
    int attempt;
    struct event_stream events;
    bool is_event_stream;
    struct chat_reader reader;
    size_t shown_size;
    chat_done_fn *done;
    void *context;
};

static void call_forget_reply(struct chat_call *call)
{
    reader_clear(&call->reader);
    event_stream_free(&call->events);
    call->is_event_stream = false;
    call->shown_size = 0;
}

void chat_cancel(struct chat_call *call)
{
    if (!call)
        return;
    http_cancel(call->exchange);
    loop_timer_cancel(call->pause);
    call_forget_reply(call);
    free(call->wire.url);
    json_free(call->wire.headers);
    json_free(call->wire.body);
    free(call);
}

static void call_read_value(struct chat_call *call, const struct json *value)
{
    const struct json *error = json_get(value, "error");
    if (json_type(error) == JSON_OBJECT || json_type(error) == JSON_TEXT) {
        char *whole = json_print(error, JSON_COMPACT);
        reader_fail(&call->reader, fault_of_text(whole), "%s",
                    json_text(json_get(error, "message"), json_text(error, whole)));
        free(whole);
        return;
    }
    call->protocol->read(&call->reader, value);
    const struct buffer *text = &call->reader.reply.text;
    if (call->request.on_text && text->size > call->shown_size)
        call->request.on_text(call->context, text->bytes + call->shown_size,
                              text->size - call->shown_size);
    call->shown_size = text->size;
}

static void call_read_event(void *context, const char *data, size_t size)
{
    struct chat_call *call = context;
    if (text_starts_with(data, "[DONE]")) {
        call->reader.is_complete = true;
    } else if (!text_is_blank(data)) {
        struct json *event = json_parse_reply(data, size, NULL);
        if (event)
            call_read_value(call, event);
        else
            reader_fail(&call->reader, FAULT_UNAVAILABLE,
                        "the stream holds an event that is not JSON");
        json_free(event);
    }
}

static void call_read_stream(void *context, struct http_response *response)
{
    struct chat_call *call = context;
    const char *type = json_text(json_get(response->headers, "content-type"), "");
    call->is_event_stream |=
        response->status / 100 == 2 && (strcasestr(type, "text/event-stream") ||
                                        text_starts_with(buffer_text(&response->body), "data:"));
    if (!call->is_event_stream)
        return;
    event_stream_add(&call->events, response->body.bytes, response->body.size, call_read_event,
                     call);
    buffer_truncate(&response->body, 0);
}

static void call_read_body(struct chat_call *call, const struct buffer *body)
{
    const char *text = buffer_text(body);
    struct json *value = json_parse_reply(text, body->size, NULL);
    if (json_type(value) == JSON_ARRAY) {
        JSON_EACH (piece, value)
            call_read_value(call, piece);
    } else {
        call_read_value(call, value);
    }
    json_free(value);
    if (call->reader.is_complete || call->reader.reply.text.size ||
        json_first(call->reader.reply.calls))
        return;
    struct buffer start = { 0 };
    text_write_shortened(&start, text, body->size, 200);
    reader_fail(&call->reader, FAULT_OTHER, "this is not a model's reply; check base_url: %s",
                buffer_text(&start));
    buffer_free(&start);
}

static void call_judge(struct chat_call *call, const struct http_response *response)
{
    struct chat_reader *reader = &call->reader;
    if (call->is_event_stream) {
        /* Some servers leave out the blank line after their last event. */
        if (!response->error.code)
            event_stream_add(&call->events, "\n\n", 2, call_read_event, call);
        if (reader->is_complete)
            return;
    }
    if (!http_succeeded(response)) {
        char *why = http_describe_failure(response);
        bool lacks_key = response->status == 401 && text_is_blank(call->request.api_key);
        reader_fail(reader, fault_of_response(response), "%s%s", why,
                    lacks_key ? "; no key was sent, so give \"api_key\"" : "");
        free(why);
    } else if (call->is_event_stream) {
        reader_fail(reader, FAULT_UNAVAILABLE, "the reply was cut off before its end");
    } else {
        call_read_body(call, &response->body);
    }
}

static bool call_is_worth_retrying(const struct chat_call *call, int status)
{
    const struct chat_reply *reply = &call->reader.reply;
    bool is_worth = fault_can_pass(reply->fault) || status == 409;
    JSON_EACH (listed, call->request.retry.statuses)
        is_worth |= json_integer(listed, -1) == status && reply->fault != FAULT_OUT_OF_CREDITS;
    JSON_EACH (phrase, call->request.retry.phrases)
        is_worth |= strcasestr(reply->error, json_text(phrase, "")) != NULL;
    return is_worth;
}

/* Random within a doubling window, so that calls which failed together come back apart. */
static int64_t call_backoff_ms(const struct chat_call *call)
{
    const struct chat_retry *retry = &call->request.retry;
    int64_t ceiling_ms =
        MIN_OF(retry->max_wait_ms, retry->min_wait_ms << MIN_OF(call->attempt, 16));
    uint32_t chance;
    random_fill(&chance, sizeof chance);
    return MIN_OF(retry->min_wait_ms, ceiling_ms) +
           chance % (MAX_OF(ceiling_ms - retry->min_wait_ms, 0) + 1);
}

/* Gemini names its pause in the body, not in Retry-After. Below 0 if none is named. */
static int64_t response_asked_wait_ms(const struct http_response *response)
{
    int64_t wait_ms = response->retry_after_ms;
    struct json *body = json_parse_reply(buffer_text(&response->body), response->body.size, NULL);
    JSON_EACH (detail, json_get_path(body, "error.details"))
        if (json_get_text(detail, "retryDelay"))
            duration_parse(json_get_text(detail, "retryDelay"), &wait_ms);
    json_free(body);
    return wait_ms;
}

static void call_attempt(void *context);

static bool call_schedule_retry(struct chat_call *call, const struct http_response *response)
{
    int64_t asked_ms = response_asked_wait_ms(response);
    if (call->attempt >= call->request.retry.attempts || asked_ms > HTTP_LONGEST_RETRY_AFTER_MS ||
        !call_is_worth_retrying(call, response->status))
        return false;
    int64_t wait_ms = asked_ms > 0 ? asked_ms : call_backoff_ms(call);
    if (call->request.on_note) {
        char *note = text_format("%s; trying again in %s (%d of %d)", call->reader.reply.error,
                                 duration_describe(wait_ms).text, call->attempt + 1,
                                 call->request.retry.attempts);
        call->request.on_note(call->context, note);
        free(note);
    }
    call_forget_reply(call);
    call->pause = loop_after(call->loop, wait_ms, call_attempt, call);
    return true;
}

static void call_exchange_done(void *context, struct http_response *response)
{
    struct chat_call *call = context;
    call->exchange = NULL;
    call_judge(call, response);
    if (call->reader.reply.error && call_schedule_retry(call, response))
        return;
    if (call->protocol->finish)
        call->protocol->finish(&call->reader);
    call->done(call->context, &call->reader.reply);
    chat_cancel(call);
}

static void call_attempt(void *context)
{
    struct chat_call *call = context;
    call->pause = NULL;
    call->attempt++;
    call->reader.reply.calls = json_new_array();
    struct http_request request = {
        .url = call->wire.url,
        .headers = call->wire.headers,
        .json = call->wire.body,
        .timeout_ms = call->request.timeout_ms,
        .stall_ms = call->request.stall_ms,
        .on_data = call_read_stream,
    };
    call->exchange = http_send(call->http, &request, call_exchange_done, call);
}

struct chat_call *chat_send(struct loop *loop, struct http_client *http,
                            const struct chat_request *request, chat_done_fn *done, void *context)
{
    struct chat_call *call = NEW(struct chat_call);
    *call = (struct chat_call){
        .loop = loop,
        .http = http,
        .request = *request,
        .protocol =
            request->texts_to_embed ? &openai_embedding_protocol : request->provider->protocol,
        .wire = { .headers = json_new_object(), .body = json_new_object() },
        .done = done,
        .context = context,
    };
    call->protocol->prepare(request, &call->wire);
    JSON_EACH (header, request->headers)
        json_set(call->wire.headers, json_key(header), json_copy(header));
    call_attempt(call);
    return call;
}
