/* The input as the graph of a ChatDev file. What loads must give the same nodes once imported. */
#include "weir/format/load.h"
#include "weir/format/yaml.h"
#include "weir/nodes/registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static struct workflow *load(const struct buffer *text, struct problems *problems)
{
    return workflow_load_text(text->bytes, text->size, "/nonexistent/flow.yaml",
                              &(struct load_options){ .kinds = &node_registry }, problems);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct arena arena = { 0 };
    struct problems problems = { 0 };
    struct need_list needs = { .arena = &arena };
    struct buffer text = { 0 };
    buffer_add_text(&text, "graph:\n");
    buffer_add(&text, bytes, size);
    struct workflow *workflow = load(&text, &problems);
    if (workflow)
        workflow_needs(workflow, &needs);
    if (!problems_error_count(&problems)) {
        buffer_truncate(&text, 0);
        yaml_write(&text, workflow->source);
        struct workflow *imported = load(&text, &problems);
        if (problems_error_count(&problems) || imported->node_count != workflow->node_count)
            abort();
        workflow_free(imported);
    }
    workflow_free(workflow);
    VECTOR_FREE(&needs);
    buffer_free(&text);
    problems_free(&problems);
    arena_clear(&arena);
    return 0;
}
