#include "../../../src/tui/widgets/editor.h"
#include "../unit.h"

static enum editor_outcome press(struct editor *editor, uint32_t key)
{
    return editor_handle(editor, &(struct input_event){ .type = EVENT_KEY, .key = key });
}

static void paste(struct editor *editor, const char *text)
{
    editor_handle(editor, &(struct input_event){ .type = EVENT_PASTE, .text = text });
}

TEST(a_paste_is_one_step_to_undo)
{
    struct editor editor = { .is_multiline = true };
    press(&editor, 'x');
    paste(&editor, "one\ntwo three\n");
    press(&editor, KEY_CTRL | '_');
    assert_string_equal(editor_text(&editor), "x");
    press(&editor, KEY_CTRL | 'r');
    assert_string_equal(editor_text(&editor), "xone\ntwo three\n");
    editor_free(&editor);
}

TEST(a_single_line_stays_one)
{
    struct editor editor = { 0 };
    paste(&editor, "one\ntwo\n");
    assert_int_equal(press(&editor, KEY_ENTER), EDITOR_IGNORED);
    assert_string_equal(editor_text(&editor), "one two");
    editor_free(&editor);
}

TEST(erases_a_character_with_its_marks)
{
    struct editor editor = { 0 };
    editor_set(&editor, "数e\xCC\x81");
    press(&editor, KEY_BACKSPACE);
    assert_string_equal(editor_text(&editor), "数");
    editor_free(&editor);
}

TEST(keeps_its_column_past_a_short_line)
{
    struct editor editor = { .is_multiline = true };
    editor_set(&editor, "数据清洗\n\nabcd");
    press(&editor, KEY_UP);
    press(&editor, KEY_UP);
    assert_int_equal(press(&editor, KEY_UP), EDITOR_IGNORED);
    press(&editor, '|');
    assert_string_equal(editor_text(&editor), "数据|清洗\n\nabcd");
    editor_free(&editor);
}

TEST(random_editing_undoes_to_the_start)
{
    static const uint32_t keys[] = {
        'a',
        ' ',
        0x6570,
        0x301,
        KEY_ENTER,
        KEY_BACKSPACE,
        KEY_DELETE,
        KEY_LEFT,
        KEY_RIGHT,
        KEY_UP,
        KEY_DOWN,
        KEY_HOME,
        KEY_PAGE_UP,
        KEY_CTRL | 'w',
        KEY_CTRL | 'k',
        KEY_CTRL | 'u',
        KEY_CTRL | '_',
        KEY_CTRL | 'r',
    };
    const char *original = "def f():\n\treturn '数'\n";
    struct grid grid = { 0 };
    for (uint64_t seed = 1, round = 0; round < 100; round++) {
        struct editor editor = { .is_multiline = true };
        editor_set(&editor, original);
        for (int step = 0; step < 100; step++) {
            press(&editor, keys[random_below(&seed, COUNT_OF(keys))]);
            grid_reset(&grid, (int)random_below(&seed, 9) + 1, (int)random_below(&seed, 4) + 1);
            editor_draw(&editor, grid_area(&grid), NULL);
            assert_int_equal(utf8_valid_size(editor_text(&editor), editor.text.size),
                             editor.text.size);
        }
        while (press(&editor, KEY_CTRL | '_') == EDITOR_CHANGED)
            continue;
        assert_string_equal(editor_text(&editor), original);
        editor_free(&editor);
    }
    grid_free(&grid);
}

int main(void)
{
    grid_prepare_locale();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_paste_is_one_step_to_undo),
        cmocka_unit_test(a_single_line_stays_one),
        cmocka_unit_test(erases_a_character_with_its_marks),
        cmocka_unit_test(keeps_its_column_past_a_short_line),
        cmocka_unit_test(random_editing_undoes_to_the_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
