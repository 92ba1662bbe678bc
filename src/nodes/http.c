/* The http kind: one request. */
#include <string.h>

#include "config_checks.h"
#include "json_path.h"
#include "results.h"
#include "service_task.h"
#include "weir/base/hash.h"
#include "weir/nodes/registry.h"

static const char *const methods[] = { "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", NULL };
static const char *const auth_types[] = { "bearer", "header", "basic", "none", NULL };

static const struct field auth_fields[] = {
    { .key = "type",
      .type = FIELD_CHOICE,
      .choices = auth_types,
      .default_text = "bearer",
      .help = "How to sign in." },
    { .key = "token", .type = FIELD_TEXT, .is_credential = true, .help = "For bearer and header." },
    { .key = "name", .type = FIELD_TEXT, .help = "For header: the header's name." },
    { .key = "user", .type = FIELD_TEXT, .help = "For basic." },
    { .key = "password", .type = FIELD_TEXT, .is_credential = true, .help = "For basic." },
};

static const struct field http_fields[] = {
    { .key = "url",
      .type = FIELD_TEMPLATE,
      .is_url = true,
      .required = true,
      .help = "The http or https address." },
    { .key = "method",
      .type = FIELD_TEMPLATE,
      .choices = methods,
      .help = "By default POST with a body, else GET." },
    { .key = "query",
      .type = FIELD_TEMPLATE,
      .shape = FIELD_MAP,
      .help = "Added to the address, escaped." },
    { .key = "headers",
      .type = FIELD_TEMPLATE,
      .shape = FIELD_MAP,
      .help = "None follows a redirect to another host." },
    { .key = "body",
      .type = FIELD_JSON_TEMPLATE,
      .is_multiline = true,
      .help = "Text is sent as it is, and anything else as JSON." },
    { .key = "auth",
      .type = FIELD_OBJECT,
      .fields = auth_fields,
      .field_count = COUNT_OF(auth_fields),
      .help = "A token, or a user and password." },
    { .key = "extract",
      .shape = FIELD_MAP,
      .is_advanced = true,
      .help = "Names and JSONPaths that make the data. The one named output is the output." },
    { .key = "allow_status",
      .type = FIELD_INTEGER,
      .shape = FIELD_LIST,
      .is_advanced = true,
      .help = "Statuses from 400 up that do not fail." },
    { .key = "full_response",
      .type = FIELD_BOOLEAN,
      .is_advanced = true,
      .help = "Make the data {status, headers, body}." },
    ATTEMPTS_FIELD("1"),
    WAIT_FIELD("60s"),
};

static const char *config_method(const struct json *config)
{
    return json_text(json_get(config, "method"),
                     json_type(json_get(config, "body")) > JSON_NULL ? "POST" : "GET");
}

static void http_describe(const struct node *node, struct buffer *out)
{
    const char *url = json_text(json_get(node->config, "url"), "");
    buffer_format(out, "%s %s", config_method(node->config),
                  url_is_web(url) ? strchr(url, '/') + 2 : url);
}

