/* A* over cells. A long way is searched greedily, which trades a little length for much time. */
#include "search.h"

#include <limits.h>

enum {
    COST_COLUMN = 4,
    COST_ROW = 8,
    COST_BEND = 24,
    COST_CROSSING = 16,
    COST_BESIDE_BOX = 10,
    COST_OTHER_SIDE = 12, /* For leaving or entering a box off the direction of the flow. */
    COST_OFF_CANVAS = 12, /* Above or left of the origin, where a view seldom looks. */
    COST_OVERLAP = 60,
    BLOCKED = -1,
    GREED_NEARBY = 5,
    GREED_FAR = 20,
    GREED_OVERLAPPING = 64,
    NEARBY = 120 * COST_COLUMN,
    BASE_STEPS = 12000,
    STEPS_PER_DISTANCE = 6,
    MOST_TILES = 1200,
};

struct search {
    struct searcher *searcher;
    const struct layout *layout;
    const struct wire *wire;
    struct rect target;
    bool may_overlap;
    int greed; /* In quarters. */
    struct point origin;
};

static int side_index(enum side side)
{
    return (side == SIDE_RIGHT) + 2 * (side == SIDE_DOWN) + 3 * (side == SIDE_LEFT);
}

static bool side_is_across(enum side side)
{
    return side & (SIDE_LEFT | SIDE_RIGHT);
}

static int estimate(struct rect target, struct point cell)
{
    int columns = MAX_OF(MAX_OF(target.x - cell.x, cell.x - (target.x + target.width - 1)), 0);
    int rows = MAX_OF(MAX_OF(target.y - cell.y, cell.y - (target.y + target.height - 1)), 0);
    return columns * COST_COLUMN + rows * COST_ROW + (columns && rows ? COST_BEND : 0);
}

/* The cells beside a box where a wire may meet this side of it. */
static struct rect ports_on(const struct layout *layout, int box, enum side side)
{
    struct rect rect = layout->boxes[box].rect;
    int corner = box_is_framed(layout, &layout->boxes[box]);
    if (side_is_across(side))
        return (struct rect){ side == SIDE_LEFT ? rect.x - 1 : rect.x + rect.width, rect.y + corner,
                              1, rect.height - 2 * corner };
    return (struct rect){ rect.x + 2 * corner, side == SIDE_UP ? rect.y - 1 : rect.y + rect.height,
                          rect.width - 4 * corner, 1 };
}

static bool is_foreign(const struct search *search, int net)
{
    return net != NO_NET && net != search->wire->net + 1;
}

static int side_cost(const struct search *search, enum side heading)
{
    enum side flow = search->layout->direction == LAYOUT_DOWN ? SIDE_DOWN : SIDE_RIGHT;
    return heading == flow ? 0 : COST_OTHER_SIDE;
}

/* A wire from a box to itself starts at these cells and ends at the others, so it has to move. */
static bool is_loop_start(const struct search *search, struct point cell)
{
    enum side inward = side_facing(cell, search->target);
    return side_is_across(inward) ? inward == SIDE_LEFT : (unsigned)cell.x / 2 % 2;
}

static bool arrives(const struct search *search, struct point cell, enum side heading)
{
    const struct wire *wire = search->wire;
    return rect_contains(search->target, point_step(cell, heading)) &&
           rect_contains(ports_on(search->layout, wire->to, side_opposite(heading)), cell) &&
           (wire->from != wire->to || !is_loop_start(search, cell));
}

static int entry_cost(const struct search *search, const struct ground *ground, enum side heading,
                      bool is_arrival)
{
    bool across = side_is_across(heading);
    int along = ground->nets[across], crossing = ground->nets[!across];
    if (ground->flags & GROUND_BOX)
        return BLOCKED;
    bool clashes = ground->flags & GROUND_LABEL || is_foreign(search, along) ||
                   (is_arrival ? ground->wire_count && ground->arrow != heading : ground->arrow);
    if (clashes && !search->may_overlap)
        return BLOCKED;
    int cost = across ? COST_COLUMN : COST_ROW;
    if (along && !clashes)
        return cost * 3 / 4;
    return cost + (clashes ? COST_OVERLAP : 0) + (crossing ? COST_CROSSING : 0) +
           (is_arrival ? side_cost(search, heading) : 0) +
           (ground->flags & GROUND_BESIDE_BOX ? COST_BESIDE_BOX : 0);
}

