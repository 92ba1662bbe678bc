/* Each type of node as a DAP agent. */
#include <string.h>

#include "export.h"
#include "weir/model/kind.h"
#include "weir/os/files.h"

#define EMPTY_PROMPT "<agent_prompt></agent_prompt>"
/* DAP has no way to say "no limit". */
#define WEEK_MS ((int64_t)7 * 24 * 3600 * 1000)

/* One backend of one node. Keys are taken out of native as they are written. */
struct backend {
    struct exporter *exporter;
    const struct node *node;
    struct json *native;
    struct json *config;  /* The runtime_config. */
    struct json *profile; /* Those of its keys that hold a variable, which only a profile can. */
    const char *runtime, *prompt;
};

static struct json *take(struct backend *backend, const char *key)
{
    struct json *value = json_detach(backend->native, json_get(backend->native, key));
    return value ? json_in_arena(&backend->exporter->arena, value) : NULL;
}

static const char *take_text(struct backend *backend, const char *key)
{
    return json_text(take(backend, key), NULL);
}

static void refuse_key(struct backend *backend, const char *key, const char *detail)
{
    export_refuse(backend->exporter, node_config_pos(backend->node, key), "the \"%s\" of \"%s\"%s",
                  key, backend->node->id, detail);
}

/* The NAME of a text that is ${NAME} and nothing else, or NULL. */
static const char *whole_variable(struct backend *backend, const char *text)
{
    if (!text || !text_starts_with(text, "${") || !text_ends_with(text, "}"))
        return NULL;
    const char *name = arena_copy(&backend->exporter->arena, text + 2, strlen(text) - 3);
    return dap_is_identifier(name) ? name : NULL;
}

struct writing {
    struct backend *backend;
    const char *key;
    enum dap_value how;
    const char *state; /* For DAP_TEMPLATE. */
    bool has_variable;
};

static const char *write_text(struct writing *writing, const char *text)
{
    struct backend *backend = writing->backend;
    struct exporter *exporter = backend->exporter;
    const char *variable = whole_variable(backend, text), *written;
    if (writing->how == DAP_COPIED)
        return text;
    if (writing->how == DAP_TEMPLATE)
        return export_template(exporter, text, node_config_pos(backend->node, writing->key),
                               writing->state);
    if (writing->how == DAP_VARIABLE)
        written = variable;
    else if (variable)
        written = text;
    else
        written = writing->how == DAP_TEXT ? dap_unescaped(&exporter->arena, text)
                                           : export_constant(exporter, text);
    writing->has_variable |= variable && writing->how != DAP_VARIABLE;
    if (!written)
        refuse_key(backend, writing->key,
                   writing->how == DAP_VARIABLE ? "; it must be one ${NAME}"
                                                : "; it must be constant, or one ${NAME}");
    return written ? written : "";
}

static struct json *write_text_value(void *writing, const struct json *text)
{
    return json_new_text(write_text(writing, json_text(text, "")));
}

static void put(struct backend *backend, const struct dap_key *key, const struct json *value)
{
    struct writing writing = { backend, key->native, key->value, .state = "state." };
    struct json *written = json_copy_changing_texts(value, write_text_value, &writing);
    json_set(writing.has_variable ? backend->profile : backend->config, key->dap, written);
}

static void put_keys(struct backend *backend, const struct dap_key *keys)
{
    struct json *params = json_get(backend->native, "params");
    for (const struct dap_key *key = keys; key->dap; key++) {
        struct json *holder = key->value == DAP_PARAM ? params : backend->native;
        struct json *value = json_detach(holder, json_get(holder, key->native));
        bool is_unset = text_equal(json_text(value, NULL), "") && key->value != DAP_TEMPLATE;
        if (value && !is_unset)
            put(backend, key, value);
        json_free(value);
    }
}

static void write_python(struct backend *backend)
{
    const struct json *params = take(backend, "params");
    const char *state_param = take_text(backend, "state_param");
    const struct json *extra = take(backend, "extra_state");
    backend->runtime = "python-func";
    take(backend, "require_dict");
    if (json_type(params) > JSON_NULL && json_type(params) != JSON_OBJECT)
        refuse_key(backend, "params", "; it must be an object");
    JSON_EACH (param, json_type(params) == JSON_OBJECT ? params : NULL)
        put(backend, &(struct dap_key){ json_key(param), "params", DAP_LITERAL }, param);
    put(backend, &(struct dap_key){ "callable_path", "callable_path", DAP_TEXT },
        take(backend, "callable_path"));
    put_keys(backend, dap_process_keys);
    if (state_param && !text_equal(state_param, DAP_STATE_PARAM))
        refuse_key(backend, "state_param", "");
    if (json_count(extra) > text_equal(json_get_text(extra, "prompt_xml"), ""))
        refuse_key(backend, "extra_state", "");
}

