/* Builds the layered graph: gathers wires into nets, and threads each net through the layers. */
#include "layers.h"

/* How many layers all wires together may pass through. The longest take lanes instead, so that the
 * work grows no faster than the workflow. */
#define PASSAGE_BUDGET(wire_count) (3000 + 6 * (int64_t)(wire_count))

/* Only wires that look alike share lines. */
enum { CLASS_REVERSED = 4, CLASS_LANE = 8, CLASS_COUNT = 16 };

/* A wire as it lies along the flow. */
struct span {
    int ends[2];
    int class;
    int hub_end; /* The end that it shares with its net. */
};

struct builder {
    struct layers *layers;
    struct layout *layout;
    struct span *spans;
    int *rank_layers;
    int strand_count;
    struct int_list trunk_links; /* Of the net being built, from its hub outward. */
    struct int_list lanes;       /* The lane vertices. */
};

static uint64_t key_mix(uint64_t key, uint64_t value)
{
    key = (key ^ value) * 0x100000001B3U;
    return key ^ (key >> 29);
}

static uint64_t box_key(const struct box *box)
{
    uint64_t key = 0xCBF29CE484222325U + box->is_end;
    for (const char *at = box->id; *at; at++)
        key = key_mix(key, (unsigned char)*at);
    return key;
}

static int span_length(const struct builder *builder, const struct span *span)
{
    return builder->layers->ranks[span->ends[AFTER]] - builder->layers->ranks[span->ends[BEFORE]];
}

static void send_longest_to_lanes(struct builder *builder)
{
    int wire_count = builder->layout->wire_count, longest = 1;
    int *counts = ARENA_ARRAY(&builder->layers->arena, int, builder->layers->rank_count + 2);
    for (int i = 0; i < wire_count; i++)
        counts[span_length(builder, &builder->spans[i])]++;
    for (int64_t passages = 0; longest < builder->layers->rank_count; longest++) {
        passages += (int64_t)counts[longest + 1] * longest;
        if (passages > PASSAGE_BUDGET(wire_count))
            break;
    }
    for (int i = 0; i < wire_count; i++)
        if (span_length(builder, &builder->spans[i]) > longest)
            builder->spans[i].class |= CLASS_LANE;
}

static void make_spans(struct builder *builder)
{
    struct layers *layers = builder->layers;
    for (int i = 0; i < builder->layout->wire_count; i++) {
        const struct wire *wire = &builder->layout->wires[i];
        bool is_reversed = layers->ranks[wire->from] > layers->ranks[wire->to];
        struct span *span = &builder->spans[i];
        span->ends[is_reversed ? AFTER : BEFORE] = wire->from;
        span->ends[is_reversed ? BEFORE : AFTER] = wire->to;
        span->class = (int)wire->kind | (is_reversed ? CLASS_REVERSED : 0);
        layers->paths[i] = (struct path){ .label_vertex = -1, .is_reversed = is_reversed };
    }
    send_longest_to_lanes(builder);
}

static int span_slot(const struct span *span, int end)
{
    return (span->ends[end] * CLASS_COUNT + span->class) * 2 + end;
}

/* Each wire joins the wires at its busier end. One on its own keeps its label near its source. */
static void choose_nets(struct builder *builder)
{
    struct layout *layout = builder->layout;
    size_t slot_count = (size_t)layout->box_count * CLASS_COUNT * 2 + 1;
    int *counts = NEW_ARRAY(int, slot_count), *nets = NEW_ARRAY(int, slot_count);
    for (int i = 0; i < layout->wire_count; i++)
        for (int end = BEFORE; end <= AFTER && span_length(builder, &builder->spans[i]); end++)
            counts[span_slot(&builder->spans[i], end)]++;
    for (int i = 0; i < layout->wire_count; i++) {
        struct span *span = &builder->spans[i];
        layout->wires[i].net = i;
        span->hub_end = AFTER;
        if (!span_length(builder, span))
            continue;
        int before = counts[span_slot(span, BEFORE)], after = counts[span_slot(span, AFTER)];
        if (before >= after && (before > 1 || span->class & CLASS_REVERSED))
            span->hub_end = BEFORE;
        int *net = &nets[span_slot(span, span->hub_end)];
        if (!*net)
            *net = i + 1;
        layout->wires[i].net = *net - 1;
    }
    free(counts);
    free(nets);
}

