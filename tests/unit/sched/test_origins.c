#include "../unit.h"

#include "../../../src/sched/origins.h"

enum { NODES = 12, SPREAD = 1777 };

/* Sets visits[i] to the latest visit that the set holds of node i * SPREAD, or leaves it 0. */
static struct origins *draw_set(unsigned *seed, int32_t visits[NODES])
{
    struct origins *drawn[NODES];
    struct origins_list list = { 0 };
    int count = rand_r(seed) % NODES;
    for (int i = 0; i < count; i++) {
        int32_t node = rand_r(seed) % NODES, visit = 1 + rand_r(seed) % 3;
        visits[node] = MAX_OF(visits[node], visit);
        origins_list_add(&list, drawn[i] = origins_of(node * SPREAD, visit));
    }
    struct origins *set = origins_unite(&list);
    for (int i = 0; i < count; i++)
        origins_release(drawn[i]);
    return set;
}

TEST(sets_unite_and_subtract_as_tables_do)
{
    for (unsigned round = 0, seed = 1; round < 500; round++) {
        int32_t kept[NODES] = { 0 }, removed[NODES] = { 0 };
        struct origins *a = draw_set(&seed, kept), *b = draw_set(&seed, removed);
        struct origins *rest = origins_without(a, b);
        for (int32_t node = 0; node < NODES; node++) {
            if (kept[node] <= removed[node])
                continue;
            assert_non_null(rest);
            assert_int_equal(rest->first.node, node * SPREAD);
            assert_int_equal(rest->first.visit, kept[node]);
            struct origins *first = origins_of(node * SPREAD, kept[node]), *before = rest;
            rest = origins_without(before, first);
            origins_release(before);
            origins_release(first);
        }
        assert_null(rest);
        origins_release(a);
        origins_release(b);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(sets_unite_and_subtract_as_tables_do) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
