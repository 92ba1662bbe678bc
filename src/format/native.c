#include "native.h"

#include "weir/base/text.h"
#include "weir/expr/template.h"
#include "weir/model/config.h"
#include "weir/model/schema.h"

#define FORMAT_VERSION 1
#define LAYOUT_LIMIT 1000000
/* Each suggestion looks at every node, so only the first few unknown ids get one. */
#define SUGGESTION_LIMIT 50

struct builder {
    struct arena *arena;
    const struct kind_registry *kinds;
    struct problems *problems;
    struct workflow *workflow;
    struct node *nodes;
    const struct json *node_defaults, *edge_defaults;
    size_t suggestion_count;
};

/* The typed keys of one map. Thousands of nodes and edges share one object of defaults. */
struct settings {
    const struct json *stated, *defaults;
    struct field_table table;
    const struct tree *source;
};

static const struct json *setting(const struct settings *settings, const char *key)
{
    const struct json *value = json_get(settings->stated, key);
    return value ? value : json_get(settings->defaults, key);
}

static const char *setting_text(const struct settings *settings, const char *key)
{
    return json_text(setting(settings, key), NULL);
}

static bool setting_flag(const struct settings *settings, const char *key)
{
    return json_boolean(setting(settings, key), false);
}

static int setting_count(const struct settings *settings, const char *key)
{
    return (int)json_integer(setting(settings, key), 0);
}

static int setting_choice(const struct settings *settings, const char *key)
{
    return text_index_in(setting_text(settings, key), field_find(settings->table, key)->choices);
}

static struct settings nested_settings(const struct settings *settings, const char *key)
{
    return (struct settings){ .stated = json_get(settings->stated, key),
                              .source = tree_get(settings->source, key) };
}

/* A short form has no key of its own, so the place is then that of the whole. */
static struct source_pos setting_pos(const struct settings *settings, const char *key)
{
    const struct tree *value = tree_get(settings->source, key);
    return value ? value->text_pos : settings->source->text_pos;
}

static const struct json *defaults_of(struct arena *arena, struct field_table table)
{
    struct json *defaults = json_in_arena(arena, json_new_object());
    config_add_defaults(table, defaults);
    return defaults;
}

static const struct expr *parse_expression(struct builder *builder, const char *text,
                                           struct source_pos pos)
{
    struct error error = { 0 };
    const struct expr *expr = expr_parse(builder->arena, text, pos, &error);
    if (!expr)
        problems_take(builder->problems, &error);
    return expr;
}

static const struct expr *build_expression(struct builder *builder, const struct settings *settings,
                                           const char *key)
{
    const char *text = setting_text(settings, key);
    return text ? parse_expression(builder, text, setting_pos(settings, key)) : NULL;
}

static const struct template *build_template(struct builder *builder,
                                             const struct settings *settings, const char *key)
{
    const char *text = setting_text(settings, key);
    if (!text)
        return NULL;
    struct error error = { 0 };
    const struct template *template =
        template_parse(builder->arena, text, setting_pos(settings, key), &error);
    if (!template)
        problems_take(builder->problems, &error);
    return template;
}

static struct assignments build_assignments(struct builder *builder,
                                            const struct settings *settings, const char *key)
{
    const struct json *typed = setting(settings, key);
    if (!typed)
        return (struct assignments){ 0 };
    struct assignment *items = ARENA_ARRAY(builder->arena, struct assignment, json_count(typed));
    size_t count = 0;
    /* Every value reads as an expression, so the two maps are in step. */
    const struct tree *source = tree_get(settings->source, key)->first;
    JSON_EACH (member, typed) {
        items[count++] =
            (struct assignment){ json_key(member), parse_expression(builder, json_text(member, ""),
                                                                    source->text_pos) };
        source = source->next;
    }
    return (struct assignments){ items, count };
}

static struct node *find_node(struct builder *builder, const char *id, struct source_pos pos,
                              enum error_code code)
{
    struct node *node = map_get(&builder->workflow->nodes_by_id, id);
    if (node)
        return node;
    struct suggestion suggestion = { .wanted = id };
    if (builder->suggestion_count++ < SUGGESTION_LIMIT) {
        for (size_t i = 0; i < builder->workflow->node_count; i++)
            suggestion_offer(&suggestion, builder->nodes[i].id);
        suggestion_offer(&suggestion, text_equal(id, END_NODE_ID) ? "" : END_NODE_ID);
    }
    problems_add_unknown(builder->problems, code, pos, "no node named", &suggestion);
    return NULL;
}

