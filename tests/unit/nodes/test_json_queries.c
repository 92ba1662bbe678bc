#include "../unit.h"

#include "../../../src/nodes/agent/schema.h"
#include "../../../src/nodes/json_path.h"
#include "weir/base/text.h"

/* Written with ' for ", to be readable here. */
static struct json *parse(struct arena *arena, const char *text)
{
    char *quoted = arena_adopt(arena, text_replaced(text, "'", "\""), free);
    struct json *value = json_parse(quoted, strlen(quoted), NULL);
    assert_non_null(value);
    return json_in_arena(arena, value);
}

TEST(paths_give_their_first_match)
{
    static const struct {
        const char *path;
        int found;
    } cases[] = {
        { "$.a[0].n", 1 }, { "a[-1].n", 2 },   { "$['x.y']", 3 }, { "$.a[*].m", 4 },  { "$..m", 4 },
        { "$.*[1].n", 2 }, { "$.a[2].n", -1 }, { "$.a[-3]", -1 }, { "$.nope.n", -1 },
    };
    struct arena arena = { 0 };
    const struct json *value = parse(&arena, "{'a': [{'n': 1}, {'n': 2, 'm': 4}], 'x.y': 3}");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_true(json_path_is_valid(cases[i].path));
        assert_int_equal(json_integer(json_path_find(value, cases[i].path), -1), cases[i].found);
    }
    assert_ptr_equal(json_path_find(value, "$"), value);
    static const char *const invalid[] = { "", "$.", "$[", "$['a]", "$[?(@.a)]", "$[0:2]" };
    for (size_t i = 0; i < COUNT_OF(invalid); i++)
        assert_false(json_path_is_valid(invalid[i]));
    arena_clear(&arena);
}

TEST(schemas_name_the_first_misfit)
{
    static const char *const cases[][4] = {
        { "{'type': 'integer'}", "2.0", "2.5", "$ must be of type \"integer\"" },
        { "{'type': ['string', 'null']}", "null", "1", "must be of type" },
        { "{'required': ['a']}", "{'a': 1}", "{}", "$ lacks the key \"a\"" },
        { "{'properties': {'a': {'items': {'maximum': 3}}}}", "{'a': [3]}", "{'a': [1, 4]}",
          "$.a[1] must be at most 3" },
        { "{'properties': {'a': {}}, 'additionalProperties': false}", "{'a': 1}", "{'b': 1}",
          "$.b is not allowed" },
        { "{'exclusiveMinimum': 0}", "0.1", "0", "must be above 0" },
        { "{'maxLength': 2}", "'éé'", "'abc'", "at most 2" },
        { "{'pattern': '^a'}", "'ab'", "'ba'", "must match" },
        { "{'enum': [1, 'x']}", "'x'", "2", "must be one of" },
        { "{'uniqueItems': true}", "[1, 2]", "[1, 1]", "$[0] is repeated" },
        { "{'oneOf': [{'minimum': 0}, {'maximum': 5}]}", "9", "3", "exactly one" },
        { "{'$defs': {'n': {'const': 1}}, 'items': {'$ref': '#/$defs/n'}}", "[1]", "[2]",
          "$[0] must be 1" },
        { "{'items': {'$ref': '#/items'}}", "[]", "[1]", "too much work" },
    };
    struct arena arena = { 0 };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error error = { 0 };
        const struct json *schema = parse(&arena, cases[i][0]);
        assert_true(schema_check(schema, parse(&arena, cases[i][1]), NULL));
        assert_false(schema_check(schema, parse(&arena, cases[i][2]), &error));
        assert_contains(error.message, cases[i][3]);
        error_clear(&error);
    }
    arena_clear(&arena);
}

TEST(json_is_found_within_a_reply)
{
    static const char *const replies[] = { " {\"a\": 1}\n", "See {this}:\n```json\n{\"a\": 1}\n```",
                                           "It is {\"a\": 1}." };
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        struct json *value = reply_find_json(replies[i]);
        assert_int_equal(json_integer(json_get(value, "a"), 0), 1);
        json_free(value);
    }
    assert_null(reply_find_json("No {such thing."));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_give_their_first_match),
        cmocka_unit_test(schemas_name_the_first_misfit),
        cmocka_unit_test(json_is_found_within_a_reply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
