/* What the YAML and JSON readers share. */
#pragma once

#include "weir/model/workflow.h"

/* Keeps a tree within a few hundred megabytes. */
#define TREE_VALUE_LIMIT 2000000

/* Reports each key that the map has twice, as ERROR_CONFLICT, and keeps the later one. */
void reading_drop_repeated_keys(struct tree *map, struct problems *problems);
/* False, with the problem added, unless the bytes are UTF-8 without NUL. */
bool reading_check_encoding(const char *bytes, size_t size, const char *file,
                            struct problems *problems);
/* Each adds the problem and returns NULL. */
struct tree *reading_refuse_depth(struct source_pos pos, struct problems *problems);
struct tree *reading_refuse_count(struct source_pos pos, struct problems *problems);
