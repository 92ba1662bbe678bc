#include "trees.h"
#include "weir/format/yaml.h"

static struct arena arena;

static int clear_arena(void **state UNUSED)
{
    arena_clear(&arena);
    return 0;
}

typedef struct tree *reader_fn(struct arena *, const char *, size_t, const char *,
                               struct problems *);

static struct tree *read_with(reader_fn *reader, const char *text, const char *expected_problem)
{
    struct problems problems = { 0 };
    struct tree *tree = reader(&arena, text, strlen(text), "f", &problems);
    const char *said = arena_adopt(&arena, describe_problems(&problems), free);
    problems_free(&problems);
    if (expected_problem)
        assert_contains(said, expected_problem);
    else
        assert_string_equal(said, "");
    return tree;
}

static struct tree *read_yaml(const char *text)
{
    return read_with(yaml_read, text, NULL);
}

TEST(plain_scalars_follow_the_core_schema)
{
    assert_tree(read_yaml("[on, no, ~, Null, TRUE, 'true', 010, 0x1F, 0o17, +1, .5, 1., -1e3, "
                          "1_000, .inf, 1:30, !!str 1]"),
                "[\"on\",\"no\",null,null,true,\"true\",10,31,15,1,0.5,1.0,-1e3,\"1_000\",\".inf\","
                "\"1:30\",\"1\"]");
}

TEST(numbers_keep_their_digits)
{
    const char *numbers = "[9007199254740993,1.10,123456789012345678901234567890]";
    assert_tree(read_yaml(numbers), numbers);
    assert_tree(read_with(json_read, numbers, NULL), numbers);
}

TEST(aliases_and_merges_expand)
{
    assert_tree(
        read_yaml("a: &a {x: 1, y: 2}\nb: &b {z: 3, x: 4}\nc:\n  y: 5\n  <<: [*a, *b]\nd: *a\n"),
        "{\"a\":{\"x\":1,\"y\":2},\"b\":{\"z\":3,\"x\":4},\"c\":{\"y\":5,\"x\":1,\"z\":3},\"d\":{"
        "\"x\":1,\"y\":2}}");
}

TEST(places_count_characters_and_spans_count_bytes)
{
    const char *text = "\uFEFFé: 1\r\n😀: ['x', y]\r\ncode: | # why\r\n    a\r\n\r\nlast:\r\n";
    const struct tree *root = read_yaml(text), *y = tree_at(tree_get(root, "😀"), 1),
                      *code = tree_get(root, "code");
    assert_int_equal(y->pos.line, 2);
    assert_int_equal(y->pos.column, 10);
    assert_memory_equal(text + y->span.start, "y]", 2);
    assert_int_equal(code->text_pos.line, 4);
    assert_int_equal(code->text_pos.column, 5);
    assert_string_equal(text + code->span.end, "\r\n\r\nlast:\r\n");
}

