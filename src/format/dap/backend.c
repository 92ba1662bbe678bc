/* Which runtime and config a node gets: its agent's, under a profile's, under its own. */
#include <string.h>

#include "import.h"

/* In an effective config, a map with only this key stands for the variable that it names. No
 * parsed document can hold the key, which is not UTF-8. */
#define VARIABLE_KEY "\xff"

static void become_variable(struct dap *dap, struct tree *value, const char *name)
{
    value->type = TREE_MAP;
    value->text = NULL;
    value->first = value->last = NULL;
    value->count = 0;
    dap_set_text(dap, value, VARIABLE_KEY, name);
}

struct tree *dap_literal(struct dap *dap, const struct tree *value, bool is_template)
{
    const char *variable = dap_text(value, VARIABLE_KEY);
    struct buffer text = { 0 };
    if (variable)
        return dap_new_text(dap, value->pos, arena_format(dap->arena, "${%s}", variable));
    if (value->type == TREE_SCALAR && value->is_plain)
        return tree_copy_in(dap->arena, value);
    if (value->type == TREE_SCALAR) {
        if (is_template)
            template_write_literal(&text, value->text, false);
        else
            variables_escape(&text, value->text);
        return dap_new_text(dap, value->pos, dap_take(dap->arena, &text));
    }
    bool is_map = value->type == TREE_MAP;
    struct tree *copy = (is_map ? tree_new_map : tree_new_list)(dap->arena, value->pos);
    TREE_EACH (member, value) {
        struct tree *item = dap_literal(dap, member, is_template);
        if (is_map)
            tree_add(copy, member->key, item);
        else
            tree_append(copy, item);
    }
    return copy;
}

/* The N of a profile's $N, ${N}, {"env": N} or {"env_var": N}, or NULL. */
static const char *named_variable(struct dap *dap, const struct tree *value)
{
    const char *text = tree_text(value), *name = NULL;
    if (value->type == TREE_MAP && value->count == 1)
        name = dap_text(value, tree_get(value, "env") ? "env" : "env_var");
    else if (text && text_starts_with(text, "${") && text_ends_with(text, "}"))
        name = arena_copy(dap->arena, text + 2, strlen(text) - 3);
    else if (text && *text == '$')
        name = text + 1;
    return name && dap_is_identifier(name) ? name : NULL;
}

static void mark_variables(struct dap *dap, struct tree *value)
{
    const char *name = named_variable(dap, value);
    if (name)
        become_variable(dap, value, name);
    else
        TREE_EACH (member, value)
            mark_variables(dap, member);
}

/* An env entry keeps its own name; any other secret is named after its agent and key. */
static void mark_secrets(struct dap *dap, struct tree *container, const char *agent_id)
{
    TREE_EACH (member, container) {
        const char *text = tree_text(member);
        if (!text || !member->key || !text_starts_with(text, "<redacted") ||
            !text_ends_with(text, ">")) {
            mark_secrets(dap, member, agent_id);
            continue;
        }
        bool keeps_name = text_equal(container->key, "env") && dap_is_identifier(member->key);
        const char *name =
            keeps_name
                ? member->key
                : dap_variable_name(dap, arena_format(dap->arena, "%s_%s", agent_id, member->key));
        DAP_WARN(dap, member->pos,
                 "the secret \"%s\" is missing, since DAP redacted it; weir takes it from the "
                 "variable %s",
                 member->key, name);
        become_variable(dap, member, name);
        text_list_add(&dap->secrets, name);
    }
}

static void overlay(struct dap *dap, struct tree *config, const struct tree *layer)
{
    bool is_first = config->count == 0;
    TREE_EACH (member, layer && layer->type == TREE_MAP ? layer : NULL)
        (is_first ? tree_add : tree_set)(config, member->key, tree_copy_in(dap->arena, member));
}

static struct tree *profile_config(struct dap *dap, const struct tree *profile)
{
    static const char *const metadata[] = { "label", "description", "requires_env",
                                            "requires_service", "runtime_id" };
    const struct tree *stated = dap_get(profile, "runtime_config");
    struct tree *config = tree_new_map(dap->arena, profile->pos);
    stated = stated ? stated : dap_get(profile, "config");
    overlay(dap, config, stated ? stated : profile);
    for (size_t i = 0; i < COUNT_OF(metadata) && !stated; i++)
        tree_detach(config, metadata[i]);
    TREE_EACH (member, config)
        mark_variables(dap, member);
    return config;
}

static struct dap_step step_on(struct dap *dap, const struct tree *node, const struct tree *agent,
                               const struct tree *profile)
{
    const struct tree *overrides = dap_get(node, "overrides");
    const struct tree *timed = dap_integer(overrides, "timeout_ms", 0) > 0 ? overrides : agent;
    struct dap_step step = {
        .dap = dap,
        .agent = agent,
        .runtime = tree_get(dap_text(profile, "runtime_id") ? profile : agent, "runtime_id"),
        .config = tree_new_map(dap->arena, agent->pos),
        .timeout_ms = dap_integer(timed, "timeout_ms", 60000),
    };
    overlay(dap, step.config, dap_get(agent, "runtime_config"));
    overlay(dap, step.config, profile ? profile_config(dap, profile) : NULL);
    overlay(dap, step.config, dap_get(overrides, "runtime_config"));
    mark_secrets(dap, step.config, agent->key);
    return step;
}

