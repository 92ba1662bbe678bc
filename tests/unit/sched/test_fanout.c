/* each, dynamic edges and subgraphs. */
#include "world.h"

TEST(results_keep_the_order_of_the_items)
{
    struct world world = { .seed = 7 };
    world_run(&world, "nodes: [{@a, each: '[5, 6, 7, 8, 9]', parallel: 3, save: all,"
                      " config: {say: '{{ index }}:{{ item }}'}}]");
    assert_string_equal(world_state(&world), "{\"all\":[\"0:5\",\"1:6\",\"2:7\",\"3:8\",\"4:9\"]}");
    assert_int_equal(world.most_running, 3);
    world_close(&world);
}

TEST(no_item_starts_after_max_failures)
{
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, each: \"['x', 'p', 'x', 'q']\", max_failures: 2, retry: 2,"
                      " config: {bad_item: x}}]");
    assert_world(&world, "failed", "a#1[0](in) a#1[0](in) a#1[1](in) a#1[2](in) a#1[2](in)");
    assert_contains(world_error(&world),
                    "2 of 4 items did not succeed; the first is item 0: broken");
    world_close(&world);
}

TEST(many_items_are_spread_over_steps)
{
    struct buffer yaml = { 0 };
    buffer_add_text(&yaml, "nodes: [{@a, parallel: 9000, each: '[0");
    for (int i = 1; i < 5000; i++)
        buffer_format(&yaml, ",%d", i);
    buffer_add_text(&yaml, "]'}]");
    struct world world = { .jobs = 9000 };
    world_open(&world, buffer_text(&yaml));
    world_step(&world);
    assert_in_range(world.started.count, 1, 4999);
    world_settle(&world);
    assert_int_equal(world.started.count, 5000);
    assert_int_equal(sched_status(world.sched), RUN_SUCCEEDED);
    world_close(&world);
    buffer_free(&yaml);
}

TEST(each_needs_a_list)
{
    assert_run("nodes: [{@a, each: '[]'}, {@b}]\nedges: [{from: a, to: b}]", "succeeded",
               "b#1([])");
    assert_run("nodes: [{@a, each: '3'}]", "failed", "");
}

TEST(each_item_of_a_subgraph_has_its_own_state)
{
    struct world world = { .seed = 3 };
    world_run(&world, "nodes: [{id: s, type: subgraph, each: '[1, 2]', parallel: 2, config:"
                      " {inputs: {n: '{{ item }}'}, workflow: {inputs: {n: number}, nodes:"
                      " [{@x, config: {say: '{{ inputs.n * 2 }}'}, save: k},"
                      " {@y, config: {say: 'k{{ state.k }}'}}], edges: [{from: x, to: y}]}}}]");
    assert_string_equal(world_output(&world), "[\"k2\",\"k4\"]");
    assert_string_equal(world_state(&world), "{}");
    world_close(&world);
}

TEST(a_rejection_inside_a_subgraph_is_the_nodes)
{
    assert_run("nodes: [{id: s, type: subgraph, config: {workflow: {nodes: [{@x, gate: 'no'}]}}},"
               " {@z}]\nedges: [{from: s, to: z, on: rejected}]",
               "rejected", "z#1(note)");
}

#define DYNAMIC(text, settings)                                                                    \
    "nodes: [{@a, config: {say: '" text "'}}, {@b}, {@w, config: {say: 'w{{ index }}'}}, {@z}]\n"  \
    "edges: [{from: a, to: w, dynamic: " settings "}, {from: b, to: w}, {from: w, to: z}]"
#define BY_DIGIT "split: {type: regex, config: {pattern: '\\d'}}"

TEST(a_map_runs_on_each_unit)
{
    assert_run(DYNAMIC("1 2", "{type: map, " BY_DIGIT "}"), "succeeded",
               "a#1(in) b#1(in) w#1[0](b1,1) w#1[1](b1,2) z#1(w0,w1)");
    assert_run(DYNAMIC("{\"k\": [true, {\"a\":1}]}",
                       "{type: map, split: {type: json_path, config: {json_path: k}}}"),
               "succeeded", "a#1(in) b#1(in) w#1[0](b1,True) w#1[1](b1,{\"a\": 1}) z#1(w0,w1)");
}

TEST(a_tree_reduces_level_by_level)
{
    assert_run(DYNAMIC("1 2 3", "{type: tree, config: {group_size: 2}, " BY_DIGIT "}"), "succeeded",
               "a#1(in) b#1(in) w#1[0](b1,1,2) w#1[1](b1,3) w#1[2](w0,w1) z#1(w2)");
    assert_run(DYNAMIC("1", "{type: tree, " BY_DIGIT "}"), "succeeded", "a#1(in) b#1(in) z#1(1)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_keep_the_order_of_the_items),
        cmocka_unit_test(no_item_starts_after_max_failures),
        cmocka_unit_test(many_items_are_spread_over_steps),
        cmocka_unit_test(each_needs_a_list),
        cmocka_unit_test(each_item_of_a_subgraph_has_its_own_state),
        cmocka_unit_test(a_rejection_inside_a_subgraph_is_the_nodes),
        cmocka_unit_test(a_map_runs_on_each_unit),
        cmocka_unit_test(a_tree_reduces_level_by_level),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
