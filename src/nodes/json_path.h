/* The part of JSONPath that picks one value: $, .key, ['key'], [index], * and the descent `..`. */
#pragma once

#include "weir/base/json.h"

bool json_path_is_valid(const char *path);
/* The first match, or NULL. */
const struct json *json_path_find(const struct json *value, const char *path);
