/* Places along the flow, and from the layered graph to rectangles and routes. */
#include "layers.h"

enum { FRAMED_HEIGHT = 3, AROUND_TAGS = 5, MOST_SPACED_TRACKS = 6 };

static struct point point_at(const struct layers *layers, int along, int across)
{
    return layers->is_down ? (struct point){ across, along } : (struct point){ along, across };
}

static int vertex_depth(const struct layers *layers, const struct vertex *vertex)
{
    if (vertex->kind != VERTEX_BOX)
        return layers->is_down ? 1
                               : vertex_label_width(layers, vertex) + (vertex->kind == VERTEX_TURN);
    const struct box *box = &layers->layout->boxes[vertex->owner];
    int width = box_wanted_width(layers->layout, box);
    if (!box_is_framed(layers->layout, box))
        return layers->is_down ? 1 : width;
    return layers->is_down ? FRAMED_HEIGHT : MAX_OF(width, text_width(box->tags) + AROUND_TAGS);
}

static int track_spacing(const struct layers *layers, const struct layer *layer)
{
    bool has_room = layers->layout->zoom == ZOOM_BOXES && layer->track_count <= MOST_SPACED_TRACKS;
    return !layers->is_down && has_room ? 2 : 1;
}

/* Whether an arrowhead points back at one of the layer's boxes. */
static bool has_arrow_back(const struct layers *layers, const struct layer *layer)
{
    GROUP_EACH (index, layer->links) {
        const struct link *link = &layers->links.items[*index];
        if (layers->paths[link->wire].is_reversed ||
            layers->vertices.items[link->ends[AFTER]].kind == VERTEX_TURN)
            return layer->holds_boxes;
    }
    return false;
}

/* Returns where the next layer starts. Cells are twice as high as wide, so a flow to the right
 * takes a cell of plain line where a flow down takes none. */
static int place_channel(const struct layers *layers, struct layer *layer)
{
    const struct layer *next = layer + 1;
    int end = layer->start + layer->depth, pad = !layers->is_down;
    int tracks =
        layer->track_count ? (layer->track_count - 1) * track_spacing(layers, layer) + 1 : 0;
    int lead = has_arrow_back(layers, layer) + (layer->holds_boxes || tracks ? pad : 0);
    int trail = next->holds_boxes + (next->holds_boxes || tracks ? pad : 0);
    int shortest = layers->is_down ? 2 : layers->layout->zoom == ZOOM_BOXES ? 4 : 3;
    layer->first_track_at = end + lead;
    int length = lead + tracks + trail;
    return end + (layer->holds_boxes && next->holds_boxes ? MAX_OF(length, shortest) : length);
}

static void place_layers(struct layers *layers)
{
    for (int i = 0, along = 0; i < layers->layer_count; i++) {
        struct layer *layer = &layers->layers[i];
        layer->start = along;
        layer->depth = 0;
        GROUP_EACH (vertex, layer->vertices) {
            int depth = vertex_depth(layers, &layers->vertices.items[*vertex]);
            layer->depth = MAX_OF(layer->depth, depth);
        }
        along = place_channel(layers, layer);
    }
}

/* Framed boxes fill their layer, so that their borders line up. */
static int box_depth(const struct layers *layers, const struct vertex *vertex)
{
    bool is_framed = box_is_framed(layers->layout, &layers->layout->boxes[vertex->owner]);
    return is_framed ? layers->layers[vertex->layer].depth : vertex_depth(layers, vertex);
}

static void place_box(const struct layers *layers, const struct vertex *vertex)
{
    struct point corner = point_at(layers, layers->layers[vertex->layer].start, vertex->across);
    struct point size = point_at(layers, box_depth(layers, vertex), vertex->breadth);
    layers->layout->boxes[vertex->owner].rect = (struct rect){ corner.x, corner.y, size.x, size.y };
}

/* On the line when the flow is to the right, and beside it when down. */
static struct rect label_rect(const struct layers *layers, const struct vertex *vertex)
{
    int width = vertex_label_width(layers, vertex);
    int across = vertex->across + vertex_label_offset(layers, vertex);
    struct point corner = point_at(layers, layers->layers[vertex->layer].start, across);
    return (struct rect){ corner.x, corner.y, width, 1 };
}

static void add_link_points(const struct layers *layers, const struct link *link,
                            struct point_list *points)
{
    const struct layer *layer = &layers->layers[link->channel];
    int from = link_across(layers, link, BEFORE), to = link_across(layers, link, AFTER);
    int first = layer->first_track_at + link->tracks[BEFORE] * track_spacing(layers, layer);
    int second = layer->first_track_at + link->tracks[AFTER] * track_spacing(layers, layer);
    if (from == to)
        return;
    point_list_extend(points, point_at(layers, first, from));
    if (first != second) {
        point_list_extend(points, point_at(layers, first, link->detour));
        point_list_extend(points, point_at(layers, second, link->detour));
    }
    point_list_extend(points, point_at(layers, second, to));
}

/* From beside the first link's box to the vertex after the last link. */
static void add_leg(const struct layers *layers, const int *steps, int count,
                    struct point_list *points)
{
    const struct link *first = &layers->links.items[steps[0]];
    const struct link *last = &layers->links.items[steps[count - 1]];
    const struct vertex *tail = &layers->vertices.items[first->ends[BEFORE]];
    const struct vertex *head = &layers->vertices.items[last->ends[AFTER]];
    int start = layers->layers[tail->layer].start + box_depth(layers, tail);
    int end = layers->layers[head->layer].start - 1;
    if (head->kind == VERTEX_TURN)
        end += vertex_depth(layers, head);
    point_list_extend(points, point_at(layers, start, link_across(layers, first, BEFORE)));
    for (int i = 0; i < count; i++)
        add_link_points(layers, &layers->links.items[steps[i]], points);
    point_list_extend(points, point_at(layers, end, link_across(layers, last, AFTER)));
}

static void add_self_route(const struct layers *layers, const int *steps, struct point_list *points)
{
    struct point_list back = { 0 };
    add_leg(layers, steps, 1, points);
    add_leg(layers, steps + 1, 1, &back);
    while (back.count)
        point_list_extend(points, back.items[--back.count]);
    VECTOR_FREE(&back);
}

void layers_arrange(struct layers *layers, struct arena *arena)
{
    struct layout *layout = layers->layout;
    struct point_list points = { 0 };
    place_layers(layers);
    for (int box = 0; box < layout->box_count; box++)
        place_box(layers, &layers->vertices.items[box]);
    for (int i = 0; i < layout->wire_count; i++) {
        struct wire *wire = &layout->wires[i];
        const struct path *path = &layers->paths[i];
        const int *steps = layers->steps.items + path->first_step;
        points.count = 0;
        if (wire->from == wire->to)
            add_self_route(layers, steps, &points);
        else
            add_leg(layers, steps, path->step_count, &points);
        if (path->is_reversed)
            point_list_reverse(&points);
        wire_set_route(wire, arena, &points);
        if (wire->label)
            wire->label_rect = label_rect(layers, &layers->vertices.items[path->label_vertex]);
    }
    VECTOR_FREE(&points);
    layout_measure_bounds(layout);
}
