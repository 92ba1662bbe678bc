/* Changing the graph: adding, connecting, deleting, copying and moving. */
#include <string.h>

#include "../../widgets/dialog.h"
#include "design.h"
#include "form.h"
#include "weir/model/validate.h"
#include "weir/nodes/registry.h"

#define MOVE_COLUMNS 2
#define FARTHEST_LEAP 64

bool design_add_node(struct design *design, const char *type, const char *id)
{
    struct error error = { 0 };
    document_begin_group(design->document);
    document_add_node(design->document, id, type, NULL, NULL, &error);
    bool ok = design_commit(design, &error);
    if (ok)
        design_select(design, id);
    return ok;
}

/* After the selected node, or within the selected edge, which keeps its condition. */
static bool add_connected_node(struct design *design, const char *type, const char *id)
{
    struct document *document = design->document;
    const struct edge *edge = graph_pane_edge(&design->pane);
    const char *from = design_keep(design, (edge ? edge->from : design_node(design))->id);
    const char *to = !edge ? NULL : edge->to ? design_keep(design, edge->to->id) : END_NODE_ID;
    struct error error = { 0 };
    document_begin_group(document);
    bool is_added = document_add_node(document, id, type, NULL, edge ? from : NULL, &error);
    if (is_added && !edge)
        document_add_edge(document, from, id, &error);
    else if (is_added &&
             document_set_text(document, OF_EDGE(design->pane.edge), KEYS("to"), id, &error))
        document_add_edge(document, id, to, &error);
    bool ok = design_commit(design, &error);
    design_select(design, id);
    return ok;
}

void design_add_in_form(struct design *design, const char *type, bool is_connected)
{
    char *id = document_free_id(design->document, type);
    /* The node and what its form puts in it are one step to undo. */
    document_begin_group(design->document);
    if (is_connected ? add_connected_node(design, type, id) : design_add_node(design, type, id)) {
        form_open(design, FORM_NEW_NODE);
    } else {
        document_cancel_group(design->document);
        design_refresh(design);
    }
    free(id);
}

static void type_picked_after(void *design, size_t index UNUSED, const char *type)
{
    design_add_in_form(design, type, true);
}

static void type_picked_alone(void *design, size_t index UNUSED, const char *type)
{
    design_add_in_form(design, type, false);
}

void design_pick_type(void *context, int is_connected)
{
    struct design *design = context;
    const struct edge *edge = graph_pane_edge(&design->pane);
    const struct node *node = graph_pane_node(&design->pane);
    is_connected = is_connected && node;
    const char *title =
        !is_connected
            ? "Add a node"
            : arena_format(app_scratch(design->app), "Add a node %s %s", edge ? "within" : "after",
                           edge ? design_edge_title(design, edge) : node->id);
    struct picker_calls calls = { .picked = is_connected ? type_picked_after : type_picked_alone,
                                  .context = design };
    struct picker *picker = picker_open(design->app, title, &calls);
    for (size_t i = 0; i < node_registry.count; i++)
        picker_add(picker, node_registry.kinds[i]->name, node_registry.kinds[i]->summary);
}

bool design_connect(struct design *design, const char *from, const char *to)
{
    struct error error = { 0 };
    document_begin_group(design->document);
    document_add_edge(design->document, from, to, &error);
    bool ok = design_commit(design, &error);
    if (ok)
        graph_pane_select_edge(&design->pane, design_workflow(design)->edge_count - 1);
    return ok;
}

static void join_picked(void *context, size_t index UNUSED, const char *join)
{
    struct design *design = context;
    struct error error = { 0 };
    document_begin_group(design->document);
    document_set_text(design->document, OF_NODE(graph_pane_edge(&design->pane)->to->id),
                      KEYS("join"), join, &error);
    design_commit(design, &error);
}

void design_ask_join(struct design *design)
{
    const struct edge *edge = graph_pane_edge(&design->pane);
    if (!edge || !edge->to || edge->to->join_is_stated ||
        !node_needs_join(design_workflow(design), edge->to))
        return;
    const char *title =
        arena_format(app_scratch(design->app), "Join: when does %s run?", edge->to->id);
    struct picker *picker = picker_open(
        design->app, title, &(struct picker_calls){ .picked = join_picked, .context = design });
    picker_add(picker, "all", "Only if every edge into it fired, so the condition holds it back");
    picker_add(picker, "any", "If any edge fired, even when the condition is false");
    picker_add(picker, "always", "Whatever happened before it, failures included");
}

/* The marked nodes, else the selected one. */
static void list_chosen(struct design *design, struct text_list *ids)
{
    const struct workflow *workflow = design_workflow(design);
    for (size_t i = 0; map_count(&design->marks) && i < workflow->node_count; i++)
        if (map_has(&design->marks, workflow->nodes[i].id))
            text_list_add(ids, workflow->nodes[i].id);
    if (!ids->count)
        text_list_add(ids, graph_pane_node(&design->pane)->id);
}

static const char *describe_chosen(struct design *design, const struct text_list *ids)
{
    return ids->count == 1 ? ids->items[0]
                           : arena_format(app_scratch(design->app), "%zu nodes", ids->count);
}

static void say_deleted(struct design *design, const char *what)
{
    app_say(design->app, ROLE_TEXT, "Deleted %s; %s brings it back", what,
            app_key_for(design->app, "undo").text);
}

