/* The palette's commands that name nodes and edges, and the completion of their arguments. */
#include <string.h>

#include "design.h"
#include "form.h"
#include "weir/model/schema.h"
#include "weir/nodes/registry.h"

/* The arguments of one command, as they are taken. After a mistake, nothing more is. */
struct command_line {
    struct design *design;
    const char *usage, *rest;
    struct error error;
};

static struct command_line command_begin(void *design, const char *usage, const char *arguments)
{
    return (struct command_line){ .design = design, .usage = usage, .rest = arguments };
}

static const char *take_word(struct command_line *command)
{
    char *word = command->error.code ? NULL : arguments_take(&command->rest);
    if (!word)
        error_set(&command->error, ERROR_INVALID, "usage: :%s", command->usage);
    return word ? arena_adopt(app_scratch(command->design->app), word, free) : NULL;
}

static const char *take_id(struct command_line *command, bool may_be_end)
{
    const char *id = take_word(command);
    if (id && !(may_be_end && text_equal(id, END_NODE_ID)))
        workflow_require_node(design_workflow(command->design), id, &command->error);
    return id;
}

static const char *edge_target(const struct edge *edge)
{
    return edge->to ? edge->to->id : END_NODE_ID;
}

/* Of several edges between two nodes, the selected one is meant, else the last. NULL if none. */
static const struct edge *find_edge(struct design *design, const char *from, const char *to)
{
    const struct edge_list out = workflow_find_node(design_workflow(design), from)->out;
    const struct edge *found = NULL, *selected = graph_pane_edge(&design->pane);
    for (size_t i = 0; i < out.count && (!found || found != selected); i++)
        if (text_equal(edge_target(out.items[i]), to))
            found = out.items[i];
    return found;
}

static const struct edge *take_edge(struct command_line *command)
{
    const char *from = take_id(command, false), *to = take_id(command, true);
    if (command->error.code)
        return NULL;
    const struct edge *found = find_edge(command->design, from, to);
    if (!found)
        error_set(&command->error, ERROR_NOT_FOUND,
                  "no edge leads from %s to %s; :connect makes one", from, to);
    return found;
}

/* Reports any mistake so far. */
static bool command_is_good(struct command_line *command)
{
    bool is_good = !command->error.code;
    if (!is_good)
        app_report(command->design->app, &command->error);
    return is_good;
}

static bool command_is_whole(struct command_line *command)
{
    if (*command->rest)
        error_set(&command->error, ERROR_INVALID, "usage: :%s (quote a name that has spaces)",
                  command->usage);
    return command_is_good(command);
}

void design_command_add(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "add TYPE ID", arguments);
    const char *type = take_word(&command), *id = *command.rest ? take_word(&command) : NULL;
    if (type && !kind_find(&node_registry, type)) {
        struct suggestion nearest = { .wanted = type };
        for (size_t i = 0; i < node_registry.count; i++)
            suggestion_offer(&nearest, node_registry.kinds[i]->name);
        error_unknown_name(&command.error, "node type", &nearest);
    }
    if (!command_is_whole(&command))
        return;
    if (id)
        design_add_node(design, type, id);
    else
        design_add_in_form(design, type, false);
}

void design_command_connect(void *context, const char *arguments)
{
    struct design *design = context;
    struct command_line command = command_begin(design, "connect FROM TO", arguments);
    const char *from = take_id(&command, false), *to = take_id(&command, true);
    if (!command_is_whole(&command))
        return;
    const struct edge *edge = find_edge(design, from, to);
    if (!edge || edge->on != EDGE_ON_SUCCESS) {
        design_connect(design, from, to);
        return;
    }
    graph_pane_select_edge(&design->pane, edge->index);
    app_say(design->app, ROLE_TEXT, "%s leads to %s already; %s draws a second edge", from, to,
            app_key_for(design->app, "connect").text);
}

void design_command_disconnect(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "disconnect FROM TO", arguments);
    const struct edge *edge = take_edge(&command);
    if (command_is_whole(&command))
        design_delete_edge(design, edge);
}

static void set_key(struct command_line *command, struct owner owner, const char *key)
{
    struct design *design = command->design;
    if (!command_is_good(command))
        return;
    if (owner.type == OWNER_NODE && text_equal(key, "id")) {
        design_rename_node(design, owner.node, command->rest);
        return;
    }
    if (owner.type == OWNER_EDGE)
        graph_pane_select_edge(&design->pane, owner.edge);
    else
        design_select(design, owner.node);
    document_begin_group(design->document);
    document_set_typed(design->document, owner, key, command->rest, &command->error);
    design_commit(design, &command->error);
}

void design_command_set(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "set ID KEY VALUE", arguments);
    const char *id = take_id(&command, false), *key = take_word(&command);
    set_key(&command, OF_NODE(id), key);
}

void design_command_set_edge(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "set-edge FROM TO KEY VALUE", arguments);
    const struct edge *edge = take_edge(&command);
    const char *key = take_word(&command);
    set_key(&command, OF_EDGE(edge ? edge->index : 0), key);
}

void design_command_set_workflow(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "workflow KEY VALUE", arguments);
    const char *key = take_word(&command);
    set_key(&command, OF_WORKFLOW, key);
}

