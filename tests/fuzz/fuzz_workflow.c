/* Any text as a workflow. One that loads must load the same from its snapshot and when rewritten.
 */
#include <string.h>

#include "weir/format/load.h"
#include "weir/format/yaml.h"
#include "weir/nodes/registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Nothing lies in this folder, so no subgraph is found on disk. */
static const char path[] = "/nonexistent/flow.yaml";
static const struct load_options options = { .kinds = &node_registry };

static void require_same(const struct workflow *workflow, struct workflow *again)
{
    if (!again || again->node_count != workflow->node_count ||
        again->edge_count != workflow->edge_count)
        abort();
    for (size_t i = 0; i < workflow->node_count; i++)
        if (strcmp(again->nodes[i].id, workflow->nodes[i].id) != 0 ||
            !json_equal(again->nodes[i].config, workflow->nodes[i].config))
            abort();
    workflow_free(again);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct problems problems = { 0 };
    struct buffer text = { 0 };
    struct workflow *workflow =
        workflow_load_text((const char *)bytes, size, path, &options, &problems);
    if (!problems_error_count(&problems)) {
        snapshot_write(&text, workflow);
        require_same(workflow, snapshot_load(text.bytes, text.size, &node_registry, NULL));
        buffer_truncate(&text, 0);
        yaml_write(&text, workflow->source);
        require_same(workflow,
                     workflow_load_text(text.bytes, text.size, path, &options, &problems));
    }
    workflow_free(workflow);
    buffer_free(&text);
    problems_free(&problems);
    return 0;
}
