/* Gates, questions, pause, cancel, budgets, resume and rerun. */
#include "world.h"

#define NAMES(...) ((const char *const[]){ __VA_ARGS__, NULL })

static void world_decide(struct world *world, int32_t prompt, enum prompt_outcome outcome)
{
    world_send(world, (struct event){
                          .type = EVENT_PROMPT_DECIDED, .prompt = prompt, .outcome = outcome });
    world_settle(world);
}

TEST(a_gate_holds_its_branch_alone_and_survives_a_death)
{
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, gate: 'hold {{ input }}'}, {@b}]");
    assert_world(&world, "waiting", "b#1(in)");
    assert_string_equal(json_get_text(world_last(&world, RECORD_PROMPT_OPENED)->detail, "text"),
                        "hold in");
    world_crash(&world);
    world_decide(&world, 1, PROMPT_ANSWERED);
    world_decide(&world, 2, PROMPT_APPROVED);
    assert_world(&world, "waiting", "b#1(in)");
    world_decide(&world, 1, PROMPT_APPROVED);
    assert_world(&world, "succeeded", "b#1(in) a#1(in)");
    world_close(&world);
}

#define GATED(gate)                                                                                \
    "nodes: [{@a, gate: " gate "}, {@b}, {@c}]\n"                                                  \
    "edges: [{from: a, to: b}, {from: a, to: c, on: rejected}]"

TEST(rejections_and_timeouts)
{
    assert_run(GATED("'no'"), "rejected", "c#1(note)");
    assert_run(GATED("{message: 'no', when: 1 > 2}"), "succeeded", "a#1(in) b#1(a1)");
    assert_run(GATED("{message: hold, timeout: 5s}"), "rejected",
               "c#1(nobody decided within 5.0s)");
    assert_run(GATED("{message: hold, timeout: 5s, on_timeout: fail}"), "failed", "");
    assert_run(GATED("{when: state.x > 1}"), "failed", "");
}

TEST(answers_are_outputs)
{
    assert_run("nodes: [{id: h, type: human}, {@a, config: {do: q}}, {@b}]\n"
               "edges: [{from: h, to: a}, {from: a, to: b}]",
               "succeeded", "a#1(note) b#1(note)");
}

#define CHAIN "finally: [f]\nnodes: [{@a}, {@b}, {@f}]\nedges: [{from: a, to: b}]"

TEST(pause_lets_running_work_finish)
{
    struct world world = { 0 };
    world_open(&world, CHAIN);
    world_send(&world, (struct event){ .type = EVENT_PAUSE });
    world_settle(&world);
    world_crash(&world);
    assert_world(&world, "paused", "a#1(in)");
    assert_null(world_resume(&world, (struct sched_resume){ 0 }));
    world_settle(&world);
    assert_world(&world, "succeeded", "a#1(in) b#1(a1) f#1()");
    world_close(&world);
}

TEST(cancel_runs_the_finally_nodes)
{
    struct world world = { 0 };
    world_open(&world, "finally: [f]\nnodes: [{@a}, {@g, gate: hold}, {@f}, {id: s, type: subgraph,"
                       " config: {workflow: {finally: [y], nodes: [{@x}, {@y}]}}}]");
    world_send(&world, (struct event){ .type = EVENT_CANCEL });
    world_settle(&world);
    assert_world(&world, "cancelled", "a#1(in) s/x#1(in) s/y#1() f#1()");
    assert_int_equal(world_last(&world, RECORD_PROMPT_CLOSED)->status, PROMPT_WITHDRAWN);
    assert_contains(world_resume(&world, (struct sched_resume){ 0 }), "rerun");
    world_close(&world);
}

TEST(a_budget_stops_the_run)
{
    assert_run("budget: {tokens: 25}\nnodes: [{@a, config: {tokens: 10}}]\n"
               "edges: [{from: a, to: a}]",
               "failed", "a#1(in) a#2(a1) a#3(a2)");
    assert_run("budget: {seconds: 5}\nnodes: [{@a, config: {do: f}, retry: {delay: 1h}}]", "failed",
               "a#1(in)");
    assert_run("budget: {seconds: 5}\nnodes: [{@a, gate: hold}]", "waiting", "");
}

TEST(what_items_have_spent_still_counts_after_a_crash)
{
    struct world world = { 0 };
    world_open(&world, "budget: {tokens: 25}\n"
                       "nodes: [{@a, each: '[1, 2, 3, 4]', config: {tokens: 10}}]");
    while (!world_last(&world, RECORD_ITEM_SPENT))
        assert_true(world_step(&world));
    world_crash(&world);
    assert_null(world_resume(&world, (struct sched_resume){ .retries_all_unknown = true }));
    world_settle(&world);
    assert_contains(world_error(&world), "30 were used");
    assert_int_equal(world_last(&world, RECORD_ITEM_SPENT)->task.item, 2);
    world_close(&world);
}

