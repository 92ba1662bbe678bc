/* Random graphs with loops, failures, rejections, fan-outs and subgraphs. WEIR_TEST_SEEDS says how
 * many. */
#include "world.h"

#define PICK(seed, ...)                                                                            \
    (((const char *const[]){                                                                       \
        __VA_ARGS__ })[random_below(seed, COUNT_OF(((const char *const[]){ __VA_ARGS__ })))])

static void write_graph(struct buffer *out, uint64_t *seed, int nesting);

static void write_node(struct buffer *out, uint64_t *seed, uint32_t index, int nesting)
{
    uint32_t shape = random_below(seed, 14);
    if (shape == 0 && nesting < 2) {
        buffer_format(out, "{id: n%u, type: subgraph, config: {outputs: %s, workflow: ", index,
                      PICK(seed, "last", "all"));
        write_graph(out, seed, nesting + 1);
        buffer_add_text(out, "}");
    } else if (shape == 1) {
        buffer_format(out, "{id: n%u, type: human", index);
    } else {
        buffer_format(
            out, "{@n%u, config: {do: %s}", index,
            PICK(seed, "s", "s", "s", "s", "s", "s", "f", "fs", "sf", "sfs", "m", "ns", "q"));
    }
    buffer_format(out, ", join: %s", PICK(seed, "any", "any", "any", "any", "all", "always"));
    for (int i = 0; i < 2; i++)
        buffer_add_text(out, i ? PICK(seed, "", "", "", "", "", "", ", gate: yes please",
                                      ", gate: 'no'", ", route: first", ", context_window: 2")
                               : PICK(seed, "", "", "", "", "", "", ", allow_failure: true",
                                      ", retry: 2", ", retry: {attempts: 2, delay: 1s}",
                                      ", each: '[1, 2, 3]', parallel: 2, max_failures: 3"));
    buffer_add_text(out, "},\n ");
}

static void write_edge(struct buffer *out, uint64_t *seed, uint32_t from, uint32_t to)
{
    buffer_format(
        out, "{from: n%u, to: n%u%s%s%s},\n ", from, to,
        PICK(seed, "", "", "", "", "", "", ", on: failure", ", on: rejected", ", on: any"),
        to <= from ? PICK(seed, ", max: 1", ", max: 2", "")
                   : PICK(seed, "", "", "", "", ", when: \"'1' in output\"",
                          ", when: \"'2' in output\"", ", when: data.nothing > 1"),
        PICK(seed, "", "", "", "", "", "", ", break: true", ", trigger: false",
             ", keep_message: true", ", clear_context: true",
             ", dynamic: {type: tree, config: {group_size: 2}}, carry_data: false",
             ", dynamic: {type: tree, config: {group_size: 2}}"));
}

static void write_graph(struct buffer *out, uint64_t *seed, int nesting)
{
    uint32_t count = 2 + random_below(seed, nesting ? 3 : 8);
    buffer_format(out, "{max_passes: 3, on_max_passes: %s, %sfinally: [last], nodes: [{@last},\n ",
                  PICK(seed, "fail", "continue"),
                  PICK(seed, "", "", "jobs: 2, ", "lockstep: true, "));
    for (uint32_t i = 0; i < count; i++)
        write_node(out, seed, i, nesting);
    buffer_add_text(out, "], edges: [");
    for (uint32_t from = 0; from < count; from++)
        for (uint32_t to = 0; to < count; to++)
            if (random_below(seed, 100) < (to == from + 1 ? 70U : to > from ? 25U : 10U))
                write_edge(out, seed, from, to);
    buffer_add_text(out, "]}");
}

/* All that a run did, in a form that does not depend on the order in which it did it. */
static char *world_digest(struct world *world)
{
    text_list_sort_unique(&world->started);
    assert_true(run_status_is_final(sched_status(world->sched)));
    char *digest = text_format("%s\n%s\n%s\n%s", run_status_name(sched_status(world->sched)),
                               world_error(world), world_output(world), world_trace(world));
    world_close(world);
    return digest;
}

static void assert_same(const char *expected, struct world *world, const char *yaml)
{
    char *digest = world_digest(world);
    if (!text_equal(expected, digest)) {
        printf("%s\nexpected:\n%s\ngot:\n%s\n", yaml, expected, digest);
        fail();
    }
    free(digest);
}

static void for_each_graph(void (*check)(struct workflow *workflow, const char *yaml,
                                         uint64_t seed))
{
    int64_t count = 300;
    if (getenv("WEIR_TEST_SEEDS"))
        text_to_integer(getenv("WEIR_TEST_SEEDS"), &count);
    for (uint64_t first = 1; first <= (uint64_t)count; first++) {
        uint64_t seed = first;
        struct buffer yaml = { 0 };
        write_graph(&yaml, &seed, 0);
        struct workflow *workflow = world_load(buffer_text(&yaml));
        check(workflow, buffer_text(&yaml), seed);
        workflow_free(workflow);
        buffer_free(&yaml);
    }
}