static const struct node_kind *find_kind(struct builder *builder, const struct tree *type)
{
    const char *name = tree_text(type);
    const struct node_kind *kind = kind_find(builder->kinds, name);
    if (kind || !name)
        return kind;
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; i < builder->kinds->count; i++)
        suggestion_offer(&suggestion, builder->kinds->kinds[i]->name);
    problems_add_unknown(builder->problems, ERROR_INVALID, type->pos, "unknown node type",
                         &suggestion);
    return NULL;
}

static const struct json *build_config(struct builder *builder, const struct node *node)
{
    if (!node->kind)
        return json_in_arena(builder->arena, json_new_object());
    struct tree *source = tree_get(node->source, "config");
    struct config_reading reading = {
        .table = FIELDS_OF(node->kind),
        .owner = arena_format(builder->arena, "the config of %s node \"%s\"", node->type,
                              node->id ? node->id : ""),
        .pos = source ? source->key_pos : node->source->pos,
        .problems = builder->problems,
        .will_be_expanded = true,
        .neighbour = node_fields,
        .neighbour_hint = "it belongs beside \"config\", not under it",
    };
    return json_in_arena(builder->arena, config_read(&reading, source));
}

static const struct gate *build_gate(struct builder *builder, struct settings settings)
{
    if (!settings.stated)
        return NULL;
    struct gate *gate = ARENA_NEW(builder->arena, struct gate);
    gate->message = build_template(builder, &settings, "message");
    gate->when = build_expression(builder, &settings, "when");
    gate->timeout_ms = json_integer(setting(&settings, "timeout"), 0);
    gate->fails_on_timeout = text_equal(setting_text(&settings, "on_timeout"), "fail");
    return gate;
}

static const struct each *build_each(struct builder *builder, struct settings settings)
{
    if (!settings.stated)
        return NULL;
    if (json_count(settings.stated) != 1)
        problems_add(builder->problems, ERROR_INVALID, settings.source->pos,
                     "\"each\" takes either an expression or {file: PATH}");
    struct each *each = ARENA_NEW(builder->arena, struct each);
    each->list = build_expression(builder, &settings, "list");
    each->file = build_template(builder, &settings, "file");
    return each;
}

static struct retry build_retry(const struct json *typed)
{
    return (struct retry){
        .attempts = (int)json_integer(json_get(typed, "attempts"), 1),
        .delay_ms = json_integer(json_get(typed, "delay"), 0),
        .backoff = json_double(json_get(typed, "backoff"), 1),
    };
}

static void apply_node_settings(struct builder *builder, struct node *node,
                                const struct settings *settings)
{
    node->description = setting_text(settings, "description");
    node->gate = build_gate(builder, nested_settings(settings, "gate"));
    node->each = build_each(builder, nested_settings(settings, "each"));
    node->runs_on = setting(settings, "runs_on");
    node->retry = build_retry(setting(settings, "retry"));
    node->allow_failure = setting_flag(settings, "allow_failure");
    node->fail_when = build_expression(builder, settings, "fail_when");
    node->failure_text = build_template(builder, settings, "failure_text");
    node->join = (enum join)setting_choice(settings, "join");
    node->join_is_stated = json_get(settings->stated, "join");
    node->route = (enum route)setting_choice(settings, "route");
    node->parallel = setting_count(settings, "parallel");
    node->max_failures = setting_count(settings, "max_failures");
    node->save = setting_text(settings, "save");
    node->parse_output = setting(settings, "parse_output");
    node->set = build_assignments(builder, settings, "set");
    node->context_window = setting_count(settings, "context_window");
    node->context_window_is_stated = json_get(settings->stated, "context_window");
}

static bool check_id(struct builder *builder, const struct node *node)
{
    if (!node->id)
        return false;
    struct source_pos pos = tree_get(node->source, "id")->pos;
    const struct node *other = workflow_find_node(builder->workflow, node->id);
    if (other)
        problems_add(builder->problems, ERROR_INVALID, pos,
                     "duplicate node id \"%s\"; it is also on line %d", node->id,
                     other->source->pos.line);
    else if (text_is_blank(node->id))
        problems_add(builder->problems, ERROR_INVALID, pos, "a node's id cannot be blank");
    else if (text_equal(node->id, END_NODE_ID))
        problems_add(builder->problems, ERROR_INVALID, pos,
                     "\"" END_NODE_ID "\" is reserved for the end of an edge");
    else
        return true;
    return false;
}

