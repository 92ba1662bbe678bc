/* The input as a bundle, or if it is none, as the prompt of a bash agent. Whatever loads is
 * exported, and whatever is exported must be JSON. */
#include "weir/base/text.h"
#include "weir/format/dap.h"
#include "weir/format/load.h"
#include "weir/nodes/registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void add_bundle_around(struct buffer *bundle, const char *prompt, size_t size)
{
    buffer_add_text(bundle, "{\"schema_version\": \"pipeline-export/2\", \"pipeline\": "
                            "{\"entry_point\": \"a\", \"nodes\": [{\"id\": \"a\", \"agent_id\": "
                            "\"a\"}]}, \"bundled_agents\": {\"a\": {\"runtime_id\": \"bash\", "
                            "\"prompt_template\": ");
    json_write_text(bundle, prompt, size);
    buffer_add_text(bundle, "}}}");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct buffer bundle = { 0 }, exported = { 0 };
    struct problems problems = { 0 };
    if (size > 0 && bytes[0] == '{')
        buffer_add(&bundle, bytes, size);
    else
        add_bundle_around(&bundle, (const char *)bytes, size);
    struct workflow *root =
        workflow_load_text(buffer_text(&bundle), bundle.size, NULL,
                           &(struct load_options){ .kinds = &node_registry }, &problems);
    if (problems_error_count(&problems) == 0 && dap_export(&exported, root, &problems))
        json_free(memory_require(json_parse_stored(exported.bytes, exported.size, NULL)));
    workflow_free(root);
    problems_free(&problems);
    buffer_free(&bundle);
    buffer_free(&exported);
    return 0;
}
