/* A DAP pipeline bundle as a native workflow. */
#include "import.h"

#include <string.h>

static void add_parsed_keys(struct dap *dap, const struct tree *agent, struct tree *native)
{
    const struct tree *schema = tree_get(agent, "output_schema");
    if (schema && schema->type == TREE_LIST && schema->count > 0) {
        TREE_EACH (entry, schema) {
            const char *key = tree_text(entry) ? entry->text : "";
            key += text_starts_with(key, "extensions.") ? strlen("extensions.") : 0;
            tree_append(dap_list_at(dap, native, "parse_output"),
                        dap_new_text(dap, entry->pos, key));
        }
        return;
    }
    for (const struct dap_role *role = dap_roles; role->name; role++)
        for (size_t i = 0; text_equal(role->name, dap_text(agent, "role")) && role->keys[i]; i++)
            tree_append(dap_list_at(dap, native, "parse_output"),
                        dap_new_text(dap, agent->pos, role->keys[i]));
}

static struct tree *translate_node(struct dap *dap, const struct tree *node)
{
    const struct tree *agent_id = tree_get(node, "agent_id");
    const struct tree *agent = map_get(&dap->agents, agent_id->text);
    struct tree *native = tree_new_map(dap->arena, node->pos);
    tree_set(native, "id", tree_copy_in(dap->arena, tree_get(node, "id")));
    /* With this type a node that cannot be translated is still drawn. */
    dap_set_text(dap, native, "type", "passthrough");
    if (!agent) {
        dap_report_unknown(dap, agent_id, "bundled_agents has no agent named", &dap->agents);
        return native;
    }
    if (!text_is_blank(dap_text(agent, "name")))
        dap_set_text(dap, native, "description", dap_text(agent, "name"));
    dap_translate_backend(dap, node, agent, native);
    const char *type = dap_text(native, "type");
    if (!text_equal(type, "python-func") && !text_equal(type, "github"))
        add_parsed_keys(dap, agent, native);
    /* Each visit is a new conversation. */
    if (text_equal(type, "agent"))
        dap_set_plain(dap, native, "context_window", "0");
    return native;
}

static void add_settings(struct dap *dap, struct tree *map, const struct dap_setting *settings)
{
    for (; settings->path; settings++)
        dap_set_text(dap, map, settings->path, settings->expression);
}

static void add_state(struct dap *dap, struct tree *workflow)
{
    add_settings(dap, dap_map_at(dap, workflow, "set_on_start"), dap_set_on_start);
    add_settings(dap, dap_map_at(dap, workflow, "set_on_failure"), dap_set_on_failure);
    struct tree *state = dap_map_at(dap, workflow, "state");
    struct tree *keys = dap_map_at(dap, workflow, "state_keys");
    for (const struct dap_field *field = dap_fields; field->name; field++) {
        if (field->default_json)
            dap_set_json(dap, state, field->name, field->default_json);
        if (*field->type == '[')
            dap_set_json(dap, keys, field->name, field->type);
        else
            dap_set_text(dap, keys, field->name, field->type);
    }
}

/* Each node gets its own copy of the agent that it names. */
static bool fits_limit(struct dap *dap, const struct tree *nodes)
{
    size_t size = 0;
    TREE_EACH (node, nodes) {
        const struct tree *agent = map_get(&dap->agents, dap_text(node, "agent_id"));
        size += agent ? agent->span.end - agent->span.start : 0;
    }
    if (size > 2 * WORKFLOW_FILE_LIMIT)
        problems_add(dap->problems, ERROR_LIMIT, nodes->pos,
                     "with their agents written out, these nodes are over the limit of 32 MB");
    return size <= 2 * WORKFLOW_FILE_LIMIT;
}

static struct tree *translate_pipeline(struct dap *dap, const struct tree *pipeline)
{
    struct tree *workflow = tree_new_map(dap->arena, pipeline->pos);
    struct map nodes = { 0 };
    if (!text_is_blank(dap_text(pipeline, "name")))
        dap_set_text(dap, workflow, "name", dap_text(pipeline, "name"));
    if (!text_is_blank(dap_text(pipeline, "description")))
        dap_set_text(dap, workflow, "description", dap_text(pipeline, "description"));
    tree_append(dap_list_at(dap, workflow, "start"),
                tree_copy_in(dap->arena, tree_get(pipeline, "entry_point")));
    TREE_EACH (node, tree_get(pipeline, "nodes"))
        map_put(&nodes, dap_text(node, "id"),
                tree_append(dap_list_at(dap, workflow, "nodes"), translate_node(dap, node)));
    dap_translate_flow(dap, pipeline, &nodes, workflow);
    text_list_sort_unique(&dap->secrets);
    VECTOR_EACH (secret, &dap->secrets)
        tree_append(dap_list_at(dap, workflow, "secrets"),
                    dap_new_text(dap, workflow->pos, arena_text(dap->arena, *secret)));
    add_state(dap, workflow);
    map_free(&nodes, NULL);
    return workflow;
}

struct tree *dap_import(struct import *import)
{
    struct dap dap = { import->arena, import->problems, .kinds = import->kinds };
    const struct tree *bundle = import->document;
    if (!dap_check_shape(&dap, import->document))
        return NULL;
    const struct tree *pipeline = tree_get(bundle, "pipeline");
    TREE_EACH (agent, tree_get(bundle, "bundled_agents"))
        map_put(&dap.agents, agent->key, agent);
    dap_read_profiles(&dap, dap_get(bundle, "backend_profiles"));
    if (dap_get(pipeline, "backend_profiles") && !dap_get(bundle, "backend_profiles"))
        DAP_WARN(&dap, tree_get(pipeline, "backend_profiles")->key_pos,
                 "as in DAP, backend_profiles counts only beside pipeline, not within it");
    struct tree *workflow =
        fits_limit(&dap, tree_get(pipeline, "nodes")) ? translate_pipeline(&dap, pipeline) : NULL;
    map_free(&dap.agents, NULL);
    map_free(&dap.profiles, NULL);
    map_free(&dap.assignments, NULL);
    text_list_free(&dap.secrets);
    return workflow;
}
