/* The workflow file as a JSON Schema, for editors. */
#pragma once

#include "weir/model/kind.h"

/* Draft 7, made from the field tables. For the caller to free. */
struct json *json_schema_of_workflow(const struct kind_registry *kinds);
