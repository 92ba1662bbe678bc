#include "graph_pane.h"

#define MARGIN_COLUMNS 2
#define MARGIN_ROWS 1
#define PAN_COLUMNS 8
#define PAN_ROWS 3
#define MINIMAP_WIDTH 26
#define MINIMAP_HEIGHT 9

void graph_pane_init(struct graph_pane *pane, struct app *app)
{
    pane->app = app;
    pane->node = pane->edge = NO_INDEX;
}

void graph_pane_free(struct graph_pane *pane)
{
    layout_free(pane->layout);
    free(pane->node_id);
}

const struct node *graph_pane_node(const struct graph_pane *pane)
{
    return pane->node == NO_INDEX ? NULL : &pane->workflow->nodes[pane->node];
}

const struct edge *graph_pane_edge(const struct graph_pane *pane)
{
    return pane->edge == NO_INDEX ? NULL : &pane->workflow->edges[pane->edge];
}

static void pane_select(struct graph_pane *pane, size_t node, size_t edge)
{
    pane->node = node;
    pane->edge = edge;
    free(pane->node_id);
    pane->node_id = node == NO_INDEX ? NULL : text_copy(pane->workflow->nodes[node].id);
    pane->must_reveal = true;
}

static void pane_announce(struct graph_pane *pane)
{
    if (pane->selection_changed)
        pane->selection_changed(pane->painter.context);
}

void graph_pane_select_node(struct graph_pane *pane, size_t node)
{
    pane_select(pane, node, NO_INDEX);
    pane_announce(pane);
}

void graph_pane_select_edge(struct graph_pane *pane, size_t index)
{
    const struct edge *edge = &pane->workflow->edges[index];
    bool keeps_node = edge->to && edge->to->index == pane->node;
    pane_select(pane, keeps_node ? pane->node : edge->from->index, index);
    pane_announce(pane);
}

static void pane_lay_out(struct graph_pane *pane, bool stays_calm)
{
    struct layout *previous = pane->layout;
    struct layout_options options = { .direction = pane->direction,
                                      .zoom = pane->zoom,
                                      .shows_details = pane->shows_details,
                                      .glyphs = app_glyphs(pane->app),
                                      .view_width = MAX_OF(pane->rect.width - MARGIN_COLUMNS, 0),
                                      .view_height = MAX_OF(pane->rect.height - MARGIN_ROWS, 0),
                                      .previous = stays_calm ? previous : NULL };
    pane->layout = pane->workflow ? layout_new(pane->workflow, &options) : NULL;
    layout_free(previous);
    pane->must_reveal = true;
}

/* Laying out waits until it is needed, so that a burst of edits pays for it once. */
static void pane_freshen(struct graph_pane *pane)
{
    if (pane->is_stale)
        pane_lay_out(pane, true);
    pane->is_stale = false;
}

struct layout *graph_pane_layout(struct graph_pane *pane)
{
    pane_freshen(pane);
    return pane->layout;
}

/* Where a reader would begin, which is not always first in the file. */
static size_t first_node(const struct workflow *workflow)
{
    if (workflow->start.count)
        return workflow->start.items[0]->index;
    for (size_t i = 0; i < workflow->node_count; i++)
        if (!workflow->nodes[i].in.count && workflow->nodes[i].out.count)
            return i;
    return 0;
}

void graph_pane_show(struct graph_pane *pane, const struct workflow *workflow, bool is_edit)
{
    pane->workflow = workflow;
    pane->is_stale = true;
    if (!is_edit) {
        layout_free(pane->layout);
        pane->layout = NULL;
        pane->scroll = (struct point){ -MARGIN_COLUMNS, -MARGIN_ROWS };
        pane->resting_node = workflow ? first_node(workflow) : 0;
    }
    size_t count = workflow ? workflow->node_count : 0;
    const struct node *kept =
        is_edit && count && pane->node_id ? workflow_find_node(workflow, pane->node_id) : NULL;
    size_t node = is_edit && pane->node != NO_INDEX ? MIN_OF(pane->node, count - 1)
                  : is_edit                         ? 0
                                                    : pane->resting_node;
    if (kept)
        node = kept->index;
    else if (!count || pane->allows_no_selection)
        node = NO_INDEX;
    const struct edge *edge =
        kept && pane->edge < workflow->edge_count ? &workflow->edges[pane->edge] : NULL;
    pane_select(pane, node,
                edge && (edge->from == kept || edge->to == kept) ? pane->edge : NO_INDEX);
}

void graph_pane_arrange(struct graph_pane *pane)
{
    layout_free(pane->layout);
    pane->layout = NULL;
    pane->is_stale = true;
}

static struct rect pane_view(const struct graph_pane *pane)
{
    return (struct rect){ pane->scroll.x, pane->scroll.y, pane->rect.width, pane->rect.height };
}