static void reach(struct search *search, struct point cell, enum side heading, int cost,
                  int previous)
{
    struct searcher *searcher = search->searcher;
    struct ground *ground = terrain_at(&searcher->terrain, cell);
    int entry = entry_cost(search, ground, heading, arrives(search, cell, heading));
    if (entry == BLOCKED)
        return;
    entry += cell.x < search->origin.x || cell.y < search->origin.y ? COST_OFF_CANVAS : 0;
    if (ground->search != searcher->number) {
        ground->search = searcher->number;
        ground->first_state = (int)searcher->states.count;
        for (int i = 0; i < 4; i++)
            VECTOR_PUSH(&searcher->states, (struct search_state){ cell, INT_MAX, -1 });
    }
    int index = ground->first_state + side_index(heading);
    struct search_state *state = &searcher->states.items[index];
    if (cost + entry >= state->cost)
        return;
    state->cost = cost + entry;
    state->previous = previous;
    heap_push(&searcher->open,
              4 * (int64_t)state->cost + (int64_t)search->greed * estimate(search->target, cell),
              index);
}

static void start_from(struct search *search, enum side side)
{
    struct rect ports = ports_on(search->layout, search->wire->from, side);
    struct point middle = { ports.x + ports.width / 2, ports.y + (ports.height - 1) / 2 };
    for (int y = ports.y; y < ports.y + ports.height; y++) {
        for (int x = ports.x; x < ports.x + ports.width; x++) {
            struct point cell = { x, y };
            int off_middle = abs(x - middle.x) * COST_COLUMN / 2 + abs(y - middle.y);
            if (search->wire->from != search->wire->to || is_loop_start(search, cell))
                reach(search, cell, side, side_cost(search, side) + off_middle, -1);
        }
    }
}

static void expand(struct search *search, int index, enum side heading)
{
    struct search_state state = search->searcher->states.items[index];
    const struct ground *ground = terrain_at(&search->searcher->terrain, state.cell);
    bool is_crossing = is_foreign(search, ground->nets[0]) || is_foreign(search, ground->nets[1]);
    int bend = COST_BEND + (is_crossing ? COST_OVERLAP : 0) +
               (ground->flags & GROUND_BESIDE_BOX ? COST_BESIDE_BOX : 0);
    /* Below any real cost, so that the state is never opened again. */
    search->searcher->states.items[index].cost = -1;
    for (enum side side = SIDE_UP; side <= SIDE_LEFT; side <<= 1) {
        if (side == heading)
            reach(search, point_step(state.cell, side), side, state.cost, index);
        else if (side != side_opposite(heading) && (!is_crossing || search->may_overlap))
            reach(search, point_step(state.cell, side), side, state.cost + bend, index);
    }
}

/* In a tight spot a way can turn round over the very cell where its arrowhead would be. */
static bool came_by_before(const struct searcher *searcher, int index)
{
    for (int at = index; (at = searcher->states.items[at].previous) >= 0;)
        if (at / 4 == index / 4)
            return true;
    return false;
}

static void trace_back(const struct searcher *searcher, int index, struct point_list *points)
{
    points->count = 0;
    for (; index >= 0; index = searcher->states.items[index].previous)
        point_list_extend(points, searcher->states.items[index].cell);
    point_list_reverse(points);
}

bool search_route(struct searcher *searcher, const struct wire *wire, bool may_overlap,
                  struct point_list *points)
{
    const struct layout *layout = searcher->terrain.layout;
    struct rect source = layout->boxes[wire->from].rect;
    struct rect target = layout->boxes[wire->to].rect, ends = rect_union(source, target);
    struct search search = { .searcher = searcher,
                             .layout = layout,
                             .wire = wire,
                             .target = target,
                             .may_overlap = may_overlap,
                             .greed = GREED_NEARBY,
                             .origin = { MIN_OF(ends.x, 0), MIN_OF(ends.y, 0) } };
    int distance = estimate(search.target, (struct point){ source.x, source.y });
    if (distance > NEARBY || may_overlap)
        search.greed = may_overlap ? GREED_OVERLAPPING : GREED_FAR;
    if (searcher->terrain.tile_count > MOST_TILES / 2)
        terrain_clear(&searcher->terrain);
    searcher->number++;
    searcher->states.count = searcher->open.count = 0;
    for (enum side side = SIDE_UP; side <= SIDE_LEFT; side <<= 1)
        start_from(&search, side);
    int64_t steps = BASE_STEPS + (int64_t)distance * STEPS_PER_DISTANCE;
    int64_t deadline =
        searcher->terrain.work + MIN_OF(steps, (searcher->most_work - searcher->terrain.work) / 2);
    while (searcher->open.count && searcher->terrain.work < deadline &&
           searcher->terrain.tile_count < MOST_TILES) {
        int index = heap_pop(&searcher->open).item;
        enum side heading = 1 << index % 4;
        if (searcher->states.items[index].cost < 0)
            continue;
        if (arrives(&search, searcher->states.items[index].cell, heading) &&
            !came_by_before(searcher, index)) {
            trace_back(searcher, index, points);
            return true;
        }
        expand(&search, index, heading);
        searcher->terrain.work++;
    }
    return false;
}

void searcher_free(struct searcher *searcher)
{
    terrain_clear(&searcher->terrain);
    VECTOR_FREE(&searcher->states);
    VECTOR_FREE(&searcher->open);
}
