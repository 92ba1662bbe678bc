#include "kinds.h"
#include "trees.h"
#include "weir/format/document.h"

static struct document *document;
static struct error error;

static int close_document(void **state UNUSED)
{
    document_free(document);
    document = NULL;
    error_clear(&error);
    return 0;
}

static void open_text(const char *text)
{
    close_document(NULL);
    document = document_from_text(text, NULL, 0, &test_options);
}

static void expect(bool is_done, const char *text)
{
    if (!is_done)
        fail_msg("%s", error.message);
    assert_string_equal(buffer_text(document_text(document)), text);
}

static bool set(const char *id, const char *key, const char *text)
{
    return document_set_typed(document, id ? OF_NODE(id) : OF_WORKFLOW, key, text, &error);
}

static bool delete (const char *id)
{
    return document_delete_nodes(document, &id, 1, &error);
}

TEST(a_blank_file_grows_into_a_tidy_one)
{
    open_text("");
    expect(document_add_node(document, "a", "step", NULL, NULL, &error) &&
               document_add_node(document, "no", "step", NULL, "a", &error) &&
               set("a", "run", "echo 1") && set("no", "gate", "Ship: now?") &&
               set("no", "run", "x\ny\n") && set(NULL, "name", "demo") &&
               document_add_edge(document, "a", "no", &error) &&
               document_set_typed(document, OF_EDGE(0), "when", "output in ['1']", &error) &&
               document_place_node(document, "a", 4, 9, &error),
           "name: demo\nnodes:\n  - id: a\n    type: step\n    config:\n      run: echo 1\n"
           "  - id: \"no\"\n    type: step\n    gate: \"Ship: now?\"\n    config:\n      run: |\n  "
           "      x\n        y\n"
           "edges:\n  - {from: a, to: \"no\", when: \"output in ['1']\"}\nlayout:\n  a: [4, 9]\n");
    expect(delete ("a") && delete ("no"), "name: demo\n");
}

TEST(a_value_keeps_its_quotes_comment_and_indentation)
{
    open_text("\uFEFFnodes:\r\n- id: é # one\r\n  type: step\r\n  config:\r\n    text:   'x'  # "
              "two\r\n    run: | # three\r\n         old\r\n\r\n# end\r\n");
    expect(set("é", "text", "it's") && set("é", "run", "a\nb\n"),
           "\uFEFFnodes:\r\n- id: é # one\r\n  type: step\r\n  config:\r\n    text:   'it''s'  # "
           "two\r\n    run: | # three\r\n         a\r\n         b\r\n\r\n# end\r\n");
    expect(set("é", "text", "c\nd") && set("é", "run", "true"),
           "\uFEFFnodes:\r\n- id: é # one\r\n  type: step\r\n  config:\r\n    text: |-  # two\r\n  "
           "    c\r\n      d\r\n    run: \"true\" # three\r\n\r\n# end\r\n");
}

TEST(flow_style_stays_until_it_has_to_hold_a_script)
{
    open_text("nodes:\n  - id: a\n    type: step\n    config: {text: x, count: 1}  # why\n");
    expect(set("a", "run", "a, b") && set("a", "count", ""),
           "nodes:\n  - id: a\n    type: step\n    config: {run: \"a, b\", text: x}  # why\n");
    expect(set("a", "run", "a\nb"), "nodes:\n  - id: a\n    type: step\n    config:  # why\n      "
                                    "run: |-\n        a\n        b\n      text: x\n");
}

TEST(a_node_goes_with_its_comments_edges_and_mentions)
{
    open_text("start: [a, b]\nend: b\nnodes:\n  # About a.\n  - {id: a, type: step}\n\n  # About "
              "b.\n  - id: b\n    type: step\n    # config: {}\n\n"
              "  # About c.\n  - {id: c, type: step}\nedges:\n  - {from: a, to: b}\n  - {from: a, "
              "to: c}  # stays\nlayout: {b: [1, 2], c: [3, 4]}\n");
    expect(delete ("b"), "start: [a]\nnodes:\n  # About a.\n  - {id: a, type: step}\n\n  # About "
                         "c.\n  - {id: c, type: step}\n"
                         "edges:\n  - {from: a, to: c}  # stays\nlayout: {c: [3, 4]}\n");
    expect(document_add_node(document, "d", "step", NULL, "a", &error) && delete ("a"),
           "nodes:\n  - {id: d, type: step}\n\n  # About c.\n  - {id: c, type: step}\nlayout: {c: "
           "[3, 4]}\n");
}

