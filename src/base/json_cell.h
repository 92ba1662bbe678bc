/* A struct json is a cJSON item. Numbers are cJSON_Raw items that hold their own digits, because
 * cJSON's doubles lose precision. */
#pragma once

#include <cjson/cJSON.h>

#include "weir/base/json.h"

static inline cJSON *cell_of(const struct json *value)
{
    return (cJSON *)value;
}

static inline struct json *json_of(cJSON *cell)
{
    return (struct json *)cell;
}

/* The size of the JSON number that starts the bytes, or 0. */
size_t json_number_size(const char *bytes, size_t size);