static bool gets_messages(const struct node *node)
{
    for (size_t i = 0; i < node->in.count; i++)
        if (node->in.items[i]->carry_data)
            return true;
    return false;
}

/* DAP's env is constant, so a variable that reads the state needs a templated <command>. */
static void write_command(struct backend *backend, const char *script)
{
    struct exporter *exporter = backend->exporter;
    struct json *env = json_get(backend->native, "env");
    struct json *varying = json_in_arena(&exporter->arena, json_new_object());
    JSON_EACH (variable, env) {
        const char *text = json_text(variable, "");
        if (dap_is_identifier(json_key(variable)) && !whole_variable(backend, text) &&
            !export_constant(exporter, text))
            json_add(varying, json_key(variable), json_copy(variable));
    }
    JSON_EACH (variable, varying)
        json_remove(env, json_key(variable));
    if (json_first(varying))
        backend->prompt =
            export_script_prompt(exporter, varying, script, node_config_pos(backend->node, "env"));
    else
        json_set(backend->config, "command",
                 json_new_bytes(script, strlen(script) - text_ends_with(script, "\n")));
}

static void write_bash(struct backend *backend)
{
    struct arena *arena = &backend->exporter->arena;
    const char *script = take_text(backend, "run"), *shell = take_text(backend, "shell");
    backend->runtime = "bash";
    if (text_starts_with(script, "#!")) {
        size_t size = strcspn(script, "\n");
        size_t skipped =
            text_starts_with(script, "#!/usr/bin/env ") ? strlen("#!/usr/bin/env ") : 2;
        shell = arena_copy(arena, script + skipped, size - skipped);
        script += size + (script[size] == '\n');
        script += text_starts_with(script, DAP_BRACES_LINE) ? strlen(DAP_BRACES_LINE) : 0;
    } else {
        script = arena_format(arena, "set -e%s\n%s",
                              text_equal(path_name(shell), "bash") ? " -o pipefail" : "", script);
    }
    if (!text_ends_with(shell, "sh") || strpbrk(shell, " \t$"))
        refuse_key(backend, "run", "; it runs scripts only through a shell's -c");
    if (strstr(script, "$WEIR_") || strstr(script, "${WEIR_"))
        refuse_key(backend, "run", ", which reads weir's own variables");
    if (gets_messages(backend->node))
        problems_add(backend->exporter->problems, ERROR_WARNING, backend->node->source->pos,
                     "under DAP, \"%s\" gets nothing on stdin", backend->node->id);
    write_command(backend, script);
    if (!text_equal(shell, "bash") && !text_equal(shell, "/bin/bash"))
        json_set_text(backend->config, "shell", shell);
    put_keys(backend, dap_process_keys);
}

/* DAP has one text for role and prompt together. A plain role in front of XML is a system_prompt.
 */
static void write_prompt(struct backend *backend, bool has_system_prompt)
{
    struct exporter *exporter = backend->exporter;
    const char *role = take_text(backend, "role"), *prompt = take_text(backend, "prompt");
    if (!prompt)
        export_refuse(exporter, backend->node->source->pos,
                      "\"%s\" without a prompt; no messages travel along its edges",
                      backend->node->id);
    bool has_turn = prompt && !text_equal(prompt, DAP_USER_TURN);
    struct source_pos pos = node_config_pos(backend->node, has_turn ? "prompt" : "role");
    const char *text = text_is_blank(role) ? (prompt ? prompt : "")
                       : has_turn ? arena_format(&exporter->arena, "%s\n\n%s", role, prompt)
                                  : role;
    const char *body = dap_without_spelling(text), *xml = strstr(body, "\n\n<agent_prompt");
    const char *system =
        xml && has_system_prompt
            ? export_constant(exporter, arena_copy(&exporter->arena, body, (size_t)(xml - body)))
            : NULL;
    if (system) {
        json_set_text(backend->config, "system_prompt", system);
        text = arena_format(&exporter->arena, "%.*s%s", (int)(body - text), text, xml + 2);
    }
    backend->prompt = export_prompt(exporter, text, pos);
}

