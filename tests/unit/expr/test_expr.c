#include "sample.h"

TEST(operators_follow_jinja)
{
    static const struct sample_case cases[] = {
        { "1 + 2 * 3 - 4", "3" },
        { "[7 / 2, 4 / 2, 7 // 2, -7 // 2, -7 % 3, 7 % -3, 2 ** 10, 2 ** -1]",
          "[3.5,2.0,3,-4,2,-2,1024,0.5]" },
        { "[7.5 // 2, -7.5 % 2, 0.1 + 0.2, -n, - -n]", "[3.0,0.5,0.30000000000000004,-7,7]" },
        { "[1 < n <= 7, 1 < n < 7, not 1 == 2, 2 == 2.0, true == 1, \"1\" == 1]",
          "[true,false,true,true,true,false]" },
        { "[0 or \"x\", 1 and \"y\", nil or nil, [] and 1]", "[\"x\",\"y\",null,[]]" },
        { "[\"é\" in s, 2 in l, \"b\" in o, 9 not in l, \"a\" in (\"a\", \"b\")]",
          "[true,true,true,true,true]" },
        { "[\"a\" ~ 1 ~ true, \"ab\" * 2, [1] + l, \"a\" \"b\"]",
          "[\"a1true\",\"abab\",[1,3,1,2],\"ab\"]" },
        { "\"a\" if n > 9 else \"b\" if n > 5 else \"c\"", "\"b\"" },
        { "[{\"a\": 1, \"b\": 2, \"a\": 3} == {\"b\": 2, \"a\": 3}, [1, 2] < [1, 3], \"Z\" < "
          "\"a\"]",
          "[true,true,true]" },
        { "[l[0], l[-1], l.1, s[1], o[\"a\"][0], u.0.k]", "[3,2,1,\"é\",true,2]" },
        { "[l[1:], l[::-1], s[:2], s[-5:], s[::5], l[5:9]]",
          "[[1,2],[2,1,3],\"Hé\",\"wörld\",\"H d\",[]]" },
        { "[9 < ${LIMIT}, not ${FLAG}, '${LIMIT}', '${FLAG}']", "[true,true,\"10\",\"false\"]" },
        { "[${V}, \"<${V}>\", \"$${V}\", \"\\d\\t\\u00e9\"]",
          "[\"${V} {{ n }}\",\"<${V} {{ n }}>\",\"${V}\",\"\\\\d\\té\"]" },
    };
    sample_check(sample_evaluate, cases, COUNT_OF(cases));
}

TEST(whole_numbers_are_exact)
{
    static const struct sample_case cases[] = {
        { "9007199254740992 + 1", "9007199254740993" },
        { "[9007199254740993 > 9007199254740992.0, big + 0.0 != big]", "[true,true]" },
        { "[big, big > 123456789012345678901234567889, big | int]",
          "[123456789012345678901234567890,true,123456789012345678901234567890]" },
        { "-9223372036854775808 % -1", "0" },
        { "9223372036854775807 + 1", "1:21: whole numbers past 64 bits..." },
        { "-9223372036854775808 // -1", "1:22: whole numbers past 64 bits..." },
        { "n // 0", "1:3: division by zero" },
        { "1e308 * 10", "1:7: the result is not a finite number" },
    };
    sample_check(sample_evaluate, cases, COUNT_OF(cases));
}

