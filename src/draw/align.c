/* Places across the flow. Links that can be straight join their vertices into rigid blocks; the
 * blocks are packed, and then each slides towards what it is linked to. A first branch goes
 * straight on and the others beside it, so a new branch moves nothing that lies before it. */
#include <string.h>

#include "layers.h"

enum {
    NONE = -1,
    SLIDE_ROUNDS = 3,
    FEW_VERTICES = 300,
    LONGEST_BLOCK = 6, /* In layers, in a drawing that would otherwise be mostly empty. */
};

struct block_member {
    int root;    /* The block's first vertex. */
    int next;    /* In the following layer. */
    int shift;   /* From the root, across the flow. */
    int waiting; /* For a root: how many vertices must be placed before its block. */
};

struct chain {
    int64_t weight;
    int last; /* An index into the channel's candidates. */
};

struct aligner {
    struct layers *layers;
    struct vertex *vertices;
    struct block_member *members;
    struct chain *chains;  /* A Fenwick tree of the best chain up to each position. */
    struct int_list roots; /* Each after the blocks that lie before it. */
    struct keyed_list list;
};

/* The room that a vertex takes before the next one in its layer can start. */
static int vertex_pitch(const struct aligner *aligner, int vertex)
{
    const struct vertex *its = &aligner->vertices[vertex];
    return its->breadth + vertex_gap(aligner->layers, its);
}

/* How much it is worth for a link to be straight. */
static int link_weight(const struct aligner *aligner, const struct link *link)
{
    const struct layers *layers = aligner->layers;
    enum vertex_kind before = aligner->vertices[link->ends[BEFORE]].kind;
    enum vertex_kind after = aligner->vertices[link->ends[AFTER]].kind;
    enum wire_kind kind = layers->layout->wires[link->wire].kind;
    if (before != VERTEX_BOX && after != VERTEX_BOX)
        return before == after ? 24 : 12;
    bool is_main =
        kind == WIRE_PLAIN && !layers->paths[link->wire].is_reversed && after != VERTEX_TURN;
    int weight = is_main ? 8 : kind == WIRE_FAILURE ? 4 : 2;
    return weight + (before != VERTEX_TRUNK && after != VERTEX_TRUNK);
}

static bool chain_is_better(struct chain a, struct chain b)
{
    return a.weight > b.weight || (a.weight == b.weight && a.last < b.last);
}

static struct chain best_chain_below(const struct aligner *aligner, int position)
{
    struct chain best = { 0, NONE };
    for (int at = position; at > 0; at -= at & -at)
        if (chain_is_better(aligner->chains[at], best))
            best = aligner->chains[at];
    return best;
}

static void join_block(struct aligner *aligner, const struct link *link)
{
    struct block_member *before = &aligner->members[link->ends[BEFORE]];
    struct block_member *after = &aligner->members[link->ends[AFTER]];
    before->next = link->ends[AFTER];
    after->root = before->root;
    after->shift = before->shift + link_across(aligner->layers, link, BEFORE) -
                   link_across(aligner->layers, link, AFTER);
}

/* Lists a channel's links by the position of their earlier end, then of their later one. */
static void list_candidates(struct aligner *aligner, struct group links)
{
    aligner->list.count = 0;
    GROUP_EACH (index, links) {
        const struct link *link = &aligner->layers->links.items[*index];
        int64_t before = aligner->vertices[link->ends[BEFORE]].position;
        if (!link_uses_lane(aligner->layers, link))
            VECTOR_PUSH(&aligner->list,
                        (struct keyed){
                            before << 32 | aligner->vertices[link->ends[AFTER]].position, *index });
    }
    keyed_sort(&aligner->list);
}

/* Finds the heaviest set of links of which no two cross or share a vertex. */
static void straighten_channel(struct aligner *aligner, int channel, struct chain *extended)
{
    const struct link *links = aligner->layers->links.items;
    int size = aligner->layers->layers[channel + 1].vertices.count;
    list_candidates(aligner, aligner->layers->layers[channel].links);
    memset(aligner->chains, 0, (size + 1) * sizeof *aligner->chains);
    const struct keyed *candidates = aligner->list.items;
    int count = (int)aligner->list.count;
    for (int first = 0, end = 0; first < count; first = end) {
        for (; end < count && candidates[end].key >> 32 == candidates[first].key >> 32; end++)
            extended[end] = best_chain_below(aligner, (int32_t)candidates[end].key);
        for (int i = first; i < end; i++) {
            int weight = link_weight(aligner, &links[candidates[i].item]);
            struct chain chain = { extended[i].weight + weight, i };
            for (int at = (int32_t)candidates[i].key + 1; at <= size; at += at & -at)
                if (chain_is_better(chain, aligner->chains[at]))
                    aligner->chains[at] = chain;
        }
    }
    for (int i = best_chain_below(aligner, size).last; i != NONE; i = extended[i].last)
        join_block(aligner, &links[candidates[i].item]);
}

/* The vertex next to this one in its layer, or NONE. */
static int vertex_beside(const struct aligner *aligner, int vertex, int step)
{
    struct group layer = aligner->layers->layers[aligner->vertices[vertex].layer].vertices;
    int position = aligner->vertices[vertex].position + step;
    return position >= 0 && position < layer.count ? layer.items[position] : NONE;
}

#define BLOCK_EACH(vertex, aligner, root) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */         \
    for (int vertex = (root); (vertex) != NONE; (vertex) = (aligner)->members[vertex].next)

