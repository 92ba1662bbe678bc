/* Ports: where links meet a vertex. They start packed together; once the vertices have their
 * places, those of a box slide along it, and the box grows a little, to straighten more links. */
#include "layers.h"

enum { MOST_GROWN_ROWS = 4, MOST_GROWN_COLUMNS = 18, AROUND_TAGS = 4 };

static bool vertex_is_framed(const struct layers *layers, const struct vertex *vertex)
{
    return vertex->kind == VERTEX_BOX &&
           box_is_framed(layers->layout, &layers->layout->boxes[vertex->owner]);
}

static int port_spacing(const struct layers *layers)
{
    return !layers->is_down ? 1 : layers->layout->zoom == ZOOM_BOXES ? 3 : 2;
}

/* When the flow is down a label lies after its line, where it pushes the next line aside. The first
 * of a layer can lie before it instead, and leave two lines between the same boxes straight. */
static bool label_comes_first(const struct layers *layers, const struct vertex *vertex)
{
    if (!layers->is_down || vertex->kind != VERTEX_LABEL || vertex->position > 0)
        return false;
    int crowded_ends = 0;
    for (int side = BEFORE; side <= AFTER; side++) {
        int link = layers->links_at[side][vertex - layers->vertices.items].items[0];
        crowded_ends +=
            layers->vertices.items[layers->links.items[link].ends[side]].port_count[!side] > 1;
    }
    return crowded_ends == 2;
}

int vertex_label_offset(const struct layers *layers, const struct vertex *vertex)
{
    bool is_after = layers->is_down && !label_comes_first(layers, vertex);
    return is_after ? vertex->breadth - vertex_label_width(layers, vertex) : 0;
}

/* The cells of a vertex before its first port. */
static int lead_in(const struct layers *layers, const struct vertex *vertex)
{
    if (label_comes_first(layers, vertex))
        return vertex_label_width(layers, vertex);
    if (vertex_is_framed(layers, vertex))
        return layers->is_down ? 3 : 1;
    return layers->is_down && vertex->kind == VERTEX_BOX && layers->layout->zoom == ZOOM_NAMES ? 2
                                                                                               : 0;
}

/* The cells from the last port of a side on: its own, and room for a corner, tags or a label. */
static int lead_out(const struct layers *layers, const struct vertex *vertex, int side)
{
    if (layers->is_down && vertex->kind != VERTEX_BOX)
        return 1 + (label_comes_first(layers, vertex) ? 0 : vertex_label_width(layers, vertex));
    if (!layers->is_down || !vertex_is_framed(layers, vertex))
        return 1 + lead_in(layers, vertex);
    const char *tags = layers->layout->boxes[vertex->owner].tags;
    return side == AFTER && *tags ? text_width(tags) + AROUND_TAGS : 3;
}

int vertex_label_width(const struct layers *layers, const struct vertex *vertex)
{
    bool has_wire = vertex->kind == VERTEX_LABEL || vertex->kind == VERTEX_TURN;
    const char *label = has_wire ? layers->layout->wires[vertex->owner].label : NULL;
    return label ? text_width(label) + 2 : 0;
}

int vertex_gap(const struct layers *layers, const struct vertex *vertex)
{
    if (layers->is_down)
        return 1 + vertex_is_framed(layers, vertex);
    return vertex->kind == VERTEX_BOX && vertex->breadth > 1 && !vertex_is_framed(layers, vertex);
}

int link_across(const struct layers *layers, const struct link *link, int end)
{
    return layers->vertices.items[link->ends[end]].across + link->offsets[end];
}

