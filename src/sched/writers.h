/* For each path in a state, the nodes whose value stands there, so that two that are not in order
 * cannot overwrite each other unnoticed. A zeroed one is empty. */
#pragma once

#include "weir/base/map.h"
#include "weir/model/graph.h"

struct writer {
    const struct site *site;
    const struct node *node;
};

struct writers {
    VECTOR(struct writer) here;
    struct map below;
};

/* A writer of this path, or of one above or below it, that does not come before the given one. */
const struct writer *writers_find_rival(const struct writers *root, const struct json *path,
                                        struct writer writer);
void writers_note(struct writers *root, const struct json *path, struct writer writer,
                  bool is_change);
void writers_clear(struct writers *writers);
