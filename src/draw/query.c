/* Questions about a finished layout. */
#include "shape.h"

enum { REVEAL_COLUMNS = 4, REVEAL_ROWS = 2 };

enum layout_direction layout_direction(const struct layout *layout)
{
    return layout->direction;
}

struct rect layout_bounds(const struct layout *layout)
{
    return layout->bounds;
}

struct rect layout_node_box(const struct layout *layout, size_t node)
{
    return layout->boxes[node].rect;
}

struct point layout_edge_anchor(const struct layout *layout, size_t edge)
{
    struct rect label = layout->wires[edge].label_rect;
    return label.width ? (struct point){ label.x + label.width / 2, label.y }
                       : wire_arrowhead(&layout->wires[edge]);
}

struct edge_route layout_edge_route(const struct layout *layout, size_t edge)
{
    return (struct edge_route){ layout->wires[edge].points, layout->wires[edge].point_count };
}

static void note_visit(void *context, struct rect cells UNUSED, unsigned sides UNUSED)
{
    *(bool *)context = true;
}

struct hit layout_hit(const struct layout *layout, struct point point)
{
    for (int i = 0; i < layout->node_count; i++) {
        struct rect rect = layout->boxes[i].rect;
        struct rect body = { rect.x + 1, rect.y, rect.width - 2, rect.height - 1 };
        bool is_body = !box_is_framed(layout, &layout->boxes[i]) || rect_contains(body, point);
        if (rect_contains(rect, point))
            return (struct hit){ is_body ? HIT_NODE : HIT_NODE_BORDER, i };
    }
    for (int i = 0; i < layout->wire_count; i++) {
        const struct wire *wire = &layout->wires[i];
        bool is_hit = rect_contains(wire->label_rect, point) ||
                      rect_contains(layout->boxes[wire->to].rect, point);
        wire_walk(layout, wire, rect_between(point, point), note_visit, &is_hit);
        if (is_hit)
            return (struct hit){ HIT_EDGE, i };
    }
    return (struct hit){ HIT_NOTHING, 0 };
}

/* The cells between two spans; negative if they overlap. */
static int64_t gap_between(int start, int size, int other_start, int other_size)
{
    return MAX_OF(other_start - (start + size), start - (other_start + other_size));
}

/* In columns, with a step aside dearer than one ahead; negative if to does not lie that way. */
static int64_t distance_towards(struct rect from, struct rect to, enum side side)
{
    int64_t columns = gap_between(from.x, from.width, to.x, to.width);
    int64_t rows = gap_between(from.y, from.height, to.y, to.height);
    if (side & (SIDE_LEFT | SIDE_RIGHT)) {
        if (columns < 0 || (to.x > from.x) != (side == SIDE_RIGHT))
            return -1;
        return columns + abs(to.y - from.y) + (rows < 0 ? 0 : 12 + 6 * rows);
    }
    if (rows < 0 || (to.y > from.y) != (side == SIDE_DOWN))
        return -1;
    return 2 * rows + abs(to.x - from.x) / 4 + (columns < 0 ? 0 : 12 + 2 * columns);
}

/* Where a wrapped drawing goes on: the node at the other end of one of from's edges. */
static size_t next_along_flow(const struct layout *layout, int from, bool is_forward)
{
    for (int i = 0; i < layout->wire_count; i++) {
        const struct wire *wire = &layout->wires[i];
        int other = is_forward ? wire->to : wire->from;
        if ((is_forward ? wire->from : wire->to) == from && !wire->is_loop &&
            other < layout->node_count)
            return other;
    }
    return from;
}

size_t layout_nearest_node(const struct layout *layout, size_t from, enum side side)
{
    size_t nearest = from;
    int64_t shortest = INT64_MAX;
    for (int i = 0; i < layout->node_count; i++) {
        int64_t distance = distance_towards(layout->boxes[from].rect, layout->boxes[i].rect, side);
        if (distance >= 0 && distance < shortest) {
            shortest = distance;
            nearest = i;
        }
    }
    if (nearest == from && layout->direction == LAYOUT_RIGHT && side & (SIDE_LEFT | SIDE_RIGHT))
        return next_along_flow(layout, (int)from, side == SIDE_RIGHT);
    return nearest;
}

struct span {
    int start, size;
};

static int reveal_span(struct span view, struct span whole, struct span target, int margin)
{
    int spare = view.size - whole.size;
    if (spare >= 0) {
        int border = MIN_OF(margin, spare) / 2;
        return CLAMP(view.start, whole.start - spare + border, whole.start - border);
    }
    margin = CLAMP((view.size - target.size) / 2, 0, margin);
    int start = MAX_OF(view.start, target.start + target.size + margin - view.size);
    start = MIN_OF(start, target.start - margin);
    return CLAMP(start, whole.start - 1, whole.start - spare + 1);
}

struct point layout_reveal(const struct layout *layout, struct rect view, struct rect target)
{
    struct rect whole = rect_union(layout->bounds, target);
    /* Around boxes that the user has placed, the view stays as still as it can. */
    if (!layout_has_places(layout)) {
        view.x = whole.width <= view.width ? whole.x - (view.width - whole.width) / 2 : view.x;
        view.y =
            whole.height <= view.height ? whole.y - (view.height - whole.height + 1) / 3 : view.y;
    }
    return (struct point){
        reveal_span((struct span){ view.x, view.width }, (struct span){ whole.x, whole.width },
                    (struct span){ target.x, target.width }, REVEAL_COLUMNS),
        reveal_span((struct span){ view.y, view.height }, (struct span){ whole.y, whole.height },
                    (struct span){ target.y, target.height }, REVEAL_ROWS),
    };
}
