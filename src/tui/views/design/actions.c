/* The designer's keys and commands, and those of their handlers that only choose what to open. */
#include <string.h>

#include "../../widgets/dialog.h"
#include "design.h"
#include "form.h"
#include "weir/os/files.h"

static bool has_edge(void *design)
{
    return graph_pane_edge(&((struct design *)design)->pane);
}

static bool has_edges(void *design)
{
    const struct node *node = graph_pane_node(&((struct design *)design)->pane);
    return node && node->in.count + node->out.count;
}

static bool has_clipboard(void *design)
{
    return ((struct design *)design)->clipboard;
}

static bool has_problems(void *design)
{
    return design_has_nodes(design) && ((struct design *)design)->problems.count;
}

static bool is_empty(void *design)
{
    return !design_has_nodes(design);
}

static bool has_subgraph(void *design)
{
    const struct node *node = design_node(design);
    return node && node->kind && node->kind->mode == KIND_SCOPE;
}

static bool is_in_subgraph(void *design)
{
    return ((struct design *)design)->levels.count > 1;
}

static bool can_go_back(void *context)
{
    struct design *design = context;
    return has_edge(design) || map_count(&design->marks) || is_in_subgraph(design) ||
           (design->flips_inspector && design->side.width);
}

static void go_back(void *context)
{
    struct design *design = context;
    if (has_edge(design))
        graph_pane_select_node(&design->pane, design->pane.node);
    else if (map_count(&design->marks))
        map_free(&design->marks, NULL);
    else if (design->flips_inspector && design->side.width)
        design->flips_inspector = false;
    else
        design_leave_subgraph(design);
}

/* A node's edges, those into it first; a loop to itself comes twice. */
static const struct edge *node_edge(const struct node *node, size_t place)
{
    return place < node->in.count ? node->in.items[place] : node->out.items[place - node->in.count];
}

/* Goes round the node itself and its edges. */
static void step_through_edges(void *context, int step)
{
    struct graph_pane *pane = &((struct design *)context)->pane;
    const struct node *node = graph_pane_node(pane);
    size_t count = node->in.count + node->out.count, place = count;
    for (size_t i = 0; i < count; i++)
        if (node_edge(node, i)->index == pane->edge && (place == count || step < 0))
            place = i;
    do
        place = (place + count + 1 + (size_t)step) % (count + 1);
    while (place < count && place >= node->in.count && node_edge(node, place)->to == node);
    if (place == count)
        graph_pane_select_node(pane, node->index);
    else
        graph_pane_select_edge(pane, node_edge(node, place)->index);
}

static void open_form(void *design, int purpose)
{
    form_open(design, purpose);
}

void design_edit_selection(void *design)
{
    form_open(design, has_edge(design) ? FORM_EDGE : FORM_NODE);
}

static void condition_edge_picked(void *context, size_t place, const char *label UNUSED)
{
    struct design *design = context;
    form_open_condition(design, node_edge(design_node(design), place)->index);
}

static void edit_condition(void *context)
{
    struct design *design = context;
    const struct node *node = design_node(design);
    size_t count = node ? node->in.count + node->out.count : 0;
    if (!node) {
        form_open(design, FORM_CONDITION);
    } else if (count == 1) {
        condition_edge_picked(design, 0, NULL);
    } else {
        struct picker_calls calls = { .picked = condition_edge_picked, .context = design };
        struct picker *picker = picker_open(design->app, "A condition on which edge?", &calls);
        for (size_t i = 0; i < count; i++)
            picker_add(picker, design_edge_title(design, node_edge(node, i)),
                       node_edge(node, i)->when_text);
    }
}

static void edit_file(void *context)
{
    struct design *design = context;
    struct buffer text = { 0 };
    buffer_add(&text, buffer_text(document_text(design->document)),
               document_text(design->document)->size);
    if (app_lend_text(design->app, PROGRAM_EDITOR, "yaml", &text))
        document_replace_text(design->document, buffer_text(&text), text.size);
    design_refresh(design);
    buffer_free(&text);
}

