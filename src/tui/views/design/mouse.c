/* The mouse on the designer's canvas: moving boxes and drawing edges. The pane does the rest. */
#include "design.h"

#define WHEEL_ROWS 3

static bool hit_is_node(struct hit hit)
{
    return hit.type == HIT_NODE || hit.type == HIT_NODE_BORDER;
}

static void gesture_begin(struct design *design, const struct input_event *event)
{
    struct layout *layout = graph_pane_layout(&design->pane);
    struct hit hit = layout_hit(layout, design->mouse);
    if (event->is_double && hit.type == HIT_NOTHING) {
        design->pane.is_panning = false;
        design_pick_type(design, false);
    } else if (event->is_double) {
        design_edit_selection(design);
    } else if (hit_is_node(hit) && event->key & (KEY_CTRL | KEY_SHIFT)) {
        design_toggle_mark(design);
    } else if (hit_is_node(hit)) {
        struct rect box = layout_node_box(layout, hit.index);
        design->gesture = hit.type == HIT_NODE ? GESTURE_MOVE : GESTURE_CONNECT;
        design->grip = (struct point){ design->mouse.x - box.x, design->mouse.y - box.y };
        design->has_dragged = false;
    }
}

static void gesture_continue(struct design *design)
{
    design->has_dragged = true;
    if (design->gesture == GESTURE_CONNECT)
        design->pending_from = design->pane.node;
    else
        layout_move_node(
            graph_pane_layout(&design->pane), design->pane.node,
            (struct point){ design->mouse.x - design->grip.x, design->mouse.y - design->grip.y });
}

/* An edge that is let go over nothing leads to a new node. */
static void gesture_end(struct design *design)
{
    enum gesture gesture = design->gesture;
    struct hit hit = layout_hit(graph_pane_layout(&design->pane), design->mouse);
    design->gesture = GESTURE_NONE;
    design->pending_from = NO_INDEX;
    if (!design->has_dragged)
        return;
    if (gesture == GESTURE_MOVE)
        design_store_place(design);
    else if (!hit_is_node(hit))
        design_pick_type(design, true);
    else if (hit.index != design->pane.node &&
             design_connect(design, design->pane.node_id,
                            design->pane.workflow->nodes[hit.index].id))
        design_ask_join(design);
}

static void inspector_handle_mouse(struct design *design, const struct input_event *event)
{
    if (event->action == MOUSE_WHEEL_UP)
        design->inspector_top = MAX_OF(design->inspector_top - WHEEL_ROWS, 0);
    else if (event->action == MOUSE_WHEEL_DOWN)
        design->inspector_top += WHEEL_ROWS;
    else if (event->is_double)
        design_edit_selection(design);
}

bool design_handle_mouse(struct design *design, const struct input_event *event)
{
    struct point cell = { event->x, event->y };
    bool is_held = event->action == MOUSE_DRAG || event->action == MOUSE_RELEASE;
    design->mouse = graph_pane_point(&design->pane, event);
    if (design->gesture && is_held) {
        (event->action == MOUSE_DRAG ? gesture_continue : gesture_end)(design);
        return true;
    }
    if (divider_handle_mouse(&design->divider, event))
        return true;
    if (!is_held && rect_contains(design->side, cell)) {
        inspector_handle_mouse(design, event);
        return true;
    }
    if (!design_has_nodes(design) && event->action == MOUSE_PRESS)
        return design_click_empty(design, cell);
    bool is_used = graph_pane_handle_mouse(&design->pane, event);
    if (is_used && event->action == MOUSE_PRESS && event->button == BUTTON_LEFT &&
        !rect_contains(design->pane.minimap_rect, cell))
        gesture_begin(design, event);
    return is_used;
}
