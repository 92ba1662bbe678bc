/* Wraps a long drawing into bands, one below the other. The lines cut at the end of a band run
 * back beneath it to the start of the next. */
#include <limits.h>

#include "layers.h"

enum { MOST_CUT_LINES = 2, LINE_SPACING = 2 };

/* A column before which the drawing can be cut. */
struct seam {
    int x;
    int rows[MOST_CUT_LINES]; /* Of the lines that pass, from the top. */
    int row_count;
};

struct band {
    struct seam seam; /* Where it starts. */
    int top, bottom;
    struct point shift;
};

struct bands {
    VECTOR_OF(struct band);
};

/* False if too many lines pass this end of the layer's channel. */
static bool find_seam(const struct layers *layers, const struct layer *layer, int end,
                      struct seam *seam)
{
    *seam =
        (struct seam){ .x = end == BEFORE ? layer->start + layer->depth + 1 : layer[1].start - 2 };
    if (!layer[end].holds_boxes)
        return false;
    GROUP_EACH (index, layer->links) {
        int row = link_across(layers, &layers->links.items[*index], end), at = 0;
        while (at < seam->row_count && seam->rows[at] < row)
            at++;
        if (at < seam->row_count && seam->rows[at] == row)
            continue;
        if (seam->row_count == MOST_CUT_LINES)
            return false;
        for (int i = seam->row_count++; i > at; i--)
            seam->rows[i] = seam->rows[i - 1];
        seam->rows[at] = row;
    }
    return true;
}

static int seam_margin(const struct seam *seam)
{
    return MAX_OF(seam->row_count * LINE_SPACING - 1, 0);
}

static bool fits(const struct seam *start, const struct seam *end, int width)
{
    return seam_margin(start) + end->x - start->x + seam_margin(end) <= width;
}

static void choose_bands(const struct layers *layers, int width, struct bands *bands)
{
    struct seam start = { 0 }, last = { 0 }, seam;
    int last_layer = -1, start_layer = -1; /* The last layer of boxes before each. */
    VECTOR_PUSH(bands, (struct band){ 0 });
    for (int i = 0, box_layer = 0; i < layers->layer_count; i++) {
        box_layer = layers->layers[i].holds_boxes ? i : box_layer;
        bool is_last = i + 1 == layers->layer_count;
        for (int end = BEFORE; end <= AFTER; end++) {
            if (is_last)
                seam = (struct seam){ .x = layers->layout->bounds.width };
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
        for (int i = 0; i < band->seam.row_count; i++) {
            band_cover(band - 1, band->seam.rows[i], 1);
            band_cover(band, band->seam.rows[i], 1);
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
        y += band->seam.row_count;
        band->shift = (struct point){ seam_margin(&band->seam) - band->seam.x, y - band->top };
        y += band->bottom - band->top;
    }
}

static struct point shifted(const struct band *band, struct point point)
{
    return (struct point){ point.x + band->shift.x, point.y + band->shift.y };
}

/* The way of the line on row y into band, or out of it if it runs back. The lines nest, so the top
 * one stays on top. */
static void add_wrap(struct point_list *points, const struct band *band, int y, bool runs_back)
{
    int from_bottom = 0;
    while (band->seam.rows[band->seam.row_count - 1 - from_bottom] != y)
        from_bottom++;
    struct point leaving =
        shifted(band - 1, (struct point){ band->seam.x + from_bottom * LINE_SPACING, y });
    struct point entering = { from_bottom * LINE_SPACING, y + band->shift.y };
    int between = band->top + band->shift.y - band->seam.row_count + from_bottom;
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
            add_wrap(&points, ++band, wire->points[i].y, false);
        while (band > goal)
            add_wrap(&points, band--, wire->points[i].y, true);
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
