#include <sys/stat.h>
#include <unistd.h>

#include "../store/fixture.h"
#include "weir/client/log.h"
#include "weir/store/log.h"

static void write_log(struct store *store, int visit, const char *bytes, size_t size)
{
    struct task_id task = { .visit = visit, .item = NO_ITEM, .attempt = 1 };
    assert_true(store_log(store, task, LOG_STDOUT, bytes, size));
}

static void say(struct store *store, int visit, const char *text)
{
    write_log(store, visit, text, strlen(text));
}

static bool is_of_visit(void *context, struct task_id task)
{
    return task.visit == *(int *)context;
}

/* The text of one visit, or of all for 0, after checking that both directions give the same. */
static char *read_log(struct store *store, int visit)
{
    struct run_log *log = run_log_open(store_run_id(store));
    run_log_filter(log, visit ? is_of_visit : NULL, &visit);
    struct text_list lines = { 0 };
    struct log_line line = { 0 };
    struct log_place place = { 0 };
    for (enum log_read read; (read = log_read_next(log, &place, &line)) != LOG_END;) {
        assert_in_range(line.content.text.size, 0, 32 * 1024);
        if (read == LOG_LINE)
            text_list_give(&lines, text_format("%s%s", buffer_text(&line.content.text),
                                               line.is_complete ? "\n" : ""));
    }
    size_t left = lines.count;
    place = run_log_refresh(log);
    for (enum log_read read; (read = log_read_previous(log, &place, &line)) != LOG_END;) {
        if (read == LOG_BUSY)
            continue;
        const char *forwards = lines.items[--left];
        assert_int_equal(strlen(forwards), line.content.text.size + line.is_complete);
        assert_true(text_starts_with(forwards, buffer_text(&line.content.text)));
    }
    assert_int_equal(left, 0);
    char *text = text_list_join(&lines, "");
    text_list_free(&lines);
    log_line_free(&line);
    run_log_close(log);
    return text;
}

static void assert_log(struct store *store, int visit, const char *expected)
{
    char *text = read_log(store, visit);
    assert_string_equal(text, expected);
    free(text);
}

TEST(half_lines_keep_their_place_and_grow)
{
    assert_log(*state, 0, "");
    say(*state, 1, "one\nha");
    say(*state, 2, "other\n\n");
    say(*state, 1, "lf \xe6\x97");
    assert_log(*state, 0, "one\nhalf other\n\n");
    say(*state, 1, "\xa5\x1b[3");
    say(*state, 1, "1m!\nlast\n");
    assert_log(*state, 0, "one\nhalf 日!\nother\n\nlast\n");
    assert_log(*state, 2, "other\n\n");
}

TEST(interleaved_streams_come_apart_again)
{
    uint64_t seed = 7;
    struct buffer written[3] = { 0 };
    for (int round = 0; round < 1500; round++) {
        uint32_t visit = random_below(&seed, 3), line_size = 1 << random_below(&seed, 18);
        size_t start = written[visit].size;
        for (size_t left = random_below(&seed, round % 50 ? 40 : 90000); left; left--)
            buffer_add_byte(&written[visit],
                            random_below(&seed, line_size) ? 'a' + left % 26 : '\n');
        write_log(*state, visit + 1, buffer_text(&written[visit]) + start,
                  written[visit].size - start);
    }
    for (int visit = 0; visit < 3; visit++) {
        assert_log(*state, visit + 1, written[visit].bytes);
        buffer_free(&written[visit]);
    }
}

/* A stream whose pieces also go to a file, as those of a large output do. */
struct stored_stream {
    struct buffer written;
    char *path;
    int fd;
};

static void write_stored(struct store *store, int visit, struct stored_stream *stream, size_t start)
{
    struct task_id task = { .visit = visit, .item = NO_ITEM, .attempt = 1 };
    const char *bytes = buffer_text(&stream->written) + start;
    size_t size = stream->written.size - start;
    assert_true(fd_write_all(stream->fd, bytes, size));
    assert_true(store_log_written(store, task, LOG_STDOUT, bytes, size, stream->path, start));
}

TEST(bytes_in_other_files_read_like_the_rest)
{
    uint64_t seed = 11, total = 0;
    struct stored_stream streams[3] = { 0 };
    for (int visit = 0; visit < 3; visit++)
        streams[visit].fd = store_new_file(*state, &streams[visit].path, NULL);
    for (int round = 0; round < 300; round++) {
        uint32_t visit = random_below(&seed, 3), line_size = 1 << random_below(&seed, 18);
        struct buffer *written = &streams[visit].written;
        size_t start = written->size;
        for (size_t left = random_below(&seed, round % 10 ? 1500 : 200000); left; left--)
            buffer_add_byte(written, random_below(&seed, line_size) ? 'a' + left % 26 : '\n');
        write_stored(*state, visit + 1, &streams[visit], start);
        total += written->size - start;
    }
    store_release(*state);
    assert_true(store_claim(*state, NULL));
    say(*state, 4, "after resuming\n");
    for (int visit = 0; visit < 3; visit++) {
        close(streams[visit].fd);
        assert_int_equal(unlink(streams[visit].path), 0);
        assert_log(*state, visit + 1, streams[visit].written.bytes);
        buffer_free(&streams[visit].written);
        free(streams[visit].path);
    }
    struct run_log *log = run_log_open(store_run_id(*state));
    struct log_place end = run_log_refresh(log);
    assert_in_range(end.frame, 1, total / 10);
    assert_in_range(end.distance, total, total + total / 10);
    run_log_close(log);
}

TEST(a_torn_frame_costs_only_itself)
{
    say(*state, 1, "kept\n");
    say(*state, 1, "torn by a crash\n");
    store_release(*state);
    char *path = path_join(store_folder(*state), "log");
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    assert_int_equal(truncate(path, status.st_size - 9), 0);
    assert_log(*state, 0, "kept\n");
    assert_true(store_claim(*state, NULL));
    say(*state, 2, "after resuming\n");
    assert_log(*state, 0, "kept\nafter resuming\n");
    free(path);
}

TEST(search_pauses_in_a_large_log_and_goes_on)
{
    say(*state, 1, "the Needle\n");
    for (int i = 0; i < 20000; i++)
        say(*state, 1, "hay hay hay\n");
    struct run_log *log = run_log_open(store_run_id(*state));
    const char *wanted[] = { "needle", "NEEDLE" };
    struct log_line line = { 0 };
    for (int i = 0; i < 2; i++) {
        struct log_place place = run_log_refresh(log);
        enum log_read read = log_search(log, &place, wanted[i], true, &line);
        assert_int_equal(read, LOG_BUSY);
        while (read == LOG_BUSY)
            read = log_search(log, &place, wanted[i], true, &line);
        assert_int_equal(read, i == 0 ? LOG_LINE : LOG_END);
    }
    log_line_free(&line);
    run_log_close(log);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STORE_TEST(half_lines_keep_their_place_and_grow),
        STORE_TEST(interleaved_streams_come_apart_again),
        STORE_TEST(bytes_in_other_files_read_like_the_rest),
        STORE_TEST(a_torn_frame_costs_only_itself),
        STORE_TEST(search_pauses_in_a_large_log_and_goes_on),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