static void auth_validate(const struct node *node, const struct json *auth,
                          struct problems *problems)
{
    static const struct {
        const char *type, *key;
    } rules[] = {
        { "bearer", "token" }, { "header", "token" }, { "header", "name" }, { "basic", "user" }
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (text_equal(json_get_text(auth, "type"), rules[i].type) && !json_get(auth, rules[i].key))
            problems_add(problems, ERROR_INVALID, node_config_pos(node, "auth"),
                         "%s auth needs \"%s\"", rules[i].type, rules[i].key);
}

static void http_validate(const struct node *node, struct problems *problems)
{
    address_validate(node, json_get(node->config, "url"), problems);
    auth_validate(node, json_get(node->config, "auth"), problems);
    JSON_EACH (path, json_get(node->config, "extract"))
        if (!json_path_is_valid(json_text(path, "")))
            problems_add(problems, ERROR_UNSUPPORTED, node_value_pos(node, path),
                         "\"%s\" is not a path that weir can follow; it knows $, .key, ['key'], "
                         "[0], * and ..",
                         json_text(path, ""));
}

static void http_needs(const struct workflow *workflow UNUSED, const struct node *node,
                       struct need_list *needs)
{
    need_add_at(
        needs, node, "url",
        (struct need){ NEED_NETWORK, .name = json_text(json_get(node->config, "url"), "") });
}

static char *request_url(const struct json *config)
{
    const char *url = json_get_text(config, "url");
    struct buffer out = { 0 };
    buffer_add(&out, url, strcspn(url, "#"));
    JSON_EACH (parameter, json_get(config, "query")) {
        buffer_add_byte(&out, strchr(buffer_text(&out), '?') ? '&' : '?');
        url_write_escaped(&out, json_key(parameter), "");
        buffer_add_byte(&out, '=');
        url_write_escaped(&out, json_text(parameter, ""), "");
    }
    return buffer_take(&out);
}

static struct json *request_headers(const struct json *config)
{
    const struct json *given = json_get(config, "headers"), *auth = json_get(config, "auth");
    const char *type = json_get_text(auth, "type"), *token = json_text(json_get(auth, "token"), "");
    struct json *headers = given ? json_copy(given) : json_new_object();
    struct buffer value = { 0 };
    if (text_equal(type, "header")) {
        json_set_text(headers, json_text(json_get(auth, "name"), ""), token);
    } else if (text_equal(type, "bearer")) {
        buffer_format(&value, "Bearer %s", token);
    } else if (text_equal(type, "basic")) {
        char *pair = text_format("%s:%s", json_text(json_get(auth, "user"), ""),
                                 json_text(json_get(auth, "password"), ""));
        buffer_add_text(&value, "Basic ");
        base64_write(&value, pair, strlen(pair));
        free(pair);
    }
    if (value.size)
        json_set_text(headers, "Authorization", value.bytes);
    buffer_free(&value);
    return headers;
}

static void result_extract(struct task_result *result, const struct json *paths,
                           const struct json *body)
{
    result->data = json_new_object();
    JSON_EACH (path, paths)
        json_add(result->data, json_key(path),
                 json_copy(json_path_find(body, json_text(path, ""))));
    result->output_tokens =
        CLAMP(json_integer(json_get(result->data, "tokens_used"), 0), 0, INT32_MAX);
    result->cost_usd = MAX_OF(json_double(json_get(result->data, "cost_usd"), 0), 0);
    const struct json *output = json_get(result->data, "output");
    if (output) {
        message_list_free(&result->outputs);
        result_add_output(result, json_type(output) == JSON_NULL ? NULL : output);
    }
}

static bool status_is_allowed(const struct json *config, int status)
{
    JSON_EACH (allowed, json_get(config, "allow_status"))
        if (json_integer(allowed, 0) == status)
            return true;
    return status < 400;
}

static void result_read_body(struct task_result *result, const struct json *config,
                             const struct http_response *response)
{
    const struct json *paths = json_get(config, "extract");
    bool is_full = json_boolean(json_get(config, "full_response"), false);
    if (!is_full && (!json_first(paths) || result->failed))
        return;
    const char *bytes = buffer_text(&response->body);
    struct json *body = json_parse_reply(bytes, response->body.size, NULL);
    if (json_first(paths) && !body)
        result_fail_with(result, "the reply is not JSON, so nothing can be extracted");
    else if (json_first(paths) && !result->failed)
        result_extract(result, paths, body);
    if (is_full) {
        if (!result->data)
            result->data = json_new_object();
        json_set_integer(result->data, "status", response->status);
        json_set(result->data, "headers", json_copy(response->headers));
        json_set(result->data, "body",
                 body ? json_copy(body) : json_new_bytes(bytes, response->body.size));
    }
    json_free(body);
}

static void http_done(void *context, struct http_response *response)
{
    struct task *task = context;
    struct task_result result = TASK_RESULT_EMPTY;
    const char *bytes = buffer_text(&response->body);
    size_t size = response->body.size;
    if (response->status)
        task_note(task, "HTTP %d, %zu bytes", response->status, size);
    if (!memchr(bytes, '\0', size))
        task->host->log(task, LOG_STDOUT, bytes, size);
    struct message output = { .body = payload_from_bytes(bytes, size), .role = ROLE_ASSISTANT };
    message_list_add(&result.outputs, output);
    payload_release(output.body);
    if (response->error.code || !status_is_allowed(task->config, response->status))
        result_fail_as(&result, response);
    result_read_body(&result, task->config, response);
    task->host->finish(task, &result);
}

static void http_start(struct task *task)
{
    const struct json *config = task->config, *body = json_get(config, "body");
    const char *text = json_text(body, NULL);
    char *method = text_uppercase(config_method(config)), *url = request_url(config);
    struct json *headers = request_headers(config);
    struct http_request request = {
        .method = method,
        .url = url,
        .headers = headers,
        .body = text,
        .body_size = text ? strlen(text) : 0,
        .json = !text && json_type(body) > JSON_NULL ? body : NULL,
        .timeout_ms = json_integer(json_get(config, "timeout"), 0),
        .attempts = (int)json_integer(json_get(config, "attempts"), 1),
    };
    task->work = http_send(task_http(task), &request, http_done, task);
    json_free(headers);
    free(url);
    free(method);
}

static void http_stop(struct task *task)
{
    http_cancel(task->work);
    task_finish_failed(task, "cancelled");
}

const struct node_kind http_kind = {
    .name = "http",
    .summary = "Send an HTTP request.",
    .fields = http_fields,
    .field_count = COUNT_OF(http_fields),
    .describe = http_describe,
    .validate = http_validate,
    .needs = http_needs,
    .start = http_start,
    .cancel = http_stop,
};