static void write_cli(struct backend *backend)
{
    backend->runtime = take_text(backend, "cli");
    take(backend, "git_state");
    if (!json_get(backend->native, "model"))
        export_refuse(backend->exporter, backend->node->source->pos, "\"%s\" without a model",
                      backend->node->id);
    if (!json_get(backend->native, "branch"))
        take(backend, "base");
    put_keys(backend, dap_cli_keys);
    write_prompt(backend, false);
}

static void write_model(struct backend *backend)
{
    static const char *const providers[] = { "anthropic", "openai",     "gemini",
                                             "glm",       "openrouter", NULL };
    const char *provider = json_get_text(backend->native, "provider");
    bool has_address = !text_is_blank(json_get_text(backend->native, "base_url"));
    bool has_key = !text_is_blank(json_get_text(backend->native, "api_key"));
    backend->runtime = "api-call";
    if (text_index_in(provider, providers) < 0 ||
        ((has_address || has_key) && !text_equal(provider, "openai")))
        refuse_key(backend, "provider",
                   " as it is set up; only openai takes a base_url or api_key");
    take(backend, "max_turns");
    take(backend, "retry");
    put_keys(backend, dap_model_keys);
    if (has_address || has_key) {
        json_set_text(backend->config, "provider", "openai-compat");
        if (!has_address)
            json_set_text(backend->config, "base_url", "https://api.openai.com/v1");
        if (!has_key)
            json_set_text(backend->config, "api_key_env", "OPENAI_API_KEY");
    }
    const struct json *other_params = take(backend, "params");
    JSON_EACH (param, other_params)
        refuse_key(backend, arena_format(&backend->exporter->arena, "params.%s", json_key(param)),
                   "");
    write_prompt(backend, true);
}

static void write_http(struct backend *backend)
{
    const struct json *body = take(backend, "body");
    const char *method = json_text(json_get(backend->native, "method"), "POST");
    struct writing writing = { backend, "body", DAP_TEMPLATE,
                               .state = "runtime_config." DAP_STATE_PARAM "." };
    struct backend auth = *backend;
    backend->runtime = "http";
    if (json_type(body) <= JSON_NULL || (!text_equal(method, "POST") && !text_equal(method, "PUT")))
        export_refuse(backend->exporter, backend->node->source->pos,
                      "the request of \"%s\"; it only sends a body with POST or PUT",
                      backend->node->id);
    json_set(backend->config, "request_template",
             json_copy_changing_texts(body, write_text_value, &writing));
    put_keys(backend, dap_http_keys);
    if (!json_get(backend->config, "response_extractor"))
        json_set(backend->config, "response_extractor", json_new_object());
    if (!json_get_path(backend->config, "response_extractor.output"))
        json_set_text(json_get(backend->config, "response_extractor"), "output", "$");
    auth.native = take(backend, "auth");
    if (auth.native) {
        auth.config = auth.profile = json_set(backend->config, "auth", json_new_object());
        put_keys(&auth, dap_auth_keys);
    }
}

static void write_github(struct backend *backend)
{
    const struct tree *stated = tree_get(backend->node->source, "config");
    backend->runtime = "github";
    for (const struct dap_key *key = dap_github_keys; key->dap; key++)
        if (!tree_get(stated, key->native))
            take(backend, key->native);
    put_keys(backend, dap_github_keys);
}

static const struct writer {
    const char *type;
    void (*write)(struct backend *backend);
} writers[] = {
    { "python-func", write_python }, { "shell", write_bash }, { "coding-agent", write_cli },
    { "agent", write_model },        { "http", write_http },  { "github", write_github },
};

/* Takes native over. The backend's JSON lives in the arena. */
static struct backend write_backend(struct exporter *exporter, const struct node *node,
                                    const char *type, struct json *native)
{
    struct arena *arena = &exporter->arena;
    struct backend backend = { exporter,
                               node,
                               json_in_arena(arena, native),
                               json_in_arena(arena, json_new_object()),
                               json_in_arena(arena, json_new_object()),
                               .prompt = EMPTY_PROMPT };
    for (size_t i = 0; i < COUNT_OF(writers); i++)
        if (text_equal(writers[i].type, type))
            writers[i].write(&backend);
    if (!backend.runtime)
        export_refuse(exporter, tree_get(node->source, "type")->pos, "\"%s\", a node of type %s",
                      node->id, type);
    return backend;
}