/* Beside the minimap, not behind it. */
static void pane_reveal_rect(struct graph_pane *pane, struct rect target)
{
    struct rect view = pane_view(pane);
    view.width -= pane->shows_minimap ? MIN_OF(MINIMAP_WIDTH, view.width / 2) : 0;
    /* After a leap, what lies around the target matters more than keeping the view still. */
    if (!rect_overlaps(rect_grown(view, view.width / 2, view.height / 2), target)) {
        view.x = target.x + (target.width - view.width) / 2;
        view.y = target.y + (target.height - view.height) / 2;
    }
    pane->scroll = layout_reveal(pane->layout, view, target);
}

static void pane_reveal(struct graph_pane *pane)
{
    if (pane->workflow->node_count) {
        struct rect box =
            layout_node_box(pane->layout, pane->node == NO_INDEX ? pane->resting_node : pane->node);
        pane_reveal_rect(pane, box);
    }
    if (pane->edge != NO_INDEX) {
        struct point anchor = layout_edge_anchor(pane->layout, pane->edge);
        pane_reveal_rect(pane, (struct rect){ anchor.x, anchor.y, 1, 1 });
    }
}

/* Some of the drawing's extent always stays in view. */
static void pane_pan(struct graph_pane *pane, int columns, int rows)
{
    struct rect bounds = layout_bounds(graph_pane_layout(pane));
    pane->scroll.x = CLAMP(pane->scroll.x + columns, bounds.x - pane->rect.width + PAN_COLUMNS,
                           bounds.x + bounds.width - PAN_COLUMNS);
    pane->scroll.y = CLAMP(pane->scroll.y + rows, bounds.y - pane->rect.height + PAN_ROWS,
                           bounds.y + bounds.height - PAN_ROWS);
    pane->must_reveal = false;
}

static void pane_node_look(void *context, size_t node, struct node_look *look)
{
    struct graph_pane *pane = context;
    look->is_selected = node == pane->node && pane->edge == NO_INDEX;
    if (pane->painter.node_look)
        pane->painter.node_look(pane->painter.context, node, look);
}

static void pane_edge_look(void *context, size_t index, struct edge_look *look)
{
    struct graph_pane *pane = context;
    const struct edge *edge = &pane->workflow->edges[index];
    const struct node *node = graph_pane_node(pane);
    look->is_selected = index == pane->edge;
    look->is_related = node && pane->edge == NO_INDEX && (edge->from == node || edge->to == node);
    if (pane->painter.edge_look)
        pane->painter.edge_look(pane->painter.context, index, look);
}

static void pane_draw_minimap(struct graph_pane *pane, struct area area,
                              const struct painter *painter)
{
    int width = MIN_OF(MINIMAP_WIDTH, area.width / 2), height = MIN_OF(MINIMAP_HEIGHT, area.height);
    struct area box = area_part(area, area.width - width, area.height - height, width, height);
    struct area inside = area_part(box, 1, 1, width - 2, height - 2);
    if (inside.width < 1 || inside.height < 1)
        return;
    area_fill(box, ROLE_TEXT);
    area_frame(box, LINE_LIGHT, STYLE(ROLE_BORDER));
    paint_minimap(inside, pane->layout, pane_view(pane), painter);
    pane->minimap_rect = area_rect(inside);
}

void graph_pane_draw(struct graph_pane *pane, struct area area)
{
    struct rect before = pane->rect;
    pane->rect = area_rect(area);
    pane->minimap_rect = (struct rect){ 0 };
    pane->must_reveal |= before.width != area.width || before.height != area.height;
    if (area.width < 1 || area.height < 1 || !graph_pane_layout(pane))
        return;
    if (pane->must_reveal)
        pane_reveal(pane);
    const struct painter painter = { pane_node_look, pane_edge_look, pane };
    paint_graph(area, pane->layout, pane->scroll, &painter);
    paint_overflow(area, pane->layout, pane->scroll);
    if (pane->shows_minimap)
        pane_draw_minimap(pane, area, &painter);
    pane->must_reveal = false;
}

static bool pane_has_nodes(void *context)
{
    const struct graph_pane *pane = context;
    return pane->workflow && pane->workflow->node_count;
}

static void select_nearest(void *context, int side)
{
    struct graph_pane *pane = context;
    graph_pane_select_node(pane,
                           pane->node == NO_INDEX
                               ? pane->resting_node
                               : layout_nearest_node(graph_pane_layout(pane), pane->node, side));
}

static void pan(void *context, int side)
{
    struct graph_pane *pane = context;
    int across = (side == SIDE_RIGHT) - (side == SIDE_LEFT);
    int down = (side == SIDE_DOWN) - (side == SIDE_UP);
    pane_pan(pane, across * pane->rect.width / 2, down * pane->rect.height / 2);
}

static void zoom(void *context, int steps)
{
    struct graph_pane *pane = context;
    enum layout_zoom zoom = CLAMP((int)pane->zoom + steps, ZOOM_BOXES, ZOOM_DOTS);
    pane->is_stale |= zoom != pane->zoom;
    pane->zoom = zoom;
}

static void toggle_minimap(void *context)
{
    struct graph_pane *pane = context;
    pane->shows_minimap = !pane->shows_minimap;
    pane->must_reveal = true;
}

static void turn(void *context)
{
    struct graph_pane *pane = context;
    bool goes_right = layout_direction(graph_pane_layout(pane)) == LAYOUT_RIGHT;
    pane->direction = goes_right ? LAYOUT_DOWN : LAYOUT_RIGHT;
    pane->is_stale = true;
}