static void build_node(struct builder *builder, struct tree *source)
{
    struct workflow *workflow = builder->workflow;
    struct node *node = &builder->nodes[workflow->node_count];
    *node = (struct node){ .index = workflow->node_count, .source = source };
    node->kind = find_kind(builder, tree_get(source, "type"));
    struct config_reading reading = {
        .table = node_fields,
        .owner = "a node",
        .pos = source->pos,
        .problems = builder->problems,
        .omits_defaults = true,
        .neighbour = node->kind ? FIELDS_OF(node->kind) : (struct field_table){ 0 },
        .neighbour_hint = "it belongs under \"config\"",
    };
    struct settings settings = { json_in_arena(builder->arena, config_read(&reading, source)),
                                 builder->node_defaults, node_fields, source };
    node->id = setting_text(&settings, "id");
    node->type = json_text(setting(&settings, "type"), "");
    node->config = build_config(builder, node);
    apply_node_settings(builder, node, &settings);
    if (!check_id(builder, node))
        return;
    map_put(&workflow->nodes_by_id, node->id, node);
    workflow->node_count++;
}

static void apply_edge_settings(struct builder *builder, struct edge *edge,
                                const struct settings *settings)
{
    edge->on = (enum edge_on)setting_choice(settings, "on");
    edge->when_text = setting_text(settings, "when");
    edge->is_else = text_equal(edge->when_text, "else");
    edge->when = edge->is_else ? NULL : build_expression(builder, settings, "when");
    edge->when_function = setting_text(settings, "when_function");
    edge->max = setting_count(settings, "max");
    edge->set = build_assignments(builder, settings, "set");
    edge->breaks = setting_flag(settings, "break");
    edge->label = setting_text(settings, "label");
    edge->trigger = setting_flag(settings, "trigger");
    edge->carry_data = setting_flag(settings, "carry_data");
    edge->keep_message = setting_flag(settings, "keep_message");
    edge->clear_context = setting_flag(settings, "clear_context");
    edge->clear_kept_context = setting_flag(settings, "clear_kept_context");
    edge->process = setting(settings, "process");
    edge->dynamic = setting(settings, "dynamic");
}

/* False if the edge has to be left out. */
static bool build_edge(struct builder *builder, struct edge *edge, struct tree *source)
{
    struct config_reading reading = {
        .table = edge_fields,
        .owner = "an edge",
        .pos = source->pos,
        .problems = builder->problems,
        .omits_defaults = true,
    };
    struct settings settings = { json_in_arena(builder->arena, config_read(&reading, source)),
                                 builder->edge_defaults, edge_fields, source };
    *edge = (struct edge){ .index = builder->workflow->edge_count, .source = source };
    apply_edge_settings(builder, edge, &settings);
    const char *from = setting_text(&settings, "from"), *to = setting_text(&settings, "to");
    bool ends = text_equal(to, END_NODE_ID);
    if (from)
        edge->from = find_node(builder, from, tree_get(source, "from")->pos, ERROR_INVALID);
    if (to && !ends)
        edge->to = find_node(builder, to, tree_get(source, "to")->pos, ERROR_INVALID);
    return edge->from && (edge->to || ends);
}

/* NULL if it is absent or has the wrong shape. */
static struct tree *get_section(struct builder *builder, const char *key, enum tree_type type,
                                const char *shape)
{
    struct tree *section = tree_get(builder->workflow->source, key);
    if (tree_is_null(section))
        return NULL;
    if (section->type == type)
        return section;
    problems_add(builder->problems, ERROR_INVALID, section->pos, "\"%s\" must be %s", key, shape);
    return NULL;
}

static void release_map(void *map)
{
    map_free(map, NULL);
}

static void build_nodes(struct builder *builder)
{
    struct tree *list = get_section(builder, "nodes", TREE_LIST,
                                    "a list, with each node starting as \"- id: NAME\"");
    builder->nodes = ARENA_ARRAY(builder->arena, struct node, list ? list->count : 0);
    builder->workflow->nodes = builder->nodes;
    arena_adopt(builder->arena, &builder->workflow->nodes_by_id, release_map);
    TREE_EACH (source, list)
        build_node(builder, source);
}

static void build_edges(struct builder *builder)
{
    struct workflow *workflow = builder->workflow;
    struct tree *list = get_section(builder, "edges", TREE_LIST,
                                    "a list, with each edge as \"- {from: A, to: B}\"");
    struct edge *edges = ARENA_ARRAY(builder->arena, struct edge, list ? list->count : 0);
    workflow->edges = edges;
    TREE_EACH (source, list) {
        struct edge *edge = &edges[workflow->edge_count];
        workflow->edge_count += build_edge(builder, edge, source);
    }
    workflow_link_edges(builder->arena, builder->nodes, edges, workflow->edge_count);
}

static struct node_list build_node_list(struct builder *builder, const char *key)
{
    const struct tree *source = tree_get(builder->workflow->source, key);
    struct node_list list = { 0 };
    if (tree_is_null(source))
        return list;
    list.items = ARENA_ARRAY(builder->arena, const struct node *, source->count + 1);
    bool is_lone = source->type != TREE_LIST;
    for (const struct tree *id = is_lone ? source : source->first; id;
         id = is_lone ? NULL : id->next) {
        const struct node *node =
            id->text ? find_node(builder, id->text, id->pos, ERROR_INVALID) : NULL;
        if (node)
            list.items[list.count++] = node;
    }
    return list;
}