static char *undisturbed_digest(struct workflow *workflow)
{
    struct world world = { 0 };
    world_begin(&world, workflow);
    world_settle(&world);
    return world_digest(&world);
}

static void check_any_order(struct workflow *workflow, const char *yaml, uint64_t seed)
{
    char *expected = undisturbed_digest(workflow);
    for (int jobs = 1; jobs <= 4; jobs++) {
        struct world world = { .seed = seed + (uint64_t)jobs, .jobs = jobs * jobs };
        world_begin(&world, workflow);
        world_settle(&world);
        assert_same(expected, &world, yaml);
    }
    free(expected);
}

TEST(it_ends_the_same_in_any_finishing_order)
{
    for_each_graph(check_any_order);
}

static void world_revive(struct world *world)
{
    world_crash(world);
    if (!run_status_is_final(sched_status(world->sched)))
        assert_null(world_resume(world, (struct sched_resume){ .retries_all_unknown = true }));
}

static void check_restores(struct workflow *workflow, const char *yaml, uint64_t seed)
{
    char *expected = undisturbed_digest(workflow);
    struct world world = { .seed = seed, .jobs = 3 };
    world_begin(&world, workflow);
    for (int deaths = 0; world_step(&world);)
        if (deaths < 40 && random_below(&seed, 2) && ++deaths)
            world_revive(&world);
    size_t record_count = world.journal.count;
    world_crash(&world);
    assert_int_equal(world.journal.count, record_count);
    assert_same(expected, &world, yaml);
    free(expected);
}

TEST(restoring_at_any_point_changes_nothing)
{
    for_each_graph(check_restores);
}

static void check_interference(struct workflow *workflow, const char *yaml, uint64_t seed)
{
    struct world world = { .seed = seed, .jobs = 2 };
    world_begin(&world, workflow);
    for (int round = 0; round < 3; round++) {
        for (uint32_t steps = random_below(&seed, 30); steps; steps--)
            world_step(&world);
        enum event_type type = random_below(&seed, 4) ? EVENT_PAUSE : EVENT_CANCEL;
        world_send(&world, (struct event){ .type = type });
        for (uint32_t steps = random_below(&seed, 4); steps; steps--)
            world_step(&world);
        if (random_below(&seed, 2))
            world_crash(&world);
        world_resume(&world, (struct sched_resume){ .retries_all_unknown = true });
    }
    world_settle(&world);
    world.is_mended = true;
    world_resume(&world, (struct sched_resume){ 0 });
    world_settle(&world);
    size_t record_count = world.journal.count;
    world_crash(&world);
    if (!run_status_is_final(sched_status(world.sched)) || world.journal.count != record_count)
        fail_msg("%s\nis %s", yaml, run_status_name(sched_status(world.sched)));
    world_close(&world);
}

TEST(it_ends_whatever_is_paused_cancelled_or_resumed)
{
    for_each_graph(check_interference);
}

static void record_damage(struct record *record, uint64_t *seed)
{
    int32_t *const numbers[] = { &record->subject,    &record->status,    &record->task.scope,
                                 &record->task.visit, &record->task.item, &record->task.attempt };
    uint32_t choice = random_below(seed, COUNT_OF(numbers) + 2);
    if (choice < COUNT_OF(numbers))
        *numbers[choice] += (int32_t)random_below(seed, 13) - 6;
    else if (choice == COUNT_OF(numbers))
        record->type = (enum record_type)random_below(seed, RECORD_ITEM_ENDED + 3);
    else
        record_clear(record);
}

static void check_damage(struct workflow *workflow, const char *yaml UNUSED, uint64_t seed)
{
    for (int round = 0; round < 4; round++) {
        struct world world = { .seed = seed };
        world_begin(&world, workflow);
        for (uint32_t steps = random_below(&seed, 40); steps; steps--)
            world_step(&world);
        record_damage(&world.journal.items[random_below(&seed, (uint32_t)world.journal.count)],
                      &seed);
        world_new_sched(&world);
        if (sched_restore(world.sched, world.now_ms, &world.output, NULL)) {
            sched_resume(world.sched, &(struct sched_resume){ .retries_all_unknown = true },
                         world.now_ms, &world.output, NULL);
            for (int32_t prompt = 1; prompt < 10; prompt++)
                sched_step(world.sched,
                           &(struct event){ .type = EVENT_PROMPT_DECIDED,
                                            .prompt = prompt,
                                            .outcome = PROMPT_REJECTED },
                           &world.output);
            sched_step(world.sched, &(struct event){ .type = EVENT_CANCEL }, &world.output);
        }
        world_close(&world);
    }
}

TEST(a_damaged_journal_neither_crashes_nor_hangs)
{
    for_each_graph(check_damage);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_ends_the_same_in_any_finishing_order),
        cmocka_unit_test(restoring_at_any_point_changes_nothing),
        cmocka_unit_test(it_ends_whatever_is_paused_cancelled_or_resumed),
        cmocka_unit_test(a_damaged_journal_neither_crashes_nor_hangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
