/* From a document, saved or not, to a launch. */
#include "design.h"
#include "weir/client/launch.h"
#include "weir/model/graph.h"

static void launch_load_in_place_of(struct launch *launch, const struct document *document,
                                    const struct buffer *text)
{
    const char *path = document_path(document);
    launch_free(launch);
    launch->is_trusted = document_is_own(document);
    launch_load_text(launch, path ? path : document_converted_from(document), buffer_text(text),
                     text->size);
}

void launch_load_document(struct launch *launch, const struct document *document)
{
    launch->is_trusted = document_is_own(document);
    launch_adopt(launch, document_load(document, &launch->problems));
    /* A subgraph outside the folder is read once the workflow is trusted, which takes its text. */
    if (launch->is_partial)
        launch_load_in_place_of(launch, document, document_text(document));
}

/* The other nodes: those whose results the node may read, and the rest. */
static void sort_others(const struct workflow *workflow, const struct node *node,
                        struct text_list *readable, struct text_list *unrelated)
{
    struct graph *graph = graph_new(workflow);
    for (size_t i = 0; i < workflow->node_count; i++) {
        bool is_readable =
            graph_is_finally(graph, node) || graph_is_upstream(graph, &workflow->nodes[i], node);
        if (i != node->index)
            text_list_add(is_readable ? readable : unrelated, workflow->nodes[i].id);
    }
    graph_free(graph);
}

void launch_narrow(struct launch *launch, const struct document *document, const char *node_id)
{
    /* The files that a workflow carries would not come along with its text. */
    if (launch->workflow->file_count)
        return;
    struct text_list readable = { 0 }, unrelated = { 0 };
    sort_others(launch->workflow, workflow_find_node(launch->workflow, node_id), &readable,
                &unrelated);
    struct document *copy =
        document_from_text(buffer_text(document_text(document)), NULL, 0, &launch_load_options);
    if (document_remove(copy, OF_WORKFLOW, KEYS("succeed_when"), NULL) &&
        document_delete_nodes(copy, (const char *const *)unrelated.items, unrelated.count, NULL) &&
        document_blank_nodes(copy, (const char *const *)readable.items, readable.count,
                             "passthrough", NULL)) {
        /* Trust is given to the whole file, so the question has to be about all of it. */
        struct text_list needs = launch->trust_needs;
        launch->trust_needs = (struct text_list){ 0 };
        launch_load_in_place_of(launch, document, document_text(copy));
        text_list_free(&launch->trust_needs);
        launch->trust_needs = needs;
    }
    document_free(copy);
    text_list_free(&readable);
    text_list_free(&unrelated);
}