/* A label lies next to the end that its wire does not share. */
static void make_layers(struct builder *builder)
{
    struct layers *layers = builder->layers;
    bool *has_labels_after = ARENA_ARRAY(&layers->arena, bool, layers->rank_count);
    for (int i = 0; i < builder->layout->wire_count; i++) {
        const struct span *span = &builder->spans[i];
        if (builder->layout->wires[i].label || !span_length(builder, span))
            has_labels_after[layers->ranks[span->ends[!span->hub_end]] -
                             (span->hub_end == BEFORE)] = true;
    }
    layers->layers = ARENA_ARRAY(&layers->arena, struct layer, 2 * layers->rank_count + 1);
    builder->rank_layers = ARENA_ARRAY(&layers->arena, int, layers->rank_count);
    for (int rank = 0; rank < layers->rank_count; rank++) {
        builder->rank_layers[rank] = layers->layer_count;
        layers->layers[layers->layer_count].holds_boxes = true;
        layers->layer_count += 1 + has_labels_after[rank];
    }
}

static int add_vertex(struct layers *layers, enum vertex_kind kind, int owner, int layer,
                      uint64_t key)
{
    VECTOR_PUSH(&layers->vertices,
                (struct vertex){ .kind = kind, .owner = owner, .layer = layer, .key = key });
    return (int)layers->vertices.count - 1;
}

/* Joins near, the vertex towards the wire's hub, to far. One of them may be a lane. */
static int add_link(struct builder *builder, int wire, int near, int far)
{
    struct layers *layers = builder->layers;
    struct link link = { .strand = builder->strand_count, .wire = wire };
    link.ends[builder->spans[wire].hub_end] = near;
    link.ends[!builder->spans[wire].hub_end] = far;
    const struct vertex *before = &layers->vertices.items[link.ends[BEFORE]];
    link.channel = before->kind == VERTEX_LANE ? layers->vertices.items[link.ends[AFTER]].layer - 1
                                               : before->layer;
    VECTOR_PUSH(&layers->links, link);
    return (int)layers->links.count - 1;
}

static int add_label_vertex(struct builder *builder, enum vertex_kind kind, int wire, int layer)
{
    struct layers *layers = builder->layers;
    const struct vertex *boxes = layers->vertices.items;
    const struct wire *its = &builder->layout->wires[wire];
    uint64_t key = key_mix(key_mix(boxes[its->from].key, its->kind), boxes[its->to].key);
    return layers->paths[wire].label_vertex = add_vertex(layers, kind, wire, layer, key);
}

static void add_self_path(struct builder *builder, int wire)
{
    struct layers *layers = builder->layers;
    int box = builder->spans[wire].ends[BEFORE];
    int turn = add_label_vertex(builder, VERTEX_TURN, wire, layers->vertices.items[box].layer + 1);
    VECTOR_PUSH(&layers->steps, add_link(builder, wire, turn, box));
    builder->strand_count++;
    VECTOR_PUSH(&layers->steps, add_link(builder, wire, turn, box));
}

