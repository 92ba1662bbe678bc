/* Each DAP runtime as a type of node with its config. */
#include <string.h>

#include "import.h"

static const char *variable_reference(struct dap *dap, const struct tree *name)
{
    const char *text = tree_text(name);
    if (text && dap_is_identifier(text))
        return arena_format(dap->arena, "${%s}", text);
    DAP_ERROR(dap, name->pos, "%s must be the name of a variable", name->key);
    return "";
}

static struct tree *translate_value(const struct dap_step *step, const struct tree *value,
                                    enum dap_value how)
{
    struct dap *dap = step->dap;
    if (how == DAP_VARIABLE)
        return dap_new_text(dap, value->pos, variable_reference(dap, value));
    if (how == DAP_TEMPLATE && tree_text(value))
        return dap_new_text(dap, value->pos,
                            dap_spelled(dap, dap_template(step, value, DAP_NAMES_GITHUB)));
    return dap_literal(dap, value, how == DAP_LITERAL || how == DAP_PARAM);
}

/* Keys that the table lacks are ignored, as DAP ignores them. */
static void translate_keys(const struct dap_step *step, const struct dap_key *keys,
                           struct tree *config)
{
    for (const struct dap_key *key = keys; key->dap; key++) {
        const struct tree *value = dap_get(step->config, key->dap);
        if (value && (value->type == TREE_SCALAR || value->count > 0))
            tree_set(key->value == DAP_PARAM ? dap_map_at(step->dap, config, "params") : config,
                     key->native, translate_value(step, value, key->value));
    }
}

static void set_timeout(const struct dap_step *step, struct tree *config, const char *key)
{
    dap_set_text(step->dap, config, key, dap_duration(step->dap, step->timeout_ms));
}

static void translate_python(const struct dap_step *step, struct tree *config)
{
    struct dap *dap = step->dap;
    const struct tree *callable = dap_get(step->config, "callable_path");
    if (callable)
        tree_set(config, "callable_path", dap_literal(dap, callable, false));
    tree_set(config, "params", dap_literal(dap, step->config, true));
    translate_keys(step, dap_process_keys, config);
    set_timeout(step, config, "timeout_seconds");
    dap_set_plain(dap, config, "require_dict", "true");
    dap_set_text(dap, config, "state_param", DAP_STATE_PARAM);
    if (dap_flag(step->config, "pass_prompt", true))
        dap_set_text(dap, dap_map_at(dap, config, "extra_state"), "prompt_xml", "");
}

/* The #! line keeps weir from adding -e, which DAP's commands do not expect. */
static void translate_bash(const struct dap_step *step, struct tree *config)
{
    struct dap *dap = step->dap;
    const char *shell = dap_text(step->config, "shell"),
               *script = dap_text(step->config, "command");
    const struct tree *place =
        script ? tree_get(step->config, "command") : dap_get(step->agent, "prompt_template");
    struct tree *run =
        tree_set(config, "run", dap_new_text(dap, place ? place->pos : config->pos, ""));
    shell = text_unless_blank(shell, "/bin/bash");
    translate_keys(step, dap_process_keys, config);
    if (text_is_blank(script))
        script = step->is_tool ? arena_format(dap->arena, "exec %s", shell)
                               : dap_command(step, shell, config);
    bool has_braces = strstr(script, "{{") || strstr(script, "{%");
    run->text = arena_format(
        dap->arena, "#!%s%s\n%s%s%s", strchr(shell, '/') ? "" : "/usr/bin/env ", shell,
        has_braces ? DAP_BRACES_LINE : "", script, text_ends_with(script, "\n") ? "" : "\n");
    set_timeout(step, config, "timeout_seconds");
}

static void set_prompt(const struct dap_step *step, struct tree *config, const char *key,
                       const char *template)
{
    const struct tree *source = dap_get(step->agent, "prompt_template");
    tree_set(config, key,
             dap_new_text(step->dap, source ? source->pos : config->pos,
                          dap_spelled(step->dap, template)));
}

static void translate_cli(const struct dap_step *step, struct tree *config)
{
    dap_set_text(step->dap, config, "cli", step->runtime->text);
    translate_keys(step, dap_cli_keys, config);
    if (tree_get(config, "branch"))
        dap_set_plain(step->dap, config, "git_state", "true");
    set_timeout(step, config, "timeout_seconds");
    set_prompt(step, config, "prompt", dap_prompt(step));
}

static void drop_foreign_params(struct tree *params, const char *provider)
{
    static const char *const of_anthropic[] = { "effort", "enable_thinking", "prompt_cache" };
    bool is_anthropic = text_equal(provider, "anthropic");
    for (size_t i = 0; i < COUNT_OF(of_anthropic) && !is_anthropic; i++)
        tree_detach(params, of_anthropic[i]);
    if (is_anthropic)
        tree_detach(params, "temperature");
    if (!text_equal(provider, "gemini"))
        tree_detach(params, "thinking_budget");
}

/* The prompt is the system text, and the user's turn only asks for it to be carried out. */
static void translate_model(const struct dap_step *step, struct tree *config)
{
    struct dap *dap = step->dap;
    const struct tree *system = dap_get(step->config, "system_prompt");
    dap_set_text(dap, config, "provider", "anthropic");
    translate_keys(step, dap_model_keys, config);
    if (text_equal(dap_text(config, "provider"), "openai-compat")) {
        dap_set_text(dap, config, "provider", "openai");
        if (!tree_get(config, "base_url") || !tree_get(config, "api_key"))
            DAP_ERROR(dap, config->pos, "openai-compat needs base_url and api_key_env");
    }
    struct tree *params = dap_map_at(dap, config, "params");
    drop_foreign_params(params, dap_text(config, "provider"));
    if (!tree_get(params, "max_tokens"))
        dap_set_plain(dap, params, "max_tokens", "4096");
    dap_set_plain(dap, dap_map_at(dap, config, "retry"), "enabled", "false");
    set_timeout(step, config, "timeout");
    const char *preamble = system ? tree_text(dap_literal(dap, system, true)) : NULL;
    set_prompt(step, config, "role",
               text_is_blank(preamble)
                   ? dap_prompt(step)
                   : arena_format(dap->arena, "%s\n\n%s", preamble, dap_prompt(step)));
    dap_set_text(dap, config, "prompt", DAP_USER_TURN);
}

