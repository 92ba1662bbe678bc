/* Ranks: how far along the flow each box lies. */
#include <limits.h>

#include "layers.h"

enum progress { UNSEEN, OPEN, DONE };

struct ranker {
    struct layers *layers;
    const struct layout *layout;
    int *tails, *heads; /* By wire, along the flow; -1 for a wire that does not count. */
    struct group *out, *in;
    struct int_list order; /* The boxes, each after those that lead to it. */
};

static void group_wires(struct ranker *ranker)
{
    const struct layout *layout = ranker->layout;
    struct arena *arena = &ranker->layers->arena;
    ranker->out = groups_by_key(arena, ranker->tails, layout->wire_count, layout->box_count);
    ranker->in = groups_by_key(arena, ranker->heads, layout->wire_count, layout->box_count);
}

static void mark_loops_from(struct ranker *ranker, int root, uint8_t *progress, int *next_wire)
{
    struct int_list stack = { 0 };
    VECTOR_PUSH(&stack, root);
    progress[root] = OPEN;
    while (stack.count) {
        int box = stack.items[stack.count - 1];
        if (next_wire[box] == ranker->out[box].count) {
            progress[box] = DONE;
            stack.count--;
            continue;
        }
        struct wire *wire = &ranker->layout->wires[ranker->out[box].items[next_wire[box]++]];
        wire->is_loop = progress[wire->to] == OPEN;
        if (progress[wire->to] == UNSEEN) {
            progress[wire->to] = OPEN;
            VECTOR_PUSH(&stack, wire->to);
        }
    }
    VECTOR_FREE(&stack);
}

/* Searches from where a run starts, so that the wires which point back are those that repeat. */
static void mark_loops(struct ranker *ranker)
{
    const struct layout *layout = ranker->layout;
    uint8_t *progress = ARENA_ARRAY(&ranker->layers->arena, uint8_t, layout->box_count);
    int *next_wire = ARENA_ARRAY(&ranker->layers->arena, int, layout->box_count);
    for (int round = 0; round < 3; round++) {
        for (int box = 0; box < layout->box_count; box++) {
            bool is_root =
                round == 0 ? layout->boxes[box].is_start : round == 2 || !ranker->in[box].count;
            if (is_root && progress[box] == UNSEEN)
                mark_loops_from(ranker, box, progress, next_wire);
        }
    }
}

static void rank_by_longest_path(struct ranker *ranker)
{
    int *ranks = ranker->layers->ranks;
    int *waiting = ARENA_ARRAY(&ranker->layers->arena, int, ranker->layout->box_count);
    group_wires(ranker);
    ranker->order.count = 0;
    for (int box = 0; box < ranker->layout->box_count; box++) {
        ranks[box] = 0;
        waiting[box] = ranker->in[box].count;
        if (!waiting[box])
            VECTOR_PUSH(&ranker->order, box);
    }
    for (size_t i = 0; i < ranker->order.count; i++) {
        int box = ranker->order.items[i];
        GROUP_EACH (wire, ranker->out[box]) {
            int head = ranker->heads[*wire];
            ranks[head] = MAX_OF(ranks[head], ranks[box] + 1);
            if (--waiting[head] == 0)
                VECTOR_PUSH(&ranker->order, head);
        }
    }
}

/* A box with more wires out than in moves up to its successors, which shortens more than it
 * stretches. */
static void pull_forward(struct ranker *ranker)
{
    int *ranks = ranker->layers->ranks;
    for (size_t i = ranker->order.count; i-- > 0;) {
        int box = ranker->order.items[i], nearest = INT_MAX;
        if (ranker->out[box].count <= ranker->in[box].count)
            continue;
        GROUP_EACH (wire, ranker->out[box])
            nearest = MIN_OF(nearest, ranks[ranker->heads[*wire]]);
        ranks[box] = nearest - 1;
    }
}

static void orient(struct ranker *ranker, int index, bool is_reversed)
{
    const struct wire *wire = &ranker->layout->wires[index];
    if (wire->from == wire->to)
        return;
    ranker->tails[index] = is_reversed ? wire->to : wire->from;
    ranker->heads[index] = is_reversed ? wire->from : wire->to;
}

/* Wires that only carry data follow the order that the others have set. */
static void orient_data_wires(struct ranker *ranker)
{
    const int *ranks = ranker->layers->ranks;
    for (int i = 0; i < ranker->layout->wire_count; i++) {
        const struct wire *wire = &ranker->layout->wires[i];
        int lead = ranks[wire->from] - ranks[wire->to];
        if (wire->kind == WIRE_DATA)
            orient(ranker, i, lead > 0 || (lead == 0 && wire->from > wire->to));
    }
}

static bool is_alone(const struct ranker *ranker, int box)
{
    return !ranker->in[box].count && !ranker->out[box].count;
}

/* Boxes without wires form a block instead of one long row. */
static void spread_lone_boxes(struct ranker *ranker)
{
    struct layers *layers = ranker->layers;
    int lone_count = 0;
    for (int box = 0; box < ranker->layout->box_count; box++) {
        lone_count += is_alone(ranker, box);
        layers->rank_count = MAX_OF(layers->rank_count, layers->ranks[box] + 1);
    }
    layers->rank_count = MAX_OF(layers->rank_count, MIN_OF(lone_count, 3));
    while (2 * layers->rank_count * layers->rank_count < lone_count)
        layers->rank_count++;
    for (int box = 0, placed = 0; box < ranker->layout->box_count; box++)
        if (is_alone(ranker, box))
            layers->ranks[box] = placed++ % layers->rank_count;
}

void layers_rank(struct layers *layers)
{
    struct layout *layout = layers->layout;
    struct ranker ranker = { .layers = layers,
                             .layout = layout,
                             .tails = ARENA_ARRAY(&layers->arena, int, layout->wire_count),
                             .heads = ARENA_ARRAY(&layers->arena, int, layout->wire_count) };
    layers->ranks = ARENA_ARRAY(&layers->arena, int, layout->box_count);
    for (int i = 0; i < layout->wire_count; i++) {
        struct wire *wire = &layout->wires[i];
        wire->is_loop = wire->from == wire->to && wire->kind != WIRE_DATA;
        ranker.tails[i] = ranker.heads[i] = -1;
        if (wire->kind != WIRE_DATA)
            orient(&ranker, i, false);
    }
    group_wires(&ranker);
    mark_loops(&ranker);
    for (int i = 0; i < layout->wire_count; i++)
        if (layout->wires[i].is_loop)
            orient(&ranker, i, true);
    rank_by_longest_path(&ranker);
    orient_data_wires(&ranker);
    rank_by_longest_path(&ranker);
    pull_forward(&ranker);
    spread_lone_boxes(&ranker);
    VECTOR_FREE(&ranker.order);
}
