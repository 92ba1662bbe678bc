#include "world.h"

#define TEST_AND_FIX(plan)                                                                         \
    "nodes: [{@test, config: {do: " plan "}, failure_text: bad}, {@fix}, {@ship}]\n"               \
    "edges: [{from: test, to: ship}, {from: test, to: fix, on: failure, max: 2},"                  \
    " {from: fix, to: test}]"

TEST(a_loop_repairs_or_gives_up)
{
    assert_run(TEST_AND_FIX("fs"), "succeeded", "test#1(in) fix#1(bad) test#2(fix1) ship#1(test2)");
    assert_run(TEST_AND_FIX("f"), "failed",
               "test#1(in) fix#1(bad) test#2(fix1) fix#2(bad) test#3(fix2)");
}

#define TWO_WITH_EXIT(plan)                                                                        \
    "nodes: [{@a}, {@b, config: {do: " plan "}}, {@z}]\n"                                          \
    "edges: [{from: a, to: b}, {from: b, to: z}, {from: b, to: a, max: 1}]"

TEST(what_follows_a_loop_waits_and_gets_each_pass)
{
    assert_run(TWO_WITH_EXIT("s"), "succeeded", "a#1(in) b#1(a1) a#2(b1) b#2(a2) z#1(b1,b2)");
}

TEST(a_failure_cuts_off_an_edge_that_fired_before)
{
    assert_run(TWO_WITH_EXIT("sf"), "failed", "a#1(in) b#1(a1) a#2(b1) b#2(a2)");
}

TEST(the_head_is_the_member_that_was_triggered)
{
    assert_run("nodes: [{@s}, {@a}, {@b}]\n"
               "edges: [{from: s, to: b}, {from: b, to: a}, {from: a, to: b, max: 1}]",
               "succeeded", "s#1(in) b#1(s1) a#1(b1) b#2(a1) a#2(b2)");
}

TEST(join_all_takes_outside_edges_first_and_back_edges_later)
{
    assert_run("nodes: [{@s}, {@t}, {@a, join: all}, {@b}]\n"
               "edges: [{from: s, to: a}, {from: t, to: a}, {from: a, to: b, max: 1},"
               " {from: b, to: a}]",
               "succeeded", "s#1(in) t#1(in) a#1(s1,t1) b#1(a1) a#2(b1)");
}

TEST(an_untriggered_loop_is_skipped_whole)
{
    assert_run("nodes: [{@s}, {@a, join: any}, {@b, join: always}]\n"
               "edges: [{from: s, to: a, when: 1 > 2}, {from: a, to: b}, {from: b, to: a}]",
               "succeeded", "s#1(in)");
    assert_run("nodes: [{@s, config: {do: f}}, {@t}, {@a}, {@b}, {@z}]\n"
               "edges: [{from: s, to: b}, {from: a, to: b}, {from: b, to: a}, {from: a, to: z},"
               " {from: t, to: z}]",
               "failed", "s#1(in) t#1(in)");
}

TEST(an_inner_loop_runs_to_its_end_in_each_pass)
{
    assert_run("nodes: [{@a}, {@b}, {@c}]\nedges: [{from: a, to: b}, {from: b, to: b,"
               " when: nodes.b.visits % 2 == 1}, {from: b, to: c, when: else},"
               " {from: c, to: a, max: 1}]",
               "succeeded", "a#1(in) b#1(a1) b#2(b1) c#1(b2) a#2(c1) b#3(a2) b#4(b3) c#2(b4)");
}

TEST(a_break_lets_its_depth_finish)
{
    assert_run("nodes: [{@a}, {@b}, {@c}, {@d}, {@z}]\n"
               "edges: [{from: a, to: b}, {from: a, to: c}, {from: b, to: z, break: true},"
               " {from: b, to: a}, {from: c, to: d}, {from: d, to: a}]",
               "succeeded", "a#1(in) b#1(a1) c#1(a1) z#1(b1)");
}

#define ENDLESS                                                                                    \
    "max_passes: 2\nnodes: [{@a}, {@b}, {@z}]\n"                                                   \
    "edges: [{from: a, to: b}, {from: b, to: a}, {from: b, to: z}]"

TEST(going_past_max_passes)
{
    struct world world = { 0 };
    world_run(&world, ENDLESS);
    assert_world(&world, "failed", "a#1(in) b#1(a1) a#2(b1) b#2(a2)");
    assert_contains(world_error(&world), "max_passes (2)");
    world_close(&world);
    assert_run("on_max_passes: continue\n" ENDLESS, "succeeded",
               "a#1(in) b#1(a1) a#2(b1) b#2(a2) z#1(b1,b2)");
    assert_run("max_visits: 3\n" ENDLESS, "failed", "a#1(in) b#1(a1) a#2(b1)");
}

TEST(lockstep_finishes_each_depth_first)
{
    assert_run("lockstep: true\nnodes: [{@a, gate: hold}, {@b}, {@c}]\nedges: [{from: b, to: c}]",
               "waiting", "b#1(in)");
}

TEST(long_and_wide_graphs_need_no_stack)
{
    struct buffer yaml = { 0 };
    buffer_add_text(&yaml, "nodes:\n");
    for (int i = 0; i < 5000; i++)
        buffer_format(&yaml, "- {@n%d, save: k%d}\n", i, i);
    buffer_add_text(&yaml, "- {@z}\nedges:\n- {from: n4999, to: n0, max: 1}\n");
    for (int i = 1; i < 5000; i++)
        buffer_format(&yaml, "- {from: n%d, to: n%d}\n- {from: n%d, to: z}\n", i - 1, i, i);
    struct world world = { 0 };
    world_run(&world, buffer_text(&yaml));
    assert_int_equal(world.started.count, 10001);
    assert_string_equal(world_output(&world), "z1");
    world_close(&world);
    buffer_free(&yaml);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_repairs_or_gives_up),
        cmocka_unit_test(what_follows_a_loop_waits_and_gets_each_pass),
        cmocka_unit_test(a_failure_cuts_off_an_edge_that_fired_before),
        cmocka_unit_test(the_head_is_the_member_that_was_triggered),
        cmocka_unit_test(join_all_takes_outside_edges_first_and_back_edges_later),
        cmocka_unit_test(an_untriggered_loop_is_skipped_whole),
        cmocka_unit_test(an_inner_loop_runs_to_its_end_in_each_pass),
        cmocka_unit_test(a_break_lets_its_depth_finish),
        cmocka_unit_test(going_past_max_passes),
        cmocka_unit_test(lockstep_finishes_each_depth_first),
        cmocka_unit_test(long_and_wide_graphs_need_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
