#include "../unit.h"

#include "../../../src/services/event_stream.h"
#include "weir/services/fault.h"
#include "weir/services/jsonrpc.h"

static void collect(void *events, const char *data, size_t size UNUSED)
{
    buffer_format(events, "<%s>", data);
}

TEST(events_are_the_same_wherever_the_stream_is_cut)
{
    const char *text = "\xef\xbb\xbf"
                       "data: one\r\n\r\n: comment\n\nevent: x\ndata:two\ndata\ndata:  3\r\r"
                       "database: no\n\ndata: unfinished";
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        struct event_stream stream = { 0 };
        struct buffer events = { 0 };
        for (size_t at = 0, size; text[at]; at += size) {
            size = strnlen(text + at, 1 + random_below(&seed, 9));
            event_stream_add(&stream, text + at, size, collect, &events);
        }
        assert_string_equal(buffer_text(&events), "<one><two\n\n 3>");
        event_stream_free(&stream);
        buffer_free(&events);
    }
}

TEST(lines_are_the_same_wherever_the_stream_is_cut)
{
    const char *text = "{\"id\":0,\"method\":\"a\"}\r\n\n  \nnot json\n{\"method\":\"b\"}\n"
                       "{\"id\":\"x\",\"result\":{}}\n{\"id\":null,\"method\":\"c\"}\n{\"id\"";
    uint64_t seed = 2;
    for (int round = 0; round < 200; round++) {
        struct jsonrpc_reader reader = { 0 };
        struct buffer types = { 0 };
        struct json *message;
        for (size_t at = 0, size; text[at]; at += size) {
            size = strnlen(text + at, 1 + random_below(&seed, 40));
            jsonrpc_reader_add(&reader, text + at, size);
            while (jsonrpc_reader_next(&reader, &message, NULL)) {
                buffer_add_byte(&types, message ? "IQNR"[jsonrpc_type_of(message)] : '!');
                json_free(message);
            }
        }
        assert_string_equal(buffer_text(&types), "Q!NRI");
        jsonrpc_reader_free(&reader);
        buffer_free(&types);
    }
}

TEST(an_endless_line_is_refused_once_and_the_next_is_read)
{
    struct jsonrpc_reader reader = { 0 };
    struct buffer piece = { 0 };
    struct error error = { 0 };
    struct json *message;
    int refusals = 0;
    buffer_add_repeated(&piece, 'x', MEGABYTE);
    for (int i = 0; i < 70; i++) {
        jsonrpc_reader_add(&reader, piece.bytes, piece.size);
        refusals += jsonrpc_reader_next(&reader, &message, &error);
    }
    assert_int_equal(refusals, 1);
    assert_int_equal(error.code, ERROR_LIMIT);
    jsonrpc_reader_add(&reader, "x\n7\n", 4);
    assert_true(jsonrpc_reader_next(&reader, &message, NULL));
    assert_int_equal(json_integer(message, 0), 7);
    json_free(message);
    error_clear(&error);
    buffer_free(&piece);
    jsonrpc_reader_free(&reader);
}

TEST(faults_are_told_from_their_words)
{
    static const char *const cases[][2] = {
        { "API Error: 429 {\"type\":\"rate_limit_error\"}", "rate_limit" },
        { "Claude AI usage limit reached", "rate_limit" },
        { "429: insufficient_quota", "out_of_credits" },
        { "Credit balance is too low", "out_of_credits" },
        { "Request timed out.", "timeout" },
        { "API Error: 529 Overloaded", "unavailable" },
        { "connect ECONNREFUSED", "unavailable" },
        { "SyntaxError at main.py:429, 500 lines in", "other" },
        { "Invalid API key", "other" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(fault_name(fault_of_text(cases[i][0])), cases[i][1]);
}

TEST(addresses_join_and_are_known_as_local)
{
    char *url = url_join("https://host/v1//?api-version=1", "/chat?alt=sse");
    assert_string_equal(url, "https://host/v1/chat?alt=sse&api-version=1");
    free(url);
    assert_true(url_is_loopback("http://127.1.2.3:80/x"));
    assert_true(url_is_loopback("http://[::1]/"));
    assert_false(url_is_loopback("http://127.0.0.1.example/"));
    assert_false(url_is_loopback("http://localhost@host.example/"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_are_the_same_wherever_the_stream_is_cut),
        cmocka_unit_test(lines_are_the_same_wherever_the_stream_is_cut),
        cmocka_unit_test(an_endless_line_is_refused_once_and_the_next_is_read),
        cmocka_unit_test(faults_are_told_from_their_words),
        cmocka_unit_test(addresses_join_and_are_known_as_local),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
