/* What belongs in a workflow's bundle, and what the bundle will require. Runs nothing, and reads
 * nothing outside the workflow's folder. */
#pragma once

#include "weir/base/text.h"
#include "weir/model/kind.h"

struct contents {
    const struct workflow *root;
    struct arena arena;
    struct need_list needs;
    struct text_list paths;            /* Relative to the root's folder, sorted. */
    struct text_list programs, python; /* Sorted. */
    struct problems left_out;          /* Warnings. */

    /* The rest is private. */
    struct map listed, carried, modules;
    struct buffer shell_scripts;
};

/* Free the result even if the workflow has problems. */
void contents_gather(struct contents *contents, const struct workflow *root);
void contents_free(struct contents *contents);

/* One of paths, with its bytes in the arena or the workflow's. */
bool contents_read(struct contents *contents, struct arena *arena, const char *path, size_t limit,
                   struct carried_file *file, struct error *error);
/* Whether the bundle holds what a workflow of it names by this path. */
bool contents_hold(struct contents *contents, const struct workflow *workflow, const char *name);
