/* Two node types that between them have a field of every sort. */
#pragma once

#include "weir/format/load.h"

static const struct field step_fields[] = {
    { .key = "run", .alias = "script", .type = FIELD_CODE },
    { .key = "text", .type = FIELD_TEMPLATE },
    { .key = "args", .type = FIELD_TEMPLATE, .shape = FIELD_LIST },
    { .key = "env", .type = FIELD_TEMPLATE, .shape = FIELD_MAP },
    { .key = "timeout", .type = FIELD_DURATION, .default_text = "1m" },
    { .key = "count", .type = FIELD_INTEGER },
    { .key = "params", .type = FIELD_JSON },
    { .key = "body", .type = FIELD_JSON_TEMPLATE },
    { .key = "key", .type = FIELD_TEXT, .is_credential = true },
};

static const struct field subgraph_fields[] = {
    { .key = "path", .type = FIELD_NAME },
    { .key = "workflow", .type = FIELD_WORKFLOW },
};

static const struct node_kind step_kind = { .name = "step",
                                            .fields = step_fields,
                                            .field_count = COUNT_OF(step_fields) };
static const struct node_kind nested_kind = {
    .name = "subgraph",
    .fields = subgraph_fields,
    .field_count = COUNT_OF(subgraph_fields),
    .mode = KIND_SCOPE,
};
static const struct node_kind *const test_kinds[] = { &step_kind, &nested_kind };
static const struct kind_registry test_registry = { test_kinds, COUNT_OF(test_kinds) };
static const struct load_options test_options = { .kinds = &test_registry };
