#include "weir/model/kind.h"

#include "weir/base/text.h"
#include "weir/expr/template.h"
#include "weir/model/edge_functions.h"

const struct node_kind *kind_find(const struct kind_registry *registry, const char *name)
{
    for (size_t i = 0; i < registry->count; i++)
        if (text_equal(registry->kinds[i]->name, name))
            return registry->kinds[i];
    return NULL;
}

static void need_add(struct need_list *needs, enum need_type type, const char *name,
                     const struct tree *source)
{
    VECTOR_PUSH(needs, (struct need){ .type = type, .name = name, .pos = source->pos });
}

static void add_node_needs(const struct workflow *workflow, const struct node *node,
                           struct need_list *needs)
{
    if (node->kind && node->kind->needs)
        node->kind->needs(workflow, node, needs);
    if (node->each && node->each->file)
        need_add(needs, NEED_DATA_FILE, template_source(node->each->file),
                 tree_get(node->source, "each"));
    if (node->runs_on) {
        need_add(needs, NEED_PROGRAM, "srun", tree_get(node->source, "runs_on"));
        need_add(needs, NEED_HOST_CODE, "submits jobs to Slurm", tree_get(node->source, "runs_on"));
    }
}

static void claim_needs(struct need_list *needs, size_t first, const struct workflow *workflow,
                        const struct node *node)
{
    for (size_t i = first; i < needs->count; i++) {
        needs->items[i].workflow = workflow;
        needs->items[i].node = node;
    }
}

void workflow_needs(const struct workflow *root, struct need_list *needs)
{
    for (size_t w = 0; w < root->all_count; w++) {
        const struct workflow *workflow = root->all[w];
        for (size_t i = 0; i < workflow->node_count; i++) {
            size_t first = needs->count;
            add_node_needs(workflow, &workflow->nodes[i], needs);
            claim_needs(needs, first, workflow, &workflow->nodes[i]);
        }
        size_t first = needs->count;
        for (size_t i = 0; i < workflow->edge_count; i++)
            edge_add_needs(workflow, &workflow->edges[i], needs);
        claim_needs(needs, first, workflow, NULL);
    }
}
