#include "reroute.h"

#include "search.h"

enum {
    MOST_DISPUTES = 8,
    MOST_LABEL_SPOTS = 200,
    MOST_LABEL_TILES = 64,
    NARROWEST_LABEL = 6,
};

void route_directly(struct rect from, struct rect to, struct point_list *points)
{
    bool goes_right = to.x >= from.x + from.width, goes_left = to.x + to.width <= from.x;
    struct point start = { from.x + from.width / 2, from.y + from.height / 2 };
    struct point end = { to.x + to.width / 2, to.y + to.height / 2 }, first_bend, second_bend;
    if (goes_right || goes_left) {
        start.x = goes_right ? from.x + from.width : from.x - 1;
        end.x = goes_right ? to.x - 1 : to.x + to.width;
        first_bend = (struct point){ (start.x + end.x) / 2, start.y };
        second_bend = (struct point){ first_bend.x, end.y };
    } else {
        start.y = to.y >= from.y ? from.y + from.height : from.y - 1;
        end.y = to.y > from.y ? to.y - 1 : to.y + to.height;
        first_bend = (struct point){ start.x, (start.y + end.y) / 2 };
        second_bend = (struct point){ end.x, first_bend.y };
    }
    points->count = 0;
    point_list_extend(points, start);
    point_list_extend(points, first_bend);
    point_list_extend(points, second_bend);
    point_list_extend(points, end);
}

static bool is_clear(struct terrain *terrain, struct rect rect, int wire_count)
{
    for (int x = rect.x; x < rect.x + rect.width; x++) {
        const struct ground *ground = terrain_at(terrain, (struct point){ x, rect.y });
        if (ground->flags & (GROUND_BOX | GROUND_LABEL) || ground->arrow ||
            ground->wire_count != wire_count)
            return false;
    }
    return true;
}

/* A spot at this cell of a straight run that only this wire uses: on the line or beside it. */
static bool find_spot_at(struct terrain *terrain, struct rect run, struct point cell, int width,
                         struct rect *spot)
{
    if (!is_clear(terrain, rect_between(cell, cell), 1))
        return false;
    bool is_across = run.width > 1;
    *spot = (struct rect){ cell.x - width / 2, cell.y, width, 1 };
    if (is_across && spot->x > run.x && spot->x + width < run.x + run.width &&
        is_clear(terrain, rect_grown(*spot, 1, 0), 1))
        return true;
    for (int step = 1; step >= -1; step -= 2) {
        if (is_across)
            spot->y = cell.y - step;
        else
            spot->x = step > 0 ? cell.x + 1 : cell.x - width;
        if ((!is_across || run.width < width + 2) && is_clear(terrain, *spot, 0))
            return true;
    }
    return false;
}

/* Tries each run from its middle outward. */
static bool find_label_spot(struct terrain *terrain, const struct wire *wire, int width,
                            struct rect *spot)
{
    for (int i = wire->point_count - 1; i >= 0; i--) {
        struct rect run = wire_run(wire, i);
        int length = run.width * run.height;
        for (int tried = 0; tried < MIN_OF(length, MOST_LABEL_SPOTS); tried++) {
            int offset = (length - 1) / 2 + (tried % 2 ? (tried + 1) / 2 : -tried / 2);
            struct point cell = { run.x + (run.width > 1 ? offset : 0),
                                  run.y + (run.width > 1 ? 0 : offset) };
            if (find_spot_at(terrain, run, cell, width, spot))
                return true;
        }
    }
    return false;
}

static void place_label(struct terrain *terrain, struct wire *wire)
{
    int width = text_width(wire->label) + 2;
    struct rect spot;
    while (!find_label_spot(terrain, wire, width, &spot)) {
        width = width * 2 / 3;
        if (width < NARROWEST_LABEL)
            return;
    }
    wire->label_rect = spot;
    terrain_add_label(terrain, wire_label_room(wire));
}

void layout_place_labels(struct layout *layout, int64_t most_work)
{
    struct terrain terrain = { .layout = layout };
    for (int i = 0; i < layout->wire_count && terrain.work < most_work; i++) {
        if (terrain.tile_count > MOST_LABEL_TILES)
            terrain_clear(&terrain);
        if (layout->wires[i].label && !layout->wires[i].label_rect.width)
            place_label(&terrain, &layout->wires[i]);
    }
    terrain_clear(&terrain);
}

/* Short wires first: they have the fewest good ways. */
static void list_loose_wires(const struct layout *layout, struct keyed_list *loose)
{
    for (int i = 0; i < layout->wire_count; i++) {
        struct rect from = layout->boxes[layout->wires[i].from].rect;
        struct rect to = layout->boxes[layout->wires[i].to].rect;
        if (!layout->wires[i].point_count)
            VECTOR_PUSH(loose, (struct keyed){ abs(to.x - from.x) + 2 * abs(to.y - from.y), i });
    }
    keyed_sort(loose);
}

static bool route_touches(const struct wire *wire, struct rect rect)
{
    for (int i = 0; i < wire->point_count; i++)
        if (rect_overlaps(wire_run(wire, i), rect))
            return true;
    return false;
}

static bool bends_on(const struct wire *wire, const struct wire *other)
{
    for (int i = 0; i < wire->point_count; i++)
        if (route_touches(other, rect_between(wire->points[i], wire->points[i])))
            return true;
    return false;
}

/* Takes up the wires of other nets that this one does more than cross, to be routed again. */
static void displace_others(struct layout *layout, const struct wire *wire,
                            struct keyed_list *loose)
{
    for (int i = 0; i < layout->wire_count; i++) {
        struct wire *other = &layout->wires[i];
        bool clashes = other->net != wire->net && rect_overlaps(other->bounds, wire->bounds) &&
                       (bends_on(wire, other) || bends_on(other, wire));
        if (other->point_count && (clashes || route_touches(wire, wire_label_room(other)))) {
            wire_loosen(other);
            VECTOR_PUSH(loose, (struct keyed){ 0, i });
        }
    }
}

void layout_route_loose_wires(struct layout *layout, int64_t most_work, struct arena *arena)
{
    struct searcher searcher = { .terrain = { .layout = layout }, .most_work = most_work };
    struct keyed_list loose = { 0 };
    struct point_list points = { 0 };
    int dispute_count = 0;
    list_loose_wires(layout, &loose);
    for (size_t i = 0; i < loose.count; i++) {
        struct wire *wire = &layout->wires[loose.items[i].item];
        bool has_time = searcher.terrain.work < most_work;
        bool is_clean = has_time && search_route(&searcher, wire, false, &points);
        if (!is_clean && !(has_time && search_route(&searcher, wire, true, &points)))
            route_directly(layout->boxes[wire->from].rect, layout->boxes[wire->to].rect, &points);
        wire_set_route(wire, arena, &points);
        if (!is_clean && searcher.terrain.work < most_work / 2 && dispute_count < MOST_DISPUTES) {
            dispute_count++;
            displace_others(layout, wire, &loose);
            terrain_clear(&searcher.terrain);
        } else if (has_time) {
            terrain_add_wire(&searcher.terrain, wire);
        }
    }
    VECTOR_EACH (entry, &loose) {
        struct wire *wire = &layout->wires[entry->item];
        if (wire->label && !wire->label_rect.width && searcher.terrain.work < most_work)
            place_label(&searcher.terrain, wire);
    }
    VECTOR_FREE(&points);
    VECTOR_FREE(&loose);
    searcher_free(&searcher);
}