/* The file in the workflow's folder that holds the node's script or function, or NULL. */
static const char *node_code_file(struct design *design, const struct node *node)
{
    const struct workflow *workflow = design_workflow(design);
    struct arena *scratch = app_scratch(design->app);
    struct need_list needs = { .arena = scratch };
    const char *found = NULL;
    if (node->kind && node->kind->needs)
        node->kind->needs(workflow, node, &needs);
    VECTOR_EACH (need, &needs) {
        if (found || !need->name || (need->type != NEED_FILE && need->type != NEED_CALLABLE))
            continue;
        const char *name = need->name;
        if (need->type == NEED_CALLABLE) {
            char *module = text_replaced(arena_copy(scratch, name, strcspn(name, ":")), ".", "/");
            name = arena_format(scratch, "%s.py", module);
            free(module);
        }
        const char *path = arena_adopt(scratch, path_join(workflow->folder, name), free);
        found = file_exists(path) && path_is_inside(workflow->folder, path) ? path : NULL;
    }
    VECTOR_FREE(&needs);
    return found;
}

static void edit_code(void *design)
{
    if (design_has_node(design))
        form_lend_code(design, node_code_file(design, design_node(design)));
    else if (has_edge(design))
        form_open(design, FORM_EDGE);
    else
        edit_file(design);
}

static void new_id_given(void *context, const char *answer)
{
    struct design *design = context;
    char *id = text_trimmed(answer);
    if (*id && !text_equal(id, design_node(design)->id))
        design_rename_node(design, design_node(design)->id, id);
    free(id);
}

static void ask_new_id(void *context)
{
    struct design *design = context;
    dialog_ask(design->app, &(struct text_question){ .title = "Rename",
                                                     .text = "Edges and references follow.",
                                                     .initial = design_node(design)->id,
                                                     .answered = new_id_given,
                                                     .context = design });
}

static void undo(void *context, int is_redo)
{
    struct design *design = context;
    if (is_redo ? document_redo(design->document) : document_undo(design->document))
        design_refresh(design);
    else
        app_say(design->app, ROLE_TEXT, "Nothing to %s", is_redo ? "redo" : "undo");
}

static void toggle_inspector(void *context)
{
    struct design *design = context;
    design->flips_inspector = !design->flips_inspector;
}

static void problem_previewed(void *context, size_t index, const char *label UNUSED)
{
    struct design *design = context;
    const struct mapped_problem *problem = &design->problems.items[index];
    if (problem->owner == OWNER_NODE)
        graph_pane_select_node(&design->pane, problem->index);
    else if (problem->owner == OWNER_EDGE)
        graph_pane_select_edge(&design->pane, problem->index);
}

static void problem_picked(void *context, size_t index, const char *label)
{
    struct design *design = context;
    const struct mapped_problem *problem = &design->problems.items[index];
    const struct tree *source = design_workflow(design)->source;
    problem_previewed(design, index, label);
    if (problem->owner != OWNER_WORKFLOW)
        design_edit_selection(design);
    else if (problem_is_in(problem, tree_get(source, "nodes")) ||
             problem_is_in(problem, tree_get(source, "edges")) || !problem_is_in(problem, source))
        app_say(design->app, ROLE_WARNING,
                "Line %d: %s. It is not on the canvas; %s edits the file.",
                problem->error->pos.line, problem->error->message,
                app_key_for(design->app, "edit-file").text);
    else
        form_open(design, FORM_WORKFLOW);
}

static void list_problems(void *context)
{
    struct design *design = context;
    const struct workflow *workflow = design_workflow(design);
    struct picker_calls calls = { .picked = problem_picked,
                                  .previewed = problem_previewed,
                                  .context = design };
    struct picker *picker = picker_open(design->app, "Problems", &calls);
    VECTOR_EACH (problem, &design->problems) {
        const char *where = problem->owner == OWNER_NODE ? workflow->nodes[problem->index].id
                            : problem->owner == OWNER_EDGE
                                ? design_edge_title(design, &workflow->edges[problem->index])
                                : "workflow";
        picker_add(picker,
                   arena_format(app_scratch(design->app), "%s %s",
                                problem_symbol(app_glyphs(design->app), problem->error), where),
                   problem->error->message);
    }
}

static void say_no_problems(void *design)
{
    app_say(((struct design *)design)->app, ROLE_SUCCESS, "No problems");
}

static void show_problems(void *design)
{
    design_look_again(design);
    (has_problems(design) ? list_problems : say_no_problems)(design);
}

static void design_command_open(void *context, const char *arguments)
{
    struct design *design = context;
    app_show(design->app, VIEW_DESIGN,
             &(struct view_target){ .path = design_take_path(design, arguments) });
}

