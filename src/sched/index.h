/* Finds and sets the value at a path in constant time for each step, where JSON's own lookup is
 * linear: a state may have a key for each node. An object is indexed when it is first entered. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/map.h"

/* Start with { .value = root }, and change root through the index alone. */
struct index {
    struct json *value;
    struct map members;
};

/* A path is a JSON list of keys. NULL if nothing is there. */
const struct json *index_get(struct index *root, const struct json *path);
/* Copies value, making objects along the path. */
void index_set(struct index *root, const struct json *path, const struct json *value);
/* Leaves the value alone. */
void index_clear(struct index *index);
