/* Tracks: within a channel, each strand that has to move across the flow does so on a track of its
 * own. Where one strand comes in on the row on which another goes out, the first must turn off
 * sooner; strands that would wait for each other are freed by a detour over an unused row. */
#include <limits.h>

#include "layers.h"

struct strand {
    struct group links;
    int low[2], high[2]; /* The rows that it touches at each end. */
    int waiting;
    int last_awaited;
    int first_track, detour;
    bool has_detour, is_done;
};

struct row {
    int channel;    /* Plus one: the last in which something used this row. */
    int strand_out; /* Plus one: the strand that goes out on it there. */
};

struct router {
    struct layers *layers;
    int channel;
    VECTOR(struct strand) strands;
    struct keyed_list ready;
    struct row *rows;
    /* A segment tree of the highest track over each range of rows. Tracks count on from one
     * channel to the next, so that it never needs clearing. */
    int *highest_within, *highest_over;
    int row_count; /* A power of two. */
    int first_track, next_track;
};

static int highest_track(const struct router *router, int low, int high)
{
    int highest = router->first_track;
    for (int a = low + router->row_count, b = high + router->row_count; a > 0; a /= 2, b /= 2)
        highest = MAX_OF(highest, MAX_OF(router->highest_over[a], router->highest_over[b]));
    for (int a = low + router->row_count, b = high + router->row_count + 1; a < b;
         a = (a + 1) / 2, b /= 2) {
        if (a % 2)
            highest = MAX_OF(highest, router->highest_within[a]);
        if (b % 2)
            highest = MAX_OF(highest, router->highest_within[b - 1]);
    }
    return highest;
}

/* Takes the first track after everything that lies on these rows so far. */
static int take_track(struct router *router, int low, int high)
{
    int track = highest_track(router, low, high), mark = track + 1;
    for (int a = low + router->row_count, b = high + router->row_count; a > 0; a /= 2, b /= 2) {
        router->highest_within[a] = MAX_OF(router->highest_within[a], mark);
        router->highest_within[b] = MAX_OF(router->highest_within[b], mark);
    }
    for (int a = low + router->row_count, b = high + router->row_count + 1; a < b;
         a = (a + 1) / 2, b /= 2) {
        if (a % 2)
            router->highest_over[a] = router->highest_within[a] = mark;
        if (b % 2)
            router->highest_over[b - 1] = router->highest_within[b - 1] = mark;
    }
    router->next_track = MAX_OF(router->next_track, mark);
    return track - router->first_track;
}

static struct row *use_row(struct router *router, int across)
{
    struct row *row = &router->rows[across];
    if (row->channel != router->channel + 1)
        *row = (struct row){ .channel = router->channel + 1 };
    return row;
}

static void add_strand(struct router *router, struct group links)
{
    struct strand strand = { .links = links, .low = { INT_MAX, INT_MAX } };
    GROUP_EACH (index, links) {
        for (int end = BEFORE; end <= AFTER; end++) {
            int across = link_across(router->layers, &router->layers->links.items[*index], end);
            strand.low[end] = MIN_OF(strand.low[end], across);
            strand.high[end] = MAX_OF(strand.high[end], across);
            struct row *row = use_row(router, across);
            if (end == AFTER)
                row->strand_out = (int)router->strands.count + 1;
        }
    }
    VECTOR_PUSH(&router->strands, strand);
}

/* Of strands that move the same way, the one ahead turns first, so that they do not cross. */
static void make_ready(struct router *router, int index)
{
    const struct strand *strand = &router->strands.items[index];
    int64_t from = strand->low[BEFORE] + strand->high[BEFORE];
    bool goes_up = strand->low[AFTER] + strand->high[AFTER] < from;
    heap_push(&router->ready, goes_up ? from : INT_MAX - from, index);
}

/* Adds change to the count of each strand that has to wait for this one. */
static void change_waiting(struct router *router, int index, int change)
{
    GROUP_EACH (link, router->strands.items[index].links) {
        int across = link_across(router->layers, &router->layers->links.items[*link], BEFORE);
        int other = router->rows[across].strand_out - 1;
        if (other < 0 || other == index)
            continue;
        router->strands.items[other].waiting += change;
        if (change > 0)
            router->strands.items[other].last_awaited = index;
        else if (!router->strands.items[other].waiting)
            make_ready(router, other);
    }
}

