#include "../unit.h"
#include "weir/draw/grid.h"

static struct area blank(struct grid *grid, int width, int height)
{
    grid_reset(grid, width, height);
    return grid_area(grid);
}

static void assert_shows(struct grid *grid, const char *expected)
{
    struct buffer text = { 0 };
    grid_write_text(grid, &text);
    assert_string_equal(buffer_text(&text), expected);
    buffer_free(&text);
    grid_free(grid);
}

TEST(a_wide_character_is_never_cut_in_half)
{
    struct grid grid = { 0 };
    struct area area = blank(&grid, 7, 3);
    for (int y = 0; y < 2; y++)
        area_text(area, 0, y, "|.....|", STYLE(ROLE_TEXT));
    area_text(area_part(area, 1, 0, 5, 1), 0, 0, "数据清洗", STYLE(ROLE_TEXT));
    area_text(area_part(area, 1, 1, 5, 1), -1, 0, "数据清洗", STYLE(ROLE_TEXT));
    area_text(area, 0, 2, "数据清", STYLE(ROLE_TEXT));
    area_text(area, 1, 2, "ab", STYLE(ROLE_TEXT));
    assert_shows(&grid, "|数据 |\n| 据清|\n ab 清\n");
}

TEST(controls_invalid_bytes_and_joiners_take_known_room)
{
    struct grid grid = { 0 };
    const char *text = "a\x1B[2J\xFF\t\xC2\x9B"
                       "e\xCC\x81\xE2\x80\xAE👩‍👧|";
    assert_int_equal(area_text(blank(&grid, 20, 1), 0, 0, text, STYLE(ROLE_TEXT)), 14);
    assert_int_equal(text_width(text), 14);
    assert_shows(&grid, "a�[2J� �e\xCC\x81👩👧|\n");
}

TEST(a_mark_with_nothing_to_join_leaves_the_border_alone)
{
    struct grid grid = { 0 };
    struct area area = blank(&grid, 4, 1);
    area_text(area, 0, 0, "|", STYLE(ROLE_TEXT));
    area_text(area, 1, 0, "\xCC\x81x", STYLE(ROLE_TEXT));
    assert_shows(&grid, "|x\n");
}

TEST(fitted_text_ends_in_an_ellipsis_only_if_it_is_longer)
{
    struct grid grid = { 0 };
    struct area area = blank(&grid, 9, 3);
    area_text_fitted(area, 0, 0, 5, "hello", STYLE(ROLE_TEXT));
    area_text_fitted(area, 0, 1, 4, "数据清洗", STYLE(ROLE_TEXT));
    grid.glyphs = GLYPHS_ASCII;
    area_text_fitted(area, 0, 2, 4, "hello", STYLE(ROLE_TEXT));
    assert_shows(&grid, "hello\n数…\nhel~\n");
}

TEST(rules_join_where_they_meet)
{
    struct grid grid = { 0 };
    struct area area = blank(&grid, 5, 3);
    area_rule_across(area, 0, 2, 5, STYLE(ROLE_BORDER));
    area_rule_down(area_part(area, 0, 0, 5, 2), 2, 0, 2, STYLE(ROLE_BORDER));
    area_rule_across(area, 3, 0, 2, STYLE(ROLE_BORDER));
    assert_shows(&grid, "  ├──\n  │\n──┴──\n");
}

TEST(text_keeps_the_ground_that_it_is_drawn_on)
{
    struct grid grid = { 0 };
    area_fill(blank(&grid, 2, 1), ROLE_SELECTION);
    area_text(grid_area(&grid), 0, 0, "x", STYLE(ROLE_ERROR));
    assert_int_equal(grid.cells[0].style.ground, ROLE_SELECTION);
    assert_int_equal(grid.cells[0].style.role, ROLE_ERROR);
    grid_free(&grid);
}

TEST(wrapping_breaks_at_words_and_always_moves_on)
{
    size_t next;
    assert_int_equal(bytes_wrap("one two three", 13, 7, &next), 7);
    assert_int_equal(next, 8);
    assert_int_equal(bytes_wrap("a\nb", 3, 7, &next), 1);
    assert_int_equal(next, 2);
    assert_int_equal(bytes_wrap("abcdef", 6, 4, &next), 4);
    assert_int_equal(bytes_wrap("数据", 6, 1, &next), 3);
    assert_int_equal(next, 3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_wide_character_is_never_cut_in_half),
        cmocka_unit_test(controls_invalid_bytes_and_joiners_take_known_room),
        cmocka_unit_test(a_mark_with_nothing_to_join_leaves_the_border_alone),
        cmocka_unit_test(fitted_text_ends_in_an_ellipsis_only_if_it_is_longer),
        cmocka_unit_test(rules_join_where_they_meet),
        cmocka_unit_test(text_keeps_the_ground_that_it_is_drawn_on),
        cmocka_unit_test(wrapping_breaks_at_words_and_always_moves_on),
    };
    grid_prepare_locale();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