TEST(a_visit_in_flight_runs_again_only_on_the_users_word)
{
    struct world world = { 0 };
    world_open(&world, CHAIN);
    world_crash(&world);
    world_crash(&world);
    assert_world(&world, "interrupted", "a#1(in)");
    assert_contains(world_resume(&world, (struct sched_resume){ 0 }), "how far a got");
    assert_contains(world_resume(&world, (struct sched_resume){ .skip = NAMES("a", "b") }),
                    "\"b\"");
    assert_null(world_resume(&world, (struct sched_resume){ .skip = NAMES("a") }));
    world_settle(&world);
    assert_world(&world, "succeeded", "a#1(in) b#1() f#1()");
    world_close(&world);
}

static void assert_resumes(const char *yaml, const char *trace)
{
    struct world world = { 0 };
    world_run(&world, yaml);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(sched_status(world.sched), RUN_FAILED);
        world_crash(&world);
        world.is_mended = i;
        text_list_free(&world.started);
        assert_null(world_resume(&world, (struct sched_resume){ 0 }));
        world_settle(&world);
    }
    world_crash(&world);
    assert_world(&world, "succeeded", trace);
    world_close(&world);
}

TEST(resume_tries_only_what_failed)
{
    assert_resumes("finally: [f]\nnodes: [{@a}, {@b, config: {do: f}}, {@c}, {@z}, {@f}]\n"
                   "edges: [{from: a, to: b}, {from: b, to: z}, {from: c, to: z}]",
                   "b#1(a1) z#1(c1,b1) f#1()");
    assert_resumes("nodes: [{@h}, {@a, config: {do: sf}}, {@b}, {@c}, {@d}]\n"
                   "edges: [{from: h, to: a}, {from: h, to: b}, {from: b, to: c}, {from: a, to: d},"
                   " {from: c, to: d}, {from: d, to: h, max: 1}]",
                   "a#2(h2) d#2(a2,c2)");
    assert_resumes("nodes: [{id: s, type: subgraph, config: {workflow: {nodes: [{@x},"
                   " {@y, config: {do: f}}], edges: [{from: x, to: y}]}}}, {@z}]\n"
                   "edges: [{from: s, to: z}]",
                   "s/y#1(x1) z#1(y1)");
    assert_resumes("nodes: [{@a, each: \"['p', 'q', 'r']\", config: {bad_item: q}}]",
                   "a#1[1](in) a#1[2](in)");
    assert_resumes("finally: [f]\nnodes: [{@a}, {@f, config: {do: f}}]", "f#1()");
}

TEST(resume_refuses_after_a_rollback)
{
    struct world world = { 0 };
    world_run(&world, "nodes: [{@a, config: {do: f}}, {@undo}]\n"
                      "edges: [{from: a, to: undo, on: failure}]");
    assert_contains(world_resume(&world, (struct sched_resume){ 0 }), "rerun");
    world_close(&world);
}

static void assert_reruns(const char *yaml, const char *from, const char *trace, const char *output)
{
    struct world first = { 0 };
    world_run(&first, yaml);
    struct world second = { .earlier = &first, .is_mended = true };
    second.reuse =
        reuse_new(first.workflow, from ? workflow_find_node(first.workflow, from) : NULL);
    world_journal(&first, reuse_add, second.reuse, NULL);
    world_begin(&second, first.workflow);
    world_settle(&second);
    assert_world(&second, "succeeded", trace);
    assert_string_equal(world_output(&second), output);
    world_close(&second);
    world_close(&first);
}

TEST(rerun_reuses_results)
{
    const char *yaml = "nodes: [{@a, config: {returns: {k: 1}}}, {id: h, type: human}, {@side},"
                       " {@b, config: {do: f}}, {@c, config: {say: '{{ state.k }}'}}]\n"
                       "edges: [{from: a, to: h}, {from: h, to: b}, {from: b, to: c}]";
    assert_reruns(yaml, "b", "side#1(in) b#1(note) c#1(b1)", "1");
    assert_reruns(yaml, NULL, "b#1(note) c#1(b1)", "1");
    assert_reruns("nodes: [{@a, each: \"['p', 'q', 'r']\", max_failures: 9,"
                  " config: {bad_item: q, say: '{{ item }}'}}, {@z}]\nedges: [{from: a, to: z}]",
                  NULL, "a#1[1](in) z#1([\"p\",\"q\",\"r\"])", "z1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gate_holds_its_branch_alone_and_survives_a_death),
        cmocka_unit_test(rejections_and_timeouts),
        cmocka_unit_test(answers_are_outputs),
        cmocka_unit_test(pause_lets_running_work_finish),
        cmocka_unit_test(cancel_runs_the_finally_nodes),
        cmocka_unit_test(a_budget_stops_the_run),
        cmocka_unit_test(what_items_have_spent_still_counts_after_a_crash),
        cmocka_unit_test(a_visit_in_flight_runs_again_only_on_the_users_word),
        cmocka_unit_test(resume_tries_only_what_failed),
        cmocka_unit_test(resume_refuses_after_a_rollback),
        cmocka_unit_test(rerun_reuses_results),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