TEST(a_rename_follows_references_and_leaves_code_and_prose)
{
    open_text("finally: a\nnodes:\n- {id: a, type: step}\n- id: b\n  type: step\n  gate: nodes.a "
              "is {{ nodes.a.output }} {{ nodes.ab }}\n"
              "  config:\n    run: echo nodes.a\n    body: {k: ['{{ nodes[\"a\"].data }}']}\n"
              "edges:\n- from: a\n  to: b\n  when: nodes.a.visits > 1 or 'nodes.a' in "
              "output\nlayout:\n  a: [1, 1]  # here\n");
    expect(document_rename_node(document, "a", "z z", &error),
           "finally: z z\nnodes:\n- {id: z z, type: step}\n- id: b\n  type: step\n  gate: nodes.a "
           "is {{ nodes[\"z z\"].output }} {{ nodes.ab }}\n"
           "  config:\n    run: echo nodes.a\n    body: {k: ['{{ nodes[\"z z\"].data }}']}\n"
           "edges:\n- from: z z\n  to: b\n  when: nodes[\"z z\"].visits > 1 or 'nodes.a' in "
           "output\nlayout:\n  z z: [1, 1]  # here\n");
    assert_false(document_rename_node(document, "b", "z z", &error));
}

TEST(aliases_follow_their_anchor_and_outlive_it)
{
    open_text("nodes:\n- id: a\n  type: step\n  config: &c\n    run: x\n    count: 1\n- {id: b, "
              "type: step, config: *c}\n"
              "- id: c\n  type: step\n  config:\n    <<: *c\n");
    expect(set("a", "run", "y") && set("c", "count", "2"),
           "nodes:\n- id: a\n  type: step\n  config: &c\n    run: y\n    count: 1\n- {id: b, type: "
           "step, config: *c}\n"
           "- id: c\n  type: step\n  config:\n    <<: *c\n    count: 2\n");
    expect(delete ("a"), "nodes:\n- {id: b, type: step, config: {run: y, count: 1}}\n- id: c\n  "
                         "type: step\n  config:\n    run: y\n    count: 2\n");
}

TEST(a_merge_that_adds_nothing_goes_with_its_anchor)
{
    open_text("nodes:\n- &a {id: a, type: step}\n- {<<: *a, id: b, type: step}\n");
    expect(delete ("a"), "nodes:\n- {id: b, type: step}\n");
}

TEST(json_stays_json)
{
    open_text("{\n  \"nodes\": [\n    {\n      \"id\": \"a\",\n      \"type\": \"step\"\n    }\n  "
              "]\n}\n");
    expect(set("a", "run", "x\ny") &&
               document_add_node(document, "b", "step", NULL, NULL, &error) &&
               set("b", "type", "subgraph"),
           "{\n  \"nodes\": [\n    {\n      \"id\": \"a\",\n      \"type\": \"step\",\n      "
           "\"config\": {\n        \"run\": \"x\\ny\"\n      }\n    },\n"
           "    {\n      \"id\": \"b\",\n      \"type\": \"subgraph\"\n    }\n  ]\n}\n");
    expect(delete ("b") && set("a", "run", ""), "{\n  \"nodes\": [\n    {\n      \"id\": \"a\",\n  "
                                                "    \"type\": \"step\"\n    }\n  ]\n}\n");
}

TEST(short_forms_are_spelled_out_only_when_needed)
{
    open_text("nodes:\n- {id: a, type: step, gate: Go?, config: {args: x}}\n");
    assert_string_equal(document_get(document, OF_NODE("a"), KEYS("gate", "message"))->text, "Go?");
    expect(set("a", "gate.message", "Now?") && set("a", "args.1", "1"),
           "nodes:\n- {id: a, type: step, gate: \"Now?\", config: {args: [x, \"1\"]}}\n");
    expect(set("a", "gate.timeout", "5m") && set("a", "args", ""),
           "nodes:\n- {id: a, type: step, gate: {message: \"Now?\", timeout: 5m}}\n");
    expect(set("a", "gate.timeout", "") && set("a", "gate.message", ""),
           "nodes:\n- {id: a, type: step, gate: true}\n");
}

