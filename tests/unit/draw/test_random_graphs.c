/* On random graphs: no boxes overlap, no edge passes through a box, and a reader who follows the
 * lines in the cell grid from a node arrives at exactly the nodes that its edges lead to. */
#include <stdio.h>

#include "sketch.h"

static const char *const names[] = {
    "a",
    "build",
    "数据清洗",
    "e\xCC\x81tape",
    "a name that goes on for far longer than any box is wide",
    "👩‍👩‍👧 family",
    "bad \xFF\x1B[2J",
    "テスト と 修正 を 繰り返す 長い 名前 の ノード",
};
static const char *const conditions[] = { "ok", "data.size > 100 and not inputs.dry_run", "成功" };

static void add_random_edge(struct sketch *sketch, uint64_t *seed, int reach)
{
    int count = (int)sketch->nodes.count, from = (int)random_below(seed, count);
    int to = from + 1 + (int)random_below(seed, reach);
    to = MIN_OF(to, count - 1);
    if (random_below(seed, 5) == 0)
        to = (int)random_below(seed, count + 1) - 1;
    struct edge *edge = sketch_edge(sketch, from, to);
    edge->on = random_below(seed, 6) ? EDGE_ON_SUCCESS : EDGE_ON_FAILURE;
    edge->trigger = random_below(seed, 10);
    if (random_below(seed, 4) == 0)
        edge->when_text = conditions[random_below(seed, COUNT_OF(conditions))];
}

static void add_random_node(struct sketch *sketch, uint64_t *seed)
{
    static const struct gate gate;
    const char *name = names[random_below(seed, COUNT_OF(names))];
    struct node *node =
        sketch_node(sketch, arena_format(&sketch->arena, "%zu %s", sketch->nodes.count, name));
    node->gate = random_below(seed, 6) ? NULL : &gate;
    node->join = random_below(seed, 3);
    node->join_is_stated = random_below(seed, 3) == 0;
}

static void make_random(struct sketch *sketch, uint64_t *seed, int most_nodes)
{
    int count = 1 + (int)random_below(seed, most_nodes), reach = 1 + (int)random_below(seed, 6);
    for (int i = 0; i < count; i++)
        add_random_node(sketch, seed);
    for (int i = (int)random_below(seed, 2 * count); i > 0; i--)
        add_random_edge(sketch, seed, reach);
}

struct move {
    struct point from;
    enum side side;
};

struct reader {
    const struct layout *layout;
    const struct workflow *workflow;
    struct rect bounds;
    struct grid grid;
    int *boxes;      /* By cell: the node plus one. */
    size_t *visited; /* By cell: the last node, plus one, from which it was reached. */
    VECTOR(struct move) moves;
    bool *reached; /* By node; the last stands for __end__. */
};

static struct point step(struct point point, enum side side)
{
    return (struct point){ point.x + (side == SIDE_RIGHT) - (side == SIDE_LEFT),
                           point.y + (side == SIDE_DOWN) - (side == SIDE_UP) };
}

static enum side opposite(enum side side)
{
    return side < SIDE_DOWN ? side << 2 : side >> 2;
}

static size_t offset_of(const struct reader *reader, struct point point)
{
    return (size_t)(point.y - reader->bounds.y) * reader->bounds.width + point.x - reader->bounds.x;
}

/* The sides of a symbol, from how it looks. */
static unsigned sides_shown(const struct cell *cell)
{
    static const struct {
        const wchar_t *symbols;
        unsigned sides;
    } looks[] = { { L"│╎┊", 5 }, { L"─╌┈", 10 }, { L"╰", 3 }, { L"╭", 6 },
                  { L"╯", 9 },   { L"╮", 12 },   { L"├", 7 }, { L"┴", 11 },
                  { L"┤", 13 },  { L"┬", 14 },   { L"┼", 15 } };
    for (size_t i = 0; i < COUNT_OF(looks); i++)
        for (const wchar_t *symbol = looks[i].symbols; *symbol; symbol++)
            if (*symbol == cell->codepoints[0])
                return looks[i].sides;
    return 0;
}

static bool is_arrow(const struct cell *cell, enum side side)
{
    static const wchar_t arrows[] = {
        [SIDE_UP] = L'▲', [SIDE_RIGHT] = L'▶', [SIDE_DOWN] = L'▼', [SIDE_LEFT] = L'◀'
    };
    return cell->codepoints[0] == arrows[side];
}

