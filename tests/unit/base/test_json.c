#include "../unit.h"

#include <math.h>
#include <stdio.h>

#include "weir/base/json.h"

static struct json *parse(const char *text)
{
    return json_parse(text, strlen(text), NULL);
}

static void expect_printed(struct json *value, enum json_style style, const char *expected)
{
    assert_non_null(value);
    char *printed = json_print(value, style);
    assert_string_equal(printed, expected);
    free(printed);
    json_free(value);
}

TEST(numbers_keep_their_digits)
{
    const char *text = "[9007199254740993,1.0,1e999,-0,\"1 \\\" 2\",3,"
                       "1234567890123456789012345678901234567890123456789012345678901234567890]";
    expect_printed(parse(text), JSON_COMPACT, text);
}

TEST(any_double_reads_back_exactly)
{
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        random_below(&seed, 2);
        double number;
        memcpy(&number, &seed, sizeof number);
        struct json *value = json_new_double(number);
        assert_true(isfinite(number) ? json_double(value, NAN) == number
                                     : json_type(value) == JSON_NULL);
        json_free(value);
    }
}

TEST(what_is_not_json_is_refused)
{
    static const char *const texts[] = {
        "",           "01",       "1.",          "-.5",         "-",           "2024-01-05",
        "12 monkeys", "nullable", "[1,]",        "{\"a\":}",    "NaN",         "\"a",
        "\"a\nb\"",   "\"\xFF\"", "\"\\u0000\"", "\"\\uZZZZ\"", "\"\\udc80\"", "true1",
        "[1 2]",      "1e",       "\"\\",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct error error = { 0 };
        if (json_parse(texts[i], strlen(texts[i]), &error) || error.pos.line != 1)
            fail_msg("accepted %s", texts[i]);
        error_clear(&error);
    }
}

TEST(a_reply_is_mended)
{
    const char *text = "\"a\\u0000\\udc80\xFF\\ud83d\\ude00\"";
    expect_printed(json_parse_reply(text, strlen(text), NULL), JSON_COMPACT,
                   "\"a\uFFFD\uFFFD\uFFFD😀\"");
}

TEST(the_last_of_equal_keys_wins)
{
    expect_printed(parse("{\"a\":1,\"A\":2,\"a\":[3]}"), JSON_SPACED, "{\"a\": [3], \"A\": 2}");
    struct buffer text = { 0 };
    for (int i = 0; i < 100; i++)
        buffer_format(&text, "%c\"k%d\":%d", i ? ',' : '{', i % 2, i);
    buffer_add_byte(&text, '}');
    expect_printed(parse(text.bytes), JSON_INDENTED, "{\n  \"k0\": 98,\n  \"k1\": 99\n}");
    buffer_free(&text);
}

TEST(equality_is_exact_and_ignores_key_order)
{
    static const struct {
        const char *a, *b;
        bool equal;
    } pairs[] = {
        { "2", "2.0", true },
        { "9007199254740993", "9007199254740992", false },
        { "9007199254740993", "9007199254740992.0", false },
        { "1e20", "100000000000000000000", true },
        { "{\"a\":1,\"b\":[null]}", "{\"b\":[null],\"a\":1}", true },
        { "{\"a\":null}", "{\"b\":null}", false },
        { "[1]", "[1,2]", false },
        { "1", "true", false },
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct json *a = parse(pairs[i].a), *b = parse(pairs[i].b);
        assert_int_equal(json_equal(a, b), pairs[i].equal);
        assert_int_equal(json_equal(b, a), pairs[i].equal);
        json_free(a);
        json_free(b);
    }
}

TEST(deep_nesting_names_the_limit)
{
    struct buffer text = { 0 };
    buffer_add_repeated(&text, '[', 129);
    buffer_add_repeated(&text, ']', 129);
    struct error error = { 0 };
    assert_null(json_parse(text.bytes, text.size, &error));
    assert_int_equal(error.code, ERROR_LIMIT);
    expect_printed(json_parse_stored(text.bytes, text.size, NULL), JSON_COMPACT, text.bytes);
    error_clear(&error);
    buffer_free(&text);
}

/* Often enough to index them, and through each way in which they change. */
TEST(large_containers_find_their_members)
{
    struct json *object = json_new_object(), *list = json_new_array();
    for (int i = 0; i < 1000; i++) {
        char key[16];
        snprintf(key, sizeof key, "k%d", i);
        assert_null(json_get(object, key));
        json_set_integer(object, key, i);
        json_append(list, json_new_integer(i));
        assert_int_equal(json_integer(json_get(object, key), -1), i);
        assert_int_equal(json_integer(json_at(list, i), -1), i);
        assert_int_equal(json_integer(json_at(object, i), -1), i);
        assert_null(json_at(list, i + 1));
        assert_int_equal(json_count(object), i + 1);
    }
    struct json *copy = json_copy(object);
    json_remove(object, "k500");
    assert_null(json_get(object, "k500"));
    json_set_integer(object, "k500", 500);
    assert_true(json_equal(object, copy));
    json_free(json_detach(list, json_first(list)));
    assert_int_equal(json_integer(json_at(list, 998), -1), 999);
    json_replace(list, copy);
    assert_int_equal(json_integer(json_get(list, "k999"), -1), 999);
    json_free(object);
    json_free(list);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_keep_their_digits),
        cmocka_unit_test(any_double_reads_back_exactly),
        cmocka_unit_test(what_is_not_json_is_refused),
        cmocka_unit_test(a_reply_is_mended),
        cmocka_unit_test(the_last_of_equal_keys_wins),
        cmocka_unit_test(equality_is_exact_and_ignores_key_order),
        cmocka_unit_test(large_containers_find_their_members),
        cmocka_unit_test(deep_nesting_names_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
