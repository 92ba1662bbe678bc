#include "../unit.h"

#include "weir/base/duration.h"
#include "weir/base/hash.h"
#include "weir/base/regex.h"
#include "weir/base/text.h"

static const char *nearest(const char *wanted)
{
    static const char *const names[] = { "type", "config", "timeout_seconds", "allow_failure",
                                         "id" };
    struct suggestion suggestion = { .wanted = wanted };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggestion_offer(&suggestion, names[i]);
    return suggestion.best ? suggestion.best : "";
}

TEST(slips_suggest_the_name_that_was_meant)
{
    assert_string_equal(nearest("tpye"), "type");
    assert_string_equal(nearest("CONFIG"), "config");
    assert_string_equal(nearest("allow-failure"), "allow_failure");
    assert_string_equal(nearest("timeout"), "timeout_seconds");
    assert_string_equal(nearest("banana"), "");
}

TEST(durations_are_read_and_shown)
{
    static const struct {
        const char *written, *shown;
        int64_t ms;
    } cases[] = {
        { "500ms", "0.5s", 500 },      { "1.5", "1.5s", 1500 },   { "30 S", "30s", 30000 },
        { "1h30m", "1h30m", 5400000 }, { "7d", "7d", 604800000 }, { "0", "0ms", 0 },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        int64_t ms = -1;
        assert_true(duration_parse(cases[i].written, &ms));
        assert_int_equal(ms, cases[i].ms);
        struct duration_text shown = duration_describe(ms);
        assert_string_equal(shown.text, cases[i].shown);
    }
    static const char *const refused[] = { "", "-1", "5x", "s", "1h30", "nan", "0x10", "1e99" };
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        assert_false(duration_parse(refused[i], &(int64_t){ 0 }));
}

TEST(repair_leaves_valid_text_and_base64_returns_any_bytes)
{
    uint64_t seed = 7;
    for (int round = 0; round < 500; round++) {
        char bytes[24];
        size_t size = random_below(&seed, sizeof bytes);
        for (size_t i = 0; i < size; i++)
            bytes[i] = (char)random_below(&seed, 256);
        struct buffer repaired = { 0 }, encoded = { 0 }, decoded = { 0 };
        utf8_repair(&repaired, bytes, size);
        assert_int_equal(utf8_valid_size(repaired.bytes, repaired.size), repaired.size);
        base64_write(&encoded, bytes, size);
        assert_true(base64_read(&decoded, encoded.bytes, encoded.size));
        assert_int_equal(decoded.size, size);
        assert_memory_equal(decoded.bytes, bytes, size);
        buffer_free(&repaired);
        buffer_free(&encoded);
        buffer_free(&decoded);
    }
}

TEST(a_pattern_visits_each_match_and_gives_up_on_too_much_work)
{
    struct regex *regex = regex_new("(?P<n>\\d*)", 0, NULL);
    size_t offset = 0, start, end, digits = 0, matches = 0;
    for (; regex_next(regex, "é12", 4, &offset, NULL); matches++)
        if (regex_group(regex, regex_group_named(regex, "n"), &start, &end))
            digits += end - start;
    assert_int_equal(matches, 3);
    assert_int_equal(digits, 2);
    regex_free(regex);

    struct error error = { 0 };
    const char *subject = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa!";
    regex = regex_new("^(a+)+$", 0, NULL);
    assert_false(regex_next(regex, subject, strlen(subject), &(size_t){ 0 }, &error));
    assert_int_equal(error.code, ERROR_LIMIT);
    error_clear(&error);
    regex_free(regex);
}

TEST(a_text_can_be_assigned_a_part_of_itself)
{
    char *kept = text_copy("whole part");
    text_assign(&kept, kept + strlen("whole "));
    assert_string_equal(kept, "part");
    text_assign(&kept, NULL);
    assert_null(kept);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slips_suggest_the_name_that_was_meant),
        cmocka_unit_test(durations_are_read_and_shown),
        cmocka_unit_test(repair_leaves_valid_text_and_base64_returns_any_bytes),
        cmocka_unit_test(a_pattern_visits_each_match_and_gives_up_on_too_much_work),
        cmocka_unit_test(a_text_can_be_assigned_a_part_of_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