/* An edge that is not there yet is drawn, in the same step to undo. */
void design_command_when(void *context, const char *arguments)
{
    struct design *design = context;
    struct command_line command = command_begin(design, "when FROM TO EXPR", arguments);
    const char *from = take_id(&command, false), *to = take_id(&command, true);
    if (!command_is_good(&command))
        return;
    document_begin_group(design->document);
    const struct edge *edge = find_edge(design, from, to);
    size_t index = edge ? edge->index : design_workflow(design)->edge_count;
    if ((edge || document_add_edge(design->document, from, to, &command.error)) && *command.rest)
        document_set_typed(design->document, OF_EDGE(index), "when", command.rest, &command.error);
    if (!design_commit(design, &command.error))
        return;
    graph_pane_select_edge(&design->pane, index);
    if (!*command.rest)
        form_open_condition(design, index);
}

/* The rest of the line, without quotes that enclose all of it. */
static const char *take_sentence(struct command_line *command)
{
    const char *whole = command->rest;
    bool is_quoted = *whole && strchr("\"'", *whole) && whole[strlen(whole) - 1] == *whole;
    const char *word = is_quoted ? take_word(command) : whole;
    return *command->rest ? whole : word;
}

void design_command_gate(void *context, const char *arguments)
{
    struct design *design = context;
    struct command_line command = command_begin(design, "gate ID [MESSAGE]", arguments);
    const char *id = take_id(&command, false);
    if (!command_is_good(&command))
        return;
    design_select(design, id);
    document_begin_group(design->document);
    if (*command.rest)
        document_set_text(design->document, OF_NODE(id), KEYS("gate", "message"),
                          take_sentence(&command), &command.error);
    else if (!design_node(design)->gate)
        design_switch_on(design, OF_NODE(id), KEYS("gate"), &command.error);
    design_commit(design, &command.error);
}

void design_command_delete(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "delete ID", arguments);
    struct text_list ids = { 0 };
    while (*command.rest && !command.error.code)
        text_list_add(&ids, take_id(&command, false));
    text_list_sort_unique(&ids);
    if (command_is_good(&command))
        design_delete_nodes(design, &ids);
    text_list_free(&ids);
}

void design_command_rename(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "rename OLD NEW", arguments);
    const char *id = take_id(&command, false), *new_id = take_word(&command);
    if (command_is_whole(&command))
        design_rename_node(design, id, new_id);
}

void design_command_find(void *design, const char *arguments)
{
    struct command_line command = command_begin(design, "find ID", arguments);
    const char *id = take_id(&command, false);
    if (command_is_whole(&command))
        design_select(design, id);
}

static void offer_nodes(struct design *design, struct text_list *candidates)
{
    const struct workflow *workflow = design_workflow(design);
    for (size_t i = 0; i < workflow->node_count; i++)
        text_list_add(candidates, workflow->nodes[i].id);
}

/* After the words that name the owner: a key of the table, then that key's choices. */
static void offer_fields(struct field_table table, const struct text_list *typed, size_t named,
                         struct text_list *candidates)
{
    for (size_t i = 0; typed->count == named && i < table.count; i++) {
        const struct field *field = &table.fields[i];
        if (!field_is_structural(table, field))
            text_list_add(candidates, field->key);
    }
    const struct field *field =
        typed->count == named + 1 ? field_find(table, typed->items[named]) : NULL;
    for (const char *const *choice = field ? field_choices(field) : NULL; choice && *choice;
         choice++)
        text_list_add(candidates, *choice);
}

void design_complete_type(void *design UNUSED, const struct text_list *typed,
                          struct text_list *candidates)
{
    for (size_t i = 0; !typed->count && i < node_registry.count; i++)
        text_list_add(candidates, node_registry.kinds[i]->name);
}

void design_complete_node(void *design, const struct text_list *typed, struct text_list *candidates)
{
    if (!typed->count)
        offer_nodes(design, candidates);
}

void design_complete_pair(void *design, const struct text_list *typed, struct text_list *candidates)
{
    if (typed->count < 2)
        offer_nodes(design, candidates);
    if (typed->count == 1)
        text_list_add(candidates, END_NODE_ID);
}

void design_complete_edge(void *design, const struct text_list *typed, struct text_list *candidates)
{
    design_complete_node(design, typed, candidates);
    const struct node *from =
        typed->count == 1 ? workflow_find_node(design_workflow(design), typed->items[0]) : NULL;
    for (size_t i = 0; from && i < from->out.count; i++)
        text_list_add(candidates, edge_target(from->out.items[i]));
}

void design_complete_node_key(void *design, const struct text_list *typed,
                              struct text_list *candidates)
{
    design_complete_node(design, typed, candidates);
    const struct node *node =
        typed->count ? workflow_find_node(design_workflow(design), typed->items[0]) : NULL;
    if (node && node->kind)
        offer_fields(FIELDS_OF(node->kind), typed, 1, candidates);
    offer_fields(node_fields, typed, 1, candidates);
}

void design_complete_edge_key(void *design, const struct text_list *typed,
                              struct text_list *candidates)
{
    design_complete_edge(design, typed, candidates);
    offer_fields(edge_fields, typed, 2, candidates);
}

void design_complete_workflow_key(void *design UNUSED, const struct text_list *typed,
                                  struct text_list *candidates)
{
    offer_fields(workflow_fields, typed, 0, candidates);
}

void design_complete_file(void *design UNUSED, const struct text_list *typed,
                          struct text_list *candidates)
{
    if (!typed->count)
        workflow_files_list(candidates);
}
