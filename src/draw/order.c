/* The order within each layer: few crossings, and as before an edit. */
#include <limits.h>
#include <string.h>

#include "layers.h"

enum {
    FORGOTTEN = INT_MIN,
    PRECISION = 1024,  /* Of a mean position. */
    SMALL_GRAPH = 400, /* Vertices; up to here, several starting orders are tried. */
    SMALL_GRAPH_STARTS = 12,
    MOST_SWEEPS = 6,
    MOST_PAIRS = 256, /* Of links, to weigh for swapping two vertices. */
};

struct orderer {
    struct layers *layers;
    struct vertex *vertices;
    struct group *neighbours[2]; /* By side, then by vertex; lanes are left out. */
    int *positions, *best_positions;
    int64_t best_crossings;
    int *remembered; /* By vertex, or NULL to start afresh. */
    int *counts;
    struct keyed_list list;
};

static void find_neighbours(struct orderer *orderer, int side)
{
    struct layers *layers = orderer->layers;
    struct group *groups = ARENA_ARRAY(&layers->arena, struct group, layers->vertices.count);
    int *items = ARENA_ARRAY(&layers->arena, int, layers->links.count + 1);
    for (size_t vertex = 0; vertex < layers->vertices.count; vertex++) {
        groups[vertex].items = items;
        GROUP_EACH (link, layers->links_at[side][vertex])
            if (!link_uses_lane(layers, &layers->links.items[*link]))
                *items++ = layers->links.items[*link].ends[side];
        groups[vertex].count = (int)(items - groups[vertex].items);
    }
    orderer->neighbours[side] = groups;
}

static void use_positions(struct orderer *orderer, const int *positions)
{
    for (size_t i = 0; i < orderer->layers->vertices.count; i++) {
        orderer->positions[i] = positions[i];
        if (orderer->vertices[i].kind != VERTEX_LANE)
            orderer->layers->layers[orderer->vertices[i].layer].vertices.items[positions[i]] =
                (int)i;
    }
}

enum { ROOT_OF_FLOW, ROOT_OF_DATA, ROOT_ALONE, NO_ROOT };

static int root_class(const struct orderer *orderer, int vertex)
{
    const struct layers *layers = orderer->layers;
    struct group out = layers->links_at[AFTER][vertex];
    if (orderer->vertices[vertex].kind == VERTEX_LANE || orderer->neighbours[BEFORE][vertex].count)
        return NO_ROOT;
    if (!out.count)
        return ROOT_ALONE;
    int wire = layers->links.items[out.items[0]].wire;
    return layers->layout->wires[wire].kind == WIRE_DATA ? ROOT_OF_DATA : ROOT_OF_FLOW;
}

/* Depth first, in the order of the file, with the main flow first. */
static void order_as_written(struct orderer *orderer)
{
    struct layers *layers = orderer->layers;
    int *filled = NEW_ARRAY(int, layers->layer_count + 1);
    bool *is_seen = NEW_ARRAY(bool, layers->vertices.count + 1);
    struct int_list stack = { 0 };
    for (int class = ROOT_OF_FLOW; class < NO_ROOT; class ++) {
        for (int root = 0; root < (int)layers->vertices.count; root++) {
            if (root_class(orderer, root) == class)
                VECTOR_PUSH(&stack, root);
            while (stack.count) {
                int vertex = stack.items[--stack.count];
                if (is_seen[vertex])
                    continue;
                is_seen[vertex] = true;
                orderer->positions[vertex] = filled[orderer->vertices[vertex].layer]++;
                struct group next = orderer->neighbours[AFTER][vertex];
                for (int i = next.count - 1; i >= 0; i--)
                    VECTOR_PUSH(&stack, next.items[i]);
            }
        }
    }
    use_positions(orderer, orderer->positions);
    VECTOR_FREE(&stack);
    free(is_seen);
    free(filled);
}

/* Counts with a Fenwick tree of the links seen so far, by their position in the later layer. */
static int64_t count_crossings(const struct orderer *orderer)
{
    int64_t crossings = 0;
    for (int i = 0; i + 1 < orderer->layers->layer_count; i++) {
        int size = orderer->layers->layers[i + 1].vertices.count;
        memset(orderer->counts, 0, (size + 1) * sizeof *orderer->counts);
        GROUP_EACH (vertex, orderer->layers->layers[i].vertices) {
            GROUP_EACH (next, orderer->neighbours[AFTER][*vertex])
                for (int at = size - 1 - orderer->positions[*next]; at > 0; at -= at & -at)
                    crossings += orderer->counts[at];
            GROUP_EACH (next, orderer->neighbours[AFTER][*vertex])
                for (int at = size - orderer->positions[*next]; at <= size; at += at & -at)
                    orderer->counts[at]++;
        }
    }
    return crossings;
}

