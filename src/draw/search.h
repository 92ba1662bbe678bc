/* Finds a way for one wire between whatever else lies on the canvas. */
#pragma once

#include "sorting.h"
#include "terrain.h"

struct search_state {
    struct point cell;
    int cost;
    int previous; /* -1 at the start. */
};

/* Start zeroed but for the first two members. It serves any number of searches. */
struct searcher {
    struct terrain terrain;
    int64_t most_work; /* Of the terrain, for all of them together. */
    int number;
    VECTOR(struct search_state)
    states; /* Four for each cell that was reached: one for each way of entering it. */
    struct keyed_list open;
};

/* Fills points, or returns false if no way turned up in time. A way never enters a box, and runs
 * along another net's line only with may_overlap. */
bool search_route(struct searcher *searcher, const struct wire *wire, bool may_overlap,
                  struct point_list *points);
void searcher_free(struct searcher *searcher);
