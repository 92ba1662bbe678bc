#include <signal.h>
#include <sys/resource.h>

#include "fixture.h"
#include "weir/store/index.h"
#include "weir/store/items.h"
#include "weir/store/requests.h"
#include "weir/store/watch.h"

struct records {
    VECTOR_OF(struct record);
};

static bool keep_record(void *context, struct record *record)
{
    VECTOR_PUSH((struct records *)context, *record);
    *record = (struct record){ 0 };
    return true;
}

static void records_free(struct records *records)
{
    VECTOR_EACH (record, records)
        record_clear(record);
    VECTOR_FREE(records);
}

static size_t count_records(struct store *store)
{
    struct records records = { 0 };
    assert_true(store_read_records(store, 0, keep_record, &records, NULL));
    size_t count = records.count;
    records_free(&records);
    return count;
}

static void commit_record(struct store *store, enum record_type type, int subject, int status)
{
    store_append(store, &(struct record){ .type = type, .subject = subject, .status = status });
    assert_true(store_commit(store, NULL));
}

TEST(bodies_and_details_come_back_exactly)
{
    static const size_t sizes[] = { 0, 3, 300000 };
    const char *detail = "{\"n\":9007199254740993,\"x\":1.0}";
    char *bytes = memory_zeroed(300000, 1);
    bytes[1] = (char)0xff;
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct record record = { .type = RECORD_MESSAGE,
                                 .body = payload_from_bytes(bytes, sizes[i]),
                                 .detail = json_parse(detail, strlen(detail), NULL) };
        assert_int_equal(store_append(*state, &record), i + 1);
        record_clear(&record);
    }
    commit_record(*state, RECORD_MESSAGE, 0, 0);

    struct records records = { 0 };
    assert_true(store_read_records(*state, 0, keep_record, &records, NULL));
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        struct payload *body = records.items[i].body;
        assert_int_equal(payload_size(body), sizes[i]);
        assert_int_equal(payload_path(body) != NULL, i == 2);
        assert_memory_equal(payload_bytes(body, NULL, NULL), bytes, sizes[i]);
        char *printed = json_print(records.items[i].detail, JSON_COMPACT);
        assert_string_equal(printed, detail);
        free(printed);
    }
    assert_null(records.items[3].body);
    records_free(&records);
    free(bytes);
}

TEST(a_failed_write_drops_its_whole_transaction_and_no_other)
{
    commit_record(*state, RECORD_MESSAGE, 0, 0);
    struct rlimit earlier;
    getrlimit(RLIMIT_FSIZE, &earlier);
    signal(SIGXFSZ, SIG_IGN);
    char *bytes = memory_zeroed(MEGABYTE, 1);
    for (size_t size = 200000; size <= MEGABYTE; size *= 5) {
        struct record record = { .type = RECORD_MESSAGE, .body = payload_from_bytes(bytes, size) };
        struct error error = { 0 };
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){ 100000, earlier.rlim_max });
        store_append(*state, &(struct record){ .type = RECORD_MESSAGE });
        store_append(*state, &record);
        bool is_committed = store_commit(*state, &error);
        setrlimit(RLIMIT_FSIZE, &earlier);
        assert_false(is_committed);
        assert_contains(error.message, store_folder(*state));
        assert_int_equal(count_records(*state), 1);
        error_clear(&error);
        record_clear(&record);
    }
    commit_record(*state, RECORD_MESSAGE, 0, 0);
    assert_int_equal(count_records(*state), 2);
    free(bytes);
}

TEST(a_prompt_is_decided_once)
{
    commit_record(*state, RECORD_PROMPT_OPENED, 1, PROMPT_GATE);
    commit_record(*state, RECORD_PROMPT_OPENED, 2, PROMPT_GATE);
    commit_record(*state, RECORD_PROMPT_CLOSED, 2, PROMPT_TIMED_OUT);
    struct store *client = store_open(store_run_id(*state), NULL);
    struct request first = { .type = REQUEST_REJECT, .prompt = 1, .who = "first" };
    assert_true(store_request(client, &first, NULL));
    const char *reasons[] = { "rejected by first", "timed out", "no prompt p3" };
    for (int prompt = 1; prompt <= 3; prompt++) {
        struct error error = { 0 };
        struct request late = { .type = REQUEST_APPROVE, .prompt = prompt, .who = "second" };
        assert_false(store_request(client, &late, &error));
        assert_contains(error.message, reasons[prompt - 1]);
        error_clear(&error);
    }
    struct arena arena = { 0 };
    struct request_list requests = { 0 };
    assert_true(store_read_requests(*state, &arena, &requests, NULL));
    assert_int_equal(requests.count, 1);
    store_finish_request(*state, requests.items[0].id);
    assert_true(store_commit(*state, NULL));
    requests.count = 0;
    assert_true(store_read_requests(client, &arena, &requests, NULL));
    assert_int_equal(requests.count, 0);
    VECTOR_FREE(&requests);
    arena_clear(&arena);
    store_close(client);
}