#define SIDE_ACTION(its_name, keys, its_help, handler, side)                                       \
    {                                                                                              \
        .name = (its_name), .default_keys = (keys), .help = (its_help),                            \
        .is_enabled = pane_has_nodes, .run_variant = (handler), .variant = (side)                  \
    }

static const struct action actions[] = {
    SIDE_ACTION("select-left", "h Left", "Select the nearest node to the left", select_nearest,
                SIDE_LEFT),
    SIDE_ACTION("select-down", "j Down", "Select the nearest node below", select_nearest,
                SIDE_DOWN),
    SIDE_ACTION("select-up", "k Up", "Select the nearest node above", select_nearest, SIDE_UP),
    SIDE_ACTION("select-right", "l Right", "Select the nearest node to the right", select_nearest,
                SIDE_RIGHT),
    SIDE_ACTION("pan-left", "Shift-Left", "Look to the left", pan, SIDE_LEFT),
    SIDE_ACTION("pan-down", "Shift-Down", "Look further down", pan, SIDE_DOWN),
    SIDE_ACTION("pan-up", "Shift-Up", "Look further up", pan, SIDE_UP),
    SIDE_ACTION("pan-right", "Shift-Right", "Look to the right", pan, SIDE_RIGHT),
    { .name = "zoom-in",
      .default_keys = "+",
      .help = "Zoom in",
      .run_variant = zoom,
      .variant = -1 },
    { .name = "zoom-out",
      .default_keys = "-",
      .help = "Zoom out",
      .run_variant = zoom,
      .variant = 1 },
    { .name = "minimap",
      .default_keys = "m",
      .help = "Show or hide the minimap",
      .run = toggle_minimap },
    { .name = "turn",
      .default_keys = "T",
      .help = "Draw left to right, or top down",
      .is_enabled = pane_has_nodes,
      .run = turn },
};

const struct action_group graph_pane_actions = ACTION_GROUP("Canvas", actions);

struct point graph_pane_point(const struct graph_pane *pane, const struct input_event *event)
{
    return (struct point){ event->x - pane->rect.x + pane->scroll.x,
                           event->y - pane->rect.y + pane->scroll.y };
}

static void pane_jump(struct graph_pane *pane, struct point mouse)
{
    struct rect map = pane->minimap_rect;
    struct point target = minimap_to_canvas(pane->layout, map.width, map.height,
                                            (struct point){ mouse.x - map.x, mouse.y - map.y });
    pane_pan(pane, target.x - pane->rect.width / 2 - pane->scroll.x,
             target.y - pane->rect.height / 2 - pane->scroll.y);
}

static void pane_press(struct graph_pane *pane, const struct input_event *event)
{
    struct hit hit = layout_hit(pane->layout, graph_pane_point(pane, event));
    if (hit.type == HIT_NOTHING || event->button == BUTTON_MIDDLE) {
        pane->is_panning = true;
        pane->has_panned = false;
        pane->grip = (struct point){ event->x, event->y };
    } else if (hit.type == HIT_EDGE) {
        graph_pane_select_edge(pane, hit.index);
    } else {
        graph_pane_select_node(pane, hit.index);
    }
    /* What was clicked must stay under the mouse. */
    pane->must_reveal = false;
}

static void pane_drag(struct graph_pane *pane, const struct input_event *event)
{
    pane->is_panning = event->action == MOUSE_DRAG;
    pane->has_panned |= pane->is_panning;
    if (!pane->has_panned && pane->allows_no_selection)
        graph_pane_select_node(pane, NO_INDEX);
    pane_pan(pane, pane->grip.x - event->x, pane->grip.y - event->y);
    pane->grip = (struct point){ event->x, event->y };
}

static void pane_wheel(struct graph_pane *pane, const struct input_event *event)
{
    int step = event->action == MOUSE_WHEEL_UP || event->action == MOUSE_WHEEL_LEFT ? -1 : 1;
    if (event->key & KEY_CTRL)
        zoom(pane, step);
    else if (event->key & KEY_SHIFT || event->action >= MOUSE_WHEEL_LEFT)
        pane_pan(pane, step * PAN_COLUMNS, 0);
    else
        pane_pan(pane, 0, step * PAN_ROWS);
}

bool graph_pane_handle_mouse(struct graph_pane *pane, const struct input_event *event)
{
    if (event->type != EVENT_MOUSE || !graph_pane_layout(pane))
        return false;
    struct point mouse = { event->x, event->y };
    bool is_held = event->action == MOUSE_DRAG || event->action == MOUSE_RELEASE;
    if (is_held && pane->is_panning)
        pane_drag(pane, event);
    else if (event->action <= MOUSE_DRAG && rect_contains(pane->minimap_rect, mouse))
        pane_jump(pane, mouse);
    else if (is_held || !rect_contains(pane->rect, mouse))
        return false;
    else if (event->action == MOUSE_PRESS)
        pane_press(pane, event);
    else
        pane_wheel(pane, event);
    return true;
}
