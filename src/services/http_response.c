/* What a finished exchange means. */
#include <string.h>

#include "weir/services/http.h"

enum { QUOTED_CHARACTERS = 500 };

void http_response_clear(struct http_response *response)
{
    json_free(response->headers);
    buffer_free(&response->body);
    error_clear(&response->error);
    *response = (struct http_response){ .retry_after_ms = -1 };
}

bool http_succeeded(const struct http_response *response)
{
    return !response->error.code && response->status / 100 == 2;
}

bool http_is_transient(const struct http_response *response)
{
    int status = response->status;
    if (response->error.code)
        return response->error.code == ERROR_TIMEOUT || response->error.code == ERROR_SYSTEM;
    return status == 408 || status == 425 || status == 429 ||
           (status >= 500 && status != 501 && status != 505);
}

static const char *find_service_message(const struct json *body)
{
    static const char *const paths[] = { "error.message", "0.error.message", "message", "error",
                                         "detail" };
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *message = json_text(json_get_path(body, paths[i]), NULL);
        if (!text_is_blank(message))
            return message;
    }
    return NULL;
}

char *http_describe_failure(const struct http_response *response)
{
    if (response->error.code)
        return text_copy(response->error.message);
    const char *raw = buffer_text(&response->body);
    struct json *body = json_parse_reply(raw, response->body.size, NULL);
    const char *message = find_service_message(body);
    char *words = text_trimmed(message ? message : raw);
    struct buffer out = { 0 };
    buffer_format(&out, "HTTP %d%s", response->status, *words ? ": " : "");
    text_write_shortened(&out, words, strlen(words), QUOTED_CHARACTERS);
    const char *detail = json_text(json_get_path(body, "errors.0.message"), NULL);
    if (detail)
        buffer_format(&out, " (%s)", detail);
    free(words);
    json_free(body);
    return buffer_take(&out);
}
