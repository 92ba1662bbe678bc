/* Paints the visible part of a layout. The structure (gates, fan-outs, joins, loops, failure edges,
 * labels) comes from the layout; a view adds what it knows through callbacks. */
#pragma once

#include "weir/draw/layout.h"
#include "weir/model/records.h"

/* Starts zeroed, which is the plain look. */
struct node_look {
    bool is_selected, is_marked;
    bool is_match;  /* Found by a search, or offered as a target. */
    bool is_dimmed; /* Out of play just now. */
    bool has_error, has_warning;
    bool has_status;
    enum node_status status;
    char detail[96]; /* If not empty, replaces the line that describes the node. */
    bool has_progress;
    double progress; /* From 0 to 1; a bar in the bottom border. */
};

enum edge_state { EDGE_PLAIN, EDGE_TAKEN, EDGE_UNTAKEN };

struct edge_look {
    bool is_selected;
    bool is_related; /* Touches the selected node: drawn above the others, to be easy to follow. */
    bool has_error;
    enum edge_state state;
};

/* Either callback may be NULL. They are called only for what is in view. */
struct painter {
    void (*node_look)(void *context, size_t node, struct node_look *look);
    void (*edge_look)(void *context, size_t edge, struct edge_look *look);
    void *context;
};

/* scroll is the canvas cell at the area's top left. painter may be NULL. */
void paint_graph(struct area area, const struct layout *layout, struct point scroll,
                 const struct painter *painter);
/* The line of a connection being made, from a node to a canvas cell. */
void paint_pending_edge(struct area area, const struct layout *layout, struct point scroll,
                        size_t from, struct point to);
/* Marks the sides of the area beyond which more nodes lie, with their number. */
void paint_overflow(struct area area, const struct layout *layout, struct point scroll);

/* The whole drawing shrunk into the area, with view, in canvas cells, marked. It asks for the
 * look of every node. */
void paint_minimap(struct area area, const struct layout *layout, struct rect view,
                   const struct painter *painter);
/* The canvas cell that a cell of a minimap of this size stands for. */
struct point minimap_to_canvas(const struct layout *layout, int width, int height,
                               struct point cell);

/* How a status shows everywhere. */
const char *status_symbol(enum glyph_set set, enum node_status status);
enum role status_role(enum node_status status);
