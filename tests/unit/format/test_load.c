#include "kinds.h"
#include "trees.h"
#include "weir/expr/template.h"
#include "weir/format/dotenv.h"
#include "weir/model/config.h"

/* Fails unless the problems are exactly these lines. */
static struct workflow *load(const char *text, const char *expected_problems)
{
    struct problems problems = { 0 };
    struct workflow *workflow =
        workflow_load_text(text, strlen(text), "w.yaml", &test_options, &problems);
    char *said = describe_problems(&problems);
    assert_string_equal(said, expected_problems);
    free(said);
    problems_free(&problems);
    return workflow;
}

TEST(scalars_are_typed_by_their_field)
{
    struct workflow *workflow = load(
        "nodes:\n"
        "- {id: 1, type: step, config: {script: true, args: 010, env: {A: 1.10, B: }, count: '3',\n"
        "   params: {n: 9007199254740993, on: yes}, timeout: 1.5}, x-note: kept}\n",
        "");
    assert_string_equal(workflow->name, "w");
    assert_string_equal(workflow->nodes[0].id, "1");
    assert_json(
        workflow->nodes[0].config,
        "{\"run\":\"true\",\"args\":[\"010\"],\"env\":{\"A\":\"1.10\",\"B\":\"\"},\"count\":3,"
        "\"params\":{\"n\":9007199254740993,\"on\":\"yes\"},\"timeout\":1500}");
    workflow_free(workflow);
}

TEST(short_forms_and_defaults)
{
    struct workflow *workflow =
        load("inputs:\n  a:\n  b: number\n  c: {default: 1.10, type: string}\n  d: {default: "
             "true}\n  e: {options: [1, 2], default: 2}\n"
             "start: a\nnodes:\n"
             "- {id: a, type: step, gate: true, retry: 4, each: [1, x]}\n"
             "- {id: b, type: step, gate: Sure?, join: all}\n"
             "- {id: c, type: step, gate: false}\n"
             "edges:\n- {from: a, to: b, on: failure, max: 2}\n- {from: a, to: c}\n- {from: b, to: "
             "__end__}\n"
             "layout: {c: [3, -4]}\n",
             "");
    const struct node *a = &workflow->nodes[0], *b = a + 1, *c = a + 2;
    assert_true(a->gate && !a->gate->message && !c->gate);
    assert_string_equal(template_source(b->gate->message), "Sure?");
    assert_string_equal(expr_source(a->each->list), "[1, \"x\"]");
    assert_true(a->retry.attempts == 4 && b->retry.attempts == 1);
    assert_true(b->join == JOIN_ALL && b->join_is_stated && !a->join_is_stated);
    assert_true(c->is_placed && c->column == 3 && c->row == -4);
    assert_true(a->out.count == 2 && b->in.items[0]->on == EDGE_ON_FAILURE &&
                b->in.items[0]->trigger);
    assert_null(b->out.items[0]->to);
    assert_ptr_equal(workflow->start.items[0], a);
    assert_int_equal(workflow->max_passes, 100);
    assert_json(a->config, "{\"timeout\":60000}");
    const struct input *inputs = workflow->inputs;
    assert_true(inputs[0].type == INPUT_STRING && !inputs[0].default_value &&
                inputs[1].type == INPUT_NUMBER);
    assert_json(inputs[2].default_value, "\"1.10\"");
    assert_true(inputs[3].type == INPUT_BOOLEAN && inputs[4].type == INPUT_CHOICE);
    assert_json(inputs[4].default_value, "\"2\"");
    workflow_free(workflow);
}

TEST(every_problem_comes_at_once_and_the_rest_is_built)
{
    struct workflow *workflow = load(
        "nmae: x\n"
        "nodes:\n"
        "- {id: fetch, type: stpe}\n"
        "- {id: b, type: step, run: x, config: {gate: true, timeout: soon, cuont: 1}}\n"
        "- {id: b, type: step, join: al, retry: 0}\n"
        "- {type: step}\n"
        "edges:\n"
        "- {from: fech, to: b}\n"
        "- {from: fetch, to: b, break: yes}\n",
        "w.yaml:1:1: unknown key \"nmae\" in a workflow; did you mean \"name\"?\n"
        "w.yaml:3:21: unknown node type \"stpe\"; did you mean \"step\"?\n"
        "w.yaml:4:23: unknown key \"run\" in a node; it belongs under \"config\"\n"
        "w.yaml:4:40: unknown key \"gate\" in the config of step node \"b\"; it belongs beside "
        "\"config\", not under it\n"
        "w.yaml:4:61: \"timeout\" must be a duration such as 500ms, 30s, 5m or 2h, not \"soon\"\n"
        "w.yaml:4:67: unknown key \"cuont\" in the config of step node \"b\"; did you mean "
        "\"count\"?\n"
        "w.yaml:5:8: duplicate node id \"b\"; it is also on line 4\n"
        "w.yaml:5:29: \"join\" must be any, all or always, not \"al\"; did you mean \"all\"?\n"
        "w.yaml:5:40: \"attempts\" must be at least 1\n"
        "w.yaml:6:3: a node needs \"id\"\n"
        "w.yaml:8:10: no node named \"fech\"; did you mean \"fetch\"?\n"
        "w.yaml:9:31: \"break\" must be true or false, not \"yes\"\n");
    assert_true(workflow->node_count == 2 && workflow->edge_count == 1);
    workflow_free(workflow);
}

