/* A new run, claimed and committed, in a home of its own. */
#pragma once

#include "../unit.h"
#include "weir/os/files.h"
#include "weir/store/store.h"

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, store_set_up, store_tear_down)

static inline struct store *run_create(int64_t started_ms)
{
    struct run_header header = { .name = "flow", .folder = "/", .started_ms = started_ms };
    assert_true(home_reserve_run(&header.id, NULL));
    struct store *store = store_create(&header, NULL);
    assert_non_null(store);
    assert_true(store_commit(store, NULL));
    return store;
}

static inline int store_set_up(void **state)
{
    char home[] = "/tmp/weir-test-XXXXXX";
    assert_non_null(mkdtemp(home));
    setenv("WEIR_HOME", home, 1);
    *state = run_create(1000);
    return 0;
}

static inline int store_tear_down(void **state)
{
    store_close(*state);
    return !tree_remove(getenv("WEIR_HOME"), NULL);
}
