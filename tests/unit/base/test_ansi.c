#include "../unit.h"
#include "weir/base/ansi.h"
#include "weir/base/text.h"

static void assert_filtered(const char *given, bool color, const char *expected)
{
    struct buffer out = { 0 };
    ansi_filter(&out, given, strlen(given), color);
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(text_is_never_markup)
{
    const char *text = "[red]{\"a\": [1]}[/red] %s \\e[0m\t日本\n";
    assert_filtered(text, true, text);
}

TEST(colours_are_kept_and_closed_on_each_line)
{
    assert_filtered("a\x1b[1;31mb\nc\x1b[md", true, "a\x1b[1;31mb\x1b[0m\n\x1b[1;31mc\x1b[0md");
    assert_filtered("\x1b[38;5;208;104mx", true, "\x1b[38;5;208;104mx\x1b[0m");
    assert_filtered("\x1b[48;2;1;2;3;4mx", true, "\x1b[4;48;2;1;2;3mx\x1b[0m");
    assert_filtered("\x1b[38:2::1:2:3mx\x1b[39my", true, "\x1b[38;2;1;2;3mx\x1b[0my");
    assert_filtered("\x1b[4:3mx\x1b[4:0;58;5;1my", true, "\x1b[4mx\x1b[0my");
    assert_filtered("a\x1b[31mb", false, "ab");
}

TEST(hiding_and_blinking_are_not_colours)
{
    assert_filtered("\x1b[8;5mshown\x1b[>4;2m", true, "shown");
}

TEST(a_carriage_return_redraws_its_line)
{
    assert_filtered("10%\r50%\rdone\nnext\r\nlast\r", true, "done\nnext\nlast");
}

TEST(other_sequences_are_dropped_whole)
{
    assert_filtered("a\x1b[2J\x1b[?1049hb\x1b]0;title\ac\x1b]52;c;eA==\x1b\\d", true, "abcd");
    assert_filtered("a\x1bP+q\x1b\\b\x1b(0c\x1b"
                    "cd\a\b\x0e\x7f",
                    true, "abcd");
    assert_filtered("a\xc2\x9b"
                    "b\xe2\x80\xae"
                    "c\xe2\x80\xac\x1b[3",
                    true, "abc");
    assert_filtered("\x1b]0;never ended\nnext", true, "\nnext");
    assert_filtered("a\x9b"
                    "b",
                    true,
                    "a\xef\xbf\xbd"
                    "b");
}

TEST(a_control_is_dropped_at_any_place_in_plain_text)
{
    static const char controls[] = "\x01\x08\x1f\x7f";
    const char *plain = "~ ~ ~ ~ ~ ~ ~ ~ ~ ~ ";
    for (const char *control = controls; *control; control++) {
        for (int at = 0; plain[at]; at++) {
            char *given = text_format("%.*s%c%s", at, plain, *control, plain + at);
            assert_filtered(given, false, plain);
            free(given);
        }
    }
}

TEST(a_line_has_spans_and_tab_stops)
{
    struct ansi_line line = { 0 };
    const char *text = "ab\t\x1b[92mc";
    ansi_line_parse(&line, text, strlen(text));
    assert_string_equal(line.text.bytes, "ab      c");
    assert_int_equal(line.spans.count, 2);
    assert_int_equal(line.spans.items[1].start, 8);
    assert_int_equal(line.spans.items[1].style.foreground.value, 10);
    ansi_line_free(&line);
}

TEST(revealing_hides_nothing)
{
    struct buffer out = { 0 };
    const char *text = "rm -rf x\rls\x1b[K\xe2\x80\xae\xe2\x80\xac\n";
    ansi_reveal(&out, text, strlen(text));
    assert_string_equal(out.bytes, "rm -rf x\\x0dls\\x1b[K\\u202e\\u202c\n");
    buffer_free(&out);
}

TEST(any_bytes_give_valid_text_without_controls)
{
    static const char alphabet[] = "\x1b\x1b[[];:0138mmP\\\a\r\xc2\x9b\xe2\x80x ";
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        char bytes[24];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = alphabet[random_below(&seed, sizeof alphabet)];
        struct buffer plain = { 0 }, coloured = { 0 }, again = { 0 };
        ansi_filter(&plain, bytes, sizeof bytes, false);
        ansi_filter(&coloured, bytes, sizeof bytes, true);
        ansi_filter(&again, coloured.bytes, coloured.size, true);
        assert_int_equal(utf8_valid_size(buffer_text(&plain), plain.size), plain.size);
        assert_null(strpbrk(buffer_text(&plain), "\x1b\a\r"));
        assert_null(strstr(buffer_text(&plain), "\xc2\x9b"));
        assert_string_equal(buffer_text(&again), buffer_text(&coloured));
        buffer_free(&plain);
        buffer_free(&coloured);
        buffer_free(&again);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_never_markup),
        cmocka_unit_test(colours_are_kept_and_closed_on_each_line),
        cmocka_unit_test(hiding_and_blinking_are_not_colours),
        cmocka_unit_test(a_carriage_return_redraws_its_line),
        cmocka_unit_test(other_sequences_are_dropped_whole),
        cmocka_unit_test(a_control_is_dropped_at_any_place_in_plain_text),
        cmocka_unit_test(a_line_has_spans_and_tab_stops),
        cmocka_unit_test(revealing_hides_nothing),
        cmocka_unit_test(any_bytes_give_valid_text_without_controls),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
