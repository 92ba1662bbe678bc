/* A workflow as a DAP bundle, or a list of what DAP cannot express. */
#include "export.h"

#include <string.h>

#include "../credentials.h"
#include "weir/format/dap.h"

#define COLUMN_PIXELS 240
#define ROW_PIXELS 160
/* DAP has no way to say that a gate waits for ever. */
#define YEAR_SECONDS ((int64_t)365 * 24 * 3600)

void export_refuse(struct exporter *exporter, struct source_pos pos, const char *format, ...)
{
    struct buffer what = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&what, format, arguments);
    va_end(arguments);
    problems_add(exporter->problems, ERROR_UNSUPPORTED, pos, "DAP cannot express %s",
                 buffer_text(&what));
    buffer_free(&what);
}

void export_refuse_other_keys(struct exporter *exporter, const struct tree *map,
                              const char *const *known, const char *owner)
{
    TREE_EACH (member, map) {
        bool is_empty = tree_is_null(member) || (member->type != TREE_SCALAR && member->count == 0);
        if (!is_empty && !text_starts_with(member->key, "x-") &&
            text_index_in(member->key, known) < 0)
            export_refuse(exporter, member->key_pos.line > 0 ? member->key_pos : member->pos,
                          "%s \"%s\"", owner, member->key);
    }
}

static bool settings_match(struct assignments set, const struct dap_setting *settings)
{
    size_t same = 0;
    while (same < set.count && text_equal(set.items[same].path, settings[same].path) &&
           text_equal(expr_source(set.items[same].value), settings[same].expression))
        same++;
    return same == set.count && !settings[same].path;
}

static void check_state(struct exporter *exporter)
{
    const struct workflow *workflow = exporter->workflow;
    TREE_EACH (member, tree_get(workflow->source, "state")) {
        const struct dap_field *field = dap_field_find(member->key);
        const char *text = field ? field->default_json : NULL;
        struct json *usual = text ? json_parse(text, strlen(text), NULL) : NULL;
        if (!usual || !json_equal(usual, json_get(workflow->state, member->key)))
            export_refuse(exporter, member->key_pos,
                          "a starting value for state.%s; DAP takes those when a run starts",
                          member->key);
        json_free(usual);
    }
}

static void check_workflow_keys(struct exporter *exporter)
{
#define COMMON_KEYS                                                                                \
    "weir", "name", "description", "secrets", "state", "start", "end", "succeed_when", "nodes",    \
        "edges", "layout"
    static const char *const common[] = { COMMON_KEYS, NULL };
    static const char *const imported[] = {
        COMMON_KEYS,  "state_keys", "set_on_start", "set_on_failure", "max_visits",
        "max_passes", NULL
    };
    export_refuse_other_keys(exporter, exporter->workflow->source,
                             exporter->has_dap_state ? imported : common, "a workflow's");
    check_state(exporter);
}

static const struct node *find_entry(struct exporter *exporter)
{
    const struct workflow *workflow = exporter->workflow;
    const struct node *entry = NULL;
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        const struct graph_part *part = graph_part_of(exporter->graph, node);
        if (graph_is_start(exporter->graph, node) && entry)
            export_refuse(exporter, node->source->pos, "a second start node, \"%s\"", node->id);
        else if (graph_is_start(exporter->graph, node))
            entry = node;
        else if (part->entry_count == 0 && !part->is_loop &&
                 !graph_is_finally(exporter->graph, node))
            export_refuse(exporter, node->source->pos, "\"%s\", which nothing leads to", node->id);
    }
    return entry ? entry : &workflow->nodes[0];
}

static void check_node(struct exporter *exporter, const struct node *node)
{
    static const char *const known[] = {
        "id",    "type",          "description", "config",       "gate",           "retry", "join",
        "route", "allow_failure", "set",         "parse_output", "context_window", NULL
    };
    const struct graph_part *part = graph_part_of(exporter->graph, node);
    export_refuse_other_keys(exporter, node->source, known, "a node's");
    if (strpbrk(node->id, ":|") || text_equal(node->id, DAP_START))
        export_refuse(exporter, node->source->pos, "the id \"%s\"", node->id);
    if (node->join == JOIN_ALWAYS || (node->join == JOIN_ALL && node->in.count > 1))
        export_refuse(exporter, tree_get(node->source, "join")->pos, "a join");
    if (part->is_loop && (node->context_window_is_stated ? node->context_window != 0
                                                         : text_equal(node->type, "agent")))
        export_refuse(exporter, node->source->pos,
                      "the conversation that \"%s\" keeps across visits; set context_window: 0",
                      node->id);
    if (part->depth == DAP_STEP_LIMIT && !exporter->has_dap_state)
        problems_add(exporter->problems, ERROR_WARNING, node->source->pos,
                     "DAP fails a run after %d nodes without a gate", DAP_STEP_LIMIT);
}

