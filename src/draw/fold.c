/* Wraps a long drawing into bands, one below the other, where a single line joins its parts. That
 * line runs back beneath the band to the start of the next. */
#include <limits.h>

#include "layers.h"

enum { NO_LINE = -1 };

/* A column before which the drawing can be cut. */
struct seam {
    int x;
    int row; /* Of the line that passes, or NO_LINE. */
};

struct band {
    struct seam seam; /* Where it starts. */
    int top, bottom;
    struct point shift;
};

struct bands {
    VECTOR_OF(struct band);
};

/* False if more than one line passes this end of the layer's channel. */
static bool find_seam(const struct layers *layers, const struct layer *layer, int end,
                      struct seam *seam)
{
    *seam =
        (struct seam){ .x = end == BEFORE ? layer->start + layer->depth + 1 : layer[1].start - 2,
                       .row = NO_LINE };
    if (!layer[end].holds_boxes)
        return false;
    GROUP_EACH (index, layer->links) {
        int row = link_across(layers, &layers->links.items[*index], end);
        if (seam->row != NO_LINE && seam->row != row)
            return false;
        seam->row = row;
    }
    return true;
}

static int seam_margin(const struct seam *seam)
{
    return seam->row != NO_LINE;
}

static bool fits(const struct seam *start, const struct seam *end, int width)
{
    return seam_margin(start) + end->x - start->x + seam_margin(end) <= width;
}

static void choose_bands(const struct layers *layers, int width, struct bands *bands)
{
    struct seam start = { 0, NO_LINE }, last = start, seam;
    int last_layer = -1, start_layer = -1; /* The last layer of boxes before each. */
    VECTOR_PUSH(bands, (struct band){ .seam = start });
    for (int i = 0, box_layer = 0; i < layers->layer_count; i++) {
        box_layer = layers->layers[i].holds_boxes ? i : box_layer;
        bool is_last = i + 1 == layers->layer_count;
        for (int end = BEFORE; end <= AFTER; end++) {
            if (is_last)
                seam = (struct seam){ layers->layout->bounds.width, NO_LINE };
            else if (!find_seam(layers, &layers->layers[i], end, &seam))
                continue;
            if (!fits(&start, &seam, width) && last_layer > start_layer && last_layer < box_layer) {
                VECTOR_PUSH(bands, (struct band){ .seam = last });
                start = last;
                start_layer = last_layer;
            }
            if (last_layer < box_layer || fits(&start, &seam, width)) {
                last = seam;
                last_layer = box_layer;
            }
        }
    }
}

static struct band *band_at(const struct bands *bands, int x)
{
    size_t low = 0, high = bands->count - 1;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (bands->items[middle].seam.x <= x)
            low = middle;
        else
            high = middle - 1;
    }
    return &bands->items[low];
}

static void band_cover(struct band *band, int y, int height)
{
    band->top = MIN_OF(band->top, y);
    band->bottom = MAX_OF(band->bottom, y + height);
}

static void stack_bands(const struct layout *layout, struct bands *bands)
{
    VECTOR_EACH (band, bands) {
        band->top = INT_MAX;
        if (band->seam.row != NO_LINE) {
            band_cover(band - 1, band->seam.row, 1);
            band_cover(band, band->seam.row, 1);
        }
    }
    for (const struct box *box = layout->boxes; box < layout->boxes + layout->box_count; box++)
        band_cover(band_at(bands, box->rect.x), box->rect.y, box->rect.height);
    for (const struct wire *wire = layout->wires; wire < layout->wires + layout->wire_count; wire++)
        for (int i = 0; i < wire->point_count; i++)
            band_cover(band_at(bands, wire->points[i].x), wire->points[i].y, 1);
    int y = 0;
    VECTOR_EACH (band, bands) {
        band->top = MIN_OF(band->top, band->bottom);
        y += seam_margin(&band->seam);
        band->shift = (struct point){ seam_margin(&band->seam) - band->seam.x, y - band->top };
        y += band->bottom - band->top;
    }
}

static struct point shifted(const struct band *band, struct point point)
{
    return (struct point){ point.x + band->shift.x, point.y + band->shift.y };
}

/* The way of the line into band, or out of it if it runs back. */
static void add_wrap(struct point_list *points, const struct band *band, bool runs_back)
{
    struct point leaving = shifted(band - 1, (struct point){ band->seam.x, band->seam.row });
    struct point entering = { 0, band->seam.row + band->shift.y };
    int between = band->top + band->shift.y - 1;
    struct point corners[] = { leaving, { leaving.x, between }, { entering.x, between }, entering };
    for (size_t i = 0; i < COUNT_OF(corners); i++)
        point_list_extend(points, corners[runs_back ? COUNT_OF(corners) - 1 - i : i]);
}

static void fold_wire(struct wire *wire, const struct bands *bands, struct arena *arena)
{
    struct point_list points = { 0 };
    const struct band *band = band_at(bands, wire->points[0].x);
    for (int i = 0; i < wire->point_count; i++) {
        const struct band *goal = band_at(bands, wire->points[i].x);
        while (band < goal)
            add_wrap(&points, ++band, false);
        while (band > goal)
            add_wrap(&points, band--, true);
        point_list_extend(&points, shifted(band, wire->points[i]));
    }
    wire_set_route(wire, arena, &points);
    VECTOR_FREE(&points);
}

static void fold_rect(struct rect *rect, const struct bands *bands)
{
    struct point corner = shifted(band_at(bands, rect->x), (struct point){ rect->x, rect->y });
    rect->x = corner.x;
    rect->y = corner.y;
}

void layers_fold(const struct layers *layers, struct arena *arena, int width)
{
    struct layout *layout = layers->layout;
    struct bands bands = { 0 };
    if (!layers->lane_count)
        choose_bands(layers, width, &bands);
    if (bands.count > 1) {
        stack_bands(layout, &bands);
        for (int i = 0; i < layout->box_count; i++)
            fold_rect(&layout->boxes[i].rect, &bands);
        for (int i = 0; i < layout->wire_count; i++) {
            fold_wire(&layout->wires[i], &bands, arena);
            fold_rect(&layout->wires[i].label_rect, &bands);
        }
        layout_measure_bounds(layout);
    }
    VECTOR_FREE(&bands);
}