static bool read_coordinate(const struct tree *tree, int *coordinate)
{
    int64_t value;
    if (!tree_text(tree) || !text_to_integer(tree->text, &value) || value < -LAYOUT_LIMIT ||
        value > LAYOUT_LIMIT)
        return false;
    *coordinate = (int)value;
    return true;
}

static void build_layout(struct builder *builder)
{
    const struct tree *layout =
        get_section(builder, "layout", TREE_MAP, "a map from a node's id to [column, row]");
    TREE_EACH (place, layout) {
        struct node *node = find_node(builder, place->key, place->key_pos, ERROR_WARNING);
        if (!node)
            continue;
        node->is_placed = place->count == 2 && read_coordinate(tree_at(place, 0), &node->column) &&
                          read_coordinate(tree_at(place, 1), &node->row);
        if (!node->is_placed)
            problems_add(builder->problems, ERROR_INVALID, place->pos,
                         "a place must be [column, row]: two whole numbers up to %d", LAYOUT_LIMIT);
    }
}

static const struct json *or_empty(struct builder *builder, const struct json *value,
                                   struct json *(*empty)(void))
{
    return value ? value : json_in_arena(builder->arena, empty());
}

static const struct json *build_object(struct builder *builder, const struct settings *settings,
                                       const char *key)
{
    return get_section(builder, key, TREE_MAP, "a map") ? setting(settings, key) : NULL;
}

static void apply_workflow_settings(struct builder *builder, const struct settings *settings)
{
    struct workflow *workflow = builder->workflow;
    if (setting_count(settings, "weir") > FORMAT_VERSION)
        problems_add(builder->problems, ERROR_UNSUPPORTED, setting_pos(settings, "weir"),
                     "this file has format version %d, and needs a newer weir",
                     setting_count(settings, "weir"));
    workflow->name = setting_text(settings, "name");
    workflow->description = setting_text(settings, "description");
    workflow->vars = or_empty(builder, setting(settings, "vars"), json_new_object);
    workflow->state = or_empty(builder, build_object(builder, settings, "state"), json_new_object);
    workflow->secrets = or_empty(builder, setting(settings, "secrets"), json_new_array);
    workflow->include = or_empty(builder, setting(settings, "include"), json_new_array);
    workflow->state_keys = build_object(builder, settings, "state_keys");
    workflow->succeed_when = build_expression(builder, settings, "succeed_when");
    workflow->set_on_start = build_assignments(builder, settings, "set_on_start");
    workflow->set_on_failure = build_assignments(builder, settings, "set_on_failure");
    workflow->max_passes = setting_count(settings, "max_passes");
    workflow->continues_at_max_passes =
        text_equal(setting_text(settings, "on_max_passes"), "continue");
    workflow->jobs = setting_count(settings, "jobs");
    workflow->is_lockstep = setting_flag(settings, "lockstep");
    workflow->max_visits = setting_count(settings, "max_visits");
    workflow->result_is_vote = text_equal(setting_text(settings, "result"), "vote");
    workflow->refuses_overlap = text_equal(setting_text(settings, "overlap"), "refuse");
    const struct json *budget = setting(settings, "budget");
    workflow->budget = (struct budget){
        .usd = json_double(json_get(budget, "usd"), 0),
        .tokens = json_integer(json_get(budget, "tokens"), 0),
        .duration_ms = json_integer(json_get(budget, "seconds"), 0),
    };
}

struct workflow *native_build(struct arena *arena, struct tree *source,
                              const struct kind_registry *kinds, struct problems *problems)
{
    struct workflow *workflow = ARENA_NEW(arena, struct workflow);
    workflow->arena = arena;
    workflow->source = source;
    struct builder builder = {
        .arena = arena,
        .kinds = kinds,
        .problems = problems,
        .workflow = workflow,
        .node_defaults = defaults_of(arena, node_fields),
        .edge_defaults = defaults_of(arena, edge_fields),
    };
    struct config_reading reading = {
        .table = workflow_fields, .owner = "a workflow", .pos = source->pos, .problems = problems
    };
    struct settings settings = { json_in_arena(arena, config_read(&reading, source)), NULL,
                                 workflow_fields, source };
    apply_workflow_settings(&builder, &settings);
    native_build_inputs(workflow, setting(&settings, "inputs"), problems);
    build_nodes(&builder);
    build_edges(&builder);
    workflow->start = build_node_list(&builder, "start");
    workflow->end = build_node_list(&builder, "end");
    workflow->finally = build_node_list(&builder, "finally");
    build_layout(&builder);
    return workflow;
}
