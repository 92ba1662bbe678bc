/* Where a workflow's boxes and edges lie on an endless canvas of cells. Boxes never overlap, and
 * edges are orthogonal and never pass through a box. Nodes and edges go by their index in the
 * workflow. A layout copies what it needs, so it may outlive its workflow. */
#pragma once

#include "weir/draw/grid.h"
#include "weir/model/workflow.h"

struct layout;

enum layout_direction { LAYOUT_FITTING, LAYOUT_RIGHT, LAYOUT_DOWN };

enum layout_zoom {
    ZOOM_BOXES, /* A framed box with a name and a line of detail. */
    ZOOM_NAMES, /* One line for each node. */
    ZOOM_DOTS,  /* A symbol for each node, and no labels. */
};

/* Zeroed options are good ones. */
struct layout_options {
    enum layout_direction direction;
    enum layout_zoom zoom;
    enum glyph_set glyphs;
    bool shows_details;          /* Boxes want room for a node_look's detail. */
    int view_width, view_height; /* What to fit, by turning or wrapping; 0: 80 by 24. */
    /* The layout before an edit, or NULL. Nodes keep their order, matched by id, and a fitting
     * direction is kept unless the other one has become much better. */
    const struct layout *previous;
};

struct layout *layout_new(const struct workflow *workflow, const struct layout_options *options);
/* Takes NULL. */
void layout_free(struct layout *layout);

/* Never LAYOUT_FITTING. */
enum layout_direction layout_direction(const struct layout *layout);
/* Around everything. It can start below 0, beside a placed node. */
struct rect layout_bounds(const struct layout *layout);
struct rect layout_node_box(const struct layout *layout, size_t node);
/* A cell of the edge that is worth scrolling to: its label, else its arrowhead. */
struct point layout_edge_anchor(const struct layout *layout, size_t edge);

struct edge_route {
    const struct point *points; /* The ends and bends, from beside the source to the arrowhead. */
    size_t count;
};
/* Valid until the layout changes. */
struct edge_route layout_edge_route(const struct layout *layout, size_t edge);

/* Moves a box's top left corner to the free spot nearest to corner, and routes its edges and
 * those in its way again. Quick enough for each step of a drag. */
void layout_move_node(struct layout *layout, size_t node, struct point corner);
/* What to store under the file's `layout` key for the node to stay where it is, at any zoom. */
struct point layout_node_place(const struct layout *layout, size_t node);

enum hit_type { HIT_NOTHING, HIT_NODE, HIT_NODE_BORDER, HIT_EDGE };
struct hit {
    enum hit_type type;
    size_t index;
};
/* The top border holds the name, so it counts as HIT_NODE. A label counts as its edge. */
struct hit layout_hit(const struct layout *layout, struct point point);

/* The node that an arrow key leads to; from itself if there is none that way. */
size_t layout_nearest_node(const struct layout *layout, size_t from, enum side side);

/* The scroll position (the canvas cell at the view's top left) nearest to view's own that shows
 * target with a margin. A drawing that fits along an axis is shown whole: in the middle, if no
 * node is placed. */
struct point layout_reveal(const struct layout *layout, struct rect view, struct rect target);