/* Adds the steps from the hub to the trunk's vertex at this distance, and returns that vertex. */
static int follow_trunk(struct builder *builder, int wire, int distance)
{
    struct layers *layers = builder->layers;
    const struct span *span = &builder->spans[wire];
    int vertex = span->ends[span->hub_end];
    struct vertex hub = layers->vertices.items[vertex];
    bool is_lane = span->class & CLASS_LANE;
    for (int i = 0; i < (is_lane ? 1 : distance); i++) {
        if (i == (int)builder->trunk_links.count) {
            int layer = is_lane ? -1 : hub.layer + (span->hub_end == BEFORE ? i + 1 : -i - 1);
            uint64_t key = key_mix(key_mix(hub.key, 2 * span->class + span->hub_end), i);
            int next = add_vertex(layers, is_lane ? VERTEX_LANE : VERTEX_TRUNK, wire, layer, key);
            VECTOR_PUSH(&builder->trunk_links, add_link(builder, wire, vertex, next));
            if (is_lane)
                VECTOR_PUSH(&builder->lanes, next);
        }
        VECTOR_PUSH(&layers->steps, builder->trunk_links.items[i]);
        vertex = layers->links.items[builder->trunk_links.items[i]].ends[!span->hub_end];
    }
    return vertex;
}

static void add_path(struct builder *builder, int wire)
{
    struct layers *layers = builder->layers;
    const struct span *span = &builder->spans[wire];
    int leaf = span->ends[!span->hub_end];
    int hub_layer = layers->vertices.items[span->ends[span->hub_end]].layer;
    int last_layer = layers->vertices.items[leaf].layer + (span->hub_end == BEFORE ? -1 : 1);
    bool has_own_vertex = !layers->layers[last_layer].holds_boxes;
    size_t first = layers->steps.count;
    int vertex = follow_trunk(builder, wire, abs(last_layer - hub_layer) - has_own_vertex);
    if (has_own_vertex) {
        int own = add_label_vertex(builder, VERTEX_LABEL, wire, last_layer);
        VECTOR_PUSH(&layers->steps, add_link(builder, wire, vertex, own));
        vertex = own;
    }
    int last = add_link(builder, wire, vertex, leaf);
    VECTOR_PUSH(&layers->steps, last);
    /* Past its label a wire shares nothing, so that the label is its alone. */
    if (has_own_vertex)
        layers->links.items[last].strand = -1 - wire;
    int *steps = layers->steps.items;
    for (size_t a = first, b = layers->steps.count - 1; span->hub_end == AFTER && a < b; a++, b--) {
        int swapped = steps[a];
        steps[a] = steps[b];
        steps[b] = swapped;
    }
}

static void add_net(struct builder *builder, struct group wires)
{
    struct layers *layers = builder->layers;
    builder->trunk_links.count = 0;
    GROUP_EACH (wire, wires) {
        struct path *path = &layers->paths[*wire];
        path->first_step = (int)layers->steps.count;
        if (span_length(builder, &builder->spans[*wire]))
            add_path(builder, *wire);
        else
            add_self_path(builder, *wire);
        path->step_count = (int)layers->steps.count - path->first_step;
    }
    builder->strand_count++;
}

/* Plain nets come first, which puts the main line of a workflow at the top. */
static void add_nets(struct builder *builder)
{
    const struct layout *layout = builder->layout;
    int *keys = ARENA_ARRAY(&builder->layers->arena, int, layout->wire_count);
    for (int i = 0; i < layout->wire_count; i++)
        keys[i] = layout->wires[i].net;
    struct group *nets =
        groups_by_key(&builder->layers->arena, keys, layout->wire_count, layout->wire_count);
    struct keyed_list order = { 0 };
    for (int i = 0; i < layout->wire_count; i++) {
        const struct span *span = &builder->spans[i];
        if (nets[i].count)
            VECTOR_PUSH(&order, (struct keyed){
                                    span_length(builder, span) ? span->class : CLASS_COUNT, i });
    }
    keyed_sort(&order);
    VECTOR_EACH (net, &order)
        add_net(builder, nets[net->item]);
    VECTOR_FREE(&order);
}

static void gather_strands(const struct layers *layers, struct group links)
{
    struct keyed_list list = { 0 };
    GROUP_EACH (link, links)
        VECTOR_PUSH(&list, (struct keyed){ layers->links.items[*link].strand, *link });
    keyed_sort(&list);
    for (int i = 0; i < links.count; i++)
        links.items[i] = list.items[i].item;
    VECTOR_FREE(&list);
}