static void add_nodes(struct exporter *exporter, struct json *nodes, struct json *agents)
{
    const struct workflow *workflow = exporter->workflow;
    int64_t *rows_used = NEW_ARRAY(int64_t, workflow->node_count);
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        int32_t depth = graph_part_of(exporter->graph, node)->depth;
        struct json *written = json_append(nodes, json_new_object());
        check_node(exporter, node);
        json_set_text(written, "id", node->id);
        json_set_text(written, "agent_id", node->id);
        struct json *position = json_set(written, "position", json_new_object());
        json_set_integer(position, "x", (int64_t)depth * COLUMN_PIXELS);
        json_set_integer(position, "y", rows_used[depth]++ * ROW_PIXELS);
        export_edges(exporter, node, written);
        json_add(agents, node->id, export_agent(exporter, node));
    }
    free(rows_used);
}

/* Returns the timeout in seconds, which all gates share. */
static int64_t add_gates(struct exporter *exporter, struct json *gated, struct text_list *ids)
{
    const struct workflow *workflow = exporter->workflow;
    int64_t shared = 0;
    for (size_t i = 0; i < workflow->node_count; i++) {
        const struct node *node = &workflow->nodes[i];
        const struct gate *gate = node->gate;
        if (!gate)
            continue;
        struct source_pos pos = tree_get(node->source, "gate")->pos;
        int64_t seconds = gate->timeout_ms > 0 ? (gate->timeout_ms + 999) / 1000 : YEAR_SECONDS;
        if (gate->when &&
            !text_equal(expr_source(gate->when), dap_gate_condition(&exporter->arena, node->id)))
            export_refuse(exporter, expr_pos(gate->when), "a gate's \"when\"");
        if (shared > 0 && seconds != shared)
            export_refuse(exporter, pos, "gates with different timeouts");
        if (gate->message)
            problems_add(exporter->problems, ERROR_WARNING, pos, "DAP shows no message at a gate");
        shared = seconds;
        json_append(gated, json_new_text(node->id));
        text_list_add(ids, node->id);
    }
    return shared;
}

static void add_defaults(struct exporter *exporter, struct json *defaults)
{
    const struct expr *verdict = exporter->workflow->succeed_when;
    const char *stated = verdict ? expr_source(verdict) : NULL;
    struct text_list ids = { 0 };
    int64_t seconds =
        add_gates(exporter, json_set(defaults, "approval_required_nodes", json_new_array()), &ids);
    if (seconds > 0)
        json_set_integer(defaults, "gate_timeout_seconds", seconds);
    text_list_sort_unique(&ids);
    bool needs_success = text_equal(stated, dap_verdict(&exporter->arena, true, &ids));
    if (stated && !needs_success && !text_equal(stated, dap_verdict(&exporter->arena, false, &ids)))
        export_refuse(exporter, expr_pos(verdict), "this \"succeed_when\"");
    json_set_boolean(defaults, "requires_terminal_final_status", needs_success);
    text_list_free(&ids);
}

static void add_pipeline(struct exporter *exporter, struct json *bundle)
{
    const char *name = exporter->workflow->name, *description = exporter->workflow->description;
    const char *entry = find_entry(exporter)->id;
    struct json *pipeline = json_set(bundle, "pipeline", json_new_object());
    json_set(pipeline, "name",
             json_new_bytes(name, utf8_prefix_size(name, strlen(name), DAP_NAME_LENGTH)));
    json_set_text(pipeline, "description", description ? description : "");
    json_set_text(pipeline, "schema_version", "langgraph/1.0");
    json_set_text(pipeline, "state_schema_ref", "PipelineState.v1");
    json_set_text(pipeline, "entry_point", entry);
    struct json *nodes = json_set(pipeline, "nodes", json_new_array());
    exporter->edges = json_set(pipeline, "edges", json_new_array());
    export_add_edge(exporter, DAP_START, entry, NULL, NULL);
    add_nodes(exporter, nodes, json_set(bundle, "bundled_agents", json_new_object()));
    add_defaults(exporter, json_set(pipeline, "defaults", json_new_object()));
}

bool dap_export(struct buffer *out, const struct workflow *root, struct problems *problems)
{
    size_t earlier = problems_error_count(problems);
    struct json *bundle = json_new_object(), *backends = json_new_object();
    struct json *available = json_set(backends, "available", json_new_object());
    struct json *assignments = json_set(backends, "agent_assignments", json_new_object());
    struct exporter exporter = {
        .workflow = root,
        .problems = problems,
        .graph = graph_new(root),
        .has_dap_state = root->state_keys && settings_match(root->set_on_start, dap_set_on_start) &&
                         settings_match(root->set_on_failure, dap_set_on_failure),
        .profiles = available,
        .assignments = json_set(assignments, "overrides", json_new_object()),
    };
    struct credential_search *search = credential_search_new(root, problems);
    credential_search_workflows(search);
    credential_search_free(search);
    check_workflow_keys(&exporter);
    json_set_text(bundle, "schema_version", "pipeline-export/2");
    add_pipeline(&exporter, bundle);
    if (json_first(available))
        json_set(bundle, "backend_profiles", json_copy(backends));

    bool is_whole = problems_error_count(problems) == earlier;
    if (is_whole) {
        json_write(out, bundle, JSON_INDENTED);
        buffer_add_byte(out, '\n');
    }
    problems_sort(problems);
    json_free(bundle);
    json_free(backends);
    graph_free(exporter.graph);
    arena_clear(&exporter.arena);
    return is_whole;
}
