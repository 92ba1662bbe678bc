#include "vocabulary.h"

#include <inttypes.h>
#include <string.h>

const struct dap_field dap_fields[] = {
    { "run_id", "string", NULL },
    { "repo", "string", "\"\"" },
    { "branch", "string", "\"\"" },
    { "commit_sha", "string?", "null" },
    { "description", "string?", "null" },
    { "available_issues", "list of object", "[]" },
    { "selected_issue_ids", "list of integer", "[]" },
    { "tests_generated", "boolean", "false" },
    { "test_files", "list of string", "[]" },
    { "test_generation_errors", "list of string", "[]" },
    { "modified_files", "list of string", "[]" },
    { "implementation_notes", "string?", "null" },
    { "changed_files", "list of string", "[]" },
    { "commits_since_base", "list of object", "[]" },
    { "diff_stats", "map of integer", "{}" },
    { "tests_passed", "boolean", "false" },
    { "last_test_output", "string", "\"\"" },
    { "verification_status", "[\"pending\", \"approved\", \"rejected\"]", "\"pending\"" },
    { "verification_reason", "string?", "null" },
    { "attempt", "integer", "0" },
    { "max_attempts", "integer", "3" },
    { "node_attempts", "map of integer", "{}" },
    { "final_status", "[\"running\", \"success\", \"failed\", \"aborted\", \"paused\"]",
      "\"running\"" },
    { "extensions", "object", "{}" },
    { NULL, NULL, NULL },
};

const struct dap_role dap_roles[] = {
    { "task_selector", { "selected_issue_ids" } },
    { "test_author", { "tests_generated", "test_files", "test_generation_errors" } },
    { "implementer", { "modified_files", "implementation_notes" } },
    { "verifier",
      { "verification_status", "verification_reason", "tests_passed", "last_test_output" } },
    { NULL, { NULL } },
};

const struct dap_setting dap_set_on_start[] = { { "run_id", "run.id" }, { NULL, NULL } };
const struct dap_setting dap_set_on_failure[] = {
    { "final_status", "\"failed\"" },
    { "verification_reason",
      "[\"Node \" ~ node ~ \" failed\", (\"Command \" if error is matches(\"^exited\") else \"\") "
      "~ "
      "error, ((stderr or output) | lines)[-5:] | join(\" | \")] | select | join(\": \")" },
    { NULL, NULL },
};

const char *const dap_operator_words[] = { "eq", "ne", "lt", "lte", "gt", "gte", NULL };

#define SAME(key, value)                                                                           \
    {                                                                                              \
        key, key, value                                                                            \
    }
#define LAST_KEY                                                                                   \
    {                                                                                              \
        NULL, NULL, DAP_COPIED                                                                     \
    }

const struct dap_key dap_process_keys[] = { SAME("env", DAP_LITERAL), LAST_KEY };

const struct dap_key dap_cli_keys[] = {
    { "model_id", "model", DAP_LITERAL },
    SAME("binary_path", DAP_TEXT),
    SAME("extra_args", DAP_LITERAL),
    SAME("use_subscription", DAP_COPIED),
    SAME("thinking_budget", DAP_COPIED),
    SAME("auto_commits", DAP_COPIED),
    SAME("env", DAP_LITERAL),
    { "workspace", "cwd", DAP_LITERAL },
    SAME("branch", DAP_LITERAL),
    SAME("base", DAP_LITERAL),
    SAME("push", DAP_COPIED),
    SAME("force_with_lease", DAP_COPIED),
    { "token_env", "token", DAP_VARIABLE },
    SAME("require_nonempty_diff", DAP_COPIED),
    SAME("append_only", DAP_COPIED),
    SAME("ancestry_guard", DAP_COPIED),
    LAST_KEY,
};

const struct dap_key dap_model_keys[] = {
    SAME("provider", DAP_TEXT),
    { "model_id", "model", DAP_LITERAL },
    SAME("base_url", DAP_TEXT),
    { "api_key_env", "api_key", DAP_VARIABLE },
    SAME("max_tokens", DAP_PARAM),
    SAME("temperature", DAP_PARAM),
    SAME("effort", DAP_PARAM),
    SAME("enable_thinking", DAP_PARAM),
    SAME("prompt_cache", DAP_PARAM),
    SAME("thinking_budget", DAP_PARAM),
    SAME("max_turns", DAP_COPIED),
    SAME("budget_usd", DAP_COPIED),
    LAST_KEY,
};

const struct dap_key dap_http_keys[] = {
    SAME("url", DAP_LITERAL),
    SAME("method", DAP_LITERAL),
    SAME("headers", DAP_LITERAL),
    { "response_extractor", "extract", DAP_COPIED },
    LAST_KEY,
};