static void group_vertices_and_links(struct layers *layers)
{
    int vertex_count = (int)layers->vertices.count, link_count = (int)layers->links.count;
    int *keys = NEW_ARRAY(int, MAX_OF(vertex_count, link_count) + 1);
    for (int end = BEFORE; end <= AFTER; end++) {
        for (int i = 0; i < link_count; i++)
            keys[i] = layers->links.items[i].ends[end];
        layers->links_at[!end] = groups_by_key(&layers->arena, keys, link_count, vertex_count);
    }
    for (int i = 0; i < link_count; i++)
        keys[i] = layers->links.items[i].channel;
    struct group *links = groups_by_key(&layers->arena, keys, link_count, layers->layer_count);
    for (int i = 0; i < vertex_count; i++)
        keys[i] = layers->vertices.items[i].layer;
    struct group *vertices = groups_by_key(&layers->arena, keys, vertex_count, layers->layer_count);
    for (int i = 0; i < layers->layer_count; i++) {
        gather_strands(layers, links[i]);
        layers->layers[i].links = links[i];
        layers->layers[i].vertices = vertices[i];
    }
    free(keys);
}

/* The first channel that a lane's links use, or the last. */
static int lane_channel(const struct layers *layers, int lane, int side)
{
    int found = layers->links.items[layers->links_at[side][lane].items[0]].channel;
    GROUP_EACH (link, layers->links_at[side][lane]) {
        int channel = layers->links.items[*link].channel;
        found = side == BEFORE ? MIN_OF(found, channel) : MAX_OF(found, channel);
    }
    return found;
}

/* A lane is used again once the net in it has ended. */
static void number_lanes(struct layers *layers, const struct int_list *lanes)
{
    struct keyed_list starts = { 0 }, ends = { 0 };
    VECTOR_EACH (lane, lanes)
        VECTOR_PUSH(&starts, (struct keyed){ lane_channel(layers, *lane, BEFORE), *lane });
    keyed_sort(&starts);
    VECTOR_EACH (start, &starts) {
        bool is_free = ends.count && ends.items[0].key < start->key;
        int number = is_free ? heap_pop(&ends).item : layers->lane_count++;
        layers->vertices.items[start->item].owner = number;
        heap_push(&ends, lane_channel(layers, start->item, AFTER), number);
    }
    VECTOR_FREE(&starts);
    VECTOR_FREE(&ends);
}

void layers_build(struct layers *layers)
{
    struct layout *layout = layers->layout;
    struct builder builder = { .layers = layers, .layout = layout };
    builder.spans = ARENA_ARRAY(&layers->arena, struct span, layout->wire_count);
    layers->paths = ARENA_ARRAY(&layers->arena, struct path, layout->wire_count);
    make_spans(&builder);
    choose_nets(&builder);
    make_layers(&builder);
    for (int box = 0; box < layout->box_count; box++)
        add_vertex(layers, VERTEX_BOX, box, builder.rank_layers[layers->ranks[box]],
                   box_key(&layout->boxes[box]));
    add_nets(&builder);
    group_vertices_and_links(layers);
    number_lanes(layers, &builder.lanes);
    VECTOR_FREE(&builder.trunk_links);
    VECTOR_FREE(&builder.lanes);
}

bool link_uses_lane(const struct layers *layers, const struct link *link)
{
    return layers->vertices.items[link->ends[BEFORE]].kind == VERTEX_LANE ||
           layers->vertices.items[link->ends[AFTER]].kind == VERTEX_LANE;
}

void layers_free(struct layers *layers)
{
    VECTOR_FREE(&layers->vertices);
    VECTOR_FREE(&layers->links);
    VECTOR_FREE(&layers->steps);
    arena_clear(&layers->arena);
}