#define MOVE_ACTION(its_name, key, its_help, side)                                                 \
    {                                                                                              \
        .name = (its_name), .default_keys = (key), .help = (its_help),                             \
        .is_enabled = design_has_node, .run_variant = design_move, .variant = (side)               \
    }

static const struct action edit_actions[] = {
    { .name = "add",
      .alias = "node-add",
      .default_keys = "a",
      .hint = "add",
      .help = "Add a node after the selection or in the edge",
      .run_variant = design_pick_type,
      .variant = true,
      .usage = "TYPE ID",
      .run_command = design_command_add,
      .complete = design_complete_type },
    { .name = "add-alone",
      .default_keys = "A",
      .help = "Add a node that is not connected",
      .run_variant = design_pick_type,
      .variant = false },
    { .name = "examples",
      .default_keys = "x",
      .hint = "examples",
      .help = "Start from an example",
      .is_enabled = is_empty,
      .run = design_pick_example },
    { .name = "connect",
      .default_keys = "c",
      .hint = "connect",
      .help = "Draw an edge from the selected node",
      .is_enabled = design_has_node,
      .run = design_seek_target,
      .usage = "FROM TO",
      .run_command = design_command_connect,
      .complete = design_complete_pair },
    { .name = "edit",
      .default_keys = "Enter",
      .hint = "edit",
      .help = "Edit the node or edge in a form",
      .is_enabled = design_has_selection,
      .run = design_edit_selection },
    { .name = "when",
      .default_keys = "w",
      .hint = "when",
      .help = "Put a condition on an edge",
      .is_enabled = has_edges,
      .run = edit_condition,
      .usage = "FROM TO EXPR",
      .run_command = design_command_when,
      .complete = design_complete_edge },
    { .name = "gate",
      .default_keys = "g",
      .hint = "gate",
      .help = "Add, word or remove the node's gate",
      .is_enabled = design_has_node,
      .run_variant = open_form,
      .variant = FORM_GATE,
      .usage = "ID [MESSAGE]",
      .run_command = design_command_gate,
      .complete = design_complete_node },
    { .name = "edit-code",
      .default_keys = "e",
      .help = "Edit the node's code in $EDITOR",
      .run = edit_code },
    { .name = "edit-file",
      .default_keys = "Ctrl-E",
      .help = "Edit the whole text in $EDITOR",
      .run = edit_file },
    { .name = "workflow",
      .default_keys = "W",
      .help = "Edit inputs, variables and settings",
      .run_variant = open_form,
      .variant = FORM_WORKFLOW,
      .usage = "KEY VALUE",
      .run_command = design_command_set_workflow,
      .complete = design_complete_workflow_key },
    { .name = "set",
      .help = "Set a key of a node or its config",
      .usage = "ID KEY VALUE",
      .run_command = design_command_set,
      .complete = design_complete_node_key },
    { .name = "set-edge",
      .help = "Set a key of an edge",
      .usage = "FROM TO KEY VALUE",
      .run_command = design_command_set_edge,
      .complete = design_complete_edge_key },
    { .name = "rename",
      .default_keys = "n F2",
      .help = "Rename the node; references follow",
      .is_enabled = design_has_node,
      .run = ask_new_id,
      .usage = "OLD NEW",
      .run_command = design_command_rename,
      .complete = design_complete_node },
    { .name = "delete",
      .alias = "node-delete",
      .default_keys = "d Delete",
      .help = "Delete the selection, or the marked nodes",
      .is_enabled = design_has_selection,
      .run = design_delete_selection,
      .usage = "ID",
      .run_command = design_command_delete,
      .complete = design_complete_node },
    { .name = "disconnect",
      .help = "Delete an edge",
      .usage = "FROM TO",
      .run_command = design_command_disconnect,
      .complete = design_complete_edge },
    { .name = "mark",
      .default_keys = "Space",
      .help = "Mark the node, to delete, copy or move several",
      .is_enabled = design_has_node,
      .run = design_toggle_mark },
    { .name = "copy",
      .default_keys = "y",
      .help = "Copy the node, or the marked nodes",
      .is_enabled = design_has_node,
      .run = design_copy },
    { .name = "paste",
      .default_keys = "P",
      .help = "Paste the copied nodes",
      .is_enabled = has_clipboard,
      .run = design_paste },
    MOVE_ACTION("move-left", "H", "Move the node left", SIDE_LEFT),
    MOVE_ACTION("move-down", "J", "Move the node down", SIDE_DOWN),
    MOVE_ACTION("move-up", "K", "Move the node up", SIDE_UP),
    MOVE_ACTION("move-right", "L", "Move the node right", SIDE_RIGHT),
    { .name = "arrange",
      .default_keys = "=",
      .help = "Lay everything out again",
      .is_enabled = design_has_nodes,
      .run = design_arrange },
    { .name = "undo", .default_keys = "u", .help = "Undo", .run_variant = undo, .variant = false },
    { .name = "redo",
      .default_keys = "Ctrl-R",
      .help = "Redo",
      .run_variant = undo,
      .variant = true },
};