/* Goes one step on, behind lines that cross and through a label. False if the line breaks off. */
static bool follow(struct reader *reader, size_t node, struct move move, bool is_on_line)
{
    unsigned crossing = 15 & ~(move.side | opposite(move.side));
    for (struct point at = step(move.from, move.side); rect_contains(reader->bounds, at);
         at = step(at, move.side)) {
        size_t offset = offset_of(reader, at);
        const struct cell *cell = &reader->grid.cells[offset];
        unsigned sides = sides_shown(cell);
        if (reader->boxes[offset])
            return true;
        if (is_arrow(cell, move.side)) {
            int box = reader->boxes[offset_of(reader, step(at, move.side))];
            reader->reached[box ? (size_t)box - 1 : reader->workflow->node_count] = true;
            return true;
        }
        if (sides & opposite(move.side)) {
            for (enum side side = SIDE_UP; side <= SIDE_LEFT; side <<= 1)
                if (sides & side && reader->visited[offset] != node + 1)
                    VECTOR_PUSH(&reader->moves, (struct move){ at, side });
            reader->visited[offset] = node + 1;
            return true;
        }
        if (sides != crossing && (sides || !is_on_line || crossing & SIDE_LEFT ||
                                  layout_hit(reader->layout, at).type != HIT_EDGE))
            return false;
    }
    return false;
}

static const char *read_from(struct reader *reader, const struct node *node)
{
    struct rect box = layout_node_box(reader->layout, node->index);
    size_t end = reader->workflow->node_count;
    memset(reader->reached, 0, end + 1);
    for (int y = box.y; y < box.y + box.height; y++)
        for (int x = box.x; x < box.x + box.width; x++)
            for (enum side side = SIDE_UP; side <= SIDE_LEFT; side <<= 1)
                follow(reader, node->index, (struct move){ { x, y }, side }, false);
    while (reader->moves.count)
        if (!follow(reader, node->index, reader->moves.items[--reader->moves.count], true))
            return "a line breaks off";
    for (size_t i = 0; i < node->out.count; i++)
        if (!reader->reached[node->out.items[i]->to ? node->out.items[i]->to->index : end])
            return "an edge cannot be followed";
    for (size_t i = 0; i < node->out.count; i++)
        reader->reached[node->out.items[i]->to ? node->out.items[i]->to->index : end] = false;
    return memchr(reader->reached, true, end + 1) ? "a line leads where no edge does" : NULL;
}

static const char *mark_box(struct reader *reader, size_t node)
{
    struct rect box = layout_node_box(reader->layout, node);
    for (int y = box.y; y < box.y + box.height; y++) {
        for (int x = box.x; x < box.x + box.width; x++) {
            int *owner = &reader->boxes[offset_of(reader, (struct point){ x, y })];
            if (*owner)
                return "boxes overlap";
            *owner = (int)node + 1;
        }
    }
    return NULL;
}

static const char *check_route(const struct reader *reader, struct edge_route route)
{
    for (size_t i = 0; i < route.count; i++) {
        struct point at = route.points[i ? i - 1 : 0], to = route.points[i];
        if (at.x != to.x && at.y != to.y)
            return "an edge is not orthogonal";
        for (int y = MIN_OF(at.y, to.y); y <= MAX_OF(at.y, to.y); y++)
            for (int x = MIN_OF(at.x, to.x); x <= MAX_OF(at.x, to.x); x++)
                if (reader->boxes[offset_of(reader, (struct point){ x, y })])
                    return "an edge passes through a box";
    }
    return NULL;
}

static void assert_readable(const struct layout *layout, const struct workflow *workflow, int round)
{
    struct reader reader = { layout, workflow, .bounds = layout_bounds(layout) };
    size_t cell_count = (size_t)reader.bounds.width * reader.bounds.height;
    reader.boxes = NEW_ARRAY(int, cell_count);
    reader.visited = NEW_ARRAY(size_t, cell_count);
    reader.reached = NEW_ARRAY(bool, workflow->node_count + 1);
    paint_whole(&reader.grid, layout, NULL);
    const char *fault = NULL;
    size_t at = 0;
    for (size_t i = 0; i < workflow->node_count && !fault; i++)
        fault = mark_box(&reader, at = i);
    for (size_t i = 0; i < workflow->edge_count && !fault; i++)
        fault = check_route(&reader, layout_edge_route(layout, at = i));
    for (size_t i = 0; i < workflow->node_count && !fault; i++)
        fault = read_from(&reader, &workflow->nodes[at = i]);
    if (fault) {
        fputs(drawing_of(layout, NULL), stderr);
        fail_msg("round %d, item %zu: %s", round, at, fault);
    }
    grid_free(&reader.grid);
    VECTOR_FREE(&reader.moves);
    free(reader.boxes);
    free(reader.visited);
    free(reader.reached);
}