const struct dap_key dap_auth_keys[] = {
    SAME("type", DAP_COPIED),
    SAME("name", DAP_TEXT),
    { "env", "token", DAP_VARIABLE },
    { "user_env", "user", DAP_VARIABLE },
    { "pass_env", "password", DAP_VARIABLE },
    LAST_KEY,
};

const struct dap_key dap_github_keys[] = {
    SAME("op", DAP_COPIED),
    SAME("repo", DAP_TEMPLATE),
    SAME("issue", DAP_TEMPLATE),
    SAME("pr", DAP_TEMPLATE),
    SAME("title", DAP_TEMPLATE),
    SAME("body", DAP_TEMPLATE),
    SAME("section", DAP_TEMPLATE),
    SAME("content", DAP_TEMPLATE),
    SAME("branch", DAP_TEMPLATE),
    SAME("head", DAP_TEMPLATE),
    SAME("base", DAP_TEMPLATE),
    SAME("expected_head_sha", DAP_TEMPLATE),
    SAME("draft", DAP_COPIED),
    SAME("method", DAP_COPIED),
    { "token_env", "token", DAP_VARIABLE },
    SAME("api_url", DAP_TEXT),
    SAME("state_key", DAP_COPIED),
    LAST_KEY,
};

const struct dap_field *dap_field_find(const char *name)
{
    for (const struct dap_field *field = dap_fields; field->name; field++)
        if (text_equal(field->name, name))
            return field;
    return NULL;
}

const char *dap_take(struct arena *arena, struct buffer *buffer)
{
    const char *text = arena_copy(arena, buffer_text(buffer), buffer->size);
    buffer_free(buffer);
    return text;
}

static const char *quoted(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    expr_write_text(&out, text);
    return dap_take(arena, &out);
}

static const char *keyed(struct arena *arena, const char *key)
{
    struct buffer out = { 0 };
    expr_write_key(&out, key);
    return dap_take(arena, &out);
}

const char *dap_gate_condition(struct arena *arena, const char *id)
{
    const char *alias = NULL;
    if (text_starts_with(id, "gate-"))
        alias = arena_format(arena, "%s_gate", id + strlen("gate-"));
    else if (text_ends_with(id, "_gate"))
        alias = arena_format(arena, "gate-%.*s", (int)(strlen(id) - strlen("_gate")), id);
    return arena_format(arena,
                        "not (run.given_state.extensions.auto_approve is true or "
                        "run.given_state.extensions.auto_approve_nodes | default([], true) | "
                        "select(\"in\", [%s%s%s]))",
                        quoted(arena, id), alias ? ", " : "", alias ? quoted(arena, alias) : "");
}

const char *dap_verdict(struct arena *arena, bool needs_success, const struct text_list *gates)
{
    if (!needs_success)
        return "state.final_status not in [\"failed\", \"aborted\"]";
    struct buffer out = { 0 };
    buffer_add_text(&out, "state.final_status == \"success\"");
    /* A rejected run should be reported as that, not as one that never set its status. */
    for (size_t i = 0; i < gates->count; i++)
        buffer_format(&out, "%snodes%s.status%s", i == 0 ? " or \"rejected\" in [" : ", ",
                      keyed(arena, gates->items[i]), i + 1 == gates->count ? "]" : "");
    return dap_take(arena, &out);
}

struct dap_retry_texts dap_retry_texts(struct arena *arena, const char *id, int64_t max_retries,
                                       const char *short_circuit)
{
    const char *count = arena_format(arena, "state.node_attempts%s", keyed(arena, id));
    const char *is_bad = short_circuit
                             ? arena_format(arena, DAP_HAS_FAILED " or (%s)", short_circuit)
                             : DAP_HAS_FAILED;
    const char *note = arena_format(arena, "Node %s matched retry.short_circuit_on", id);
    return (struct dap_retry_texts){
        .counter = arena_format(arena,
                                "state.node_attempts | combine({%s: %s | default(0) + 1}) if %s "
                                "else state.node_attempts | omit(%s)",
                                quoted(arena, id), count, is_bad, quoted(arena, id)),
        .is_exhausted = arena_format(arena, "%s | default(0) > %" PRId64, count, max_retries),
        .is_bad = arena_format(arena, "%s is defined", count),
        .feedback =
            arena_format(arena, "changes.verification_reason or changes.last_test_output or %s",
                         quoted(arena, note)),
    };
}

bool dap_is_identifier(const char *text)
{
    return *text && !strchr("0123456789", *text) && text[text_name_size(text)] == '\0';
}

bool dap_is_status_field(const char *path)
{
    return text_equal(path, "final_status") || text_equal(path, "verification_reason");
}

bool dap_fallback_inherits(const char *key)
{
    static const char *const shared[] = { "prompt", "role", "env", NULL };
    return text_index_in(key, shared) >= 0;
}
