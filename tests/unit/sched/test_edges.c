/* Conditions, joins, failures and the verdict. */
#include "world.h"

TEST(messages_come_by_depth_then_place)
{
    assert_run("nodes: [{@z}, {@late}, {@b}, {@a}, {@root}]\n"
               "edges: [{from: root, to: a}, {from: root, to: b}, {from: a, to: late},"
               " {from: late, to: z}, {from: a, to: z}, {from: b, to: z}, {from: root, to: z}]",
               "succeeded", "root#1(in) a#1(root1) b#1(root1) late#1(a1) z#1(root1,b1,a1,late1)");
}

TEST(a_start_node_waits_for_its_edges)
{
    assert_run("start: [a, b]\nnodes: [{@b}, {@a}, {@idle}]\nedges: [{from: a, to: b}]",
               "succeeded", "a#1(in) b#1(in,a1)");
}

TEST(a_condition_is_recorded_with_its_operands)
{
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, config: {say: '{\"mb\": 142}'}}, {@b}]\n"
                      "edges: [{from: a, to: b, when: data.mb < 100}]");
    assert_world(&world, "succeeded", "a#1(in)");
    const struct record *decision = world_last(&world, RECORD_EDGE_DECIDED);
    assert_int_equal(decision->status, EDGE_FALSE);
    assert_int_equal(json_integer(json_get_path(decision->detail, "operands.0.value"), 0), 142);
    assert_string_equal(world_output(&world), "{\"mb\": 142}");
    world_close(&world);
}

TEST(else_and_route_first)
{
    assert_run(
        "nodes: [{@a}, {@b}, {@c}, {@d}]\n"
        "edges: [{from: a, to: b}, {from: a, to: c, when: 1 > 2}, {from: a, to: d, when: else}]",
        "succeeded", "a#1(in) b#1(a1) d#1(a1)");
    assert_run("nodes: [{@a}, {@b}, {@c}]\n"
               "edges: [{from: a, to: b, when: 1 < 2}, {from: a, to: c, when: else}]",
               "succeeded", "a#1(in) b#1(a1)");
    assert_run("nodes: [{@a, route: first}, {@b}]\n"
               "edges: [{from: a, to: __end__}, {from: a, to: b}]",
               "succeeded", "a#1(in)");
}

TEST(edges_are_tried_for_each_message)
{
    assert_run("nodes: [{@a, config: {do: m}}, {@b}, {@c}]\n"
               "edges: [{from: a, to: b, when: output == 'extra'}, {from: a, to: c}]",
               "succeeded", "a#1(in) b#1(extra) c#1(extra,a1)");
    assert_run("nodes: [{@a, config: {do: n}}, {@b}]\nedges: [{from: a, to: b}]", "succeeded",
               "a#1(in)");
}

#define JOINED(join)                                                                               \
    "nodes: [{@a}, {@b}, {@z, join: " join "}]\n"                                                  \
    "edges: [{from: a, to: z}, {from: b, to: z, when: 1 > 2}]"

TEST(joins)
{
    assert_run(JOINED("any"), "succeeded", "a#1(in) b#1(in) z#1(a1)");
    assert_run(JOINED("all"), "succeeded", "a#1(in) b#1(in)");
    assert_run("nodes: [{@a, config: {do: f}}, {@z, join: always}, {@y}]\n"
               "edges: [{from: a, to: z}, {from: z, to: y}]",
               "failed", "a#1(in) z#1() y#1(z1)");
}

TEST(a_handled_failure_still_never_deploys)
{
    assert_run("nodes: [{@lint}, {@test, config: {do: f}}, {@tell}, {@pack}, {@deploy}]\n"
               "edges: [{from: lint, to: deploy}, {from: test, to: pack}, {from: pack, to: deploy},"
               " {from: test, to: tell, on: failure}]",
               "failed", "lint#1(in) test#1(in) tell#1(test failed: broken)");
}

TEST(a_failure_edge_lifts_only_its_own_cut_off)
{
    assert_run("nodes: [{@a, config: {do: f}}, {@mend}, {@z}]\n"
               "edges: [{from: a, to: z}, {from: a, to: mend, on: failure}, {from: mend, to: z}]",
               "failed", "a#1(in) mend#1(a failed: broken) z#1(mend1)");
    assert_run("nodes: [{@a, config: {do: f}}, {@b, config: {do: f}}, {@z}]\n"
               "edges: [{from: a, to: z, on: failure}, {from: b, to: z}]",
               "failed", "a#1(in) b#1(in)");
}

TEST(an_allowed_failure_goes_on_as_output)
{
    assert_run("nodes: [{@a, config: {do: f}, allow_failure: true}, {@b}]\n"
               "edges: [{from: a, to: b, when: exit_code == 1}]",
               "succeeded", "a#1(in) b#1(a failed: broken)");
    assert_run("nodes: [{@a, config: {do: f}, allow_failure: true, failure_text: '{{ error }}!'},"
               " {@b}, {@c}]\nedges: [{from: a, to: b}, {from: a, to: c, on: failure}]",
               "succeeded", "a#1(in) c#1(broken!)");
}

