#include "weir/model/mentions.h"

#include <string.h>

#include "weir/base/mask.h"
#include "weir/expr/template.h"

struct walk {
    const struct workflow *workflow;
    mention_fn *visit;
    void *context;
};

static void walk_text(const struct walk *walk, const char *text, struct mention place)
{
    if (!text || !strstr(text, "${"))
        return;
    struct text_list names = { 0 };
    variables_list(&names, text);
    VECTOR_EACH (name, &names) {
        struct mention mention = place;
        mention.workflow = walk->workflow;
        mention.name = *name;
        mention.is_secret |= variable_name_is_secret(*name);
        walk->visit(walk->context, &mention);
    }
    text_list_free(&names);
}

bool config_value_is_credential(const struct config_value *value)
{
    return value->is_credential || (value->key && key_names_credential(value->key));
}

static void walk_config_value(void *context, const struct config_value *value)
{
    const char *text = json_text(value->value, "");
    if ((value->type == FIELD_TEXT || value->type == FIELD_TEMPLATE ||
         value->type == FIELD_EXPRESSION) &&
        strstr(text, "${"))
        walk_text(context, text,
                  (struct mention){ .pos = value->pos,
                                    .is_secret = config_value_is_credential(value),
                                    .is_argument = value->field->is_argument });
}

static void walk_tree(const struct walk *walk, const struct tree *tree, bool is_argument)
{
    if (tree && tree->type == TREE_SCALAR)
        walk_text(walk, tree->text,
                  (struct mention){ .pos = tree->pos, .is_argument = is_argument });
    TREE_EACH (member, tree)
        walk_tree(walk, member, is_argument);
}

static void walk_keys(const struct walk *walk, const struct tree *map, const char *const *keys)
{
    for (; *keys; keys++)
        walk_tree(walk, tree_get(map, *keys), text_equal(*keys, "runs_on"));
}

static void walk_workflow(struct walk *walk)
{
    static const char *const workflow_keys[] = { "vars", "succeed_when", "set_on_start",
                                                 "set_on_failure", NULL };
    static const char *const node_keys[] = { "gate",    "fail_when", "failure_text", "each", "set",
                                             "runs_on", NULL };
    static const char *const edge_keys[] = { "when", "set", NULL };
    const struct workflow *workflow = walk->workflow;
    walk_keys(walk, workflow->source, workflow_keys);
    const struct tree *secrets = tree_get(workflow->source, "secrets");
    const struct tree *written = secrets && secrets->first ? secrets->first : secrets;
    JSON_EACH (name, workflow->secrets) {
        walk->visit(walk->context,
                    &(struct mention){ workflow, json_text(name, ""),
                                       written ? written->pos : NOWHERE, .is_secret = true });
        written = written ? written->next : NULL;
    }
    for (const struct node *node = workflow->nodes; node < workflow->nodes + workflow->node_count;
         node++) {
        walk_keys(walk, node->source, node_keys);
        if (node->kind)
            config_walk(FIELDS_OF(node->kind), node->config, tree_get(node->source, "config"),
                        node->source->pos, walk_config_value, walk);
    }
    for (size_t i = 0; i < workflow->edge_count; i++)
        walk_keys(walk, workflow->edges[i].source, edge_keys);
}

void mentions_walk(const struct workflow *root, const struct need_list *needs, mention_fn *visit,
                   void *context)
{
    for (size_t i = 0; i < root->all_count; i++)
        walk_workflow(&(struct walk){ root->all[i], visit, context });
    VECTOR_EACH (need, needs)
        if (need->type == NEED_VARIABLE && !strstr(need->name, "${"))
            visit(context,
                  &(struct mention){ need->workflow, need->name, need->pos, .is_secret = true,
                                     .is_optional = need->is_optional });
}