static void add_required_variables(const struct dap_step *step, const struct tree *profile)
{
    struct dap *dap = step->dap;
    TREE_EACH (name, dap_get(profile, "requires_env")) {
        struct tree *env = dap_map_at(dap, step->config, "env");
        if (tree_text(name) && dap_is_identifier(name->text) && !tree_get(env, name->text))
            become_variable(dap, tree_set(env, name->text, tree_new_map(dap->arena, name->pos)),
                            name->text);
    }
}

void dap_read_profiles(struct dap *dap, const struct tree *backend_profiles)
{
    const struct tree *assignments = dap_get(backend_profiles, "agent_assignments");
    TREE_EACH (profile, dap_get(backend_profiles, "available"))
        if (profile->key && profile->type == TREE_MAP)
            map_put(&dap->profiles, profile->key, profile);
    dap->default_profile = dap_get(assignments, "default_profile");
    TREE_EACH (assignment, dap_get(assignments, "overrides")) {
        const struct tree *fallback = dap_get(assignment, "fallback");
        if (assignment->key)
            map_put(&dap->assignments, assignment->key, assignment);
        if (fallback && fallback->type != TREE_LIST)
            DAP_ERROR(dap, fallback->pos, "fallback must be a list of profile ids");
        TREE_EACH (id, fallback) {
            if (!tree_text(id))
                DAP_ERROR(dap, id->pos, "fallback must be a list of profile ids");
            else if (!map_has(&dap->profiles, id->text))
                dap_report_unknown(dap, id, "no backend profile named", &dap->profiles);
        }
    }
}

static const struct tree *find_assignment(const struct dap *dap, const struct tree *node,
                                          const struct tree *agent)
{
    const char *keys[] = { dap_text(node, "id"), agent->key, dap_text(agent, "name"),
                           dap_text(agent, "role") };
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i] && map_has(&dap->assignments, keys[i]))
            return map_get(&dap->assignments, keys[i]);
    return NULL;
}

static const struct tree *find_primary(struct dap *dap, const struct tree *assignment)
{
    const struct tree *id = tree_text(assignment) ? assignment : dap_get(assignment, "profile");
    id = id ? id : dap->default_profile;
    if (!tree_text(id))
        return NULL;
    const struct tree *profile = map_get(&dap->profiles, id->text);
    if (!profile)
        DAP_WARN(dap, id->pos, "no backend profile is named \"%s\", so none is used", id->text);
    return profile;
}

/* The fields of one fallback entry of this type of node, or NULL. */
static const struct field *fallback_field(const struct dap *dap, const char *type)
{
    const struct node_kind *kind = kind_find(dap->kinds, type);
    return kind ? field_find(FIELDS_OF(kind), "fallback") : NULL;
}

static bool is_inherited(const struct tree *member, const struct tree *primary)
{
    const struct tree *same = tree_get(primary, member->key);
    return dap_fallback_inherits(member->key) && same && tree_equal(same, member);
}

/* An entry is laid over the node's config, so it must cancel what only the first profile set. */
static void undo_inheritance(struct dap *dap, const struct tree *primary, const struct tree *config,
                             struct tree *entry)
{
    static const char *const neutral[][2] = {
        { "role", "\"\"" },         { "env", "{}" },
        { "base_url", "\"\"" },     { "api_key", "\"\"" },
        { "binary_path", "\"\"" },  { "extra_args", "[]" },
        { "auto_commits", "true" }, { "use_subscription", "false" },
    };
    bool is_same = text_equal(dap_text(primary, "cli"), dap_text(config, "cli")) &&
                   text_equal(dap_text(primary, "provider"), dap_text(config, "provider"));
    for (size_t i = 0; i < COUNT_OF(neutral); i++) {
        const char *key = neutral[i][0];
        if ((is_same || dap_fallback_inherits(key)) && tree_get(primary, key) &&
            !tree_get(config, key))
            dap_set_json(dap, entry, key, neutral[i][1]);
    }
}

static void add_fallback(const struct dap_step *step, const struct tree *id, struct tree *native)
{
    struct dap *dap = step->dap;
    const char *type;
    const struct tree *config = dap_translate_runtime(step, &type);
    const struct field *field = fallback_field(dap, dap_text(native, "type"));
    struct tree *primary = tree_get(native, "config");
    if (!field || !fallback_field(dap, type)) {
        DAP_WARN(dap, id->pos,
                 "\"%s\" will not fall back on \"%s\": only models and coding agents can stand in "
                 "for each other",
                 dap_text(native, "id"), id->text);
        return;
    }
    struct tree *entry =
        tree_append(dap_list_at(dap, primary, "fallback"), tree_new_map(dap->arena, id->pos));
    TREE_EACH (member, config)
        if (field_find(FIELDS_OF(field), member->key) && !is_inherited(member, primary))
            tree_add(entry, member->key, tree_copy_in(dap->arena, member));
    undo_inheritance(dap, primary, config, entry);
}

void dap_translate_backend(struct dap *dap, const struct tree *node, const struct tree *agent,
                           struct tree *native)
{
    const struct tree *assignment = find_assignment(dap, node, agent);
    const struct tree *profile = find_primary(dap, assignment);
    const struct tree *fallback = dap_get(assignment, "fallback");
    struct dap_step step = step_on(dap, node, agent, profile);
    const char *type;
    /* A missing variable refuses the run, which a chain is there to avoid. */
    if (!fallback)
        add_required_variables(&step, profile);
    tree_set(native, "config", dap_translate_runtime(&step, &type));
    dap_set_text(dap, native, "type", type);
    TREE_EACH (id, fallback) {
        profile = tree_text(id) ? map_get(&dap->profiles, id->text) : NULL;
        if (profile) {
            step = step_on(dap, node, agent, profile);
            add_fallback(&step, id, native);
        }
    }
}
