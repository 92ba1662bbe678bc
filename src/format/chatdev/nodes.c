#include "weir/model/schema.h"

#include "translation.h"

/* A node on its way. */
struct draft {
    const struct translation *translation;
    const struct tree *source, *source_config;
    struct field_table fields;
    struct tree *node, *config;
};

static void draft_set(const struct draft *draft, struct tree *map, const char *key,
                      const char *plain)
{
    chatdev_put_plain(draft->translation, map, key, plain, draft->source);
}

/* In ChatDev a failure is a message like any other. Takes the text over. */
static void draft_pass_failure_on(const struct draft *draft, char *text)
{
    draft_set(draft, draft->node, "allow_failure", "true");
    chatdev_put_text(draft->translation, draft->node, "failure_text", text, draft->source);
    free(text);
}

static void finish_python(const struct draft *draft)
{
    const char *seconds = tree_text(tree_get(draft->config, "timeout_seconds"));
    draft_pass_failure_on(
        draft, text_format(CODE_FAILED_MARK "\n"
                                            "{%% if timed_out %%}Script did not finish within %ss\n"
                                            "{%%- elif exit_code %%}Script execution failed\n"
                                            "exit_code={{ exit_code }}\n"
                                            "{%%- else %%}{{ error }}\n"
                                            "{%%- endif %%}\n"
                                            "{%%- if stderr %%}\n"
                                            "stderr:\n"
                                            "{{ stderr }}\n"
                                            "{%%- endif %%}",
                           seconds ? seconds : "60"));
}

static void finish_subgraph(const struct draft *draft)
{
    struct tree *workflow = chatdev_subgraph(draft->translation, draft->source_config);
    if (!workflow) {
        /* Keeps the node drawable without reporting the same mistake twice. */
        draft_set(draft, draft->node, "type", "passthrough");
        return;
    }
    draft_set(draft, draft->config, "outputs", "all");
    draft_set(draft, draft->config, "workspace", "own");
    chatdev_put(draft->config, "workflow", workflow, draft->source_config);
}

static const struct tree *find_store(const struct translation *translation, const char *name)
{
    TREE_EACH (store, translation->stores)
        if (name && text_equal(chatdev_get_text(translation, store, "name"), name))
            return store;
    return NULL;
}

static void memory_add_store(const struct draft *draft, struct tree *memory)
{
    const struct translation *translation = draft->translation;
    const char *name = tree_text(tree_get(memory, "name"));
    const struct tree *store = find_store(translation, name);
    if (!store) {
        if (name)
            chatdev_report(translation, ERROR_INVALID, tree_get(memory, "name"),
                           "the graph has no memory store named \"%s\"", name);
        return;
    }
    struct field_table fields = FIELDS_OF(field_find(draft->fields, "memories"));
    struct field_table store_fields = FIELDS_OF(field_find(fields, "config"));
    chatdev_copy(translation, memory, store, fields, KEYS("type", "config"));
    TREE_EACH (member, chatdev_get(translation, store, "config") ? NULL : store) {
        if (!field_find(store_fields, member->key))
            continue;
        chatdev_report(translation, ERROR_WARNING, member,
                       "\"%s\" stands beside \"config\"; weir takes it as a part of it",
                       member->key);
        if (!tree_get(memory, "config"))
            chatdev_put(memory, "config", tree_new_map(translation->import->arena, store->pos),
                        store);
        chatdev_copy(translation, tree_get(memory, "config"), store, store_fields,
                     KEYS(member->key));
    }
}

static void agent_note_slips(const struct draft *draft)
{
    const struct translation *translation = draft->translation;
    const struct tree *config = draft->source_config;
    const struct tree *tooling = chatdev_get(translation, config, "tooling");
    const struct tree *old_memory = chatdev_get(translation, config, "memory");
    if (!chatdev_get(translation, config, "provider"))
        chatdev_report(translation, ERROR_WARNING, config,
                       "this agent has no \"provider\"; weir takes it to be openai");
    if (!chatdev_get(translation, config, "name"))
        chatdev_report(translation, ERROR_WARNING, config,
                       "this agent has no \"name\"; weir takes its model from the variable MODEL");
    if (tooling && tooling->type == TREE_MAP)
        chatdev_report(translation, ERROR_WARNING, tooling,
                       "\"tooling\" should be a list; weir takes it as a list of one");
    if (old_memory)
        chatdev_report(translation, ERROR_INVALID, old_memory,
                       "\"memory\" is now \"memories\", a list of the graph's stores");
}

