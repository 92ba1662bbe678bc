#include "place.h"

#include <string.h>

#include "reroute.h"

enum {
    BUCKET_COUNT = 4096,
    BUCKET_COLUMNS = 32,
    BUCKET_ROWS = 8,
    CLEAR_COLUMNS = 3, /* Kept free around a moved box, for its arrows. */
    CLEAR_ROWS = 1,
    MOST_HOPS = 8,
    FARTHEST_PLACE = 10000000,
};

struct occupant {
    struct rect rect;
    int next; /* Plus one, as are the heads. */
};

/* Rectangles, hashed by where they lie. */
struct crowd {
    VECTOR(struct occupant) occupants;
    int heads[BUCKET_COUNT];
    struct rect bounds;
};

/* The canvas at each zoom level, in twentieths of its full size. */
static const struct point scales[] = {
    [ZOOM_BOXES] = { 20, 20 }, [ZOOM_NAMES] = { 12, 10 }, [ZOOM_DOTS] = { 5, 10 }
};

static int bucket_of(struct point tile)
{
    return (int)(((unsigned)tile.x * 73U + (unsigned)tile.y * 1009U) % BUCKET_COUNT);
}

static void crowd_add(struct crowd *crowd, struct rect rect)
{
    struct rect tiles = rect_in_tiles(rect, BUCKET_COLUMNS, BUCKET_ROWS);
    crowd->bounds = rect_union(crowd->bounds, rect);
    for (int y = tiles.y; y < tiles.y + tiles.height; y++) {
        for (int x = tiles.x; x < tiles.x + tiles.width; x++) {
            int *head = &crowd->heads[bucket_of((struct point){ x, y })];
            VECTOR_PUSH(&crowd->occupants, (struct occupant){ rect, *head });
            *head = (int)crowd->occupants.count;
        }
    }
}

/* One that overlaps rect, or NULL. */
static const struct rect *crowd_within(const struct crowd *crowd, struct rect rect)
{
    rect = rect_intersection(rect, crowd->bounds);
    if (!rect.width || !rect.height)
        return NULL;
    struct rect tiles = rect_in_tiles(rect, BUCKET_COLUMNS, BUCKET_ROWS);
    for (int y = tiles.y; y < tiles.y + tiles.height; y++) {
        for (int x = tiles.x; x < tiles.x + tiles.width; x++) {
            for (int at = crowd->heads[bucket_of((struct point){ x, y })]; at;) {
                const struct occupant *occupant = &crowd->occupants.items[at - 1];
                if (rect_overlaps(occupant->rect, rect))
                    return &occupant->rect;
                at = occupant->next;
            }
        }
    }
    return NULL;
}

static const struct rect *crowd_near(const struct crowd *crowd, struct rect box)
{
    return crowd_within(crowd, rect_grown(box, CLEAR_COLUMNS, CLEAR_ROWS));
}

/* What a box takes up at rect: a wire from it to itself needs a further row to turn round in. */
static struct rect box_claim(const struct box *box, struct rect rect)
{
    return rect_grown(rect, 0, box->has_own_loop);
}

static void crowd_add_box(struct crowd *crowd, const struct box *box)
{
    crowd_add(crowd, box_claim(box, box->rect));
}

static void crowd_free(struct crowd *crowd)
{
    VECTOR_FREE(&crowd->occupants);
    free(crowd);
}

static struct rect hop_over(struct rect rect, struct rect obstacle, enum side side)
{
    obstacle = rect_grown(obstacle, CLEAR_COLUMNS, CLEAR_ROWS);
    if (side & (SIDE_LEFT | SIDE_RIGHT))
        rect.x = side == SIDE_LEFT ? obstacle.x - rect.width : obstacle.x + obstacle.width;
    else
        rect.y = side == SIDE_UP ? obstacle.y - rect.height : obstacle.y + obstacle.height;
    return rect;
}

/* The nearest in any straight direction; failing that, below everything. */
static struct rect free_spot(const struct crowd *crowd, struct rect wanted)
{
    static const enum side sides[] = { SIDE_DOWN, SIDE_RIGHT, SIDE_UP, SIDE_LEFT };
    struct rect best = hop_over(wanted, crowd->bounds, SIDE_DOWN);
    int shortest = INT32_MAX;
    for (size_t i = 0; i < COUNT_OF(sides) && shortest; i++) {
        struct rect spot = wanted;
        const struct rect *obstacle = crowd_near(crowd, spot);
        for (int hops = 0; obstacle && hops < MOST_HOPS; hops++) {
            spot = hop_over(spot, *obstacle, sides[i]);
            obstacle = crowd_near(crowd, spot);
        }
        int distance = abs(spot.x - wanted.x) + 2 * abs(spot.y - wanted.y);
        if (!obstacle && distance < shortest) {
            shortest = distance;
            best = spot;
        }
    }
    return best;
}

static void box_settle(struct box *box, const struct crowd *crowd, struct rect wanted)
{
    box->rect = rect_grown(free_spot(crowd, box_claim(box, wanted)), 0, -box->has_own_loop);
}

static bool wire_is_within(const struct wire *wire, const struct crowd *crowd)
{
    if (crowd_within(crowd, wire->label_rect))
        return true;
    if (!rect_overlaps(wire->bounds, crowd->bounds))
        return false;
    for (int i = 0; i < wire->point_count; i++)
        if (crowd_within(crowd, wire_run(wire, i)))
            return true;
    return false;
}