static const struct action file_actions[] = {
    { .name = "run",
      .default_keys = "r",
      .hint = "run",
      .help = "Run what is on the screen",
      .is_enabled = design_has_nodes,
      .run = design_ask_run,
      .usage = "[NAME=VALUE]...",
      .run_command = design_command_run },
    { .name = "try",
      .default_keys = "t",
      .hint = "try",
      .help = "Try the node alone",
      .is_enabled = design_has_node,
      .run = design_ask_try },
    { .name = "write",
      .alias = "w",
      .default_keys = "Ctrl-S",
      .help = "Save",
      .usage = "[FILE]",
      .run_command = design_command_write,
      .complete = design_complete_file },
    { .name = "export",
      .default_keys = "E",
      .hint = "export",
      .help = "Export a bundle",
      .is_enabled = design_has_nodes,
      .run = design_ask_export,
      .usage = "[FILE]",
      .run_command = design_command_export,
      .complete = design_complete_file },
    { .name = "export-dap",
      .help = "Export a bundle for DAP",
      .usage = "[FILE]",
      .run_command = design_command_export_dap },
    { .name = "open",
      .alias = "e",
      .help = "Open another workflow",
      .usage = "FILE",
      .run_command = design_command_open,
      .complete = design_complete_file },
    { .name = "new", .help = "Begin an empty workflow", .run = design_open_new },
    { .name = "write-quit",
      .alias = "wq",
      .help = "Save and quit",
      .usage = "[FILE]",
      .run_command = design_command_write_and_quit },
    { .name = "quit!",
      .alias = "q!",
      .help = "Quit, and discard unsaved work",
      .run = design_quit_unsaved },
};

static const struct action view_actions[] = {
    { .name = "next-edge",
      .default_keys = "Tab",
      .hint = "edges",
      .help = "Step through the node's edges",
      .is_enabled = has_edges,
      .run_variant = step_through_edges,
      .variant = 1 },
    { .name = "previous-edge",
      .default_keys = "Shift-Tab",
      .help = "Step back through them",
      .is_enabled = has_edges,
      .run_variant = step_through_edges,
      .variant = -1 },
    { .name = "find",
      .default_keys = "/",
      .hint = "find",
      .help = "Find a node by name",
      .is_enabled = design_has_nodes,
      .run = design_seek_node,
      .usage = "ID",
      .run_command = design_command_find,
      .complete = design_complete_node },
    { .name = "problems",
      .default_keys = "!",
      .help = "List the problems",
      .is_enabled = design_has_nodes,
      .run = show_problems },
    { .name = "inspector",
      .default_keys = "i",
      .hint = "inspect",
      .help = "Show or hide the inspector",
      .is_enabled = design_has_nodes,
      .run = toggle_inspector },
    { .name = "subgraph-enter",
      .default_keys = ">",
      .hint = "enter",
      .help = "Go into the subgraph",
      .is_enabled = has_subgraph,
      .run = design_enter_subgraph },
    { .name = "subgraph-leave",
      .default_keys = "<",
      .hint = "leave",
      .help = "Go out of the subgraph",
      .is_enabled = is_in_subgraph,
      .run = design_leave_subgraph },
    { .name = "back",
      .default_keys = "Esc",
      .help = "Leave the edge, the marks or the subgraph",
      .is_enabled = can_go_back,
      .run = go_back },
};

const struct action_group design_edit_actions = ACTION_GROUP("Design: editing", edit_actions);
const struct action_group design_file_actions =
    ACTION_GROUP("Design: running and files", file_actions);
const struct action_group design_view_actions =
    ACTION_GROUP("Design: getting around", view_actions);
