#include "../unit.h"

#include "weir/base/mask.h"
#include "weir/base/text.h"

static char *applied(const struct mask *mask, enum mask_mode mode, const char *text)
{
    struct buffer out = { 0 };
    mask_apply(mask, mode, &out, text, strlen(text));
    return buffer_take(&out);
}

static char *shown(const char *text)
{
    struct buffer out = { 0 };
    mask_show(&out, text, strlen(text));
    return buffer_take(&out);
}

static void assert_taken_text(char *text, const char *expected)
{
    assert_string_equal(text, expected);
    free(text);
}

TEST(hides_the_longest_secret_and_ignores_short_ones)
{
    struct mask mask = { 0 };
    mask_add(&mask, "A", "hunter");
    mask_add(&mask, "B", "hunter22");
    mask_add(&mask, "C", "short");
    mask_add(&mask, "D", "from-a-file\n");
    assert_taken_text(applied(&mask, MASK_HIDE, "hunter22, hunter2, short, from-a-file"),
                      "***, ***2, short, ***");
    mask_free(&mask);
}

TEST(hides_a_secret_as_json_escapes_it)
{
    struct mask mask = { 0 };
    mask_add(&mask, "KEY", "a\"b\n/\xC3\xA9\xF0\x9F\x98\x80");
    assert_taken_text(applied(&mask, MASK_HIDE,
                              "a\\\"b\\n/\xC3\xA9\xF0\x9F\x98\x80 a\\\"b\\n/\\u00e9\\ud83d\\ude00 "
                              "a\\\"b\\n\\/\\u00e9\\ud83d\\ude00"),
                      "*** *** ***");
    mask_free(&mask);
}

TEST(a_copied_marker_does_not_become_the_secret)
{
    struct mask mask = { 0 };
    mask_add(&mask, "KEY", "hunter22");
    char *marker = applied(&mask, MASK_CUT, "hunter22");
    char *stored = applied(&mask, MASK_CUT, marker);
    assert_taken_text(applied(&mask, MASK_RESTORE, marker), "hunter22");
    assert_taken_text(applied(&mask, MASK_RESTORE, stored), marker);
    assert_taken_text(shown(marker), "***");
    assert_taken_text(shown(stored), marker);
    for (size_t size = 1; size < strlen(marker); size++)
        assert_int_equal(mask_unfinished_size(marker, size), size);
    assert_int_equal(mask_unfinished_size(marker, strlen(marker)), 0);
    free(stored);
    free(marker);
    mask_free(&mask);
}

TEST(json_keys_and_numbers_are_cut_and_come_back)
{
    struct mask mask = { 0 };
    mask_add(&mask, "PIN", "123456");
    const char *text = "{\"k123456\":[1234567,\"123456\",true,9007199254740993]}";
    struct json *clear = json_parse(text, strlen(text), NULL);
    struct json *cut = mask_apply_json(&mask, MASK_CUT, clear), *seen = mask_show_json(cut);
    struct json *restored = mask_apply_json(&mask, MASK_RESTORE, cut);
    assert_taken_text(json_print(seen, JSON_COMPACT),
                      "{\"k***\":[\"***7\",\"***\",true,9007199254740993]}");
    assert_taken_text(json_print(restored, JSON_COMPACT), text);
    json_free(restored);
    json_free(seen);
    json_free(cut);
    json_free(clear);
    mask_free(&mask);
}

static char *streamed(const struct mask *mask, enum mask_mode mode, const char *text,
                      uint64_t *seed)
{
    struct mask_stream stream = { .mask = mask, .mode = mode };
    struct buffer out = { 0 };
    size_t size;
    for (size_t at = 0, end = strlen(text); at < end;) {
        size_t wanted = 1 + random_below(seed, 9), piece = MIN_OF(wanted, end - at);
        size = piece;
        const char *ready = mask_stream_add(&stream, text + at, &size);
        buffer_add(&out, ready, size);
        at += piece;
    }
    const char *rest = mask_stream_flush(&stream, &size);
    buffer_add(&out, rest, size);
    mask_stream_free(&stream);
    return buffer_take(&out);
}

TEST(any_split_gives_the_same_result_and_restores)
{
    static const char *const secrets[] = { "ababab", "abababba", "bbbbbb", "aabbaa" };
    struct mask mask = { 0 };
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        mask_add(&mask, (char[]){ (char)('P' + i), 0 }, secrets[i]);
    for (uint64_t round = 0, seed = 1; round < 2000; round++) {
        char text[61] = { 0 };
        for (size_t i = 0; i < sizeof text - 1; i++)
            text[i] = "ab"[random_below(&seed, 2)];
        char *cut = applied(&mask, MASK_CUT, text);
        for (size_t i = 0; i < COUNT_OF(secrets); i++)
            assert_null(strstr(cut, secrets[i]));
        assert_taken_text(streamed(&mask, MASK_CUT, text, &seed), cut);
        assert_taken_text(streamed(&mask, MASK_RESTORE, cut, &seed), text);
        free(cut);
    }
    mask_free(&mask);
}

TEST(half_a_line_is_not_held_back)
{
    struct mask mask = { 0 };
    mask_add(&mask, "KEY", "hunter22");
    struct mask_stream stream = { .mask = &mask, .mode = MASK_HIDE };
    size_t size = strlen("working... hun");
    assert_string_equal(mask_stream_add(&stream, "working... hun", &size), "working... ");
    mask_stream_free(&stream);
    mask_free(&mask);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hides_the_longest_secret_and_ignores_short_ones),
        cmocka_unit_test(hides_a_secret_as_json_escapes_it),
        cmocka_unit_test(a_copied_marker_does_not_become_the_secret),
        cmocka_unit_test(json_keys_and_numbers_are_cut_and_come_back),
        cmocka_unit_test(any_split_gives_the_same_result_and_restores),
        cmocka_unit_test(half_a_line_is_not_held_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
