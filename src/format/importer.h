/* What translates another dialect into weir's own structure. Each importer is a row in the table
 * of load.c. */
#pragma once

#include "weir/model/kind.h"

struct import {
    struct arena *arena; /* The workflow's. */
    const struct kind_registry *kinds;
    struct tree *document; /* As parsed; the importer may take it apart. */
    const char *folder;    /* Absolute; holds the document. */
    struct problems *problems;
    struct loader *loader;
};

/* Returns a native tree in the arena, with the places of the user's file, or NULL after adding an
 * error. Use tree_new_text for text and tree_new_plain for numbers and booleans. */
typedef struct tree *import_fn(struct import *import);

/* Parses another file, named at pos, and fills child for it. A relative path starts at
 * import->folder. False, with the problem added, if it is missing, malformed, or outside the folder
 * of an untrusted workflow. The importer guards against a file that leads back to itself. */
bool import_open(const struct import *import, const char *path, struct source_pos pos,
                 struct import *child);
