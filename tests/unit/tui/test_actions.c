#include "../../../src/tui/keymap.h"
#include "../../../src/tui/widgets/fuzzy.h"
#include "../unit.h"

TEST(every_action_is_whole_and_has_its_own_name)
{
    struct bindings all = { 0 };
    bindings_add_all(&all);
    VECTOR_EACH (binding, &all) {
        const struct action *action = binding->action;
        struct buffer keys = { 0 };
        keymap_describe(&(struct keymap){ 0 }, action, &keys);
        assert_string_equal(buffer_text(&keys), action->default_keys ? action->default_keys : "");
        if (bindings_find(&all, action->name) != binding)
            fail_msg("two actions are named %s", action->name);
        assert_non_null(action->help);
        assert_true(action->run || action->run_variant || action->run_command);
        assert_true(!action->usage == !action->run_command);
        buffer_free(&keys);
    }
    VECTOR_FREE(&all);
}

TEST(arguments_read_back_as_quoted)
{
    const char *const words[] = { "plain", "two words", "it's \"so\" \\", "" };
    struct buffer line = { 0 };
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        arguments_quote(&line, words[i]);
        buffer_add_text(&line, "  ");
    }
    const char *rest = line.bytes;
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        char *word = arguments_take(&rest);
        assert_string_equal(word, words[i]);
        free(word);
    }
    assert_null(arguments_take(&rest));
    buffer_free(&line);
}

TEST(closer_matches_rank_higher)
{
    assert_true(fuzzy_score("python", "python") > fuzzy_score("python", "python-func"));
    assert_true(fuzzy_score("sh", "shell") > fuzzy_score("sh", "passthrough"));
    assert_true(fuzzy_score("PF", "python-func") > 0);
    assert_int_equal(fuzzy_score("hs", "shell"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_action_is_whole_and_has_its_own_name),
        cmocka_unit_test(arguments_read_back_as_quoted),
        cmocka_unit_test(closer_matches_rank_higher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
