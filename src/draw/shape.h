/* What a layout holds: a box for each node and a wire for each edge.
 *
 * Wires that share a source or a target may share cells; they form a net. A net has one source or
 * one target, so any walk along its lines follows a real edge. Different nets meet only where one
 * crosses the other at a right angle. */
#pragma once

#include "weir/draw/layout.h"

struct box {
    struct rect rect;
    const char *id;
    const char *title, *summary, *join, *tags;
    int least_width, summary_width; /* For its title and a run's details; for its summary. */
    bool is_end;                    /* Stands for __end__, after the node that leads there. */
    bool is_gate, is_start, is_placed, has_own_loop;
    struct point place;
};

enum wire_kind { WIRE_PLAIN, WIRE_FAILURE, WIRE_DATA };

struct wire {
    int from, to; /* Boxes. */
    enum wire_kind kind;
    bool is_loop; /* It closes one. */
    const char *label;
    int net;
    struct point *points; /* None while it waits to be routed. */
    int point_count;
    struct rect bounds;
    struct rect label_rect; /* With a space at each end; empty if no label shows. */
};

/* Where something lay across the flow, for the next layout to keep the order. */
struct memory {
    uint64_t key;
    int across;
};

/* The cells after which a framed box's texts, and the labels between such boxes, are cut. */
struct text_widths {
    int title, summary, condition;
};

struct layout {
    struct arena arena;
    enum layout_direction direction;
    enum layout_zoom zoom;
    struct text_widths widest;
    struct box *boxes; /* The nodes, then the ends. */
    int box_count, node_count;
    struct wire *wires;
    int wire_count;
    struct rect bounds;
    struct memory *memories; /* Sorted by key. */
    int memory_count;
    int64_t crossing_count;
    struct {
        int box;
        struct rect rect_before;
        struct wire *wires_before; /* NULL until a box has moved. */
        struct arena arena;        /* The routes that differ from those. */
    } drag;
};

/* Makes the boxes and wires with their texts, without places. */
void layout_describe(struct layout *layout, const struct workflow *workflow,
                     const struct layout_options *options);
void layout_measure_bounds(struct layout *layout);
bool layout_has_places(const struct layout *layout);
bool box_is_framed(const struct layout *layout, const struct box *box);
int box_wanted_width(const struct layout *layout, const struct box *box);
/* The side of a cell beside rect that touches it. */
enum side side_facing(struct point cell, struct rect rect);
enum side side_opposite(enum side side);
struct point point_step(struct point point, enum side side);
/* The cells from one point to the other. */
struct rect rect_between(struct point a, struct point b);
/* The tiles of this size that rect touches. */
struct rect rect_in_tiles(struct rect rect, int columns, int rows);

#define CELL_EACH(cell, rect) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                     \
    for (struct point cell = { (rect).x, (rect).y };                                               \
         (rect).width && (cell).y < (rect).y + (rect).height; (cell) = cell_after(cell, rect))

static inline struct point cell_after(struct point cell, struct rect rect)
{
    return cell.x + 1 < rect.x + rect.width ? (struct point){ cell.x + 1, cell.y }
                                            : (struct point){ rect.x, cell.y + 1 };
}

struct point_list {
    VECTOR_OF(struct point);
};
/* Leaves out repeats and points in the middle of a straight run. */
void point_list_extend(struct point_list *list, struct point point);
void point_list_reverse(struct point_list *list);

/* Copies the points into arena. */
void wire_set_route(struct wire *wire, struct arena *arena, const struct point_list *points);
/* Moves the route into an arena that lives longer. */
void wire_keep_route(struct wire *wire, struct arena *arena);
/* Forgets its route. */
void wire_loosen(struct wire *wire);
/* The straight run that ends at one of its points. */
struct rect wire_run(const struct wire *wire, int point);
/* Its label and the cells at each end, where no other line should cross. */
struct rect wire_label_room(const struct wire *wire);
struct point wire_arrowhead(const struct wire *wire);
/* Visits the route inside clip, a bend or a straight run at a time, with the sides that the line
 * reaches in each of those cells. */
void wire_walk(const struct layout *layout, const struct wire *wire, struct rect clip,
               void (*visit)(void *context, struct rect cells, unsigned sides), void *context);
