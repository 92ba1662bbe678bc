#include "world.h"

static void assert_state(const char *yaml, const char *status, const char *expected)
{
    struct world world = { 0 };
    world_run(&world, yaml);
    assert_string_equal(run_status_name(sched_status(world.sched)), status);
    assert_string_equal(world_state(&world), expected);
    world_close(&world);
}

TEST(keys_are_replaced_and_extensions_merged)
{
    assert_state(
        "state: {a: {x: 1}, extensions: {old: 1}}\n"
        "nodes: [{@n, config: {returns: {a: {y: 2}, extensions: {new: 2}}}, save: b.c}]\n"
        "edges: [{from: n, to: __end__, set: {a.z: state.a.y + 1}}]",
        "succeeded",
        "{\"a\":{\"y\":2,\"z\":3},\"extensions\":{\"old\":1,\"new\":2},\"b\":{\"c\":\"n1\"}}");
}

TEST(only_what_changed_is_recorded)
{
    struct world world = { 0 };
    world_run(&world, "state: {big: text}\nnodes: [{@n, config: {returns: {big: text, n: 1}}}]");
    const struct json *changes =
        json_get(world_last(&world, RECORD_STATE_CHANGED)->detail, "changes");
    assert_int_equal(json_count(changes), 1);
    world_close(&world);
}

TEST(unordered_writers_must_agree)
{
    for (uint64_t seed = 1; seed < 6; seed++) {
        struct world world = { .seed = seed };
        world_run(&world, "state: {k: 0}\nnodes: [{@a, config: {returns: {k: 0}}},"
                          " {@b, config: {returns: {k: 1}}, allow_failure: true}]");
        assert_contains(world_error(&world), "\"a\" and \"b\" write different values to state.k");
        world_close(&world);
    }
    assert_state("nodes: [{@a, config: {returns: {k: 1}}, save: m.a},"
                 " {@b, config: {returns: {k: 1}}, save: m.b}, {@c, save: k}]\n"
                 "edges: [{from: a, to: c}, {from: b, to: c}]",
                 "succeeded", "{\"k\":\"c1\",\"m\":{\"a\":\"a1\",\"b\":\"b1\"}}");
}

TEST(a_subgraph_writes_as_its_node)
{
    assert_state("nodes: [{@a, save: k}, {id: s, type: subgraph, config: {workflow:"
                 " {nodes: [{@b, save: k}]}}}]\nedges: [{from: a, to: s}]",
                 "succeeded", "{\"k\":\"b1\"}");
    assert_state("nodes: [{@a, save: k}, {id: s, type: subgraph, config: {workflow:"
                 " {nodes: [{@b, save: k}]}}}]",
                 "failed", "{\"k\":\"a1\"}");
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, save: k}, {id: s, type: subgraph, config: {workflow:"
                      " {nodes: [{@b, save: k}]}}}]");
    assert_contains(world_error(&world), "\"a\" and \"s/b\" write different values");
    world_close(&world);
}

#define TYPED "state_keys: {n: integer, tags: list of string, why: string?, mood: [good, bad]}\n"

TEST(declared_keys_have_types)
{
    assert_state(TYPED "nodes: [{@a, config: {returns: {n: '3', why: null, other: 1}}}]",
                 "succeeded", "{\"n\":3,\"why\":null,\"extensions\":{\"other\":1}}");
    assert_state(TYPED "nodes: [{@a, config: {returns: {n: 1, tags: [1]}}}]", "failed", "{}");
    assert_state(TYPED "nodes: [{@a, config: {returns: {mood: odd}}}]", "failed", "{}");
}

#define PARSED(text) TYPED "nodes: [{@a, config: {say: '" text "'}, parse_output: [n, why, x]}]"

TEST(output_is_parsed_whole_or_not_at_all)
{
    assert_state(PARSED("so <output>{\"n\": 2, \"why\": null, \"x\": 1}</output>"), "succeeded",
                 "{\"n\":2,\"extensions\":{\"x\":1}}");
    assert_state(PARSED("{\"n\": 2, \"tags\": []}"), "succeeded", "{}");
    assert_state(PARSED("{\"n\": \"many\"}"), "succeeded", "{}");
}

TEST(assignments_at_the_start_and_after_a_failure)
{
    assert_state("set_on_start: {id: run.id}\nset_on_failure: {why: node ~ ' ' ~ error}\n"
                 "nodes: [{@a, config: {do: f}, set: {seen: changes}}]",
                 "failed", "{\"id\":\"r1\",\"why\":\"a broken\",\"seen\":{\"why\":\"a broken\"}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keys_are_replaced_and_extensions_merged),
        cmocka_unit_test(only_what_changed_is_recorded),
        cmocka_unit_test(unordered_writers_must_agree),
        cmocka_unit_test(a_subgraph_writes_as_its_node),
        cmocka_unit_test(declared_keys_have_types),
        cmocka_unit_test(output_is_parsed_whole_or_not_at_all),
        cmocka_unit_test(assignments_at_the_start_and_after_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
