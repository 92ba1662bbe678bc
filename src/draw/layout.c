/* Making a layout: the automatic drawing that fits the view best, then the user's own places. */
#include "layers.h"
#include "place.h"
#include "reroute.h"

enum { DEFAULT_WIDTH = 80, DEFAULT_HEIGHT = 24, MOST_ROOMY_NODES = 60 };

/* How much smaller a drawing must be to be worth turning after an edit. */
#define TURN_PENALTY 1.6
/* Having to scroll at all, if only by a cell, is worse than any way of fitting. */
#define SCROLL_PENALTY 0.2

static const struct text_widths usual_widths = { 30, 16, 20 };
/* For a drawing with room to spare, the widest first. Conditions matter more than summaries. */
static const struct text_widths roomy_widths[] = {
    { 48, 44, 44 }, { 40, 32, 44 }, { 34, 23, 36 }, { 34, 16, 36 }, { 30, 16, 28 },
};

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
    struct point view;
    int widest_summary; /* Unless a fitting says otherwise. */
};

static struct point view_size(const struct layout_options *options)
{
    return (struct point){ options->view_width > 0 ? options->view_width : DEFAULT_WIDTH,
                           options->view_height > 0 ? options->view_height : DEFAULT_HEIGHT };
}

static double views_along(int size, int view_size)
{
    return size <= view_size ? 1.0 : SCROLL_PENALTY + (double)size / view_size;
}

/* How many views it takes to see everything. */
static double views_needed(const struct layout *layout, struct point view)
{
    return views_along(layout->bounds.width, view.x) * views_along(layout->bounds.height, view.y);
}

static double try_fitting(struct trial *trial, const struct fitting *fitting)
{
    arena_clear(&trial->routes);
    trial->layers.layout->widest.summary = fitting->widest_summary;
    layers_arrange(&trial->layers, &trial->routes);
    if (fitting->folds)
        layers_fold(&trial->layers, &trial->routes, trial->view.x);
    return views_needed(trial->layers.layout, trial->view) * fitting->penalty;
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
        if (needed < least &&
            (!is_shorter || views_needed(trial->layers.layout, trial->view) <= 1.0)) {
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
    layers->layout->widest.summary = trial->widest_summary;
    layers->is_down = direction == LAYOUT_DOWN;
    layers_pack_ports(layers);
    layers_align(layers);
    layers_slide_ports(layers);
    layers_route_channels(layers);
    double plain = try_fitting(trial, &(struct fitting){ trial->widest_summary, false, 1.0 });
    if (layers->is_down || !may_adapt || layers->layout->bounds.width <= trial->view.x)
        return plain;
    return choose_fitting(trial, plain);
}

static void choose_direction(struct trial *trial, const struct layout *previous)
{
    enum layout_direction first = previous ? previous->direction : LAYOUT_RIGHT;
    double penalty = previous ? TURN_PENALTY : 1.0;
    double needed = try_direction(trial, first, true);
    if (needed <= penalty || (previous && layout_has_places(trial->layers.layout)))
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

/* Without the user's places. Only a drawing with the usual summaries is squeezed or wrapped to fit.
 */
static struct layout *draw_automatically(const struct workflow *workflow,
                                         const struct layout_options *options,
                                         const struct text_widths *widths)
{
    struct layout *layout = NEW(struct layout);
    struct trial trial = { .layers = { .layout = layout },
                           .view = view_size(options),
                           .widest_summary = widths->summary };
    layout->zoom = options->zoom;
    layout->widest = *widths;
    layout_describe(layout, workflow, options);
    layers_rank(&trial.layers);
    mark_loops(layout, options->glyphs, false);
    layers_build(&trial.layers);
    layers_order(&trial.layers, options->previous);
    if (options->direction == LAYOUT_FITTING)
        choose_direction(&trial, options->previous);
    else
        try_direction(&trial, options->direction,
                      options->view_width > 0 && widths->summary == usual_widths.summary);
    layers_remember(&trial.layers);
    for (int i = 0; i < layout->wire_count; i++)
        wire_keep_route(&layout->wires[i], &layout->arena);
    layers_free(&trial.layers);
    arena_clear(&trial.routes);
    return layout;
}

/* The same drawing with as much more of its texts as the view has room for. Takes usual over. */
static struct layout *widen_texts(struct layout *usual, const struct workflow *workflow,
                                  struct layout_options options)
{
    int height = usual->bounds.height;
    /* Wider labels can take a few more bends, which matter little where it scrolls anyway. */
    int most_height = height > view_size(&options).y ? height + height / 8 : height;
    options.direction = usual->direction;
    for (size_t i = 0; i < COUNT_OF(roomy_widths); i++) {
        struct layout *roomy = draw_automatically(workflow, &options, &roomy_widths[i]);
        if (roomy->bounds.width <= options.view_width && roomy->bounds.height <= most_height) {
            layout_free(usual);
            return roomy;
        }
        layout_free(roomy);
    }
    return usual;
}

struct layout *layout_new(const struct workflow *workflow, const struct layout_options *options)
{
    struct layout *layout = draw_automatically(workflow, options, &usual_widths);
    if (layout->zoom == ZOOM_BOXES && layout->node_count <= MOST_ROOMY_NODES &&
        layout->bounds.width < options->view_width)
        layout = widen_texts(layout, workflow, *options);
    if (layout_has_places(layout))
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
