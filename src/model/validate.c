/* Settings that contradict each other, and the order of all the checks. */
#include "checker.h"
#include "weir/model/kind.h"

struct source_pos key_place(const struct tree *map, const char *key)
{
    const struct tree *member = tree_get(map, key);
    return member && member->key_pos.line > 0 ? member->key_pos : member ? member->pos : map->pos;
}

static void check_fan_out(struct checker *checker, const struct node *node)
{
    static const char *const keys[] = { "parallel", "max_failures" };
    if (tree_get(node->source, "each") || node->kind->items)
        return;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (tree_get(node->source, keys[i]))
            problems_add(checker->problems, ERROR_WARNING, key_place(node->source, keys[i]),
                         "%s has no effect without each", keys[i]);
}

static void check_settings(struct checker *checker, const struct node *node)
{
    const struct tree *gate = tree_get(node->source, "gate");
    if (node->gate && node->gate->fails_on_timeout && !tree_get(gate, "timeout"))
        problems_add(checker->problems, ERROR_WARNING, key_place(gate, "on_timeout"),
                     "on_timeout has no effect without timeout");
    if (!node->kind)
        return;
    if (node->runs_on && !node->kind->can_run_remotely)
        problems_add(checker->problems, ERROR_INVALID, key_place(node->source, "runs_on"),
                     "a node of type %s cannot be sent elsewhere with runs_on", node->type);
    check_fan_out(checker, node);
    if (node->kind->validate)
        node->kind->validate(node, checker->problems);
}

static void check_start_nodes(struct checker *checker)
{
    const struct workflow *workflow = checker->workflow;
    for (size_t i = 0; i < workflow->start.count; i++)
        if (graph_is_finally(checker->graph, workflow->start.items[i]))
            problems_add(checker->problems, ERROR_INVALID, key_place(workflow->source, "start"),
                         "\"%s\" cannot be in both start and finally",
                         workflow->start.items[i]->id);
}

void workflow_validate(const struct workflow *workflow, struct problems *problems)
{
    struct checker checker = { workflow, graph_new(workflow), .problems = problems };
    for (size_t i = 0; i < workflow->input_count; i++)
        map_put(&checker.inputs, workflow->inputs[i].name, &workflow->inputs[i]);
    for (size_t i = 0; i < workflow->node_count; i++)
        check_settings(&checker, &workflow->nodes[i]);
    check_start_nodes(&checker);
    check_texts(&checker);
    check_flow(&checker);
    map_free(&checker.inputs, NULL);
    graph_free(checker.graph);
}
