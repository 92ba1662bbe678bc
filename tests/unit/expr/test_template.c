#include "sample.h"

TEST(statements)
{
    static const struct sample_case cases[] = {
        { "{{ s }} {{ f }} {{ o }} {{ nil }}\n",
          "Héllo wörld 2.50 {\"b\": 1, \"a\": [true, null], \"size\": 2} null\n" },
        { "{% spelling python %}{{ f }} {{ o.a }} {{ [\"it's\", 1e16] }} {{ nil ~ \"\" }}",
          "2.5 [True, None] [\"it's\", 1e+16] None" },
        { "{% if n < 3 %}a{% elif o.z %}b{% elif n %}c{% else %}d{% endif %}{{ 1 if o.z }}", "c" },
        { "{% for x in l if x > 1 %}{{ loop.index }}:{{ x }}{{ \",\" if not loop.last }}{% endfor "
          "%}",
          "1:3,2:2" },
        { "{% for k, v in o.items() %}{{ k }}{% endfor %}{% for x in [] %}{% else %}!{% endfor %}",
          "basize!" },
        { "{% for a in [1, 2] %}{% for b in \"x\" %}{{ loop.length }}{% endfor %}{{ loop.previtem "
          "| d(0) }}{% endfor %}",
          "1011" },
        { "{% set n = n + 1 %}{% for x in l %}{% set n = n + x %}{{ n }} {% endfor %}{{ n }}",
          "11 9 10 8" },
        { "{% set t %}a{{ n }}{% endset %}{{ t | upper }}", "A7" },
        { "a \n{%- if n -%} \nb {#- c -#} c {{- n -}} d{% endif %}", "abc7d" },
        { "{% raw %}{{ n }} {% if %} ${V}{% endraw %}", "{{ n }} {% if %} ${V} {{ n }}" },
        { "${V} $${V} ${ V } $5 ${{ n }} {{ {\"a\": {\"b\": \"}}\"}}.a.b }}",
          "${V} {{ n }} ${V} ${ V } $5 $7 }}" },
    };
    sample_check(sample_render, cases, COUNT_OF(cases));
}

TEST(mistakes_are_placed)
{
    static const struct sample_case cases[] = {
        { "é\n  {{ o.z }}", "2:8: o.z is missing: o has no key \"z\"" },
        { "a ${NOPE}", "1:3: the variable NOPE is not set" },
        { "a {% if n %}b", "1:3: this if has no {% endif %}" },
        { "{% for x in l %}{% endif %}", "1:20: expected \"endfor\", not endif" },
        { "a{% else %}", "1:2: this else belongs to no open block" },
        { "{{ n", "1:5: expected }}, but the template ends here" },
        { "{{ n %}", "1:6: expected }}, not %}" },
        { "{% include \"x\" %}", "1:4: expected if, elif, else, for, set or raw..." },
        { "{% raw %}a", "1:1: this raw has no {% endraw %}" },
        { "${#list}", "1:2: this {# starts a comment..." },
        { "{% for k, v in o %}{% endfor %}",
          "1:1: cannot share 1 values among 2 names; for the pairs of an object, use .items()" },
        { "{% for x in range(99) %}{{ \"x\" * 1000000 }}{% endfor %}",
          "1:25: this makes a text over the limit of 64 MB" },
    };
    sample_check(sample_render, cases, COUNT_OF(cases));
}

TEST(a_lone_tag_keeps_its_type)
{
    struct arena arena = { 0 };
    struct expr_scope scope = sample_scope(&arena);
    struct json *list =
        template_evaluate(template_parse(&arena, "{{ l }}", NOWHERE, NULL), &scope, NULL);
    struct json *text =
        template_evaluate(template_parse(&arena, "{{ n }} ", NOWHERE, NULL), &scope, NULL);
    assert_int_equal(json_count(json_in_arena(&arena, list)), 3);
    assert_string_equal(json_text(json_in_arena(&arena, text), ""), "7 ");
    arena_clear(&arena);
}

