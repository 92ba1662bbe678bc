#include "sketch.h"

static void sketch_chain(struct sketch *sketch, int count)
{
    for (int i = 0; i < count; i++) {
        sketch_node(sketch, arena_format(&sketch->arena, "n%d", i));
        if (i)
            sketch_edge(sketch, i - 1, i);
    }
}

static struct layout *lay_out(struct sketch *sketch, struct layout_options options)
{
    return layout_new(sketch_workflow(sketch), &options);
}

static void assert_drawing(struct sketch *sketch, struct layout_options options,
                           const char *expected)
{
    struct layout *layout = lay_out(sketch, options);
    char *drawing = drawing_of(layout, NULL);
    assert_string_equal(drawing, expected);
    free(drawing);
    layout_free(layout);
    sketch_free(sketch);
}

TEST(a_failure_loop_a_gate_and_a_join_show_at_a_glance)
{
    static const struct gate gate;
    struct sketch sketch = { 0 };
    sketch_node(&sketch, "test");
    sketch_node(&sketch, "fix");
    struct node *ship = sketch_node(&sketch, "ship");
    ship->gate = &gate;
    ship->join = JOIN_ALWAYS;
    sketch_edge(&sketch, 0, 2)->when_text = "data.ok";
    *sketch_edge(&sketch, 0, 1) =
        (struct edge){ .index = 1, .on = EDGE_ON_FAILURE, .max = 3, .trigger = true };
    sketch_edge(&sketch, 1, 0);
    sketch_edge(&sketch, 2, -1);
    assert_drawing(&sketch, (struct layout_options){ 0 },
                   "╭─ test ─────╮                ╭─ ◆ ship ── always ──╮\n"
                   "│ shell      ├── data.ok ────▶│ shell               ├───▶(end)\n"
                   "│            │                ╰─────────────────────╯\n"
                   "│            │                ╭─ fix ───────────────╮\n"
                   "│            ├╌╌ failure ×3 ╌▶│ shell               │\n"
                   "│            │◀───── ↺ ───────┤                     │\n"
                   "╰────────────╯                ╰─────────────────────╯\n");
}

TEST(a_long_chain_wraps_to_fit_the_view)
{
    struct sketch sketch = { 0 };
    sketch_chain(&sketch, 3);
    assert_drawing(&sketch, (struct layout_options){ .view_width = 40, .view_height = 8 },
                   "╭─ n0 ───────╮    ╭─ n1 ───────╮\n"
                   "│ shell      ├───▶│ shell      ├──╮\n"
                   "╰────────────╯    ╰────────────╯  │\n"
                   "╭─────────────────────────────────╯\n"
                   "│  ╭─ n2 ───────╮\n"
                   "╰─▶│ shell      │\n"
                   "   ╰────────────╯\n");
}

TEST(a_narrow_view_gets_a_drawing_that_flows_down)
{
    struct sketch sketch = { 0 };
    sketch_chain(&sketch, 2);
    assert_drawing(&sketch, (struct layout_options){ .view_width = 20, .view_height = 30 },
                   "╭─ n0 ───────╮\n"
                   "│ shell      │\n"
                   "╰──┬─────────╯\n"
                   "   │\n"
                   "   ▼\n"
                   "╭─ n1 ───────╮\n"
                   "│ shell      │\n"
                   "╰────────────╯\n");
}

TEST(crossings_that_the_file_order_would_cause_are_removed)
{
    struct sketch sketch = { 0 };
    const char *ids[] = { "a", "b", "c", "x", "y" };
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        sketch_node(&sketch, ids[i]);
    sketch_edge(&sketch, 0, 3);
    sketch_edge(&sketch, 1, 4);
    sketch_edge(&sketch, 2, 3);
    assert_drawing(&sketch, (struct layout_options){ .zoom = ZOOM_NAMES },
                   "[ a ]─┬─▶[ x ]\n"
                   "[ c ]─╯\n"
                   "[ b ]───▶[ y ]\n");
}