static bool is_remembered(const struct orderer *orderer, int vertex)
{
    return orderer->remembered && orderer->remembered[vertex] != FORGOTTEN;
}

/* Sorts the listed vertices of a layer among the places that they hold. */
static void sort_listed(struct orderer *orderer, struct group layer)
{
    int *places = orderer->counts, count = 0;
    VECTOR_EACH (entry, &orderer->list)
        places[count++] = orderer->positions[entry->item];
    keyed_sort(&orderer->list);
    for (int i = 0; i < count; i++) {
        layer.items[places[i]] = orderer->list.items[i].item;
        orderer->positions[orderer->list.items[i].item] = places[i];
    }
    orderer->list.count = 0;
}

static void restore_remembered(struct orderer *orderer, struct group layer)
{
    GROUP_EACH (vertex, layer)
        if (is_remembered(orderer, *vertex))
            VECTOR_PUSH(&orderer->list, (struct keyed){ orderer->remembered[*vertex], *vertex });
    sort_listed(orderer, layer);
}

static void sort_by_neighbours(struct orderer *orderer, struct group layer, int side)
{
    GROUP_EACH (vertex, layer) {
        struct group neighbours = orderer->neighbours[side][*vertex];
        int64_t sum = 0;
        GROUP_EACH (neighbour, neighbours)
            sum += orderer->positions[*neighbour];
        if (neighbours.count)
            VECTOR_PUSH(&orderer->list,
                        (struct keyed){ sum * PRECISION / neighbours.count, *vertex });
    }
    sort_listed(orderer, layer);
    if (orderer->remembered)
        restore_remembered(orderer, layer);
}

/* How many fewer crossings there would be with second before first. */
static int swap_gain(const struct orderer *orderer, int first, int second)
{
    int gain = 0;
    for (int side = BEFORE; side <= AFTER; side++) {
        struct group ours = orderer->neighbours[side][first];
        struct group theirs = orderer->neighbours[side][second];
        if ((int64_t)ours.count * theirs.count > MOST_PAIRS)
            return 0;
        GROUP_EACH (a, ours)
            GROUP_EACH (b, theirs)
                gain += (orderer->positions[*a] > orderer->positions[*b]) -
                        (orderer->positions[*a] < orderer->positions[*b]);
    }
    return gain;
}

static void swap_neighbours(struct orderer *orderer, struct group layer)
{
    for (int i = 0; i + 1 < layer.count; i++) {
        int first = layer.items[i], second = layer.items[i + 1];
        if ((is_remembered(orderer, first) && is_remembered(orderer, second)) ||
            swap_gain(orderer, first, second) <= 0)
            continue;
        layer.items[orderer->positions[second] = i] = second;
        layer.items[orderer->positions[first] = i + 1] = first;
    }
}

static bool keep_if_best(struct orderer *orderer)
{
    int64_t crossings = count_crossings(orderer);
    if (crossings >= orderer->best_crossings)
        return false;
    orderer->best_crossings = crossings;
    memcpy(orderer->best_positions, orderer->positions,
           orderer->layers->vertices.count * sizeof(int));
    return true;
}

static void sweep(struct orderer *orderer)
{
    const struct layers *layers = orderer->layers;
    keep_if_best(orderer);
    for (int round = 0; round < MOST_SWEEPS && orderer->best_crossings; round++) {
        int side = round % 2 ? AFTER : BEFORE;
        for (int i = 0; i < layers->layer_count; i++) {
            int index = side == BEFORE ? i : layers->layer_count - 1 - i;
            sort_by_neighbours(orderer, layers->layers[index].vertices, side);
        }
        for (int i = 0; i < layers->layer_count; i++)
            swap_neighbours(orderer, layers->layers[i].vertices);
        keep_if_best(orderer);
    }
}

static void shuffle(struct orderer *orderer, uint64_t *seed)
{
    for (int i = 0; i < orderer->layers->layer_count; i++) {
        GROUP_EACH (vertex, orderer->layers->layers[i].vertices) {
            *seed = *seed * 6364136223846793005U + 1;
            VECTOR_PUSH(&orderer->list, (struct keyed){ (int64_t)(*seed >> 33), *vertex });
        }
        sort_listed(orderer, orderer->layers->layers[i].vertices);
    }
}

static void order_afresh(struct orderer *orderer)
{
    int starts = orderer->layers->vertices.count <= SMALL_GRAPH ? SMALL_GRAPH_STARTS : 1;
    uint64_t seed = 1;
    orderer->remembered = NULL;
    order_as_written(orderer);
    sweep(orderer);
    for (int start = 1; start < starts && orderer->best_crossings; start++) {
        shuffle(orderer, &seed);
        sweep(orderer);
    }
}

