#include "../unit.h"

#include "../../../src/nodes/fenced_code.h"
#include "weir/model/shell_words.h"

TEST(finds_the_programs_and_scripts_of_a_shell_script)
{
    static const char *const cases[][3] = {
        { "make check", "make", "" },
        { "./deploy \"$V\" > out.sh 2>&1 && A=1 jq . | sort", "jq sort", "deploy" },
        { "if git diff; then python3 tools/a.py; fi # curl", "git python3", "tools/a.py" },
        { "cat <<-'END' | wc\n\trm x\n\tEND\nx=$(date +%s); echo \"a; b\"", "cat wc date", "" },
        { "go() { $CC x; }\ngo\ncase $1 in\n  start) ;;\nesac\ntar x\nn=$((n + 1))", "tar", "" },
        { "/usr/bin/true; cp a \\\n  b; echo 'open", "cp", "" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct text_list lists[2] = { 0 };
        shell_list_uses(cases[i][0], &lists[0], &lists[1]);
        for (size_t k = 0; k < 2; k++) {
            char *joined = text_list_join(&lists[k], " ");
            assert_string_equal(joined, cases[i][k + 1]);
            free(joined);
            text_list_free(&lists[k]);
        }
    }
}

TEST(takes_the_first_fenced_block_else_the_whole_text)
{
    static const char *const cases[][2] = {
        { "print(1)", "print(1)\n" },
        { "Try ```this``` too:\n```c++ \r\nb\r\n```", "b\n" },
        { "Here:\n```python\n  if a:\n\n    b\n```\n```\nno\n```", "if a:\n\n  b\n" },
        { "```py\nnever closed", "```py\nnever closed\n" },
        { "```\n \n```", NULL },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *code = fenced_code_extract(cases[i][0]);
        assert_true(text_equal(code, cases[i][1]));
        free(code);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_programs_and_scripts_of_a_shell_script),
        cmocka_unit_test(takes_the_first_fenced_block_else_the_whole_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
