/* Sets of failed or rejected visits. An edge that is cut off carries those that cut it; one that
 * fired carries those whose failure edges led to it. A set is immutable and shared, holds only the
 * latest visit of each node, and is NULL when empty. It is a binary trie, so that along a chain of
 * failures each set shares nearly all of the one before. */
#pragma once

#include "weir/base/vector.h"

struct origin {
    int32_t node, visit;
};

struct origins {
    size_t holders, count;
    struct origin first;       /* That of the earliest node. */
    struct origins *halves[2]; /* Of two or more: split by the next bit of the node's index. */
};

struct origins_list {
    VECTOR_OF(struct origins *); /* Borrowed. */
};

/* Each returns a set for the caller to release. */
struct origins *origins_of(int32_t node, int32_t visit);
/* Empties the list. */
struct origins *origins_unite(struct origins_list *list);
struct origins *origins_without(struct origins *set, struct origins *removed);

void origins_list_add(struct origins_list *list, struct origins *set);
/* Releases what *slot held, and retains set. */
void origins_assign(struct origins **slot, struct origins *set);
void origins_release(struct origins *set);
