#include "terrain.h"

enum { TILE_COLUMNS = 64, TILE_ROWS = 16, SHAPES_PER_STEP = 16 };

struct tile {
    struct tile *next;
    struct rect rect;
    struct ground cells[TILE_ROWS][TILE_COLUMNS];
};

struct stamp {
    struct tile *tile;
    struct terrain *terrain;
    const struct wire *wire;
};

static struct ground *tile_cell(struct tile *tile, struct point cell)
{
    return &tile->cells[cell.y - tile->rect.y][cell.x - tile->rect.x];
}

static void tile_flag(struct tile *tile, struct rect rect, enum ground_flag flag)
{
    rect = rect_intersection(rect, tile->rect);
    CELL_EACH (cell, rect)
        tile_cell(tile, cell)->flags |= flag;
}

static void stamp_cell(const struct stamp *stamp, struct point cell, unsigned sides)
{
    struct ground *ground = tile_cell(stamp->tile, cell);
    struct point arrowhead = wire_arrowhead(stamp->wire);
    if (sides & (SIDE_UP | SIDE_DOWN))
        ground->nets[0] = stamp->wire->net + 1;
    if (sides & (SIDE_LEFT | SIDE_RIGHT))
        ground->nets[1] = stamp->wire->net + 1;
    if (cell.x == arrowhead.x && cell.y == arrowhead.y)
        ground->arrow = side_facing(cell, stamp->terrain->layout->boxes[stamp->wire->to].rect);
    ground->wire_count += ground->wire_count < 2;
}

static void stamp_cells(void *context, struct rect cells, unsigned sides)
{
    const struct stamp *stamp = context;
    CELL_EACH (cell, cells)
        stamp_cell(stamp, cell, sides);
    stamp->terrain->work += cells.width * cells.height / SHAPES_PER_STEP;
}

static void tile_add_wire(struct tile *tile, struct terrain *terrain, const struct wire *wire)
{
    wire_walk(terrain->layout, wire, tile->rect, stamp_cells,
              &(struct stamp){ tile, terrain, wire });
}

static void tile_fill(struct tile *tile, struct terrain *terrain)
{
    const struct layout *layout = terrain->layout;
    for (int i = 0; i < layout->box_count; i++) {
        struct rect surroundings = rect_grown(layout->boxes[i].rect, 2, 1);
        if (rect_overlaps(surroundings, tile->rect)) {
            tile_flag(tile, surroundings, GROUND_BESIDE_BOX);
            tile_flag(tile, layout->boxes[i].rect, GROUND_BOX);
        }
    }
    for (int i = 0; i < layout->wire_count; i++) {
        tile_add_wire(tile, terrain, &layout->wires[i]);
        if (layout->wires[i].label_rect.width)
            tile_flag(tile, wire_label_room(&layout->wires[i]), GROUND_LABEL);
    }
}

static struct tile *find_tile(struct terrain *terrain, struct point cell)
{
    struct rect at = rect_in_tiles(rect_between(cell, cell), TILE_COLUMNS, TILE_ROWS);
    struct tile **bucket =
        &terrain->buckets[((unsigned)at.x * 37U + (unsigned)at.y * 211U) % TERRAIN_BUCKETS];
    for (struct tile *tile = *bucket; tile; tile = tile->next)
        if (rect_contains(tile->rect, cell))
            return tile;
    struct tile *tile = NEW(struct tile);
    tile->rect = (struct rect){ at.x * TILE_COLUMNS, at.y * TILE_ROWS, TILE_COLUMNS, TILE_ROWS };
    tile->next = *bucket;
    tile_fill(tile, terrain);
    terrain->tile_count++;
    terrain->work +=
        TILE_COLUMNS + (terrain->layout->box_count + terrain->layout->wire_count) / SHAPES_PER_STEP;
    return *bucket = tile;
}

struct ground *terrain_at(struct terrain *terrain, struct point cell)
{
    if (!terrain->last_tile || !rect_contains(terrain->last_tile->rect, cell))
        terrain->last_tile = find_tile(terrain, cell);
    return tile_cell(terrain->last_tile, cell);
}

void terrain_add_wire(struct terrain *terrain, const struct wire *wire)
{
    for (int i = 0; i < TERRAIN_BUCKETS; i++)
        for (struct tile *tile = terrain->buckets[i]; tile; tile = tile->next)
            tile_add_wire(tile, terrain, wire);
}

void terrain_add_label(struct terrain *terrain, struct rect label)
{
    for (int x = label.x; x < label.x + label.width; x++)
        terrain_at(terrain, (struct point){ x, label.y })->flags |= GROUND_LABEL;
}

void terrain_clear(struct terrain *terrain)
{
    for (int i = 0; i < TERRAIN_BUCKETS; i++) {
        while (terrain->buckets[i]) {
            struct tile *tile = terrain->buckets[i];
            terrain->buckets[i] = tile->next;
            free(tile);
        }
    }
    terrain->last_tile = NULL;
    terrain->tile_count = 0;
}
