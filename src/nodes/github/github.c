/* The github kind: its config, the checks on what goes into a path, and its requests. */
#include <string.h>

#include "../config_checks.h"
#include "../results.h"
#include "../service_task.h"
#include "operation.h"
#include "weir/base/regex.h"
#include "weir/nodes/registry.h"

static const char *const merge_methods[] = { "squash", "merge", "rebase", NULL };
static const char *const token_variables[] = { "GH_TOKEN", "GITHUB_TOKEN" };

static const struct field github_fields[] = {
    { .key = "op",
      .type = FIELD_CHOICE,
      .choices = operation_names,
      .required = true,
      .help = "What to do." },
    { .key = "repo", .type = FIELD_TEMPLATE, .required = true, .help = "As owner/name." },
    { .key = "issue", .type = FIELD_TEMPLATE, .help = "The issue's number." },
    { .key = "pr", .type = FIELD_TEMPLATE, .help = "The pull request's number." },
    { .key = "title", .type = FIELD_TEMPLATE, .help = "Of a new pull request." },
    { .key = "body",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .help = "Of a comment or a new pull request." },
    { .key = "section",
      .type = FIELD_TEMPLATE,
      .is_advanced = true,
      .help = "The name in the section's markers." },
    { .key = "content",
      .type = FIELD_TEMPLATE,
      .is_multiline = true,
      .is_advanced = true,
      .help = "What goes between them." },
    { .key = "branch", .type = FIELD_TEMPLATE, .help = "The branch to create." },
    { .key = "head", .type = FIELD_TEMPLATE, .help = "The branch to propose." },
    { .key = "base", .type = FIELD_TEMPLATE, .help = "The branch to start from or merge into." },
    { .key = "draft",
      .type = FIELD_BOOLEAN,
      .is_advanced = true,
      .help = "Open the pull request as a draft." },
    { .key = "expected_head_sha",
      .type = FIELD_TEMPLATE,
      .is_advanced = true,
      .help = "Merge only while this commit is the head." },
    { .key = "method",
      .type = FIELD_CHOICE,
      .choices = merge_methods,
      .default_text = "squash",
      .is_advanced = true,
      .help = "How to merge." },
    { .key = "token",
      .type = FIELD_TEXT,
      .is_credential = true,
      .help = "By default GH_TOKEN, else GITHUB_TOKEN." },
    { .key = "api_url",
      .type = FIELD_TEXT,
      .default_text = "https://api.github.com",
      .is_advanced = true,
      .help = "For GitHub Enterprise. Plain http only reaches this machine." },
    { .key = "state_key",
      .is_advanced = true,
      .help = "Also store the result in the state, under this key." },
    ATTEMPTS_FIELD("3"),
    WAIT_FIELD("60s"),
};

#define NUMBER_RULE "^[1-9][0-9]{0,17}$", "a positive whole number"
#define BRANCH_RULE "^(?![-/])(?!.*\\.\\.)[A-Za-z0-9._/:-]+$", "a branch's name"

/* What passes these needs no escaping in an address. */
static const struct {
    const char *key, *pattern, *meaning;
} rules[] = {
    { "repo", "^(?!\\.+/)[A-Za-z0-9._-]+/(?!\\.+$)[A-Za-z0-9._-]+$", "owner/name" },
    { "issue", NUMBER_RULE },
    { "pr", NUMBER_RULE },
    { "branch", BRANCH_RULE },
    { "head", BRANCH_RULE },
    { "base", BRANCH_RULE },
    { "expected_head_sha", "^[0-9a-fA-F]{40}$", "a commit's 40 hex digits" },
    { "section", "^(?!.*--)[^<>\\n]+$", "a section's name" },
    { "title", "\\S", "some text" },
};

static bool text_fits(const char *text, const char *pattern)
{
    struct regex *regex = memory_require(regex_new(pattern, 0, NULL));
    char *trimmed = text_trimmed(text);
    size_t offset = 0;
    bool fits = regex_next(regex, trimmed, strlen(trimmed), &offset, NULL);
    free(trimmed);
    regex_free(regex);
    return fits;
}

/* Before the run, only what holds no template can be judged. */
static void config_check(const struct node *node, const struct json *config, bool is_expanded,
                         struct problems *problems)
{
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        const char *text = json_get_text(config, rules[i].key);
        if (text && (is_expanded || text_is_fixed(text)) && !text_fits(text, rules[i].pattern))
            problems_add(problems, ERROR_INVALID, node_config_pos(node, rules[i].key),
                         "\"%s\" must be %s, not \"%s\"", rules[i].key, rules[i].meaning, text);
    }
    const char *url = json_get_text(config, "api_url");
    if (url && (is_expanded || text_is_fixed(url)) && !text_starts_with(url, "https://") &&
        !url_is_loopback(url))
        problems_add(problems, ERROR_INVALID, node_config_pos(node, "api_url"),
                     "\"api_url\" must start with https://");
    const struct operation_type *type = operation_type_find(json_get_text(config, "op"));
    for (size_t i = 0; type && type->required[i]; i++)
        if (!json_get(config, type->required[i]))
            problems_add(problems, ERROR_INVALID, node_config_pos(node, "op"), "%s needs \"%s\"",
                         type->name, type->required[i]);
}

static void github_describe(const struct node *node, struct buffer *out)
{
    buffer_format(out, "%s %s", json_text(json_get(node->config, "op"), "github"),
                  json_text(json_get(node->config, "repo"), ""));
}

