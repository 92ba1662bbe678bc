/* What each GitHub operation asks for, and what it makes of the replies. */
#include <string.h>

#include "operation.h"

enum { PAGE_SIZE = 100, LAST_PAGE = 30, UNPROCESSABLE = 422 };

/* Copies the value at each path of the reply to the result; "key=path" renames it. */
static void operation_keep(struct operation *operation, const struct json *reply, const char *paths)
{
    struct text_list list = { 0 };
    text_list_split(&list, paths, ' ');
    VECTOR_EACH (key, &list) {
        char *equals = strchr(*key, '=');
        if (equals)
            *equals = '\0';
        const struct json *value = json_get_path(reply, equals ? equals + 1 : *key);
        bool is_empty_body = text_equal(*key, "body") && json_type(value) != JSON_TEXT;
        json_set(operation->result.data, *key,
                 is_empty_body ? json_new_text("") : json_copy(value));
    }
    text_list_free(&list);
}

static void operation_keep_number(struct operation *operation, const char *name, const char *key)
{
    json_set_integer(operation->result.data, name,
                     strtoll(operation_text(operation, key), NULL, 10));
}

static void operation_succeed_with(struct operation *operation, const char *flag, bool value)
{
    json_set_boolean(operation->result.data, flag, value);
    operation_succeed(operation);
}

static struct json *object_of(const char *key, const char *text)
{
    struct json *object = json_new_object();
    json_set_text(object, key, text);
    return object;
}

static void issue_read(struct operation *operation, const struct json *issue)
{
    operation_keep(operation, issue, "number title body state");
    struct json *names = json_set(operation->result.data, "labels", json_new_array());
    JSON_EACH (label, json_get(issue, "labels"))
        json_append(names, json_new_text(json_text(label, json_get_text(label, "name"))));
    operation_keep(operation, issue, "url=html_url");
    operation_succeed_with(operation, "is_pull_request",
                           json_type(json_get(issue, "pull_request")) > JSON_NULL);
}

static void read_issue(struct operation *operation)
{
    operation_request(operation, issue_read, "GET", NULL, "issues/%s",
                      operation_text(operation, "issue"));
}

static void files_read(struct operation *operation, const struct json *files)
{
    JSON_EACH (file, files)
        json_append(json_get(operation->result.data, "files"),
                    json_copy(json_get(file, "filename")));
    /* GitHub lists at most 3,000 files. */
    if (files && (!operation->has_next_page || operation->page == LAST_PAGE))
        operation_succeed(operation);
    else
        operation_request(operation, files_read, "GET", NULL, "pulls/%s/files?per_page=%d&page=%d",
                          operation_text(operation, "pr"), PAGE_SIZE, ++operation->page);
}

static void pull_read(struct operation *operation, const struct json *pull)
{
    static const char *const ends[] = { "head", "base" };
    operation_keep(operation, pull,
                   "number title body state draft merged mergeable mergeable_state url=html_url");
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const struct json *end = json_get(pull, ends[i]);
        json_set_text(
            json_set(operation->result.data, ends[i], object_of("ref", json_get_text(end, "ref"))),
            "sha", json_get_text(end, "sha"));
    }
    json_set(operation->result.data, "files", json_new_array());
    files_read(operation, NULL);
}

static void read_pr(struct operation *operation)
{
    operation_request(operation, pull_read, "GET", NULL, "pulls/%s",
                      operation_text(operation, "pr"));
}

static void comment_made(struct operation *operation, const struct json *comment)
{
    operation_keep(operation, comment, "id url=html_url");
    operation_keep_number(operation, "issue", "issue");
    operation_succeed(operation);
}

static void comment(struct operation *operation)
{
    operation_request(operation, comment_made, "POST",
                      object_of("body", operation_text(operation, "body")), "issues/%s/comments",
                      operation_text(operation, "issue"));
}

static void section_written(struct operation *operation, const struct json *issue UNUSED)
{
    operation_succeed_with(operation, "changed", true);
}

static const char *find_only(const char *text, const char *part)
{
    const char *found = strstr(text, part);
    return found && !strstr(found + 1, part) ? found : NULL;
}

static void section_read(struct operation *operation, const struct json *issue)
{
    struct arena *arena = &operation->arena;
    const char *section = operation_text(operation, "section"),
               *content = operation_text(operation, "content");
    const char *body = json_text(json_get(issue, "body"), "");
    const char *opening = arena_format(arena, "<!-- dap:section:%s -->", section);
    const char *closing = arena_format(arena, "<!-- /dap:section:%s -->", section);
    const char *start = find_only(body, opening), *end = find_only(body, closing);
    if (!start || !end || end < start) {
        operation_fail(
            operation,
            arena_format(arena, "the issue must hold %s and then %s, once each", opening, closing));
        return;
    }
    if (strstr(content, opening) || strstr(content, closing)) {
        operation_fail(operation, "the content holds the section's own marker");
        return;
    }
    const char *updated =
        arena_format(arena, "%.*s%s\n%s\n%s", (int)(start - body), body, opening, content, end);
    operation_keep_number(operation, "issue", "issue");
    json_set_text(operation->result.data, "section", section);
    if (text_equal(updated, body))
        operation_succeed_with(operation, "changed", false);
    else
        operation_request(operation, section_written, "PATCH", object_of("body", updated),
                          "issues/%s", operation_text(operation, "issue"));
}