static const char nested[] =
    "nodes:\n- id: outer\n  type: subgraph\n  config:\n    workflow:\n      nodes:\n"
    "      - {id: 007, type: step, config: {run: True, count: 0x10}}\n";

TEST(a_snapshot_keeps_values_places_and_subgraphs)
{
    struct workflow *workflow = load(nested, "");
    struct buffer snapshot = { 0 };
    snapshot_write(&snapshot, workflow);
    struct workflow *again = snapshot_load(snapshot.bytes, snapshot.size, &test_registry, NULL);
    const struct node *inner = &again->nodes[0].subgraph->nodes[0];
    assert_string_equal(inner->id, "007");
    assert_json(inner->config, "{\"run\":\"True\",\"count\":16,\"timeout\":60000}");
    assert_string_equal(node_config_pos(inner, "count").file, "w.yaml");
    assert_true(node_config_pos(inner, "count").line == 7 &&
                node_config_pos(inner, "count").column == 58);
    assert_string_equal(again->folder, workflow->folder);
    workflow_free(again);

    char *older = text_replaced(snapshot.bytes, "\"1m\"", "\"5s\"");
    again = snapshot_load(older, strlen(older), &test_registry, NULL);
    assert_json(json_get(again->all[1]->nodes[0].config, "timeout"), "5000");
    struct error error = { 0 };
    assert_null(snapshot_load(snapshot.bytes, snapshot.size - 1, &test_registry, &error));
    assert_contains(error.message, "damaged");
    error_clear(&error);
    free(older);
    buffer_free(&snapshot);
    workflow_free(again);
    workflow_free(workflow);
}

static void note_value(void *context, const struct config_value *value)
{
    buffer_format(context, "%s@%d:%d%s ", value->path, value->pos.line, value->pos.column,
                  value->is_credential ? "!" : "");
}

static struct json *expand_to(void *context, const struct config_value *value UNUSED,
                              struct error *error UNUSED)
{
    return json_new_text(context);
}

TEST(configs_are_walked_with_places_and_typed_again_once_expanded)
{
    struct workflow *workflow =
        load("nodes:\n- id: a\n  type: step\n  config:\n    script: ${X}\n    args: ${X}\n"
             "    body: {a: [1, '${X}']}\n    timeout: ${X}\n    key: k\n",
             "");
    const struct node *node = &workflow->nodes[0];
    const struct tree *source = tree_get(node->source, "config");
    struct buffer seen = { 0 };
    config_walk(FIELDS_OF(node->kind), node->config, source, NOWHERE, note_value, &seen);
    assert_string_equal(seen.bytes, "run@5:13 args.0@6:11 body.a.1@7:20 timeout@8:14 key@9:10! ");
    struct error error = { 0 };
    struct json *config = config_expand(FIELDS_OF(node->kind), node->config, source, NOWHERE,
                                        expand_to, "2s", &error);
    assert_json(config, "{\"run\":\"${X}\",\"args\":[\"2s\"],\"body\":{\"a\":[1,\"2s\"]},"
                        "\"timeout\":2000,\"key\":\"k\"}");
    assert_null(config_expand(FIELDS_OF(node->kind), node->config, source, NOWHERE, expand_to, "x",
                              &error));
    assert_int_equal(error.pos.line, 8);
    error_clear(&error);
    json_free(config);
    buffer_free(&seen);
    workflow_free(workflow);
}

TEST(dotenv_reads_what_people_write)
{
    const char *text = "\uFEFFA=1\r\n# B=2\nexport C = two words # why\nD=\"x # y\\n\" # "
                       "z\nE='a\\nb $X'\njunk\nF=a#b=c\nG=\n"
                       "KEY=\"one\r\ntwo\"\nOPEN=\"never\nH='it's'\nA=last";
    struct json *values = dotenv_parse(text, strlen(text));
    assert_json(values, "{\"A\":\"last\",\"C\":\"two words\",\"D\":\"x # y\\n\",\"E\":\"a\\\\nb "
                        "$X\",\"F\":\"a#b=c\",\"G\":\"\","
                        "\"KEY\":\"one\\ntwo\",\"OPEN\":\"\\\"never\",\"H\":\"it's\"}");
    json_free(values);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scalars_are_typed_by_their_field),
        cmocka_unit_test(short_forms_and_defaults),
        cmocka_unit_test(every_problem_comes_at_once_and_the_rest_is_built),
        cmocka_unit_test(a_snapshot_keeps_values_places_and_subgraphs),
        cmocka_unit_test(configs_are_walked_with_places_and_typed_again_once_expanded),
        cmocka_unit_test(dotenv_reads_what_people_write),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
