#include "../../../src/format/dap/script.h"
#include "../unit.h"

/* Each § in the script is a value. Returns the new script, or else the refusal. */
static const char *embed(struct arena *arena, const char *script, bool *is_refused)
{
    struct script_value values[] = { { .variable = "A" },
                                     { .variable = "B" },
                                     { .variable = "C" } };
    struct buffer out = { 0 };
    size_t culprit;
    char *marked = arena_adopt(arena, text_replaced(script, "§", "\001"), free);
    const char *refusal = script_embed(arena, &out, marked, values, &culprit);
    const char *written = arena_adopt(arena, buffer_take(&out), free);
    *is_refused = refusal != NULL;
    return refusal ? refusal : written;
}

static void check_verdicts(const char *const *scripts, size_t count, bool must_be_refused)
{
    struct arena arena = { 0 };
    for (size_t i = 0; i < count; i++) {
        bool is_refused;
        const char *result = embed(&arena, scripts[i], &is_refused);
        if (is_refused != must_be_refused)
            fail_msg("%s\n  gave: %s", scripts[i], result);
    }
    arena_clear(&arena);
}

TEST(each_value_is_quoted_for_its_place)
{
    struct arena arena = { 0 };
    bool is_refused;
    assert_string_equal(embed(&arena, "echo § \"it's §\" '\"§'", &is_refused),
                        "echo \"${A}\" \"it's ${B}\" '\"'\"${C}\"''");
    assert_string_equal(
        embed(&arena, "cat <<-'E' >x\n\t$y `§\n\tE\necho \"$(echo §)\"", &is_refused),
        "cat <<-E >x\n\t\\$y \\`${A}\n\tE\necho \"$(echo \"${B}\")\"");
    arena_clear(&arena);
}

TEST(ordinary_commands_are_accepted)
{
    static const char *const scripts[] = {
        "cd § && git checkout -b \"fix/§\" 2>&1 | tail -n 5",
        "gh issue comment § --body '§'",
        "X=§; export Y=§; echo \"$X\" > §",
        "python3 tool.py § | python3 -c 'import sys; print(sys.stdin.read())'",
        "python3 -m pytest §",
        "X=§ python3 - <<'E'\nprint('$', os.environ['X'])\nE",
        "python3 tool.py -r § --print §",
        "bash -c 'echo \"$1\"' _ §",
        "if [ § -eq 1 ] && [[ § == a* ]]; then echo $((1 + 2)); fi",
        "source \"$VENV/bin/activate\"; timeout 5 make §",
        "echo § | jq -r .a | sed 's/a/b/'",
        "jq --arg k § '.[$k]' file",
        "for f in § §; do wc -l \"$f\"; done",
        "case § in a) echo one;; *) echo two;; esac",
        "git commit -m § # not eval §",
        "echo § | tee log; python3 - <<'E'\nprint(1)\nE",
        "cat > notes.md <<E\n§\nE\nbash build.sh",
        "OUT=$(gh issue view §); echo \"${OUT%%x}\" \"${#OUT}\"",
    };
    check_verdicts(scripts, COUNT_OF(scripts), false);
}

TEST(a_value_that_would_be_run_is_refused)
{
    static const char *const scripts[] = {
        "§",
        "true && \"§\" x",
        "sudo -u me env A=1 §",
        "timeout -s KILL 5 §",
        "eval echo §",
        "command eval \"§\"",
        "bash -c 'echo §'",
        "/bin/sh -ec \"echo §\"",
        "bash -o pipefail -c §",
        "docker run image sh -c \"echo §\"",
        "find . -exec § {} +",
        "python3.11 -c \"print('§')\"",
        "python3 -W ignore -c \"print('§')\"",
        "python3 - <<E\nprint(\"§\")\nE",
        "bash <<'E'\necho §\nE",
        "sh <<< §",
        "X=§; bash <<E\necho $X\nE",
        "echo § | bash 3<<'E'\nx\nE",
        "echo § | sh",
        "echo § | { cd x; bash; }",
        "echo § | xargs -I{} sh -c 'echo {}'",
        "source <(echo §)",
        "bash -c \"$(echo §)\"",
        "ssh host ls §",
        "sed \"s/a/§/\" f",
        "awk '{ print § }'",
        "echo $((§ + 1))",
        "((§))",
        "[[ 1 == 1 && § -gt 1 ]]",
        "N=§; echo $((N + 1))",
        "N=§; [[ N -eq 1 ]]",
        "N=§; echo ${s:N}",
        "X=§; eval \"$X\"",
        "X=§; $X",
        "X=§; echo \"${!X}\"",
        "echo § | while read -r x; do eval \"$x\"; done",
        "f() { eval \"$1\"; }; f §",
        "a[§]=1",
        "declare -i n=§",
        "printf -v § x",
        "printf §",
        "test -v §",
        "echo ${X:-§}",
        "echo $§",
        "echo \\§",
        "echo `echo §`",
        "echo x >&§",
        "BASH_ENV=§ bash x.sh",
        "echo § > x.sh; bash x.sh",
        "cat > x.sh <<E\necho §\nE\n./x.sh",
        "cat <<§\nx",
        "$SHELL -c §",
        "trap § EXIT",
    };
    check_verdicts(scripts, COUNT_OF(scripts), true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_value_is_quoted_for_its_place),
        cmocka_unit_test(ordinary_commands_are_accepted),
        cmocka_unit_test(a_value_that_would_be_run_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
