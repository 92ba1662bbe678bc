/* One painting of a part of the canvas. */
#pragma once

#include "shape.h"
#include "weir/draw/paint.h"

struct scene {
    struct area area; /* Its origin is the canvas's. */
    struct rect view; /* In canvas cells. */
    const struct layout *layout;
    const struct painter *painter; /* May be NULL. */
};

struct node_look scene_node_look(const struct scene *scene, int box);
enum role node_look_role(const struct box *box, const struct node_look *look);
enum line_weight node_look_weight(const struct node_look *look);
/* The one cell that stands for a node. */
const char *node_look_symbol(enum glyph_set set, const struct box *box,
                             const struct node_look *look);
void scene_paint_boxes(const struct scene *scene);
/* After the boxes, whose borders it joins. */
void scene_paint_wires(const struct scene *scene);
enum glyph arrow_glyph(enum side side);