static void sketch_tangle(struct sketch *sketch, uint64_t seed, int count)
{
    for (int i = 0; i < count; i++)
        sketch_node(sketch, arena_format(&sketch->arena, "n%d", i));
    for (int i = 1; i < count * 3 / 2; i++) {
        int to = i < count ? i : 1 + (int)random_below(&seed, count - 1);
        sketch_edge(sketch, (int)random_below(&seed, to), to);
    }
}

TEST(laying_out_again_changes_nothing_and_a_new_node_reorders_nothing)
{
    for (uint64_t seed = 0; seed < 40; seed++) {
        struct sketch sketch = { 0 };
        sketch_tangle(&sketch, seed, 16);
        struct layout *first =
            lay_out(&sketch, (struct layout_options){ .direction = LAYOUT_DOWN });
        struct layout_options calm = { .direction = LAYOUT_DOWN, .previous = first };
        struct layout *again = lay_out(&sketch, calm);
        sketch_node(&sketch, "new");
        sketch_edge(&sketch, 15, 16);
        struct layout *edited = lay_out(&sketch, calm);
        for (size_t a = 0; a < 16; a++) {
            struct rect was = layout_node_box(first, a), is = layout_node_box(again, a);
            assert_memory_equal(&was, &is, sizeof was);
            for (size_t b = 0; b < 16; b++) {
                struct rect other = layout_node_box(first, b);
                if (other.y == was.y && other.x > was.x)
                    assert_true(layout_node_box(edited, b).x > layout_node_box(edited, a).x);
            }
        }
        layout_free(first);
        layout_free(again);
        layout_free(edited);
        sketch_free(&sketch);
    }
}

TEST(edges_spring_back_when_a_dragged_node_has_passed)
{
    struct sketch sketch = { 0 };
    sketch_tangle(&sketch, 1, 12);
    struct layout *layout = lay_out(&sketch, (struct layout_options){ 0 });
    char *before = drawing_of(layout, NULL);
    struct rect box = layout_node_box(layout, 3);
    for (int step = 20; step >= 0; step--)
        layout_move_node(layout, 3, (struct point){ box.x + 3 * step, box.y + step });
    char *after = drawing_of(layout, NULL);
    assert_string_equal(after, before);
    free(before);
    free(after);
    layout_free(layout);
    sketch_free(&sketch);
}

TEST(nodes_placed_on_one_spot_or_absurdly_far_do_not_overlap)
{
    struct sketch sketch = { 0 };
    sketch_chain(&sketch, 40);
    VECTOR_EACH (node, &sketch.nodes)
        node->is_placed = true;
    sketch.nodes.items[39].column = INT32_MAX;
    sketch.nodes.items[39].row = INT32_MIN;
    struct layout *layout = lay_out(&sketch, (struct layout_options){ 0 });
    for (size_t a = 0; a < 40; a++)
        for (size_t b = 0; b < a; b++)
            assert_false(rect_overlaps(layout_node_box(layout, a), layout_node_box(layout, b)));
    layout_free(layout);
    sketch_free(&sketch);
}

TEST(hits_and_arrow_keys_find_what_is_drawn)
{
    struct sketch sketch = { 0 };
    sketch_chain(&sketch, 3);
    struct layout *layout =
        lay_out(&sketch, (struct layout_options){ .view_width = 40, .view_height = 8 });
    assert_int_equal(layout_hit(layout, (struct point){ 20, 1 }).type, HIT_NODE);
    assert_int_equal(layout_hit(layout, (struct point){ 18, 1 }).type, HIT_NODE_BORDER);
    assert_int_equal(layout_hit(layout, (struct point){ 15, 0 }).type, HIT_NOTHING);
    struct hit wrapped = layout_hit(layout, (struct point){ 10, 3 });
    assert_true(wrapped.type == HIT_EDGE && wrapped.index == 1);
    assert_int_equal(layout_nearest_node(layout, 0, SIDE_RIGHT), 1);
    assert_int_equal(layout_nearest_node(layout, 1, SIDE_RIGHT), 2);
    assert_int_equal(layout_nearest_node(layout, 2, SIDE_LEFT), 1);
    assert_int_equal(layout_nearest_node(layout, 0, SIDE_DOWN), 2);
    assert_int_equal(layout_nearest_node(layout, 0, SIDE_UP), 0);
    layout_free(layout);
    sketch_free(&sketch);
}