static void add_tool(const struct dap_step *step, const struct tree *tool, struct tree *config)
{
    struct dap *dap = step->dap;
    struct dap_step inner = {
        dap, tool, dap_get(tool, "runtime_id"), dap_get(tool, "config"), step->timeout_ms, true
    };
    if (!tree_text(inner.runtime)) {
        DAP_ERROR(dap, tool->pos, "a tool needs a runtime_id");
        return;
    }
    if (!inner.config || inner.config->type != TREE_MAP)
        inner.config = tree_new_map(dap->arena, tool->pos);
    const char *type, *name = dap_text(tool, "name"), *description = dap_text(tool, "description");
    struct tree *inner_config = dap_translate_runtime(&inner, &type);
    struct tree *source =
        tree_append(dap_list_at(dap, config, "tooling"), tree_new_map(dap->arena, tool->pos));
    dap_set_text(dap, source, "type", "node");
    struct tree *node = dap_map_at(dap, source, "config");
    dap_set_text(dap, node, "type", type);
    dap_set_text(dap, node, "name", name ? name : inner.runtime->text);
    if (description)
        dap_set_text(dap, node, "description", description);
    tree_set(node, "config", inner_config);
}

static void translate_agent(const struct dap_step *step, struct tree *config)
{
    translate_model(step, config);
    if (!tree_get(config, "max_turns"))
        dap_set_plain(step->dap, config, "max_turns", "20");
    TREE_EACH (tool, dap_get(step->config, "tools"))
        add_tool(step, tool, config);
}

/* Turns each text of a copied request_template into a native template. */
static void translate_request(const struct dap_step *step, const struct tree *source,
                              struct tree *body)
{
    if (tree_json_type(source) == JSON_TEXT)
        body->text = dap_spelled(step->dap, dap_template(step, source, DAP_NAMES_REQUEST));
    struct tree *member = body->first;
    for (const struct tree *part = source->first; part && member; part = part->next) {
        translate_request(step, part, member);
        member = member->next;
    }
}

static void translate_auth(const struct dap_step *step, struct tree *auth, struct tree *config)
{
    struct dap_step inner = *step;
    inner.config = auth;
    if (dap_text(auth, "type") && !text_equal(dap_text(auth, "type"), "none"))
        translate_keys(&inner, dap_auth_keys, dap_map_at(step->dap, config, "auth"));
}

static void translate_http(const struct dap_step *step, struct tree *config)
{
    struct dap *dap = step->dap;
    const struct tree *request = dap_get(step->config, "request_template");
    translate_keys(step, dap_http_keys, config);
    translate_auth(step, dap_get(step->config, "auth"), config);
    if (request)
        translate_request(step, request, tree_set(config, "body", dap_literal(dap, request, true)));
    if (!request || !tree_get(tree_get(config, "extract"), "output"))
        DAP_ERROR(
            dap, config->pos,
            "the http runtime needs a request_template, and a response_extractor with output");
    set_timeout(step, config, "timeout");
}

static void translate_github(const struct dap_step *step, struct tree *config)
{
    static const char *const state_keys[][2] = {
        { "read_issue", "github_issue" },     { "read_pr", "github_pr" },
        { "comment", "github_comment" },      { "update_issue_section", "github_issue_section" },
        { "create_branch", "github_branch" }, { "open_pr", "github_opened_pr" },
        { "merge_pr", "github_merge" },
    };
    translate_keys(step, dap_github_keys, config);
    for (size_t i = 0; i < COUNT_OF(state_keys) && !tree_get(config, "state_key"); i++)
        if (text_equal(dap_text(config, "op"), state_keys[i][0]))
            dap_set_text(step->dap, config, "state_key", state_keys[i][1]);
    set_timeout(step, config, "timeout");
}

static const struct runtime {
    const char *id, *type;
    void (*translate)(const struct dap_step *step, struct tree *config);
} runtimes[] = {
    { "python-func", "python-func", translate_python },
    { "bash", "shell", translate_bash },
    { "http", "http", translate_http },
    { "github", "github", translate_github },
    { "api-call", "agent", translate_model },
    { "agent", "agent", translate_agent },
    { "claude-code", "coding-agent", translate_cli },
    { "codex", "coding-agent", translate_cli },
    { "gemini-cli", "coding-agent", translate_cli },
    { "aider", "coding-agent", translate_cli },
};

struct tree *dap_translate_runtime(const struct dap_step *step, const char **type)
{
    struct tree *config = tree_new_map(step->dap->arena, step->config->pos);
    struct map ids = { 0 };
    for (size_t i = 0; i < COUNT_OF(runtimes); i++) {
        if (text_equal(runtimes[i].id, step->runtime->text)) {
            *type = runtimes[i].type;
            runtimes[i].translate(step, config);
            return config;
        }
    }
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        map_put(&ids, runtimes[i].id, NULL);
    dap_report_unknown(step->dap, step->runtime, "no runtime named", &ids);
    map_free(&ids, NULL);
    *type = "passthrough";
    return config;
}
