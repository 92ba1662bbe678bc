/* What lies on each cell of a layout's canvas, worked out only for the tiles that are asked for. */
#pragma once

#include "shape.h"

enum { TERRAIN_BUCKETS = 1024, NO_NET = 0 };

enum ground_flag { GROUND_BOX = 1, GROUND_LABEL = 2, GROUND_BESIDE_BOX = 4 };

struct ground {
    int nets[2]; /* Plus one: whose line runs here, down and across. A bend takes both. */
    uint8_t flags;
    uint8_t arrow;      /* The side that an arrowhead here points to, or 0. */
    uint8_t wire_count; /* Stops counting at 2. */
    int search;         /* The last search that came here, and where that keeps its notes. */
    int first_state;
};

/* Start with { .layout = layout }. */
struct terrain {
    const struct layout *layout;
    struct tile *buckets[TERRAIN_BUCKETS];
    struct tile *last_tile;
    int tile_count;

    int64_t work; /* In steps of a search, or what takes as long. */
};

/* Valid until the terrain is cleared. */
struct ground *terrain_at(struct terrain *terrain, struct point cell);
/* Each records what the layout has gained since. */
void terrain_add_wire(struct terrain *terrain, const struct wire *wire);
void terrain_add_label(struct terrain *terrain, struct rect label);
void terrain_clear(struct terrain *terrain);