TEST(an_expression_error_fails_the_visit_and_voids_its_edges)
{
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, allow_failure: true}, {@b}, {@c}]\n"
                      "edges: [{from: a, to: b}, {from: a, to: c, when: state.size > 1}]");
    assert_world(&world, "failed", "a#1(in)");
    assert_contains(world_error(&world), "size");
    world_close(&world);
}

TEST(retries_wait_longer_each_time)
{
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, config: {bad_attempts: 3},"
                      " retry: {attempts: 4, delay: 1s, backoff: 2}}]");
    assert_world(&world, "succeeded", "a#1(in) a#1(in) a#1(in) a#1(in)");
    assert_int_equal(world.now_ms, 1000 + 1000 + 2000 + 4000);
    world_close(&world);
    assert_run("nodes: [{@a, fail_when: output == 'a1', retry: 2}]", "failed", "a#1(in) a#1(in)");
}

TEST(the_verdict_and_the_output)
{
    struct world world = { 0 };
    world_run(&world, "end: [never, a]\nfinally: [f, g]\nsucceed_when: nodes.a.output == 'x'\n"
                      "nodes: [{@g}, {@f, config: {say: '{{ run.status }}'}, save: seen}, {@a},"
                      " {@never}]\nedges: [{from: a, to: never, when: 1 > 2}]");
    assert_world(&world, "failed", "a#1(in) f#1() g#1()");
    assert_string_equal(world_output(&world), "a1");
    assert_string_equal(world_state(&world), "{\"seen\":\"failed\"}");
    world_close(&world);
    assert_run("finally: [f, g]\nnodes: [{@a}, {@f, config: {do: f}}, {@g}]", "failed",
               "a#1(in) f#1() g#1()");
}

TEST(a_vote_ignores_blanks_and_a_tie_goes_to_the_first)
{
    struct world world = { 0 };
    world_run(&world, "result: vote\nnodes: [{@a, config: {say: ' '}}, {@b, config: {say: ' '}},"
                      " {@c, config: {say: x}}, {@d, config: {say: y}}]");
    assert_string_equal(world_output(&world), "x");
    world_close(&world);
}

TEST(jobs_caps_the_tasks_but_not_the_waiting)
{
    struct world world = { .jobs = 2 };
    world_run(&world, "nodes: [{@g, gate: hold}, {@a}, {@b}, {@c}, {@d}, {@e}]");
    assert_world(&world, "waiting", "a#1(in) b#1(in) c#1(in) d#1(in) e#1(in)");
    assert_int_equal(world.most_running, 2);
    world_close(&world);
    world_run(&world, "jobs: 1\nnodes: [{@a}, {@b}, {@c}]");
    assert_world(&world, "succeeded", "a#1(in) b#1(in) c#1(in)");
    assert_int_equal(world.most_running, 1);
    world_close(&world);
}

TEST(edge_flags_and_context_windows)
{
    assert_run("nodes: [{@a}, {@b}, {@c}, {@d}, {@z}]\n"
               "edges: [{from: a, to: z, keep_message: true}, {from: b, to: z, trigger: false},"
               " {from: c, to: z, clear_context: true}, {from: d, to: z, carry_data: false}]",
               "succeeded", "a#1(in) b#1(in) c#1(in) d#1(in) z#1(a1,c1)");
    assert_run("nodes: [{@a, context_window: 2}, {@b}]\n"
               "edges: [{from: a, to: b, max: 3}, {from: b, to: a}]",
               "succeeded",
               "a#1(in) b#1(a1) a#2(in,a1,b1) b#2(a2) a#3(a1,b1,a2,b2) b#3(a3) a#4(a2,b2,a3,b3)");
}

TEST(processors_change_or_drop_a_message)
{
    assert_run("nodes: [{@a, config: {say: x1 y2}}, {@b}, {@c}, {@d}]\nedges:\n"
               "- {from: a, to: b, process: {type: regex_extract,"
               " config: {pattern: 'y(?P<n>\\d)', group: n, template: '<{match}>'}}}\n"
               "- {from: a, to: c, process: {type: regex_extract,"
               " config: {pattern: z, on_no_match: drop}}}\n"
               "- {from: a, to: d, process: {type: function, config: {name: uppercase_payload}}}",
               "succeeded", "a#1(in) b#1(<2>) d#1(X1 Y2)");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_come_by_depth_then_place),
        cmocka_unit_test(a_start_node_waits_for_its_edges),
        cmocka_unit_test(a_condition_is_recorded_with_its_operands),
        cmocka_unit_test(else_and_route_first),
        cmocka_unit_test(edges_are_tried_for_each_message),
        cmocka_unit_test(joins),
        cmocka_unit_test(a_handled_failure_still_never_deploys),
        cmocka_unit_test(a_failure_edge_lifts_only_its_own_cut_off),
        cmocka_unit_test(an_allowed_failure_goes_on_as_output),
        cmocka_unit_test(an_expression_error_fails_the_visit_and_voids_its_edges),
        cmocka_unit_test(retries_wait_longer_each_time),
        cmocka_unit_test(the_verdict_and_the_output),
        cmocka_unit_test(a_vote_ignores_blanks_and_a_tie_goes_to_the_first),
        cmocka_unit_test(jobs_caps_the_tasks_but_not_the_waiting),
        cmocka_unit_test(edge_flags_and_context_windows),
        cmocka_unit_test(processors_change_or_drop_a_message),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
