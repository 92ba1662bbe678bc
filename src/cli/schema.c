/* What editors need to check and complete a workflow file: schema. */
#include "commands.h"
#include "print.h"
#include "weir/format/json_schema.h"
#include "weir/nodes/registry.h"

static int schema(const struct invocation *invocation UNUSED)
{
    print_json(json_schema_of_workflow(&node_registry));
    return EXIT_OK;
}

const struct command schema_command = {
    .name = "schema",
    .group = GROUP_OTHER,
    .summary = "Print the JSON Schema of the workflow file, for editors",
    .description = "An editor that uses the YAML language server takes it from a first line of "
                   "`# yaml-language-server: $schema=weir.schema.json`.",
    .examples = "weir schema > weir.schema.json",
    .run = schema,
};