TEST(mistakes_are_explained_at_their_place)
{
    static const char *const cases[][2] = {
        { "a: {{ x }}\n", "f:1:4: a value that starts with {{ must be in quotes" },
        { "a: {{ x }} y\n", "put the value in quotes" },
        { "a: [${X}]\n", "put the value in quotes" },
        { "a: echo x: y\n", "f:1:10: invalid YAML: mapping values are not allowed in this context; "
                            "if the value holds" },
        { "a: echo #1\n", "this value ends at \" #\"" },
        { "a: ! grep x\n", "f:1:4: YAML reads \"!\" as a tag" },
        { "a:\n\tb: 1\n", "indent with spaces" },
        { "a: 1\nb: 2\na: 3\n", "f:3:1: duplicate key \"a\"; it is also on line 1" },
        { "a: &x [*x]\n", "inside its own anchor" },
        { "a: *.py\n", "f:1:5: invalid YAML" },
        { "a: *x\n", "no anchor &x" },
        { "a: 1\nb: \xE9\n", "f:2:4: byte 0xE9 is not UTF-8" },
        { "a: 1\nb: \x01\n", "f:2:4: invalid YAML: control characters" },
        { "a: \"\\0\"\n", "NUL" },
        { "a: 1\n---\nb: 2\n", "f:2:1: a second YAML document" },
        { "a:\u00A0b\nc: 1\n", "no-break space" },
        { "```yaml\na: 1\n```\n", "Markdown fence" },
        { "<<: 1\n", "<< takes a map" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        read_with(yaml_read, cases[i][0], cases[i][1]);
}

TEST(nesting_and_aliases_are_capped)
{
    struct buffer text = { 0 };
    buffer_add_repeated(&text, '[', 64);
    buffer_add_repeated(&text, ']', 64);
    read_yaml(text.bytes);
    buffer_splice(&text, 0, 0, "[[", 2);
    read_with(yaml_read, text.bytes, "limit of 64");
    read_with(json_read, text.bytes, "limit of 64");
    buffer_truncate(&text, 0);
    buffer_add_text(&text, "- &a0 [x, x, x, x]\n");
    for (int i = 0; i < 20; i++)
        buffer_format(&text, "- &a%d [*a%d, *a%d, *a%d, *a%d]\n", i + 1, i, i, i, i);
    read_with(yaml_read, text.bytes, "aliases expand past the limit");
    buffer_free(&text);
}

TEST(json_has_places_and_is_strict)
{
    const struct tree *root =
        read_with(json_read, "{\r\n \"é\": \"\\ud83d\\ude00\", \"b\": null}", NULL);
    assert_tree(root, "{\"é\":\"😀\",\"b\":null}");
    assert_int_equal(tree_get(root, "b")->key_pos.line, 2);
    assert_int_equal(tree_get(root, "b")->key_pos.column, 23);
    read_with(json_read, "{\"a\": 1,\n}", "f:2:1: invalid JSON: expected a key");
    read_with(json_read, "[01]", "f:1:2: invalid JSON: expected a value");
    read_with(json_read, "[1] x", "nothing after");
    read_with(json_read, "[\"a\\", "not closed");
    read_with(json_read, "[\"\\u0000\"]", "f:1:2");
}

TEST(the_writer_makes_a_file_that_people_would_write)
{
    const char *text =
        "name: \"no\"\nsecrets: [A, B]\n\nnodes:\n  - id: a\n    config:\n      code: |\n        x "
        "= 1\n\n        print(\"😀\")\n\n"
        "  - id: \"1\"\n    config: {}\n\nedges:\n  - {from: a, to: \"1\", on: failure}\n";
    struct buffer out = { 0 };
    yaml_write(&out, tree_from_json(&arena, NOWHERE,
                                    json_in_arena(&arena, tree_to_json(read_yaml(text)))));
    assert_string_equal(out.bytes, text);
    buffer_free(&out);
}

TEST(whatever_is_written_reads_back_the_same)
{
    for (uint64_t round = 0; round < 3000; round++) {
        uint64_t seed = round;
        struct json *value = json_in_arena(&arena, json_new_object());
        json_set(value, "nodes", random_json(&arena, &seed, 3));
        json_set(value, arena_format(&arena, "%0*d", round % 50 ? 1 : 2000, 0),
                 random_json(&arena, &seed, 3));
        json_set(value, "edges", random_json(&arena, &seed, 1));
        struct buffer out = { 0 };
        (round % 4 ? yaml_write : yaml_write_flow)(&out, tree_from_json(&arena, NOWHERE, value));
        struct problems problems = { 0 };
        const struct tree *tree = yaml_read(&arena, out.bytes, out.size, "f", &problems);
        if (problems.count || !json_equal(json_in_arena(&arena, tree_to_json(tree)), value))
            fail_msg("%s\nwas written as\n%s", json_print(value, JSON_COMPACT), out.bytes);
        buffer_free(&out);
        arena_clear(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_scalars_follow_the_core_schema),
        cmocka_unit_test(numbers_keep_their_digits),
        cmocka_unit_test(aliases_and_merges_expand),
        cmocka_unit_test(places_count_characters_and_spans_count_bytes),
        cmocka_unit_test(mistakes_are_explained_at_their_place),
        cmocka_unit_test(nesting_and_aliases_are_capped),
        cmocka_unit_test(json_has_places_and_is_strict),
        cmocka_unit_test(the_writer_makes_a_file_that_people_would_write),
        cmocka_unit_test(whatever_is_written_reads_back_the_same),
    };
    return cmocka_run_group_tests(tests, NULL, clear_arena);
}
