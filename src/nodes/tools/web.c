/* The tools that search the web through Serper and read pages through Jina Reader. A model's
 * address is only ever handed to the reader, so it cannot reach this machine's network. */
#include "../service_task.h"
#include "tool.h"

#define SEARCH_ADDRESS "https://google.serper.dev"
#define SEARCH_KEY "SERPER_DEV_API_KEY"
#define READER_ADDRESS "https://r.jina.ai"
#define READER_KEY "JINA_API_KEY"
enum { WEB_TIMEOUT_MS = 60000, LONGEST_PAGE = 200000 };

static const char *variable_or(struct tool_call *call, const char *name, const char *fallback)
{
    return text_unless_blank(call->task->host->variable(call->task, name), fallback);
}

static void web_send(struct tool_call *call, struct http_request *request, http_done_fn *done)
{
    request->timeout_ms = WEB_TIMEOUT_MS;
    request->size_limit = TOOL_FILE_LIMIT;
    call->http = http_send(task_http(call->task), request, done, call);
}

/* Finishes the call if the request failed. */
static bool web_failed(struct tool_call *call, const struct http_response *response)
{
    call->http = NULL;
    if (http_succeeded(response))
        return false;
    error_set(&call->error, ERROR_SYSTEM, "%s",
              (char *)arena_adopt(&call->arena, http_describe_failure(response), free));
    tool_finish(call, NULL);
    return true;
}

static void write_finding(struct buffer *out, const struct json *finding)
{
    static const char *const keys[] = { "link", "date", "answer", "description", "snippet" };
    if (!finding)
        return;
    buffer_format(out, "### %s\n", json_text(json_get(finding, "title"), "Answer"));
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (json_get_text(finding, keys[i]))
            buffer_format(out, "%s\n", json_get_text(finding, keys[i]));
    buffer_add_byte(out, '\n');
}

static void search_done(void *context, struct http_response *response)
{
    if (web_failed(context, response))
        return;
    struct json *found = json_parse_reply(buffer_text(&response->body), response->body.size, NULL);
    struct buffer out = { 0 };
    write_finding(&out, json_get(found, "answerBox"));
    write_finding(&out, json_get(found, "knowledgeGraph"));
    JSON_EACH (finding, json_get(found, "organic"))
        write_finding(&out, finding);
    tool_finish(context, json_new_text(out.size ? out.bytes : "No results."));
    buffer_free(&out);
    json_free(found);
}

static void web_search(struct tool_call *call)
{
    const char *key = variable_or(call, SEARCH_KEY, NULL);
    if (!key) {
        error_set(&call->error, ERROR_NOT_FOUND, SEARCH_KEY " is not set");
        tool_finish(call, NULL);
        return;
    }
    struct json *headers = json_in_arena(&call->arena, json_new_object());
    struct json *body = json_in_arena(&call->arena, json_new_object());
    json_set_text(headers, "X-API-KEY", key);
    json_set_text(body, "q", argument_text(call, "query"));
    json_set_integer(body, "page", argument_integer(call, "page"));
    json_set_text(body, "hl", argument_text(call, "language"));
    json_set_text(body, "gl", argument_text(call, "country"));
    char *url = url_join(variable_or(call, "SERPER_BASE_URL", SEARCH_ADDRESS), "/search");
    web_send(call, &(struct http_request){ .url = url, .headers = headers, .json = body },
             search_done);
    free(url);
}

static void page_done(void *context, struct http_response *response)
{
    const char *page = buffer_text(&response->body);
    if (!web_failed(context, response))
        tool_finish(context, json_new_bytes(
                                 page, utf8_prefix_size(page, response->body.size, LONGEST_PAGE)));
}

static void read_webpage_content(struct tool_call *call)
{
    struct json *headers = json_in_arena(&call->arena, json_new_object());
    const char *key = variable_or(call, READER_KEY, NULL);
    if (key)
        json_set_text(headers, "Authorization", arena_format(&call->arena, "Bearer %s", key));
    char *url = url_join(variable_or(call, "JINA_BASE_URL", READER_ADDRESS),
                         arena_format(&call->arena, "/%s", argument_text(call, "url")));
    web_send(call, &(struct http_request){ .url = url, .headers = headers }, page_done);
    free(url);
}

const struct builtin_tool web_tools[] = {
    {
        .name = "web_search",
        .description = "Search the web.",
        .parameters = PARAMETERS(REQUIRED("query", FIELD_NAME, "What to look for."),
                                 OPTIONAL("page", FIELD_INTEGER, "1", "Which page of results."),
                                 OPTIONAL("language", FIELD_NAME, "en", "A language code."),
                                 OPTIONAL("country", FIELD_NAME, "us", "A country code.")),
        .start = web_search,
        .need = TOOL_NEEDS_NETWORK,
        .needed = SEARCH_ADDRESS,
        .variable = SEARCH_KEY,
    },
    {
        .name = "read_webpage_content",
        .description = "Read a web page as Markdown.",
        .parameters = PARAMETERS(REQUIRED("url", FIELD_NAME, "Its address.")),
        .start = read_webpage_content,
        .need = TOOL_NEEDS_NETWORK,
        .needed = READER_ADDRESS,
        .variable = READER_KEY,
    },
    { 0 },
};