static void reroute_around(struct layout *layout, const bool *has_moved, int64_t most_work,
                           struct arena *arena)
{
    struct crowd *moved = NEW(struct crowd);
    for (int i = 0; i < layout->box_count; i++)
        if (has_moved[i])
            crowd_add(moved, rect_grown(layout->boxes[i].rect, CLEAR_COLUMNS - 1, CLEAR_ROWS));
    for (int i = 0; i < layout->wire_count; i++) {
        struct wire *wire = &layout->wires[i];
        if (has_moved[wire->from] || has_moved[wire->to] || wire_is_within(wire, moved))
            wire_loosen(wire);
    }
    crowd_free(moved);
    layout_route_loose_wires(layout, most_work, arena);
    layout_measure_bounds(layout);
}

static struct rect placed_rect(const struct layout *layout, const struct box *box)
{
    struct point scale = scales[layout->zoom], full = scales[ZOOM_BOXES];
    struct rect rect = box->rect;
    rect.x = CLAMP(box->place.x, -FARTHEST_PLACE, FARTHEST_PLACE) * scale.x / full.x;
    rect.y = CLAMP(box->place.y, -FARTHEST_PLACE, FARTHEST_PLACE) * scale.y / full.y;
    return rect;
}

/* A box whose place is where it would be anyway keeps its wires, and its neighbours. */
static bool box_wants_to_move(const struct layout *layout, const struct box *box)
{
    struct rect wanted = placed_rect(layout, box);
    return box->is_placed && (wanted.x != box->rect.x || wanted.y != box->rect.y);
}

void layout_apply_places(struct layout *layout)
{
    struct box *boxes = layout->boxes;
    struct crowd *crowd = NEW(struct crowd), *moved = NEW(struct crowd);
    bool *has_moved = NEW_ARRAY(bool, layout->box_count);
    for (int i = 0; i < layout->box_count; i++) {
        has_moved[i] = box_wants_to_move(layout, &boxes[i]);
        if (boxes[i].is_placed && !has_moved[i])
            crowd_add_box(crowd, &boxes[i]);
    }
    for (int i = 0; i < layout->box_count; i++) {
        if (has_moved[i]) {
            box_settle(&boxes[i], crowd, placed_rect(layout, &boxes[i]));
            crowd_add_box(crowd, &boxes[i]);
            crowd_add_box(moved, &boxes[i]);
        }
    }
    for (int i = 0; i < layout->box_count; i++) {
        if (!boxes[i].is_placed &&
            !(has_moved[i] = crowd_near(moved, box_claim(&boxes[i], boxes[i].rect))))
            crowd_add_box(crowd, &boxes[i]);
    }
    for (int i = 0; i < layout->box_count; i++) {
        if (!boxes[i].is_placed && has_moved[i]) {
            box_settle(&boxes[i], crowd, boxes[i].rect);
            crowd_add_box(crowd, &boxes[i]);
        }
    }
    crowd_free(crowd);
    crowd_free(moved);
    reroute_around(layout, has_moved, WORK_IN_A_SECOND, &layout->arena);
    free(has_moved);
}

/* Each step of a drag starts from the wires as they were before it, so that those which the box
 * has passed over spring back. */
static void restart_drag(struct layout *layout, int box)
{
    size_t size = layout->wire_count * sizeof *layout->wires;
    bool is_first = !layout->drag.wires_before;
    if (is_first)
        layout->drag.wires_before = arena_copy(&layout->arena, layout->wires, size);
    if (is_first || layout->drag.box != box) {
        for (int i = 0; i < layout->wire_count; i++)
            if (layout->wires[i].points != layout->drag.wires_before[i].points)
                wire_keep_route(&layout->wires[i], &layout->arena);
        memcpy(layout->drag.wires_before, layout->wires, size);
        layout->drag.box = box;
        layout->drag.rect_before = layout->boxes[box].rect;
    }
    memcpy(layout->wires, layout->drag.wires_before, size);
    arena_clear(&layout->drag.arena);
}

void layout_move_node(struct layout *layout, size_t node, struct point corner)
{
    struct box *box = &layout->boxes[node];
    restart_drag(layout, (int)node);
    struct rect before = layout->drag.rect_before;
    bool *has_moved = NEW_ARRAY(bool, layout->box_count);
    box->rect = before;
    if (corner.x != before.x || corner.y != before.y) {
        struct crowd *others = NEW(struct crowd);
        for (int i = 0; i < layout->box_count; i++)
            if (i != (int)node)
                crowd_add_box(others, &layout->boxes[i]);
        box_settle(box, others, (struct rect){ corner.x, corner.y, before.width, before.height });
        has_moved[node] = box->rect.x != before.x || box->rect.y != before.y;
        crowd_free(others);
    }
    reroute_around(layout, has_moved, WORK_IN_A_FRAME, &layout->drag.arena);
    free(has_moved);
}

/* Away from zero, so that scaling down again gives the same cell. */
static int scaled_up(int value, int from, int to)
{
    return (int)(((int64_t)value * to + (value < 0 ? 1 - from : from - 1)) / from);
}

struct point layout_node_place(const struct layout *layout, size_t node)
{
    struct point scale = scales[layout->zoom], full = scales[ZOOM_BOXES];
    struct rect rect = layout->boxes[node].rect;
    return (struct point){ scaled_up(rect.x, scale.x, full.x), scaled_up(rect.y, scale.y, full.y) };
}
