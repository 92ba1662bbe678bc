/* Checking a model's answer against a JSON Schema. */
#pragma once

#include "weir/base/json.h"

/* Knows type, enum, const, properties, required, additionalProperties, items, the bounds on
 * numbers, texts and lists, pattern, uniqueItems, anyOf, oneOf, allOf, not and local $ref. The
 * error names the first place that does not fit. */
bool schema_check(const struct json *schema, const struct json *value, struct error *error);

/* Whether it says anything about the shape of a value, as a map of names to types does not. */
bool schema_constrains(const struct json *schema);

/* The JSON in a reply: all of it, else its first fenced block, else its outermost brackets. For
 * the caller to free; NULL if there is none. */
struct json *reply_find_json(const char *reply);