static void update_issue_section(struct operation *operation)
{
    operation_request(operation, section_read, "GET", NULL, "issues/%s",
                      operation_text(operation, "issue"));
}

static void branch_found(struct operation *operation, const struct json *reference)
{
    const char *sha = json_text(json_get_path(reference, "object.sha"), "another commit");
    if (text_equal(sha, json_get_text(operation->result.data, "sha")))
        operation_succeed_with(operation, "created", false);
    else
        operation_fail(operation,
                       arena_format(&operation->arena, "the branch %s exists already, at %s",
                                    operation_text(operation, "branch"), sha));
}

static void branch_made(struct operation *operation, const struct json *reference UNUSED)
{
    if (!operation->refusal)
        operation_succeed_with(operation, "created", true);
    else if (!strcasestr(operation->refusal, "already exists"))
        operation_fail(operation, operation->refusal);
    else
        operation_request(operation, branch_found, "GET", NULL, "git/ref/heads/%s",
                          operation_text(operation, "branch"));
}

static void branch_make(struct operation *operation, const char *sha)
{
    const char *branch = operation_text(operation, "branch");
    struct json *body = object_of("ref", arena_format(&operation->arena, "refs/heads/%s", branch));
    json_set_text(body, "sha", sha);
    json_set_text(operation->result.data, "branch", branch);
    json_set_text(operation->result.data, "sha", sha);
    operation->tolerated_status = UNPROCESSABLE;
    operation_request(operation, branch_made, "POST", body, "git/refs");
}

static void base_found(struct operation *operation, const struct json *reference)
{
    branch_make(operation, json_text(json_get_path(reference, "object.sha"), ""));
}

static void create_branch(struct operation *operation)
{
    const char *base = operation_text(operation, "base");
    if (strlen(base) == 40 && strspn(base, "0123456789abcdef") == 40)
        branch_make(operation, base);
    else
        operation_request(operation, base_found, "GET", NULL, "git/ref/heads/%s", base);
}

static void pulls_listed(struct operation *operation, const struct json *pulls)
{
    if (!json_at(pulls, 0)) {
        operation_fail(operation, operation->refusal);
        return;
    }
    operation_keep(operation, json_at(pulls, 0), "number url=html_url");
    operation_succeed_with(operation, "created", false);
}

static void pull_opened(struct operation *operation, const struct json *pull)
{
    const char *head = operation_text(operation, "head"), *repo = operation_text(operation, "repo");
    if (!operation->refusal) {
        operation_keep(operation, pull, "number url=html_url");
        operation_succeed_with(operation, "created", true);
    } else if (!strcasestr(operation->refusal, "already exists")) {
        operation_fail(operation, operation->refusal);
    } else {
        if (!strchr(head, ':'))
            head = arena_format(&operation->arena, "%.*s:%s", (int)strcspn(repo, "/"), repo, head);
        operation_request(operation, pulls_listed, "GET", NULL, "pulls?state=open&head=%s&base=%s",
                          head, operation_text(operation, "base"));
    }
}

static void open_pr(struct operation *operation)
{
    struct json *body = object_of("title", operation_text(operation, "title"));
    json_set_text(body, "head", operation_text(operation, "head"));
    json_set_text(body, "base", operation_text(operation, "base"));
    if (operation_text(operation, "body"))
        json_set_text(body, "body", operation_text(operation, "body"));
    json_set_boolean(body, "draft",
                     json_boolean(json_get(operation->task->config, "draft"), false));
    operation->tolerated_status = UNPROCESSABLE;
    operation_request(operation, pull_opened, "POST", body, "pulls");
}

static void pull_merged(struct operation *operation, const struct json *merge)
{
    operation_keep_number(operation, "number", "pr");
    operation_keep(operation, merge, "merged sha");
    if (json_boolean(json_get(merge, "merged"), false))
        operation_succeed(operation);
    else
        operation_fail(operation, json_text(json_get(merge, "message"), "it was not merged"));
}

static void merge_pr(struct operation *operation)
{
    struct json *body = object_of("sha", operation_text(operation, "expected_head_sha"));
    json_set_text(body, "merge_method", operation_text(operation, "method"));
    operation_request(operation, pull_merged, "PUT", body, "pulls/%s/merge",
                      operation_text(operation, "pr"));
}

static const struct operation_type operation_types[] = {
    { "read_issue", { "issue" }, read_issue },
    { "read_pr", { "pr" }, read_pr },
    { "comment", { "issue", "body" }, comment },
    { "update_issue_section", { "issue", "section", "content" }, update_issue_section },
    { "create_branch", { "branch", "base" }, create_branch },
    { "open_pr", { "head", "base", "title" }, open_pr },
    { "merge_pr", { "pr", "expected_head_sha" }, merge_pr },
};

const char *const operation_names[] = { "read_issue",    "read_pr",
                                        "comment",       "update_issue_section",
                                        "create_branch", "open_pr",
                                        "merge_pr",      NULL };

const struct operation_type *operation_type_find(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(operation_types); i++)
        if (text_equal(operation_types[i].name, name))
            return &operation_types[i];
    return NULL;
}