TEST(references_have_spans_and_leave_out_locals)
{
    const char *source = "{% for x in nodes[\"a b\"].data[i].k %}{{ x.y }}{{ loop }}{% endfor %}\n"
                         "{{ x.get(1) }}";
    struct arena arena = { 0 };
    struct buffer seen = { 0 };
    struct expr_references references = template_references(
        template_parse(&arena, source, (struct source_pos){ NULL, 5, .column = 9 }, NULL));
    for (size_t i = 0; i < references.count; i++) {
        for (size_t j = 0; j < references.items[i].count; j++) {
            struct expr_key key = references.items[i].keys[j];
            buffer_format(&seen, "%s=%.*s@%d:%d ", key.text, (int)(key.end - key.start),
                          source + key.start, key.pos.line, key.pos.column);
        }
    }
    assert_string_equal(seen.bytes, "nodes=nodes@5:21 a b=[\"a b\"]@5:27 data=.data@5:34 "
                                    "i=i@5:39 x=x@6:12 ");
    buffer_free(&seen);
    arena_clear(&arena);
}

TEST(variables_are_listed_once)
{
    struct text_list names = { 0 };
    variables_list(&names, "${A} $${B} {{ '${C}' }} ${A} ${not one}");
    char *joined = text_list_join(&names, " ");
    assert_string_equal(joined, "A C");
    free(joined);
    text_list_free(&names);
}

static const char *random_text(struct arena *arena, uint64_t *seed)
{
    static const char *const parts[] = { "{",  "}",  "%",  "#", "$", "${V}",   "${",
                                         "{{", "{%", "%}", " ", "-", "endraw", "\"",
                                         "'",  "\\", "\n", "é", "V", "raw" };
    struct buffer text = { 0 };
    for (uint32_t left = random_below(seed, 9); left > 0; left--)
        buffer_add_text(&text, parts[random_below(seed, COUNT_OF(parts))]);
    return arena_adopt(arena, buffer_take(&text), free);
}

static const char *take(struct arena *arena, struct buffer *buffer)
{
    return arena_adopt(arena, buffer_take(buffer), free);
}

static void check_written_text(struct arena *arena, const char *text)
{
    const char *expanded = arena_adopt(arena, text_replaced(text, "${V}", "${V} {{ n }}"), free);
    struct buffer out = { 0 };
    template_write_literal(&out, text, false);
    buffer_add_text(&out, "{% if 1 %}{% endif %}");
    assert_string_equal(sample_render(arena, take(arena, &out)), text);
    expr_write_text(&out, text);
    assert_string_equal(sample_render(arena, arena_format(arena, "{{ %s }}", take(arena, &out))),
                        text);
    variables_escape(&out, text);
    assert_true(variables_expand(&out, take(arena, &out), &(struct expr_scope){ 0 }, NULL));
    assert_string_equal(take(arena, &out), text);
    struct text_list names = { 0 };
    variables_list(&names, arena_adopt(arena, text_replaced(text, "$", " $"), free));
    bool are_all_set = names.count == text_list_has(&names, "V");
    text_list_free(&names);
    if (!are_all_set)
        return;
    template_write_literal(&out, text, true);
    assert_string_equal(sample_render(arena, take(arena, &out)), expanded);
    expr_write_text_with_variables(&out, text);
    assert_string_equal(sample_render(arena, arena_format(arena, "{{ %s }}", take(arena, &out))),
                        expanded);
}

TEST(any_text_can_be_written_as_a_literal)
{
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct arena arena = { 0 };
        check_written_text(&arena, random_text(&arena, &seed));
        arena_clear(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements),
        cmocka_unit_test(mistakes_are_placed),
        cmocka_unit_test(a_lone_tag_keeps_its_type),
        cmocka_unit_test(references_have_spans_and_leave_out_locals),
        cmocka_unit_test(variables_are_listed_once),
        cmocka_unit_test(any_text_can_be_written_as_a_literal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