static struct layout_options random_options(uint64_t *seed)
{
    struct layout_options options = { .direction = random_below(seed, 3) };
    options.view_width = 30 + (int)random_below(seed, 150);
    options.view_height = 5 + (int)random_below(seed, 50);
    return options;
}

#ifndef ROUNDS
#define ROUNDS 150
#endif

TEST(automatic_drawings_are_readable_at_every_zoom_and_after_edits)
{
    for (int round = 0; round < 2 * ROUNDS; round++) {
        uint64_t seed = round;
        struct sketch sketch = { 0 };
        make_random(&sketch, &seed, round % 10 ? 12 : 50);
        struct layout_options options = random_options(&seed);
        options.zoom = round % 4 % 3;
        struct layout *before = layout_new(sketch_workflow(&sketch), &options);
        assert_readable(before, &sketch.workflow, round);
        add_random_node(&sketch, &seed);
        add_random_edge(&sketch, &seed, 20);
        options.previous = before;
        struct layout *after = layout_new(sketch_workflow(&sketch), &options);
        assert_readable(after, &sketch.workflow, round);
        layout_free(before);
        layout_free(after);
        sketch_free(&sketch);
    }
}

static struct point random_point(uint64_t *seed, struct rect within)
{
    int x = within.x - 10 + (int)random_below(seed, within.width + 20);
    return (struct point){ x, within.y - 3 + (int)random_below(seed, within.height + 6) };
}

static void drag_and_place(int round)
{
    uint64_t seed = round;
    struct sketch sketch = { 0 };
    make_random(&sketch, &seed, 12);
    struct layout_options options = random_options(&seed);
    struct layout *layout = layout_new(sketch_workflow(&sketch), &options);
    struct node *node = NULL;
    for (int move = 0; move < 6; move++) {
        node = move % 2 ? node : &sketch.nodes.items[random_below(&seed, sketch.nodes.count)];
        layout_move_node(layout, node->index, random_point(&seed, layout_bounds(layout)));
        assert_readable(layout, &sketch.workflow, round);
        node->is_placed = true;
        node->column = layout_node_place(layout, node->index).x;
        node->row = layout_node_place(layout, node->index).y;
    }
    options.previous = layout;
    struct layout *placed = layout_new(&sketch.workflow, &options);
    assert_readable(placed, &sketch.workflow, round);
    VECTOR_EACH (each, &sketch.nodes) {
        struct rect box = layout_node_box(placed, each->index);
        assert_true(!each->is_placed || (box.x == each->column && box.y == each->row));
    }
    layout_free(placed);
    layout_free(layout);
    sketch_free(&sketch);
}

TEST(drawings_stay_readable_while_nodes_are_dragged_and_once_they_are_placed)
{
    /* These squeeze a box with an edge to itself between others. */
    static const int tight_rounds[] = { 287, 646, 1435 };
    for (int round = 0; round < ROUNDS; round++)
        drag_and_place(round);
    for (size_t i = 0; i < COUNT_OF(tight_rounds); i++)
        drag_and_place(tight_rounds[i]);
}

TEST(edges_too_long_to_pass_through_the_layers_are_readable_too)
{
    for (enum layout_direction direction = LAYOUT_RIGHT; direction <= LAYOUT_DOWN; direction++) {
        uint64_t seed = direction;
        struct sketch sketch = { 0 };
        for (int i = 0; i < 160; i++) {
            add_random_node(&sketch, &seed);
            sketch_edge(&sketch, MAX_OF(i - 1, 0), i);
        }
        for (int i = 0; i < 160; i++)
            add_random_edge(&sketch, &seed, 160);
        struct layout_options options = { .direction = direction, .zoom = ZOOM_DOTS };
        struct layout *layout = layout_new(sketch_workflow(&sketch), &options);
        assert_readable(layout, &sketch.workflow, direction);
        layout_free(layout);
        sketch_free(&sketch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(automatic_drawings_are_readable_at_every_zoom_and_after_edits),
        cmocka_unit_test(drawings_stay_readable_while_nodes_are_dragged_and_once_they_are_placed),
        cmocka_unit_test(edges_too_long_to_pass_through_the_layers_are_readable_too),
    };
    grid_prepare_locale();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
