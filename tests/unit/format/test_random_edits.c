#include "kinds.h"
#include "random_edits.h"

#define ROUNDS 25
#define EDITS 25

/* Each comment that says "keep" belongs to no node, edge or key, so no edit may lose it. */
static const char *const samples[] = {
    "",
    "# keep\nname: x  # keep\n\nnodes:\n  # About a.\n  - id: a\n    type: step   # why\n    "
    "config:\n      run: |\n        one\n\n        # two\n\n"
    "  - description: first key\n    id: b\n    type: 'step'\n    gate: >\n      folded\n      "
    "text\n    config: {env: {A: 1}, params: [1, {k: 2}]}\n\n"
    "# keep\n\nedges:\n- {from: a, to: b}\n-   from: b\n    to: a\n    label:\n\n# keep",
    "\uFEFF---\r\n# keep\r\nname: é\r\nnodes:\r\n-\r\n  id: 😀\r\n  type: step\r\n  config:\r\n    "
    "run: |+\r\n      x\r\n\r\n- id: b\r\n  type: step\r\n  config:\r\n    run: |\r\n      last",
    "name: x # keep\nnodes: [\n  {id: a, type: step},  # a\n  {id: b, type: step,\n   config: "
    "{run: x, env: {A}}},\n]\nedges: [{from: a, to: b}, {from: b, to: a}]\n",
    "x-base: &base\n  type: step\n  gate: &g {message: hi}\nnodes:\n  - <<: *base\n    id: &a a\n  "
    "  config: &c\n      run: &r x\n      env: &e {A: *r}\n"
    "  - {id: b, <<: *base, config: *c}\n  - &n\n    id: c\n    type: step\n    gate: *g\n    "
    "config:\n      <<: *c\n      params: *e\n  - {<<: *n, id: d}\nedges:\n  - {from: *a, to: b}\n",
    "{\n  \"name\": \"x\",\n  \"nodes\": [\n    {\n      \"id\": \"a\",\n      \"type\": "
    "\"step\",\n      \"config\": {}\n    },\n    {\"id\": \"b\", \"type\": \"step\"}\n  ],\n  "
    "\"edges\": []\n}\n",
    "{\"nodes\":[{\"id\":1,\"type\":\"step\",\"config\":{\"run\":\"x\"}}]}",
};

static size_t count_of(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void check_survivors(const char *sample, const char *text)
{
    assert_int_equal(count_of(text, "# keep"), count_of(sample, "# keep"));
    assert_int_equal(count_of(text, "\r\n"), strchr(sample, '\r') ? count_of(text, "\n") : 0);
    struct json *json = json_parse(text, strlen(text), NULL);
    assert_true(json || *sample != '{');
    json_free(json);
}

static void edit_and_undo(const char *sample, uint64_t seed)
{
    struct arena arena = { 0 };
    struct document *document = document_from_text(sample, NULL, 0, &test_options);
    const struct buffer *text = document_text(document);
    struct text_list versions = { 0 };
    text_list_add(&versions, sample);
    for (int i = 0; i < EDITS; i++) {
        struct error error = { 0 };
        uint64_t revision = document_revision(document);
        if (!edit_randomly(&arena, document, &seed, &error))
            fail_msg("%s:\n%s", error.message, buffer_text(text));
        check_survivors(sample, buffer_text(text));
        if (document_revision(document) != revision)
            text_list_add(&versions, buffer_text(text));
    }
    for (size_t i = versions.count - 1; i > 0; i--) {
        assert_true(document_undo(document));
        assert_string_equal(buffer_text(text), versions.items[i - 1]);
    }
    assert_false(document_can_undo(document));
    while (document_redo(document))
        continue;
    assert_string_equal(buffer_text(text), versions.items[versions.count - 1]);
    text_list_free(&versions);
    document_free(document);
    arena_clear(&arena);
}

TEST(random_edits_succeed_and_undo_to_the_original_bytes)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        for (uint64_t seed = 0; seed < ROUNDS; seed++)
            edit_and_undo(samples[i], seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_edits_succeed_and_undo_to_the_original_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