static void github_validate(const struct node *node, struct problems *problems)
{
    config_check(node, node->config, false, problems);
}

static void github_needs(const struct workflow *workflow UNUSED, const struct node *node,
                         struct need_list *needs)
{
    need_add_at(needs, node, "api_url",
                (struct need){ NEED_NETWORK, .name = json_get_text(node->config, "api_url") });
    for (size_t i = 0; i < COUNT_OF(token_variables); i++)
        need_add_at(
            needs, node, "token",
            (struct need){ NEED_VARIABLE, .name = token_variables[i], .is_optional = true });
}

const char *operation_text(struct operation *operation, const char *key)
{
    const char *text = json_get_text(operation->task->config, key);
    return text ? arena_adopt(&operation->arena, text_trimmed(text), free) : NULL;
}

static void operation_finish(struct operation *operation)
{
    struct task *task = operation->task;
    struct task_result result = operation->result;
    http_cancel(operation->call);
    arena_clear(&operation->arena);
    free(operation);
    task->host->finish(task, &result);
}

void operation_fail(struct operation *operation, const char *reason)
{
    result_fail_with(&operation->result, "%s", reason);
    json_free(operation->result.data);
    operation->result.data = NULL;
    operation_finish(operation);
}

void operation_succeed(struct operation *operation)
{
    struct task_result *result = &operation->result;
    const char *state_key = json_get_text(operation->task->config, "state_key");
    result_add_output(result, result->data);
    if (state_key) {
        result->state_changes = json_new_object();
        json_set(result->state_changes, state_key, json_copy(result->data));
    }
    operation_finish(operation);
}

static void operation_take_response(void *context, struct http_response *response)
{
    struct operation *operation = context;
    struct arena *arena = &operation->arena;
    bool is_tolerated = !response->error.code && response->status == operation->tolerated_status;
    const struct json *reply = json_in_arena(
        arena, json_parse_reply(buffer_text(&response->body), response->body.size, NULL));
    operation->call = NULL;
    operation->tolerated_status = 0;
    operation->has_next_page =
        strstr(json_text(json_get(response->headers, "link"), ""), "rel=\"next\"");
    if (is_tolerated)
        operation->refusal = arena_adopt(arena, http_describe_failure(response), free);
    else if (!http_succeeded(response))
        result_fail_as(&operation->result, response);
    if (operation->result.failed || !reply)
        operation_fail(operation, "GitHub's reply is not JSON");
    else
        operation->next(operation, reply);
}

void operation_request(struct operation *operation, operation_step_fn *next, const char *method,
                       struct json *body, const char *path_format, ...)
{
    struct task *task = operation->task;
    struct arena *arena = &operation->arena;
    struct buffer path = { 0 };
    buffer_format(&path, "/repos/%s/", operation_text(operation, "repo"));
    va_list arguments;
    va_start(arguments, path_format);
    buffer_vformat(&path, path_format, arguments);
    va_end(arguments);
    task_note(task, "%s %s", method, path.bytes);

    struct json *headers = json_in_arena(arena, json_new_object());
    json_set_text(headers, "Accept", "application/vnd.github+json");
    json_set_text(headers, "X-GitHub-Api-Version", "2022-11-28");
    if (!text_is_blank(operation->token))
        json_set_text(headers, "Authorization", arena_format(arena, "Bearer %s", operation->token));
    struct http_request request = {
        .method = method,
        .url = arena_adopt(arena, url_join(operation_text(operation, "api_url"), path.bytes), free),
        .headers = headers,
        .json = json_in_arena(arena, body),
        .timeout_ms = json_integer(json_get(task->config, "timeout"), 0),
        .attempts = (int)json_integer(json_get(task->config, "attempts"), 1),
    };
    operation->next = next;
    operation->call = http_send(task_http(task), &request, operation_take_response, operation);
    buffer_free(&path);
}

static void github_start(struct task *task)
{
    const struct operation_type *type = operation_type_find(json_get_text(task->config, "op"));
    const char *token = json_get_text(task->config, "token");
    for (size_t i = 0; text_is_blank(token) && i < COUNT_OF(token_variables); i++)
        token = task->host->variable(task, token_variables[i]);
    struct problems problems = { 0 };
    config_check(task->node, task->config, true, &problems);
    /* A public repository can be read without a token. */
    if (text_is_blank(token) && !text_starts_with(type->name, "read_"))
        problems_add(&problems, ERROR_NOT_FOUND, NOWHERE, "%s needs a token; set GH_TOKEN",
                     type->name);
    if (problems.count) {
        task_finish_failed(task, problems.items[0].message);
        problems_free(&problems);
        return;
    }
    struct operation *operation = task->work = NEW(struct operation);
    *operation = (struct operation){ .task = task, .result = TASK_RESULT_EMPTY, .token = token };
    operation->result.data = json_new_object();
    type->start(operation);
}

static void github_cancel(struct task *task)
{
    operation_fail(task->work, "cancelled");
}

const struct node_kind github_kind = {
    .name = "github",
    .summary = "Read or change an issue, branch or pull request on GitHub.",
    .fields = github_fields,
    .field_count = COUNT_OF(github_fields),
    .describe = github_describe,
    .validate = github_validate,
    .needs = github_needs,
    .start = github_start,
    .cancel = github_cancel,
};