TEST(filters_and_tests)
{
    static const struct sample_case cases[] = {
        { "[s | upper, s | length, \"  a \" | trim, \"a-b c\" | title, s | replace(\"l\", \"L\", "
          "2)]",
          "[\"HÉLLO WÖRLD\",11,\"a\",\"A-B C\",\"HéLLo wörld\"]" },
        { "[\" 12 \" | int, \"3.7\" | int, \"x\" | int(-1), \"ff\" | int(base=16), \"2\" | float, "
          "\"Yes\" | bool]",
          "[12,3,-1,255,2.0,true]" },
        { "[2.5 | round, 2.675 | round(2), 25 | round(-1), 2.1 | round(0, \"ceil\"), -3 | abs]",
          "[2.0,2.67,20,3.0,3]" },
        { "[l | sort, l | max, l | sum, l | join(\"-\"), l | last, [1, 1.0, 2] | unique, l | "
          "batch(2)]",
          "[[1,2,3],3,6,\"3-1-2\",2,[1,2],[[3,1],[2]]]" },
        { "[u | sort(attribute=\"k\") | map(attribute=\"n\"), u | map(attribute=\"z\", default=0), "
          "l | map(\"string\")]",
          "[[\"Y\",\"x\"],[0,0],[\"3\",\"1\",\"2\"]]" },
        { "[l | select(\"odd\"), l | reject(\">\", 1), u | selectattr(\"k\", \"eq\", 1) | length]",
          "[[3,1],[1],1]" },
        { "[o.keys(), o.get(\"z\", 5), o | omit(\"a\") | combine({\"b\": 9}), {\"b\": 1, \"a\": 2} "
          "| dictsort]",
          "[[\"b\",\"a\",\"size\"],5,{\"b\":9,\"size\":2},[[\"a\",2],[\"b\",1]]]" },
        { "[\"a,,b\".split(\",\"), \" a  b \".split(), \"a\\r\\nb\\n\" | lines, "
          "s.startswith(\"Hé\")]",
          "[[\"a\",\"\",\"b\"],[\"a\",\"b\"],[\"a\",\"b\"],true]" },
        { "[{\"b\": \"<é>\", \"a\": 1.0} | tojson, \"[1]\" | fromjson, \"<'>\" | e | e, \"a b/é\" "
          "| urlencode]",
          "[\"{\\\"a\\\": 1.0, \\\"b\\\": "
          "\\\"\\\\u003c\\\\u00e9\\\\u003e\\\"}\",[1],\"&lt;&#39;&gt;\",\"a%20b/%C3%A9\"]" },
        { "[\"%05.1f|%-3s|%x\" | format(f, \"a\", 255), \"one two three\" | truncate(9, leeway=0), "
          "\"a\\nb\" | indent(1)]",
          "[\"002.5|a  |ff\",\"one...\",\"a\\n b\"]" },
        { "[s matches \"^H\\w\", s is matches(\"\\bw\"), s | matches(\"x\"), s not matches \"x\"]",
          "[true,true,false,true]" },
        { "[\"v1.22\" | regex_search(\"\\.(\\d+)\"), \"a1b22\" | regex_findall(\"\\d+\"), \"ab\" | "
          "regex_replace(\"(a)\", \"\\\\1\\\\1\")]",
          "[\"22\",[\"1\",\"22\"],\"aab\"]" },
        { "[n is odd, n is divisibleby 7, nil is none, f is float, true is integer, l is not "
          "mapping]",
          "[true,true,true,true,false,true]" },
        { "[range(3), range(5, 0, -2), \"é\" | b64encode | b64decode]", "[[0,1,2],[5,3,1],\"é\"]" },
    };
    sample_check(sample_evaluate, cases, COUNT_OF(cases));
}

TEST(a_missing_key_may_only_be_tested)
{
    static const struct sample_case cases[] = {
        { "[not o.z, o.z.y or 1, 1 if o.z else 2, o.z is defined, o.z is number, nil.x is "
          "undefined]",
          "[true,1,2,false,false,true]" },
        { "[o.z | default(1), nil | default(1), nil | default(1, true), l[9] | d(o.z) | d(2)]",
          "[1,null,1,2]" },
        { "o.sise > 1", "1:3: o.sise is missing: o has no key \"sise\" (did you mean \"size\"?)" },
        { "1 +\n o.z.y", "2:4: o.z is missing: o has no key \"z\"" },
        { "l[3] == 1", "1:3: l[3] is missing: l is a list of 3 items" },
        { "s.x | length", "1:3: s.x is missing: s is a text of 13 bytes" },
        { "[] | first", "1:6: [] | first is missing" },
        { "1 if false", "1:1: the condition is false, and there is no else" },
        { "${NOPE}", "1:1: the variable NOPE is not set" },
    };
    sample_check(sample_evaluate, cases, COUNT_OF(cases));
}

