/* A window on a workflow's drawing, with a selection: arrows, panning, zoom and the minimap. */
#pragma once

#include "../app.h"
#include "weir/draw/paint.h"

#define NO_INDEX SIZE_MAX

struct graph_pane {
    /* Set by the owner, before graph_pane_init. */
    struct painter painter;                   /* The pane adds is_selected and is_related itself. */
    void (*selection_changed)(void *context); /* Optional; gets the painter's context. */
    bool allows_no_selection; /* It starts with none, and a click on the ground clears it. */

    bool shows_details;  /* As in layout_options. */
    size_t resting_node; /* Kept in view without a selection, and picked by the first arrow. */

    /* For the owner to read. */
    struct app *app;
    const struct workflow *workflow;
    size_t node, edge; /* Or NO_INDEX. With an edge selected, node is one of its ends. */
    struct point scroll;
    struct rect rect, minimap_rect; /* Where they were last drawn. */
    enum layout_zoom zoom;
    enum layout_direction direction;
    bool shows_minimap;

    struct layout *layout;
    char *node_id;
    bool is_stale, must_reveal, is_panning, has_panned;
    struct point grip;
};

/* Their context is the pane. */
extern const struct action_group graph_pane_actions;

void graph_pane_init(struct graph_pane *pane, struct app *app);
void graph_pane_free(struct graph_pane *pane);

/* Borrows workflow, which may be NULL, until the next call; the one before may be gone already.
 * After an edit the drawing stays calm and the node keeps the selection by its id; otherwise the
 * pane starts afresh. */
void graph_pane_show(struct graph_pane *pane, const struct workflow *workflow, bool is_edit);
/* NULL without a workflow. Valid until the pane next changes. */
struct layout *graph_pane_layout(struct graph_pane *pane);
/* Lays everything out again, forgetting the order that the nodes had. */
void graph_pane_arrange(struct graph_pane *pane);

/* Both scroll the selection into view. The first takes NO_INDEX. */
void graph_pane_select_node(struct graph_pane *pane, size_t node);
void graph_pane_select_edge(struct graph_pane *pane, size_t index);
/* NULL if there is none. With an edge selected, the first still gives its end. */
const struct node *graph_pane_node(const struct graph_pane *pane);
const struct edge *graph_pane_edge(const struct graph_pane *pane);

void graph_pane_draw(struct graph_pane *pane, struct area area);
/* The canvas cell under the mouse. */
struct point graph_pane_point(const struct graph_pane *pane, const struct input_event *event);
/* A click selects, a drag and the wheel pan, Ctrl and the wheel zoom, and the minimap jumps. */
bool graph_pane_handle_mouse(struct graph_pane *pane, const struct input_event *event);