TEST(there_is_one_executor)
{
    struct store *other = store_open(store_run_id(*state), NULL);
    struct error error = { 0 };
    assert_true(store_wake(other));
    assert_false(store_claim(other, &error));
    assert_int_equal(error.code, ERROR_CONFLICT);
    store_release(*state);
    assert_false(store_has_executor(other));
    assert_false(store_wake(other));
    assert_true(store_claim(other, NULL));
    error_clear(&error);
    store_close(other);
}

TEST(item_counts_follow_replaced_rows)
{
    static const struct item_row rows[] = {
        { .visit = 1, .item = 0, .status = NODE_RUNNING },
        { .visit = 1, .item = 1, .status = NODE_FAILED },
        { .visit = 1, .item = 2, .status = NODE_RUNNING },
        { .visit = 2, .item = 0, .status = NODE_FAILED },
        { .visit = 1, .item = 0, .status = NODE_FAILED },
        { .visit = 1, .item = 1, .status = NODE_SUCCEEDED },
    };
    store_put_item_total(*state, 1, 9);
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        store_put_item(*state, &rows[i]);
    assert_true(store_commit(*state, NULL));
    struct item_counts counts, expected = { .total = 9, .running = 1, .succeeded = 1, .failed = 1 };
    assert_true(store_count_items(*state, 1, &counts, NULL));
    assert_memory_equal(&counts, &expected, sizeof counts);
}

static enum run_status listed_status(void)
{
    struct arena arena = { 0 };
    struct run_entries entries = { 0 };
    assert_true(index_list(&arena, &entries, NULL));
    assert_int_equal(entries.count, 1);
    enum run_status status = entries.items[0].header.status;
    VECTOR_FREE(&entries);
    arena_clear(&arena);
    return status;
}

TEST(the_index_is_never_stale)
{
    for (int round = 0; round < 60; round++) {
        commit_record(*state, RECORD_RUN_STATUS, 0, RUN_FAILED);
        store_release(*state);
        assert_int_equal(listed_status(), RUN_FAILED);
        assert_true(store_claim(*state, NULL));
        assert_int_equal(listed_status(), RUN_FAILED);
        commit_record(*state, RECORD_RUN_STATUS, 0, RUN_WAITING);
        assert_int_equal(listed_status(), RUN_WAITING);
    }
    store_release(*state);
    assert_false(index_remove_run(store_run_id(*state), NULL));
}

static void count_call(void *context)
{
    ++*(int *)context;
}

TEST(every_watcher_hears_of_commits_and_of_the_executor_leaving)
{
    struct loop *loop = loop_new();
    int calls[2] = { 0 };
    struct store_watch *watches[2];
    for (int i = 0; i < 2; i++)
        watches[i] = store_watch_run(loop, store_run_id(*state), count_call, &calls[i], NULL);
    store_begin(*state);
    assert_true(store_commit(*state, NULL));
    loop_turn(loop, 0);
    assert_int_equal(calls[0] + calls[1], 0);
    for (int change = 1; change <= 3; change++) {
        if (change < 3)
            commit_record(*state, RECORD_MESSAGE, 0, 0);
        else
            store_release(*state);
        for (int turn = 0; turn < 10 && calls[0] + calls[1] < 2 * change; turn++)
            loop_turn(loop, 1000);
        assert_int_equal(calls[0], change);
        assert_int_equal(calls[1], change);
    }
    store_watch_free(watches[0]);
    store_watch_free(watches[1]);
    loop_free(loop);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(bodies_and_details_come_back_exactly),
        STORE_TEST(a_failed_write_drops_its_whole_transaction_and_no_other),
        STORE_TEST(a_prompt_is_decided_once),
        STORE_TEST(there_is_one_executor),
        STORE_TEST(item_counts_follow_replaced_rows),
        STORE_TEST(the_index_is_never_stale),
        STORE_TEST(every_watcher_hears_of_commits_and_of_the_executor_leaving),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