static bool row_is_free(const struct router *router, int across)
{
    int lane = across - router->layers->breadth - 1;
    return across >= 0 && router->rows[across].channel != router->channel + 1 &&
           (lane < 0 || lane >= router->layers->lane_count);
}

static void add_detour(struct router *router, int index)
{
    struct strand *strand = &router->strands.items[index];
    int middle = MIN_OF((strand->low[BEFORE] + strand->high[AFTER]) / 2, router->layers->breadth);
    int step = 0;
    while (!row_is_free(router, middle + step))
        step = step > 0 ? -step : 1 - step;
    strand->has_detour = true;
    strand->detour = middle + step;
    use_row(router, strand->detour);
    strand->first_track = take_track(router, MIN_OF(strand->low[BEFORE], strand->detour),
                                     MAX_OF(strand->high[BEFORE], strand->detour));
    change_waiting(router, index, -1);
}

static void finish_strand(struct router *router, int index)
{
    struct strand *strand = &router->strands.items[index];
    int low = MIN_OF(strand->low[AFTER], strand->has_detour ? strand->detour : strand->low[BEFORE]);
    int high =
        MAX_OF(strand->high[AFTER], strand->has_detour ? strand->detour : strand->high[BEFORE]);
    int track = low < high ? take_track(router, low, high) : 0;
    strand->is_done = true;
    GROUP_EACH (member, strand->links) {
        struct link *link = &router->layers->links.items[*member];
        link->tracks[BEFORE] = strand->has_detour ? strand->first_track : track;
        link->tracks[AFTER] = track;
        link->detour = strand->detour;
    }
    if (!strand->has_detour)
        change_waiting(router, index, -1);
}

static bool strand_blocks(const struct strand *strand)
{
    return !strand->is_done && !strand->has_detour;
}

/* Walking back through those it waits for leads from a stuck strand into the circle itself. */
static int strand_in_circle(const struct router *router, int index)
{
    const struct strand *strands = router->strands.items;
    for (int i = 0; i < 16 && strand_blocks(&strands[strands[index].last_awaited]); i++)
        index = strands[index].last_awaited;
    return index;
}

static void route_channel(struct router *router, struct layer *layer)
{
    const struct link *links = router->layers->links.items;
    const int *members = layer->links.items;
    router->strands.count = 0;
    router->first_track = router->next_track;
    for (int first = 0, end = 0; first < layer->links.count; first = end) {
        while (end < layer->links.count &&
               links[members[end]].strand == links[members[first]].strand)
            end++;
        add_strand(router, (struct group){ layer->links.items + first, end - first });
    }
    int count = (int)router->strands.count;
    for (int i = 0; i < count; i++)
        change_waiting(router, i, 1);
    for (int i = 0; i < count; i++)
        if (!router->strands.items[i].waiting)
            make_ready(router, i);
    for (int stuck = 0; stuck < count || router->ready.count;) {
        if (router->ready.count)
            finish_strand(router, heap_pop(&router->ready).item);
        else if (strand_blocks(&router->strands.items[stuck]))
            add_detour(router, strand_in_circle(router, stuck));
        else
            stuck++;
    }
    layer->track_count = router->next_track - router->first_track;
}

void layers_route_channels(struct layers *layers)
{
    struct router router = { .layers = layers, .row_count = 2 };
    int most_links = 0;
    for (int i = 0; i < layers->layer_count; i++)
        most_links = MAX_OF(most_links, layers->layers[i].links.count);
    while (router.row_count < layers->breadth + layers->lane_count + most_links + 2)
        router.row_count *= 2;
    router.rows = NEW_ARRAY(struct row, router.row_count);
    router.highest_within = NEW_ARRAY(int, 2 * router.row_count);
    router.highest_over = NEW_ARRAY(int, 2 * router.row_count);
    for (; router.channel < layers->layer_count; router.channel++)
        route_channel(&router, &layers->layers[router.channel]);
    VECTOR_FREE(&router.strands);
    VECTOR_FREE(&router.ready);
    free(router.rows);
    free(router.highest_within);
    free(router.highest_over);
}