TEST(typed_mistakes_are_refused_and_change_nothing)
{
    static const char *const cases[][4] = {
        { "a", "rnu", "x", "did you mean \"run\"?" },
        { "a", "count", "many", "a whole number" },
        { "a", "env", "{A: ", "invalid YAML" },
        { "aa", "run", "x", "did you mean \"a\"?" },
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        open_text("nodes: [{id: a, type: step}]");
        assert_false(set(cases[i][0], cases[i][1], cases[i][2]));
        assert_contains(error.message, cases[i][3]);
        assert_false(document_can_undo(document));
    }
    open_text("nodes: [");
    assert_false(document_add_node(document, "a", "step", NULL, NULL, &error));
    assert_int_equal(document_problems(document)->count, 1);
}

TEST(pasted_nodes_keep_comments_and_refer_to_each_other)
{
    open_text("nodes:\n  # First.\n  - id: a\n    type: step  # kind\n  - {id: b, type: step, "
              "gate: '{{ nodes.a.output }}'}\nedges:\n  - {from: a, to: b}\n");
    char *copied = document_copy_nodes(document, KEYS("a", "b"), 2);
    struct text_list ids = { 0 };
    expect(document_paste(document, copied, &ids, &error),
           "nodes:\n  # First.\n  - id: a\n    type: step  # kind\n  - {id: b, type: step, gate: "
           "'{{ nodes.a.output }}'}\n"
           "  # First.\n  - id: a2\n    type: step  # kind\n  - {id: b2, type: step, gate: '{{ "
           "nodes.a2.output }}'}\n"
           "edges:\n  - {from: a, to: b}\n  - {from: a2, to: b2}\n");
    assert_string_equal(ids.items[1], "b2");
    assert_false(document_paste(document, "qqq", &ids, &error));
    text_list_free(&ids);
    free(copied);
}

TEST(groups_undo_as_one_and_can_be_cancelled)
{
    open_text("name: a\n");
    document_begin_group(document);
    set(NULL, "name", "b");
    set(NULL, "max_passes", "5");
    document_begin_group(document);
    set(NULL, "name", "c");
    document_cancel_group(document);
    document_end_group(document);
    expect(set(NULL, "name", "d") && document_undo(document), "name: b\nmax_passes: 5\n");
    expect(document_undo(document) && !document_undo(document), "name: a\n");
    expect(document_redo(document), "name: b\nmax_passes: 5\n");
    expect(set(NULL, "name", "e") && !document_redo(document), "name: e\nmax_passes: 5\n");
}

TEST(edits_reach_into_an_inline_subgraph)
{
    open_text("nodes:\n- id: a\n  type: subgraph\n  config:\n    workflow:\n      nodes:\n      - "
              "{id: a, type: step}\n");
    expect(document_enter(document, "a") && document_rename_node(document, "a", "b", &error) &&
               document_leave(document),
           "nodes:\n- id: a\n  type: subgraph\n  config:\n    workflow:\n      nodes:\n      - "
           "{id: b, type: step}\n");
    assert_int_equal(document_depth(document), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_blank_file_grows_into_a_tidy_one),
        cmocka_unit_test(a_value_keeps_its_quotes_comment_and_indentation),
        cmocka_unit_test(flow_style_stays_until_it_has_to_hold_a_script),
        cmocka_unit_test(a_node_goes_with_its_comments_edges_and_mentions),
        cmocka_unit_test(a_rename_follows_references_and_leaves_code_and_prose),
        cmocka_unit_test(aliases_follow_their_anchor_and_outlive_it),
        cmocka_unit_test(a_merge_that_adds_nothing_goes_with_its_anchor),
        cmocka_unit_test(json_stays_json),
        cmocka_unit_test(short_forms_are_spelled_out_only_when_needed),
        cmocka_unit_test(typed_mistakes_are_refused_and_change_nothing),
        cmocka_unit_test(pasted_nodes_keep_comments_and_refer_to_each_other),
        cmocka_unit_test(groups_undo_as_one_and_can_be_cancelled),
        cmocka_unit_test(edits_reach_into_an_inline_subgraph),
    };
    return cmocka_run_group_tests(tests, NULL, close_document);
}
