#include "service_task.h"

#include <string.h>

#include "weir/expr/template.h"
#include "weir/model/config.h"

struct http_client *task_http(struct task *task)
{
    return task->host->service(task, &http_service);
}

void task_note(struct task *task, const char *format, ...)
{
    struct buffer line = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&line, format, arguments);
    va_end(arguments);
    buffer_add_byte(&line, '\n');
    char *safe = mask_hide_remnants(task->mask, line.bytes);
    task->host->log(task, LOG_NOTE, safe, strlen(safe));
    free(safe);
    buffer_free(&line);
}

void result_fail_with(struct task_result *result, const char *format, ...)
{
    result->failed = true;
    if (result->error)
        return;
    struct buffer reason = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&reason, format, arguments);
    va_end(arguments);
    result->error = buffer_take(&reason);
}

void result_fail_as(struct task_result *result, const struct http_response *response)
{
    char *why = http_describe_failure(response);
    result_fail_with(result, "%s", why);
    result->timed_out = response->error.code == ERROR_TIMEOUT;
    /* A 404 or 409 may be what someone is polling with the node's retry. */
    result->is_final = response->error.code && !http_is_transient(response);
    free(why);
}

void result_add_usage(struct task_result *result, const struct task_result *part)
{
    result->input_tokens += part->input_tokens;
    result->output_tokens += part->output_tokens;
    result->cost_usd += part->cost_usd;
}

void result_add_output(struct task_result *result, const struct json *value)
{
    struct buffer text = { 0 };
    json_write_bare(&text, value, JSON_SPACED);
    message_list_add_text(&result->outputs, buffer_text(&text), ROLE_ASSISTANT);
    buffer_free(&text);
}

struct value_search {
    const struct json *wanted;
    struct source_pos pos;
};

static void value_search_visit(void *context, const struct config_value *value)
{
    struct value_search *search = context;
    if (value->value == search->wanted)
        search->pos = value->pos;
}

struct source_pos node_value_pos(const struct node *node, const struct json *value)
{
    struct value_search search = { value, node->source->pos };
    config_walk(FIELDS_OF(node->kind), node->config, tree_get(node->source, "config"), search.pos,
                value_search_visit, &search);
    return search.pos;
}

void need_add_for(struct need_list *needs, const struct node *node, const struct json *value,
                  struct need need)
{
    need.pos = node_value_pos(node, value);
    VECTOR_PUSH(needs, need);
}

struct node node_as(const struct node *node, const struct node_kind *kind,
                    const struct json *config)
{
    struct node part = *node;
    part.kind = kind;
    part.type = kind->name;
    part.config = config;
    return part;
}

bool text_is_fixed(const char *text)
{
    return text && template_is_plain(text) && !strstr(text, "${");
}

void address_validate(const struct node *node, const struct json *address,
                      struct problems *problems)
{
    const char *url = json_text(address, NULL);
    if (text_is_blank(url))
        return;
    url += strspn(url, " \t\r\n");
    bool has_fixed_scheme = text_is_fixed(url) || strcspn(url, ":") < strcspn(url, "${");
    if (has_fixed_scheme && !url_is_web(url))
        problems_add(problems, ERROR_INVALID, node_value_pos(node, address),
                     "\"%s\" is not an http or https address", url);
}