void layers_pack_ports(struct layers *layers)
{
    int spacing = port_spacing(layers);
    VECTOR_EACH (vertex, &layers->vertices) {
        bool has_width = layers->is_down && vertex->kind == VERTEX_BOX;
        vertex->breadth =
            has_width ? box_wanted_width(layers->layout, &layers->layout->boxes[vertex->owner]) : 0;
        for (int side = BEFORE; side <= AFTER; side++) {
            int last = lead_in(layers, vertex) + spacing * MAX_OF(vertex->port_count[side] - 1, 0);
            int needed = last + lead_out(layers, vertex, side);
            vertex->breadth = MAX_OF(vertex->breadth, needed);
        }
    }
    VECTOR_EACH (link, &layers->links)
        for (int end = BEFORE; end <= AFTER; end++)
            link->offsets[end] = lead_in(layers, &layers->vertices.items[link->ends[end]]) +
                                 spacing * link->ports[end];
}

static int most_breadth(const struct layers *layers, const struct vertex *vertex)
{
    struct group layer = layers->layers[vertex->layer].vertices;
    int end = layers->breadth + lead_out(layers, vertex, BEFORE);
    if (!vertex_is_framed(layers, vertex))
        return vertex->breadth;
    if (vertex->position + 1 < layer.count)
        end = layers->vertices.items[layer.items[vertex->position + 1]].across -
              vertex_gap(layers, vertex);
    return MIN_OF(end - vertex->across,
                  vertex->breadth + (layers->is_down ? MOST_GROWN_COLUMNS : MOST_GROWN_ROWS));
}

/* The first offset from its own up to limit at which one of a port's links is straight, or -1. */
static int straight_offset(const struct layers *layers, const struct keyed *first,
                           const struct keyed *end, int side, int limit)
{
    int best = -1;
    for (const struct keyed *entry = first; entry < end; entry++) {
        const struct link *link = &layers->links.items[entry->item];
        int offset =
            link_across(layers, link, side) - layers->vertices.items[link->ends[!side]].across;
        if (offset >= link->offsets[!side] && offset <= limit && (best < 0 || offset < best))
            best = offset;
    }
    return best;
}

/* From the last port to the first. One that cannot be straight makes way for those before it. */
static void slide_side(struct layers *layers, int index, int side, int most,
                       struct keyed_list *ports)
{
    struct vertex *vertex = &layers->vertices.items[index];
    struct link *links = layers->links.items;
    int after_last = lead_out(layers, vertex, side), limit = most - after_last;
    ports->count = 0;
    GROUP_EACH (link, layers->links_at[side][index])
        VECTOR_PUSH(ports, (struct keyed){ -links[*link].ports[!side], *link });
    keyed_sort(ports);
    for (const struct keyed *first = ports->items, *end = first;
         first < ports->items + ports->count; first = end) {
        while (end < ports->items + ports->count && end->key == first->key)
            end++;
        const struct link *link = &links[first->item];
        int offset = straight_offset(layers, first, end, side, limit);
        if (offset < 0 && first->key && link_across(layers, link, side) > vertex->across + limit)
            offset = MIN_OF(limit, vertex->breadth - after_last);
        offset = MAX_OF(offset, link->offsets[!side]);
        for (const struct keyed *entry = first; entry < end; entry++)
            links[entry->item].offsets[!side] = offset;
        vertex->breadth = MAX_OF(vertex->breadth, offset + after_last);
        limit = offset - port_spacing(layers);
    }
}

void layers_slide_ports(struct layers *layers)
{
    struct keyed_list ports = { 0 };
    for (int box = 0; box < layers->layout->box_count; box++) {
        int most = most_breadth(layers, &layers->vertices.items[box]);
        slide_side(layers, box, BEFORE, most, &ports);
        slide_side(layers, box, AFTER, most, &ports);
    }
    VECTOR_EACH (vertex, &layers->vertices)
        layers->breadth = MAX_OF(layers->breadth, vertex->across + vertex->breadth);
    VECTOR_EACH (vertex, &layers->vertices)
        if (vertex->kind == VERTEX_LANE)
            vertex->across = layers->breadth + 1 + vertex->owner;
    VECTOR_FREE(&ports);
}
