/* The automatic layout, as a layered graph. "Along" is the direction of the flow, and "across" the
 * other one. Boxes lie in layers; between two of those there may be a layer of labels. Each wire
 * is a path of links that join vertices of neighbouring layers through the channel between them.
 *
 * The steps: rank, build and order once; then align, route the channels and arrange, for each
 * direction that is tried. */
#pragma once

#include "shape.h"
#include "sorting.h"

enum vertex_kind {
    VERTEX_BOX,
    VERTEX_TRUNK, /* Where a net passes through a layer. */
    VERTEX_LABEL, /* Where one wire does, with its label if it has one. */
    VERTEX_TURN,  /* Where a wire from a box to itself turns round. */
    VERTEX_LANE,  /* In no layer: a line beside the whole drawing, for a very long net. */
};

/* A link's ends, and a vertex's sides: towards the earlier layer, and towards the later one. */
enum { BEFORE, AFTER };

struct vertex {
    enum vertex_kind kind;
    int owner; /* Its box, its wire, or the number of its lane. */
    int layer, position;
    uint64_t key; /* The same after an edit. */
    int port_count[2];
    int across, breadth;
};

struct link {
    int ends[2];
    int ports[2], offsets[2]; /* The number of each, and how far into its vertex it lies. */
    int channel;              /* The layer before it. */
    int strand;               /* Links of one strand share their ports and their track. */
    int wire;                 /* One of those that use it. */
    int tracks[2];
    int detour; /* Where it goes from the first track to the second, if they differ. */
};

struct layer {
    struct group vertices; /* In order. */
    struct group links;    /* Of the channel after it, by strand. */
    bool holds_boxes;
    int start, depth;
    int track_count, first_track_at;
};

struct path {
    int first_step, step_count; /* In steps, from the earlier layer to the later. */
    int label_vertex;           /* -1 without one. */
    bool is_reversed;           /* The wire points against the flow. */
};

struct layers {
    struct arena arena;
    struct layout *layout;
    int *ranks; /* By box. */
    int rank_count;
    struct layer *layers;
    int layer_count;
    VECTOR(struct vertex) vertices; /* The boxes come first. */
    VECTOR(struct link) links;
    struct group *links_at[2]; /* By side, then by vertex. */
    struct path *paths;        /* By wire. */
    struct int_list steps;
    int lane_count;
    bool is_down;
    int breadth; /* Without the lanes. */
};

/* Gives each box a rank, such that no wire joins two boxes of one rank, and marks the loops. */
void layers_rank(struct layers *layers);
void layers_build(struct layers *layers);
/* Orders each layer for few crossings, and then the ports of each vertex. */
void layers_order(struct layers *layers, const struct layout *previous);
void layers_remember(const struct layers *layers);
/* Also sizes the vertices across the flow. */
void layers_pack_ports(struct layers *layers);
/* Places them across the flow. */
void layers_align(struct layers *layers);
/* Then puts the lanes beyond everything else. */
void layers_slide_ports(struct layers *layers);
void layers_route_channels(struct layers *layers);
/* Places the layers along the flow, and writes the layout's rectangles and routes into arena. */
void layers_arrange(struct layers *layers, struct arena *arena);
/* Wraps a drawing that flows to the right, like text, where few lines are cut. */
void layers_fold(const struct layers *layers, struct arena *arena, int width);
void layers_free(struct layers *layers);

/* Where a link meets the vertex at one of its ends, across the flow. */
int link_across(const struct layers *layers, const struct link *link, int end);
bool link_uses_lane(const struct layers *layers, const struct link *link);
/* The room after a vertex in its layer. */
int vertex_gap(const struct layers *layers, const struct vertex *vertex);
/* The width of the label of a vertex, with its spaces; 0 without one. */
int vertex_label_width(const struct layers *layers, const struct vertex *vertex);
/* How far into the vertex its label starts, across the flow. */
int vertex_label_offset(const struct layers *layers, const struct vertex *vertex);