static int compare_memories(const void *a, const void *b)
{
    uint64_t first = ((const struct memory *)a)->key, second = ((const struct memory *)b)->key;
    return (first > second) - (first < second);
}

/* Returns how many of the boxes were there before. */
static int recall(struct orderer *orderer, const struct layout *previous)
{
    int known = 0;
    orderer->remembered =
        ARENA_ARRAY(&orderer->layers->arena, int, orderer->layers->vertices.count);
    for (size_t i = 0; i < orderer->layers->vertices.count; i++) {
        struct memory wanted = { .key = orderer->vertices[i].key };
        const struct memory *found = bsearch(&wanted, previous->memories, previous->memory_count,
                                             sizeof wanted, compare_memories);
        orderer->remembered[i] = found ? found->across : FORGOTTEN;
        known += found && orderer->vertices[i].kind == VERTEX_BOX;
    }
    return known;
}

/* Keeps the old order, unless the edit has tangled it and a new one has half the crossings. */
static void order_as_before(struct orderer *orderer, const struct layout *previous)
{
    order_as_written(orderer);
    for (int i = 0; i < orderer->layers->layer_count; i++) {
        struct group layer = orderer->layers->layers[i].vertices;
        int last = -1;
        GROUP_EACH (vertex, layer) {
            last = is_remembered(orderer, *vertex) ? orderer->remembered[*vertex] : last;
            VECTOR_PUSH(&orderer->list, (struct keyed){ last, *vertex });
        }
        sort_listed(orderer, layer);
    }
    keep_if_best(orderer);
    if (orderer->best_crossings <= previous->crossing_count)
        return;
    sweep(orderer);
    int64_t calm_crossings = orderer->best_crossings;
    if (calm_crossings <= previous->crossing_count * 3 / 2 + 1)
        return;
    orderer->best_crossings = calm_crossings / 2;
    order_afresh(orderer);
    if (orderer->best_crossings == calm_crossings / 2)
        orderer->best_crossings = calm_crossings;
}

/* Each strand gets one port, in the order of where it leads. A vertex's links come by strand. */
static void order_ports(struct orderer *orderer, int vertex, int side)
{
    struct link *links = orderer->layers->links.items;
    struct group own = orderer->layers->links_at[side][vertex];
    for (int first = 0, end = 0; first < own.count; first = end) {
        int64_t sum = 0;
        for (; end < own.count && links[own.items[end]].strand == links[own.items[first]].strand;
             end++) {
            int other = links[own.items[end]].ends[side];
            sum +=
                orderer->vertices[other].kind == VERTEX_LANE ? INT_MAX : orderer->positions[other];
        }
        VECTOR_PUSH(&orderer->list, (struct keyed){ sum * PRECISION / (end - first), first });
    }
    keyed_sort(&orderer->list);
    for (int port = 0; port < (int)orderer->list.count; port++) {
        int first = orderer->list.items[port].item, strand = links[own.items[first]].strand;
        for (int i = first; i < own.count && links[own.items[i]].strand == strand; i++)
            links[own.items[i]].ports[!side] = port;
    }
    orderer->vertices[vertex].port_count[side] = (int)orderer->list.count;
    orderer->list.count = 0;
}

void layers_order(struct layers *layers, const struct layout *previous)
{
    size_t count = layers->vertices.count;
    struct orderer orderer = { .layers = layers,
                               .vertices = layers->vertices.items,
                               .positions = ARENA_ARRAY(&layers->arena, int, count + 1),
                               .best_positions = ARENA_ARRAY(&layers->arena, int, count + 1),
                               .best_crossings = INT64_MAX,
                               .counts = ARENA_ARRAY(&layers->arena, int, count + 1) };
    find_neighbours(&orderer, BEFORE);
    find_neighbours(&orderer, AFTER);
    if (previous && 2 * recall(&orderer, previous) >= layers->layout->box_count)
        order_as_before(&orderer, previous);
    else
        order_afresh(&orderer);
    use_positions(&orderer, orderer.best_positions);
    layers->layout->crossing_count = orderer.best_crossings;
    for (int vertex = 0; vertex < (int)count; vertex++) {
        orderer.vertices[vertex].position = orderer.positions[vertex];
        order_ports(&orderer, vertex, BEFORE);
        order_ports(&orderer, vertex, AFTER);
    }
    VECTOR_FREE(&orderer.list);
}

void layers_remember(const struct layers *layers)
{
    struct layout *layout = layers->layout;
    layout->memories = ARENA_ARRAY(&layout->arena, struct memory, layers->vertices.count + 1);
    VECTOR_EACH (vertex, &layers->vertices)
        layout->memories[layout->memory_count++] = (struct memory){ vertex->key, vertex->across };
    qsort(layout->memories, layout->memory_count, sizeof *layout->memories, compare_memories);
}