TEST(any_window_on_a_drawing_shows_the_same_cells_as_the_whole)
{
    struct sketch sketch = { 0 };
    struct grid whole = { 0 }, part = { 0 };
    uint64_t seed = 7;
    sketch_tangle(&sketch, seed, 30);
    struct layout *layout = lay_out(&sketch, (struct layout_options){ 0 });
    paint_whole(&whole, layout, NULL);
    for (int round = 0; round < 200; round++) {
        struct point at = { (int)random_below(&seed, whole.width - 9),
                            (int)random_below(&seed, whole.height - 3) };
        grid_reset(&part, 9, 3);
        paint_graph(grid_area(&part), layout, at, NULL);
        for (int y = 0; y < 3; y++)
            assert_memory_equal(grid_cell(&part, 0, y), grid_cell(&whole, at.x, at.y + y),
                                9 * sizeof(struct cell));
    }
    grid_free(&whole);
    grid_free(&part);
    layout_free(layout);
    sketch_free(&sketch);
}

/* Without lanes this graph would need millions of vertices. */
TEST(long_edges_cost_no_more_than_short_ones)
{
    struct sketch sketch = { 0 };
    size_t point_count = 0;
    sketch_chain(&sketch, 4000);
    for (int i = 0; i < 2000; i++)
        sketch_edge(&sketch, i, 3999 - i);
    struct layout *layout = lay_out(&sketch, (struct layout_options){ .direction = LAYOUT_RIGHT });
    for (size_t i = 0; i < sketch.edges.count; i++)
        point_count += layout_edge_route(layout, i).count;
    assert_in_range(point_count, 2 * sketch.edges.count, 8 * sketch.edges.count);
    layout_free(layout);
    sketch_free(&sketch);
}

TEST(a_large_drawing_is_not_mostly_empty)
{
    uint64_t seed = 1;
    struct sketch sketch = { 0 };
    for (int i = 0; i < 1000; i++)
        sketch_node(&sketch, arena_format(&sketch.arena, "n%d", i));
    for (int i = 0; i < 1500; i++) {
        int to = 30 + i % 970;
        sketch_edge(&sketch, to - 1 - (int)random_below(&seed, 30), to);
    }
    struct layout *layout = lay_out(&sketch, (struct layout_options){ .direction = LAYOUT_RIGHT });
    assert_in_range(layout_bounds(layout).height, 30, 200);
    layout_free(layout);
    sketch_free(&sketch);
}

TEST(an_empty_workflow_has_an_empty_drawing)
{
    assert_drawing(&(struct sketch){ 0 }, (struct layout_options){ 0 }, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_failure_loop_a_gate_and_a_join_show_at_a_glance),
        cmocka_unit_test(a_long_chain_wraps_to_fit_the_view),
        cmocka_unit_test(a_narrow_view_gets_a_drawing_that_flows_down),
        cmocka_unit_test(crossings_that_the_file_order_would_cause_are_removed),
        cmocka_unit_test(laying_out_again_changes_nothing_and_a_new_node_reorders_nothing),
        cmocka_unit_test(edges_spring_back_when_a_dragged_node_has_passed),
        cmocka_unit_test(nodes_placed_on_one_spot_or_absurdly_far_do_not_overlap),
        cmocka_unit_test(hits_and_arrow_keys_find_what_is_drawn),
        cmocka_unit_test(any_window_on_a_drawing_shows_the_same_cells_as_the_whole),
        cmocka_unit_test(long_edges_cost_no_more_than_short_ones),
        cmocka_unit_test(a_large_drawing_is_not_mostly_empty),
        cmocka_unit_test(an_empty_workflow_has_an_empty_drawing),

    };
    grid_prepare_locale();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
