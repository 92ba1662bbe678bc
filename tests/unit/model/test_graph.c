#include "../sched/world.h"
#include "weir/model/graph.h"

#define NODE_COUNT 150

static void mark_downstream(const struct node *node, bool *reached)
{
    for (size_t i = 0; i < node->out.count; i++) {
        const struct node *next = node->out.items[i]->to;
        if (!reached[next->index]) {
            reached[next->index] = true;
            mark_downstream(next, reached);
        }
    }
}

static struct workflow *random_workflow(uint64_t seed)
{
    struct buffer yaml = { 0 };
    buffer_add_text(&yaml, "nodes:\n");
    for (int i = 0; i < NODE_COUNT; i++)
        buffer_format(&yaml, "- {@n%d}\n", i);
    buffer_add_text(&yaml, "edges:\n");
    for (int from = 0; from < NODE_COUNT; from++)
        for (int to = 0; to < NODE_COUNT; to++)
            if (random_below(&seed, to > from ? 50 : 900) == 0)
                buffer_format(&yaml, "- {from: n%d, to: n%d}\n", from, to);
    struct workflow *workflow = world_load(buffer_text(&yaml));
    buffer_free(&yaml);
    return workflow;
}

TEST(upstream_agrees_with_a_plain_search)
{
    for (uint64_t seed = 1; seed <= 10; seed++) {
        struct workflow *workflow = random_workflow(seed);
        struct graph *graph = graph_new(workflow);
        for (size_t from = 0; from < NODE_COUNT; from++) {
            bool reached[NODE_COUNT] = { 0 };
            mark_downstream(&workflow->nodes[from], reached);
            for (size_t to = 0; to < NODE_COUNT; to++)
                assert_int_equal(
                    graph_is_upstream(graph, &workflow->nodes[from], &workflow->nodes[to]),
                    reached[to]);
        }
        graph_free(graph);
        workflow_free(workflow);
    }
}

TEST(loops_are_one_part_and_know_what_closes_them)
{
    struct workflow *workflow =
        world_load("nodes: [{@s}, {@c}, {@b}, {@a}, {@z}]\n"
                   "edges: [{from: s, to: a}, {from: a, to: b}, {from: b, to: c}, {from: c, to: b},"
                   " {from: c, to: a}, {from: c, to: z}]");
    struct graph *graph = graph_new(workflow);
    assert_int_equal(graph_top(graph)->part_count, 3);
    assert_int_equal(graph_part_of(graph, workflow_find_node(workflow, "z"))->depth, 2);
    for (size_t i = 0; i < workflow->edge_count; i++)
        assert_int_equal(graph_closes_loop(graph, &workflow->edges[i]), i == 3 || i == 4);
    assert_false(graph_can_be_head(graph, workflow_find_node(workflow, "c")));
    assert_null(graph_find_too_deep(graph));
    graph_free(graph);
    workflow_free(workflow);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(upstream_agrees_with_a_plain_search),
        cmocka_unit_test(loops_are_one_part_and_know_what_closes_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
