/* Making a layout: the automatic drawing that fits the view best, then the user's own places. */
#include "layers.h"
#include "place.h"
#include "reroute.h"

enum { DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 24 };

/* How much smaller a drawing must be to be worth turning after an edit. */
#define TURN_PENALTY 1.6

/* Ways to fit a flow to the right, the best-looking first. A flow down uses only the first. */
static const struct fitting {
    int widest_summary;
    bool folds;
    double penalty;
} fittings[] = {
    { 16, false, 1.0 }, { 13, false, 1.05 }, { 10, false, 1.08 },
    { 16, true, 1.1 },  { 10, true, 1.15 },
};

struct trial {
    struct layers layers;
    struct arena routes;
    int view_width, view_height;
};

/* How many views it takes to see everything. */
static double views_needed(const struct trial *trial)
{
    struct rect bounds = trial->layers.layout->bounds;
    return MAX_OF(1.0, (double)bounds.width / trial->view_width) *
           MAX_OF(1.0, (double)bounds.height / trial->view_height);
}

static double try_fitting(struct trial *trial, const struct fitting *fitting)
{
    arena_clear(&trial->routes);
    trial->layers.layout->widest_summary = fitting->widest_summary;
    layers_arrange(&trial->layers, &trial->routes);
    if (fitting->folds)
        layers_fold(&trial->layers, &trial->routes, trial->view_width);
    return views_needed(trial) * fitting->penalty;
}

/* Summaries are cut shorter only if the drawing then fits. */
static double choose_fitting(struct trial *trial, double plain)
{
    const struct fitting *best = fittings, *tried = fittings;
    double least = plain;
    for (size_t i = 1; i < COUNT_OF(fittings) && fittings[i].penalty < least; i++) {
        bool is_shorter = fittings[i].widest_summary < fittings[0].widest_summary;
        if (is_shorter && least > TURN_PENALTY * 2)
            continue;
        double needed = try_fitting(trial, tried = &fittings[i]);
        if (needed < least && (!is_shorter || views_needed(trial) <= 1.0)) {
            least = needed;
            best = tried;
        }
    }
    return best == tried ? least : try_fitting(trial, best);
}

static double try_direction(struct trial *trial, enum layout_direction direction, bool may_adapt)
{
    struct layers *layers = &trial->layers;
    layers->layout->direction = direction;
    layers->layout->widest_summary = fittings[0].widest_summary;
    layers->is_down = direction == LAYOUT_DOWN;
    layers_pack_ports(layers);
    layers_align(layers);
    layers_slide_ports(layers);
    layers_route_channels(layers);
    double plain = try_fitting(trial, fittings);
    if (layers->is_down || !may_adapt || layers->layout->bounds.width <= trial->view_width)
        return plain;
    return choose_fitting(trial, plain);
}

static bool has_places(const struct layout *layout)
{
    for (int i = 0; i < layout->node_count; i++)
        if (layout->boxes[i].is_placed)
            return true;
    return false;
}

static void choose_direction(struct trial *trial, const struct layout *previous)
{
    enum layout_direction first = previous ? previous->direction : LAYOUT_RIGHT;
    double penalty = previous ? TURN_PENALTY : 1.0;
    double needed = try_direction(trial, first, true);
    if (needed <= penalty || (previous && has_places(trial->layers.layout)))
        return;
    enum layout_direction second = first == LAYOUT_RIGHT ? LAYOUT_DOWN : LAYOUT_RIGHT;
    if (try_direction(trial, second, true) * penalty >= needed)
        try_direction(trial, first, true);
}

/* A mark on its own is not worth a layer: it goes wherever there is room in the end. */
static void mark_loops(struct layout *layout, enum glyph_set glyphs, bool is_laid_out)
{
    const char *mark = glyph_text(glyphs, GLYPH_LOOP);
    for (int i = 0; i < layout->wire_count && layout->zoom == ZOOM_BOXES; i++) {
        struct wire *wire = &layout->wires[i];
        if (wire->is_loop && wire->label && !is_laid_out)
            wire->label = arena_format(&layout->arena, "%s %s", mark, wire->label);
        else if (wire->is_loop && !wire->label && (is_laid_out || wire->from == wire->to))
            wire->label = mark;
    }
}

struct layout *layout_new(const struct workflow *workflow, const struct layout_options *options)
{
    struct layout *layout = NEW(struct layout);
    struct trial trial = {
        .layers = { .layout = layout },
        .view_width = options->view_width > 0 ? options->view_width : DEFAULT_WIDTH,
        .view_height = options->view_height > 0 ? options->view_height : DEFAULT_HEIGHT,
    };
    layout->zoom = options->zoom;
    layout_describe(layout, workflow, options->glyphs);
    layers_rank(&trial.layers);
    mark_loops(layout, options->glyphs, false);
    layers_build(&trial.layers);
    layers_order(&trial.layers, options->previous);
    if (options->direction == LAYOUT_FITTING)
        choose_direction(&trial, options->previous);
    else
        try_direction(&trial, options->direction, options->view_width > 0);
    layers_remember(&trial.layers);
    for (int i = 0; i < layout->wire_count; i++)
        wire_keep_route(&layout->wires[i], &layout->arena);
    layers_free(&trial.layers);
    arena_clear(&trial.routes);
    if (has_places(layout))
        layout_apply_places(layout);
    mark_loops(layout, options->glyphs, true);
    layout_place_labels(layout, WORK_IN_A_FRAME);
    layout_measure_bounds(layout);
    return layout;
}

void layout_free(struct layout *layout)
{
    if (!layout)
        return;
    arena_clear(&layout->drag.arena);
    arena_clear(&layout->arena);
    free(layout);
}