static void agent_state_defaults(const struct draft *draft)
{
    const struct translation *translation = draft->translation;
    if (!tree_get(draft->config, "model"))
        chatdev_put_text(translation, draft->config, "model", "${MODEL}", draft->source_config);
    struct tree *params = tree_get(draft->config, "params");
    if (!params)
        params = chatdev_put(draft->config, "params",
                             tree_new_map(translation->import->arena, draft->config->pos),
                             draft->source_config);
    if (params->type == TREE_MAP && !tree_get(params, "temperature"))
        draft_set(draft, params, "temperature", "0.7");
    const struct tree *skills = chatdev_get(translation, draft->source_config, "skills");
    if (!chatdev_boolean(chatdev_get(translation, skills, "enabled"), false))
        tree_detach(draft->config, "skills");
    else if (!tree_get(draft->config, "skills"))
        draft_set(draft, draft->config, "skills", "true");
    if (tree_get(draft->config, "tooling") || tree_get(draft->config, "skills"))
        draft_set(draft, draft->config, "on_max_turns", "continue");
    if (!tree_get(draft->node, "context_window"))
        draft_set(draft, draft->node, "context_window", "0");
}

static void finish_agent(const struct draft *draft)
{
    agent_note_slips(draft);
    agent_state_defaults(draft);
    struct tree *memories = tree_get(draft->config, "memories");
    if (memories && memories->type == TREE_MAP)
        memory_add_store(draft, memories);
    TREE_EACH (memory, memories && memories->type == TREE_LIST ? memories : NULL)
        memory_add_store(draft, memory);
    const char *model = tree_text(tree_get(draft->config, "model"));
    draft_pass_failure_on(draft, text_format("Error calling model %s: {{ error }}\n\n"
                                             "Original input: {{ labelled_input[:200] }}...",
                                             model ? model : ""));
}

static const struct node_type {
    const char *name;
    const char *const *keys; /* Those that mean the same in weir. */
    const char *const *other_keys;
    void (*finish)(const struct draft *draft);
} node_types[] = {
    { "agent",
      KEYS("provider", "name", "base_url", "api_key", "role", "input_mode", "params", "tooling",
           "memories", "thinking", "retry", "skills"),
      KEYS("memory"), finish_agent },
    { "human", KEYS("description"), NULL, NULL },
    { "literal", KEYS("content", "role"), NULL, NULL },
    { "loop_counter", KEYS("max_iterations", "reset_on_emit", "message"), NULL, NULL },
    { "loop_timer",
      KEYS("max_duration", "duration_unit", "reset_on_emit", "message", "passthrough"), NULL,
      NULL },
    { "passthrough", KEYS("only_last_message"), NULL, NULL },
    { "python", KEYS("interpreter", "args", "env", "timeout_seconds", "encoding"), NULL,
      finish_python },
    { "subgraph", KEYS(NULL), KEYS("type", "config"), finish_subgraph },
};

static const struct node_type *node_type_find(const struct draft *draft)
{
    const struct tree *written = tree_get(draft->node, "type");
    const char *name = tree_text(written);
    for (size_t i = 0; i < COUNT_OF(node_types); i++)
        if (text_equal(node_types[i].name, name))
            return &node_types[i];
    if (name && kind_find(draft->translation->import->kinds, name))
        chatdev_report(draft->translation, ERROR_INVALID, written,
                       "ChatDev has no node type \"%s\"; to use it, first convert the file with "
                       "\"weir import\"",
                       name);
    return NULL;
}

struct tree *chatdev_node(const struct translation *translation, const struct tree *source)
{
    static const char *const keys[] = { "id", "type", "description", "context_window", NULL };
    struct arena *arena = translation->import->arena;
    if (source->type != TREE_MAP)
        return tree_copy_in(arena, source);
    const struct tree *config = chatdev_get(translation, source, "config");
    struct draft draft = { .translation = translation,
                           .source = source,
                           .source_config = config ? config : source,
                           .node = tree_new_map(arena, source->pos) };
    chatdev_copy(translation, draft.node, source, node_fields, keys);
    chatdev_warn_unknown(translation, source, keys, KEYS("config", "log_output"));
    const char *window = tree_text(tree_get(draft.node, "context_window"));
    if (text_equal(window, "0"))
        tree_detach(draft.node, "context_window");
    else if (window && window[0] == '-')
        draft_set(&draft, draft.node, "context_window", "-1");

    const struct node_type *type = node_type_find(&draft);
    const struct node_kind *kind = type ? kind_find(translation->import->kinds, type->name) : NULL;
    if (!kind)
        return draft.node;
    draft.fields = FIELDS_OF(kind);
    draft.config = config && config->type != TREE_MAP
                       ? tree_copy_in(arena, config)
                       : tree_new_map(arena, draft.source_config->pos);
    chatdev_copy(translation, draft.config, config, draft.fields, type->keys);
    chatdev_warn_unknown(translation, config, type->keys, type->other_keys);
    /* What the user wrote comes before the settings that stand for ChatDev's rules. */
    chatdev_put(draft.node, "config", draft.config, draft.source_config);
    if (type->finish && draft.config->type == TREE_MAP)
        type->finish(&draft);
    if (draft.config->type == TREE_MAP && !draft.config->count)
        tree_detach(draft.node, "config");
    return draft.node;
}
