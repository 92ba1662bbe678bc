/* The keys of a workflow file outside a node's config. Nested tables (gate, retry, each, runs_on,
 * budget, process, dynamic) hang from their field: FIELDS_OF(field_find(node_fields, "gate")). */
#pragma once

#include "weir/model/field.h"

/* "nodes", "edges" and "layout" are FIELD_JSON here, as is a node's "config". */
extern const struct field_table workflow_fields;
extern const struct field_table input_fields;
extern const struct field_table node_fields;
extern const struct field_table edge_fields;
