#include "../../../src/tui/input.h"
#include "../unit.h"
#include "weir/base/text.h"

static void describe_events(struct input_decoder *decoder, bool is_quiet, struct buffer *out)
{
    static const char *const actions[] = {
        "press", "drag", "release", "up", "down", "left", "right"
    };
    struct input_event event;
    while (input_decoder_next(decoder, is_quiet, &event)) {
        if (event.type == EVENT_KEY)
            buffer_format(out, "%s ", key_name(event.key).text);
        else if (event.type == EVENT_MOUSE)
            buffer_format(out, "%s%s@%d,%d ", event.key & KEY_CTRL ? "ctrl-" : "",
                          actions[event.action], event.x, event.y);
        else
            buffer_format(out, "<%s> ", event.text);
    }
}

/* However the bytes are split into reads, they mean the same. */
static void assert_decodes(const char *bytes, const char *expected)
{
    size_t size = strlen(bytes);
    for (size_t piece = 1; piece <= size; piece++) {
        struct input_decoder decoder = { 0 };
        struct buffer events = { 0 };
        for (size_t at = 0; at < size; at += piece) {
            input_decoder_feed(&decoder, bytes + at, MIN_OF(piece, size - at));
            describe_events(&decoder, false, &events);
        }
        describe_events(&decoder, true, &events);
        assert_string_equal(buffer_text(&events), expected);
        buffer_free(&events);
        input_decoder_free(&decoder);
    }
}

TEST(reads_characters_and_controls)
{
    assert_decodes("aé数 \r\t\x7f\x12", "a é 数 Space Enter Tab Backspace Ctrl-R ");
}

TEST(reads_the_keys_of_common_terminals)
{
    assert_decodes("\033[A\033OB\033[1;5D\033[1;2C\033[3~\033[Z\033OQ\033[24~\033[[A\033[1~",
                   "Up Down Ctrl-Left Shift-Right Delete Shift-Tab F2 F12 F1 Home ");
}

TEST(tells_escape_from_sequences)
{
    assert_decodes("\033", "Esc ");
    assert_decodes("\033\033[A", "Esc Up ");
    assert_decodes("\033x", "Alt-x ");
}

TEST(swallows_what_it_does_not_know)
{
    assert_decodes("\033[?1;2ca\033[99~b\033[M dqc\xff\xc2\x9b", "a b c ");
}

TEST(reads_the_mouse_beyond_column_223)
{
    assert_decodes("\033[<0;251;3M\033[<32;252;4M\033[<0;252;4m\033[<65;1;1M\033[<80;1;1M",
                   "press@250,2 drag@251,3 release@251,3 down@0,0 ctrl-up@0,0 ");
}

TEST(takes_a_paste_as_one_clean_text)
{
    assert_decodes("\033[200~dq\r\n\033[A\x03\tx\ry\033[201~z", "<dq\n[A\tx\ny> z ");
    assert_decodes("\033[200~never ends", "");
}

TEST(names_keys_both_ways)
{
    const char *const names[] = { "a",   "A",         "Space", "Ctrl-S", "Shift-Tab",
                                  "F10", "Alt-Enter", "é",     "-" };
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_string_equal(key_name(key_parse(names[i])).text, names[i]);
    assert_int_equal(key_parse("ctrl-s"), key_parse("Ctrl-S"));
    assert_int_equal(key_parse("Shift-a"), 'A');
    assert_int_equal(key_parse("Ctrl-"), KEY_NONE);
    assert_int_equal(key_parse("Hyper"), KEY_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_characters_and_controls),
        cmocka_unit_test(reads_the_keys_of_common_terminals),
        cmocka_unit_test(tells_escape_from_sequences),
        cmocka_unit_test(swallows_what_it_does_not_know),
        cmocka_unit_test(reads_the_mouse_beyond_column_223),
        cmocka_unit_test(takes_a_paste_as_one_clean_text),
        cmocka_unit_test(names_keys_both_ways),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