static int block_lowest(const struct aligner *aligner, int root)
{
    int lowest = 0;
    BLOCK_EACH (vertex, aligner, root) {
        int other = vertex_beside(aligner, vertex, -1);
        int edge =
            other == NONE ? 0 : aligner->vertices[other].across + vertex_pitch(aligner, other);
        lowest = MAX_OF(lowest, edge - aligner->members[vertex].shift);
    }
    return lowest;
}

static int block_highest(const struct aligner *aligner, int root)
{
    int highest = aligner->layers->breadth;
    BLOCK_EACH (vertex, aligner, root) {
        int other = vertex_beside(aligner, vertex, 1);
        int edge = other == NONE ? aligner->layers->breadth - aligner->vertices[vertex].breadth
                                 : aligner->vertices[other].across - vertex_pitch(aligner, vertex);
        highest = MIN_OF(highest, edge - aligner->members[vertex].shift);
    }
    return highest;
}

static void block_move(struct aligner *aligner, int root, int across)
{
    BLOCK_EACH (vertex, aligner, root)
        aligner->vertices[vertex].across = across + aligner->members[vertex].shift;
}

static void pack_blocks(struct aligner *aligner)
{
    struct layers *layers = aligner->layers;
    struct block_member *members = aligner->members;
    for (int i = 0; i < (int)layers->vertices.count; i++)
        members[members[i].root].waiting += aligner->vertices[i].position > 0;
    for (int i = 0; i < (int)layers->vertices.count; i++)
        if (members[i].root == i && !members[i].waiting && aligner->vertices[i].kind != VERTEX_LANE)
            VECTOR_PUSH(&aligner->roots, i);
    layers->breadth = 0;
    for (size_t i = 0; i < aligner->roots.count; i++) {
        int root = aligner->roots.items[i];
        block_move(aligner, root, block_lowest(aligner, root));
        BLOCK_EACH (vertex, aligner, root) {
            const struct vertex *its = &aligner->vertices[vertex];
            int other = vertex_beside(aligner, vertex, 1);
            layers->breadth = MAX_OF(layers->breadth, its->across + its->breadth);
            if (other != NONE && --members[members[other].root].waiting == 0)
                VECTOR_PUSH(&aligner->roots, members[other].root);
        }
    }
}

/* Lists, for each link that leaves the block, the move that would make it straight. */
static void list_pulls(struct aligner *aligner, int root)
{
    const struct layers *layers = aligner->layers;
    aligner->list.count = 0;
    BLOCK_EACH (vertex, aligner, root) {
        for (int side = BEFORE; side <= AFTER; side++) {
            GROUP_EACH (index, layers->links_at[side][vertex]) {
                const struct link *link = &layers->links.items[*index];
                if (aligner->members[link->ends[side]].root == root || link_uses_lane(layers, link))
                    continue;
                int move = link_across(layers, link, side) - link_across(layers, link, !side);
                VECTOR_PUSH(&aligner->list, (struct keyed){ move, *index });
            }
        }
    }
    keyed_sort(&aligner->list);
}

static void slide_block(struct aligner *aligner, int root)
{
    list_pulls(aligner, root);
    if (!aligner->list.count)
        return;
    int median = (int)aligner->list.items[(aligner->list.count - 1) / 2].key;
    int wanted = aligner->vertices[root].across + median;
    int lowest = block_lowest(aligner, root), highest = block_highest(aligner, root);
    block_move(aligner, root, CLAMP(wanted, lowest, highest));
}

/* Blocks end after longest layers at the latest. */
static void make_blocks(struct aligner *aligner, int longest)
{
    struct layers *layers = aligner->layers;
    struct chain *extended = NEW_ARRAY(struct chain, layers->links.count + 1);
    aligner->roots.count = 0;
    for (int i = 0; i < (int)layers->vertices.count; i++) {
        aligner->members[i] = (struct block_member){ .root = i, .next = NONE };
        aligner->vertices[i].across = 0;
    }
    for (int channel = 0; channel + 1 < layers->layer_count; channel++)
        if ((channel + 1) % longest)
            straighten_channel(aligner, channel, extended);
    pack_blocks(aligner);
    free(extended);
}

/* Long blocks that overlap push each other aside like stairs. */
static bool is_mostly_empty(const struct aligner *aligner)
{
    int fullest = 0;
    for (int i = 0; i < aligner->layers->layer_count; i++) {
        int needed = 0;
        GROUP_EACH (vertex, aligner->layers->layers[i].vertices)
            needed += vertex_pitch(aligner, *vertex);
        fullest = MAX_OF(fullest, needed);
    }
    return aligner->layers->vertices.count > FEW_VERTICES && aligner->layers->breadth > 2 * fullest;
}

void layers_align(struct layers *layers)
{
    size_t count = layers->vertices.count;
    struct aligner aligner = { .layers = layers,
                               .vertices = layers->vertices.items,
                               .members = NEW_ARRAY(struct block_member, count + 1),
                               .chains = NEW_ARRAY(struct chain, count + 1) };
    make_blocks(&aligner, INT32_MAX);
    if (is_mostly_empty(&aligner))
        make_blocks(&aligner, LONGEST_BLOCK);
    size_t block_count = aligner.roots.count;
    for (int round = 0; round < SLIDE_ROUNDS; round++)
        for (size_t i = 0; i < block_count; i++)
            slide_block(&aligner, aligner.roots.items[round % 2 ? i : block_count - 1 - i]);

    VECTOR_FREE(&aligner.roots);
    VECTOR_FREE(&aligner.list);
    free(aligner.chains);
    free(aligner.members);
}
