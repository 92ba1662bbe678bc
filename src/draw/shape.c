#include "shape.h"

void layout_measure_bounds(struct layout *layout)
{
    struct rect bounds = { 0 };
    for (int i = 0; i < layout->box_count; i++)
        bounds = rect_union(bounds, layout->boxes[i].rect);
    for (int i = 0; i < layout->wire_count; i++) {
        const struct wire *wire = &layout->wires[i];
        bounds = rect_union(bounds, rect_union(wire->bounds, wire->label_rect));
    }
    layout->bounds = bounds;
}

bool layout_has_places(const struct layout *layout)
{
    for (int i = 0; i < layout->node_count; i++)
        if (layout->boxes[i].is_placed)
            return true;
    return false;
}

bool box_is_framed(const struct layout *layout, const struct box *box)
{
    return layout->zoom == ZOOM_BOXES && !box->is_end;
}

enum side side_facing(struct point cell, struct rect rect)
{
    if (cell.x < rect.x)
        return SIDE_RIGHT;
    if (cell.x >= rect.x + rect.width)
        return SIDE_LEFT;
    return cell.y < rect.y ? SIDE_DOWN : SIDE_UP;
}

enum side side_opposite(enum side side)
{
    return side & (SIDE_UP | SIDE_RIGHT) ? side << 2 : side >> 2;
}

struct point point_step(struct point point, enum side side)
{
    point.x += (side == SIDE_RIGHT) - (side == SIDE_LEFT);
    point.y += (side == SIDE_DOWN) - (side == SIDE_UP);
    return point;
}

struct rect rect_between(struct point a, struct point b)
{
    return (struct rect){ MIN_OF(a.x, b.x), MIN_OF(a.y, b.y), abs(a.x - b.x) + 1,
                          abs(a.y - b.y) + 1 };
}

static int divide_down(int value, int divisor)
{
    return value / divisor - (value % divisor < 0);
}

struct rect rect_in_tiles(struct rect rect, int columns, int rows)
{
    return rect_between((struct point){ divide_down(rect.x, columns), divide_down(rect.y, rows) },
                        (struct point){ divide_down(rect.x + rect.width - 1, columns),
                                        divide_down(rect.y + rect.height - 1, rows) });
}

void point_list_extend(struct point_list *list, struct point point)
{
    if (list->count) {
        struct point last = list->items[list->count - 1];
        if (last.x == point.x && last.y == point.y)
            return;
        const struct point *before = list->count > 1 ? &list->items[list->count - 2] : NULL;
        if (before && ((before->x == last.x && last.x == point.x) ||
                       (before->y == last.y && last.y == point.y)))
            list->count--;
    }
    VECTOR_PUSH(list, point);
}

void point_list_reverse(struct point_list *list)
{
    for (size_t i = 0; i < list->count / 2; i++) {
        struct point swapped = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = swapped;
    }
}

void wire_set_route(struct wire *wire, struct arena *arena, const struct point_list *points)
{
    wire->points = arena_copy(arena, points->items, points->count * sizeof *points->items);
    wire->point_count = (int)points->count;
    wire->bounds = (struct rect){ 0 };
    VECTOR_EACH (point, points)
        wire->bounds = rect_union(wire->bounds, rect_between(*point, *point));
}

void wire_keep_route(struct wire *wire, struct arena *arena)
{
    wire->points = arena_copy(arena, wire->points, wire->point_count * sizeof *wire->points);
}

void wire_loosen(struct wire *wire)
{
    wire->point_count = 0;
    wire->label_rect = (struct rect){ 0 };
}

struct rect wire_run(const struct wire *wire, int point)
{
    return rect_between(wire->points[MAX_OF(point - 1, 0)], wire->points[point]);
}

struct rect wire_label_room(const struct wire *wire)
{
    return rect_grown(wire->label_rect, wire->label_rect.width > 0, 0);
}

struct point wire_arrowhead(const struct wire *wire)
{
    return wire->points[wire->point_count - 1];
}

void wire_walk(const struct layout *layout, const struct wire *wire, struct rect clip,
               void (*visit)(void *context, struct rect cells, unsigned sides), void *context)
{
    if (!wire->point_count || !rect_overlaps(wire->bounds, clip))
        return;
    enum side behind = side_facing(wire->points[0], layout->boxes[wire->from].rect);
    for (int i = 0; i < wire->point_count; i++) {
        struct point point = wire->points[i];
        bool is_last = i + 1 == wire->point_count;
        struct point next = is_last ? point : wire->points[i + 1];
        enum side ahead =
            side_facing(point, is_last ? layout->boxes[wire->to].rect : rect_between(next, next));
        if (rect_contains(clip, point))
            visit(context, rect_between(point, point), behind | ahead);
        behind = side_opposite(ahead);
        struct rect inner =
            rect_grown(rect_between(point, next), -(point.y == next.y), -(point.x == next.x));
        struct rect run = rect_intersection(inner, clip);
        if (run.width && run.height)
            visit(context, run, behind | ahead);
    }
}
