/* A state with declared keys and types, and output that is parsed into it. keys is a workflow's
 * state_keys; NULL accepts everything. */
#pragma once

#include "weir/model/message.h"

/* Sends each change of an undeclared key to extensions, and gives each value its key's type. */
bool state_keys_conform(const struct json *keys, struct json *changes, struct error *error);
/* Adds to changes, which may be NULL, the members of the JSON object in the output, provided that
 * each is wanted and of the right type. Returns changes. */
struct json *state_keys_parse_output(const struct json *keys, const struct json *wanted,
                                     struct payload *output, struct json *changes);