TEST(mistakes_are_placed)
{
    static const struct sample_case cases[] = {
        { "n = 1",
          "1:3: expected an operator or the end of the expression, not =; to compare, write ==" },
        { "\"é\" && n", "1:5: write \"and\" in place of \"&&\"" },
        { "{{ n }}", "1:1: this is an expression already; write it without {{ }}" },
        { "n >", "1:4: expected a value, but the expression ends here" },
        { "(n", "1:3: expected \")\", but the expression ends here" },
        { "n == 'a", "1:6: this quote is never closed" },
        { "s | lenght", "1:5: no filter named \"lenght\"; did you mean \"length\"?" },
        { "len(s)", "1:1: no function named \"len\"; write VALUE | length" },
        { "s | replace(\"a\")",
          "1:5: an argument is missing; the form is replace(old, new, count)" },
        { "l | join(sep=1)", "1:10: no argument is named \"sep\"..." },
        { "s matches \"(\"", "1:11: ..." },
        { "1 < [none][0]", "1:3: [none][0] is null, so it cannot be compared" },
        { "s > 1",
          "1:3: cannot compare text with a number; | int or | float makes a number of text" },
        { "n | join", "1:5: join needs a list, not a number" },
        { "\"ab\" * 40000000", "1:6: this makes a text over the limit of 64 MB" },
        { "range(10 ** 12)", "1:1: this range is over the limit of 10 million items" },
        { "[1] * 10 ** 12", "1:5: this needs more than the limit of 1 GB of memory" },
    };
    sample_check(sample_evaluate, cases, COUNT_OF(cases));
}

static const char *evaluate_repeated(struct arena *arena, const char *part, const char *end)
{
    struct buffer source = { 0 };
    for (int i = 0; i < 100000; i++)
        buffer_add_text(&source, part);
    buffer_add_text(&source, end);
    return sample_evaluate(arena, arena_adopt(arena, buffer_take(&source), free));
}

TEST(depth_is_limited)
{
    static const char *const nested[] = { "(", "[", "-", "not ", "l[", "1 if 0 else " };
    struct arena arena = { 0 };
    for (size_t i = 0; i < COUNT_OF(nested); i++)
        assert_contains(evaluate_repeated(&arena, nested[i], "n"), "nested more than 64 deep");
    assert_contains(evaluate_repeated(&arena, "1 + ", "1"), "more than 1000 operations");
    arena_clear(&arena);
}

/* Answers nodes.ID.output, and notes each question. */
static bool noting_lookup(void *asked, const char *const *path, size_t count,
                          struct arena *scratch UNUSED, struct expr_found *found,
                          struct error *error UNUSED)
{
    static const char *const fields[] = { "output", NULL };
    static const char large[2000] = "x";
    buffer_format(asked, "%s ", path[count - 1]);
    if (count < 3)
        *found = (struct expr_found){ EXPR_GROUP, .keys = count == 2 ? fields : NULL };
    else if (text_equal(path[2], "output"))
        *found = (struct expr_found){ EXPR_TEXT, .bytes = large,
                                      .size = text_equal(path[1], "large") ? sizeof large : 1 };
    return true;
}

TEST(only_what_is_read_is_asked_for_and_recorded)
{
    struct arena arena = { 0 };
    struct buffer asked = { 0 };
    struct expr_scope scope = { &asked, .lookup = noting_lookup };
    struct json *operands = json_in_arena(&arena, json_new_array());
    const char *source = "nodes.a.data or nodes.large.output and nodes.b and nodes.b or nodes.c";
    bool result = false;
    assert_true(
        expr_test(expr_parse(&arena, source, NOWHERE, NULL), &scope, &result, operands, NULL));
    assert_true(result);
    assert_string_equal(asked.bytes,
                        "nodes a data nodes large output nodes b output nodes b output ");
    assert_string_equal(arena_adopt(&arena, json_print(operands, JSON_COMPACT), free),
                        "[{\"name\":\"nodes.a.data\"},"
                        "{\"name\":\"nodes.large.output\",\"summary\":\"a text of 2000 bytes\"},"
                        "{\"name\":\"nodes.b\",\"value\":{\"output\":\"x\"}}]");
    assert_null(expr_evaluate(expr_parse(&arena, "nodes", NOWHERE, NULL), &scope, NULL));
    buffer_free(&asked);
    arena_clear(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_follow_jinja),
        cmocka_unit_test(whole_numbers_are_exact),
        cmocka_unit_test(filters_and_tests),
        cmocka_unit_test(a_missing_key_may_only_be_tested),
        cmocka_unit_test(mistakes_are_placed),
        cmocka_unit_test(depth_is_limited),
        cmocka_unit_test(only_what_is_read_is_asked_for_and_recorded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