void design_delete_nodes(struct design *design, const struct text_list *ids)
{
    const struct node *first = workflow_find_node(design_workflow(design), ids->items[0]);
    const char *before = first->in.count ? design_keep(design, first->in.items[0]->from->id) : NULL;
    struct error error = { 0 };
    document_begin_group(design->document);
    document_delete_nodes(design->document, (const char *const *)ids->items, ids->count, &error);
    if (!design_commit(design, &error))
        return;
    VECTOR_EACH (id, ids)
        map_remove(&design->marks, *id);
    design_select(design, before);
    say_deleted(design, describe_chosen(design, ids));
}

void design_delete_edge(struct design *design, const struct edge *edge)
{
    const char *title = design_edge_title(design, edge);
    struct error error = { 0 };
    graph_pane_select_node(&design->pane, edge->from->index);
    document_begin_group(design->document);
    document_delete_edge(design->document, edge->index, &error);
    if (design_commit(design, &error))
        say_deleted(design, title);
}

void design_delete_selection(void *context)
{
    struct design *design = context;
    const struct edge *edge = graph_pane_edge(&design->pane);
    if (edge) {
        design_delete_edge(design, edge);
        return;
    }
    struct text_list ids = { 0 };
    list_chosen(design, &ids);
    design_delete_nodes(design, &ids);
    text_list_free(&ids);
}

void design_rename_node(struct design *design, const char *id, const char *new_id)
{
    struct error error = { 0 };
    document_begin_group(design->document);
    document_rename_node(design->document, id, new_id, &error);
    if (design_commit(design, &error))
        design_select(design, new_id);
}

void design_toggle_mark(void *context)
{
    struct design *design = context;
    const char *id = design_node(design)->id;
    if (!map_remove(&design->marks, id))
        map_put(&design->marks, id, design);
}

void design_copy(void *context)
{
    struct design *design = context;
    struct text_list ids = { 0 };
    list_chosen(design, &ids);
    free(design->clipboard);
    design->clipboard =
        document_copy_nodes(design->document, (const char *const *)ids.items, ids.count);
    clipboard_copy(design->clipboard, strlen(design->clipboard));
    app_say(design->app, ROLE_TEXT, "Copied %s; %s pastes", describe_chosen(design, &ids),
            app_key_for(design->app, "paste").text);
    map_free(&design->marks, NULL);
    text_list_free(&ids);
}

void design_paste(void *context)
{
    struct design *design = context;
    struct text_list ids = { 0 };
    struct error error = { 0 };
    document_begin_group(design->document);
    document_paste(design->document, design->clipboard, &ids, &error);
    if (design_commit(design, &error) && ids.count) {
        map_free(&design->marks, NULL);
        for (size_t i = 0; ids.count > 1 && i < ids.count; i++)
            map_put(&design->marks, ids.items[i], design);
        design_select(design, ids.items[0]);
        app_say(design->app, ROLE_TEXT, "Pasted %s", describe_chosen(design, &ids));
    }
    text_list_free(&ids);
}

/* Stores where the boxes lie in the layout, which keeps its indexes through these edits. */
static void store_places(struct design *design, const struct text_list *ids)
{
    const struct layout *layout = graph_pane_layout(&design->pane);
    struct error error = { 0 };
    document_begin_group(design->document);
    VECTOR_EACH (id, ids) {
        struct point place =
            layout_node_place(layout, workflow_find_node(design_workflow(design), *id)->index);
        if (!document_place_node(design->document, *id, place.x, place.y, &error))
            break;
    }
    design_commit(design, &error);
}

void design_store_place(struct design *design)
{
    struct text_list ids = { 0 };
    text_list_add(&ids, design->pane.node_id);
    store_places(design, &ids);
    text_list_free(&ids);
}

/* A box that meets another leaps over it. */
static void box_move(struct layout *layout, size_t node, struct point step)
{
    struct rect from = layout_node_box(layout, node);
    for (int leap = 1; leap <= FARTHEST_LEAP; leap *= 2) {
        layout_move_node(layout, node,
                         (struct point){ from.x + step.x * leap, from.y + step.y * leap });
        struct rect to = layout_node_box(layout, node);
        if ((to.x - from.x) * step.x + (to.y - from.y) * step.y > 0)
            return;
    }
}

void design_move(void *context, int side)
{
    struct design *design = context;
    struct point step = { MOVE_COLUMNS * ((side == SIDE_RIGHT) - (side == SIDE_LEFT)),
                          (side == SIDE_DOWN) - (side == SIDE_UP) };
    struct text_list ids = { 0 };
    list_chosen(design, &ids);
    /* Later nodes tend to lie right and below; those in front go first, to make room. */
    for (size_t i = 0; i < ids.count; i++) {
        const char *id = ids.items[step.x + step.y > 0 ? ids.count - 1 - i : i];
        box_move(graph_pane_layout(&design->pane),
                 workflow_find_node(design_workflow(design), id)->index, step);
    }
    store_places(design, &ids);
    text_list_free(&ids);
}

void design_arrange(void *context)
{
    struct design *design = context;
    struct error error = { 0 };
    document_begin_group(design->document);
    document_clear_layout(design->document, &error);
    design_commit(design, &error);
    graph_pane_arrange(&design->pane);
}