/* Defaults that nobody wrote are not the user's settings. */
static void refuse_leftovers(struct backend *backend)
{
    TREE_EACH (member, tree_get(backend->node->source, "config")) {
        const struct field *field = field_find(FIELDS_OF(backend->node->kind), member->key);
        if (backend->runtime && field && json_get(backend->native, field->key))
            refuse_key(backend, member->key, "");
    }
}

/* Moves keys of config into a profile that says the runtime, and returns the profile's id. */
static const char *add_profile(const struct backend *backend, size_t number, bool takes_config)
{
    struct exporter *exporter = backend->exporter;
    const char *id = arena_format(&exporter->arena, "%s-%zu", backend->node->id, number);
    struct json *profile = json_add(exporter->profiles, id, json_new_object());
    json_set_text(profile, "runtime_id", backend->runtime);
    struct json *config = json_set(profile, "runtime_config", json_copy(backend->profile));
    while (takes_config && json_first(backend->config)) {
        const char *key = arena_text(&exporter->arena, json_key(json_first(backend->config)));
        json_set(config, key, json_detach(backend->config, json_first(backend->config)));
    }
    return id;
}

/* What a fallback entry runs with: its own keys, and of the node's those that no entry can state or
 * that an entry inherits. */
static struct backend write_fallback(const struct backend *primary, const struct json *entry)
{
    const struct node *node = primary->node;
    const struct field *field = field_find(FIELDS_OF(node->kind), "fallback");
    struct json *native = json_copy(entry);
    bool names_backend = json_get(entry, "cli") || json_get(entry, "provider");
    JSON_EACH (member, node->config) {
        const char *key = json_key(member);
        if (!json_get(native, key) &&
            (!names_backend || dap_fallback_inherits(key) || !field_find(FIELDS_OF(field), key)))
            json_add(native, key, json_copy(member));
    }
    const char *type = json_get(native, "cli") ? "coding-agent" : "agent";
    struct backend backend = write_backend(primary->exporter, node, type, native);
    if (!text_equal(backend.prompt, primary->prompt))
        refuse_key(&backend, "fallback", "; every backend must get the same prompt");
    return backend;
}

static void assign_profiles(struct backend *primary, const struct json *fallback)
{
    if (!primary->runtime || (!json_first(fallback) && !json_first(primary->profile)))
        return;
    size_t number = 1;
    struct json *assignment =
        json_add(primary->exporter->assignments, primary->node->id, json_new_object());
    json_set_text(assignment, "profile",
                  add_profile(primary, number, json_first(fallback) != NULL));
    struct json *ids =
        json_first(fallback) ? json_set(assignment, "fallback", json_new_array()) : NULL;
    JSON_EACH (entry, fallback) {
        struct backend backend = write_fallback(primary, entry);
        json_append(ids, json_new_text(add_profile(&backend, ++number, true)));
    }
}

/* A role that implies exactly these keys says more than "step" does. */
static const char *role_for(const struct json *parsed_keys)
{
    for (const struct dap_role *role = dap_roles; role->name; role++) {
        size_t same = 0;
        while (role->keys[same] &&
               text_equal(role->keys[same], json_text(json_at(parsed_keys, same), NULL)))
            same++;
        if (!role->keys[same] && same == json_count(parsed_keys))
            return role->name;
    }
    return "step";
}

struct json *export_agent(struct exporter *exporter, const struct node *node)
{
    struct backend backend = write_backend(exporter, node, node->type, json_copy(node->config));
    const struct json *timeout =
        take(&backend, json_get(node->config, "timeout") ? "timeout" : "timeout_seconds");
    const char *name = text_unless_blank(node->description, node->id);
    assign_profiles(&backend, take(&backend, "fallback"));
    refuse_leftovers(&backend);
    if (json_type(timeout) == JSON_TEXT)
        refuse_key(&backend, "timeout", "; it must be constant");

    struct json *agent = json_new_object();
    json_set(agent, "name",
             json_new_bytes(name, utf8_prefix_size(name, strlen(name), DAP_NAME_LENGTH)));
    json_set_text(agent, "role", role_for(node->parse_output));
    json_set_text(agent, "runtime_id", backend.runtime);
    json_set(agent, "runtime_config", json_copy(backend.config));
    json_set_text(agent, "prompt_template", backend.prompt);
    json_set(agent, "input_schema", json_new_array());
    json_set(agent, "output_schema",
             node->parse_output ? json_copy(node->parse_output) : json_new_array());
    json_set_integer(agent, "timeout_ms",
                     json_integer(timeout, 0) > 0 ? json_integer(timeout, 0) : WEEK_MS);
    return agent;
}
