#include "../../../src/tui/theme.h"
#include "../unit.h"

static void assert_refused(const char *text, int line, const char *part)
{
    struct theme theme = { 0 };
    struct error error = { 0 };
    assert_false(theme_parse(&theme, text, "mine.theme", &error));
    assert_int_equal(error.pos.line, line);
    assert_contains(error.message, part);
    error_clear(&error);
}

TEST(every_built_in_theme_loads)
{
    struct text_list names = { 0 };
    theme_list(&names, "/nonexistent");
    assert_true(text_list_has(&names, "high-contrast") && text_list_has(&names, "light"));
    VECTOR_EACH (name, &names)
        assert_true(theme_load(&(struct theme){ 0 }, *name, "/nonexistent", NULL));
    text_list_free(&names);
}

TEST(roles_follow_the_roles_they_name)
{
    struct theme theme = { 0 };
    assert_true(
        theme_parse(&theme, "\xEF\xBB\xBF# mine\r\nerror = italic #ff0000 on 17\r\n", "", NULL));
    struct look look = theme_resolve(&theme, STYLE(ROLE_NODE_FAILED));
    assert_int_equal(COLOUR_INDEX(look.foreground), 196);
    assert_int_equal(COLOUR_INDEX(look.background), 17);
    assert_int_equal(look.attributes, ATTRIBUTE_ITALIC);
}

TEST(mistakes_have_their_line)
{
    assert_refused("\neror = red", 2, "did you mean \"error\"");
    assert_refused("error = 256", 1, "\"256\" is not a colour");
    assert_refused("error red", 1, "expected a line");
    assert_refused("accent = key", 1, "defined by itself");
}

TEST(without_colour_a_log_loses_its_own)
{
    struct theme theme = { .is_colourless = true };
    assert_true(theme_load(&theme, "monochrome", "/nonexistent", NULL));
    assert_int_equal(
        theme_resolve(&theme, (struct style){ .foreground = COLOUR_INDEXED(1) }).foreground, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_built_in_theme_loads),
        cmocka_unit_test(roles_follow_the_roles_they_name),
        cmocka_unit_test(mistakes_have_their_line),
        cmocka_unit_test(without_colour_a_log_loses_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
