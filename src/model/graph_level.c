/* Cuts a set of nodes into parts, by Tarjan's algorithm on a stack of its own. */
#include "weir/model/graph.h"

#define NOT_YET (-1)

struct member_search {
    int32_t order, lowest; /* When it was reached, and the earliest that it leads back to. */
    int32_t component;
    size_t next_edge;
};

struct search {
    const struct graph_level *level;
    struct member_search *members;
    VECTOR(int32_t) path, open;
    VECTOR(int32_t) closed; /* Component by component, each after all that it leads to. */
    int32_t reached, component_count;
};

static int32_t member_place(const struct graph_level *level, const struct node *node)
{
    if (!node)
        return -1;
    if (!level->head)
        return (int32_t)node->index;
    size_t low = 0, high = level->members.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (level->members.items[middle]->index < node->index)
            low = middle + 1;
        else
            high = middle;
    }
    return low < level->members.count && level->members.items[low] == node ? (int32_t)low : -1;
}

int32_t graph_level_find(const struct graph_level *level, const struct node *node)
{
    int32_t place = member_place(level, node);
    return place < 0 ? -1 : level->part_of[place];
}

bool graph_level_counts(const struct graph_level *level, const struct edge *edge)
{
    return !level->head || (edge->trigger && edge->to != level->head);
}

static int32_t target_place(const struct graph_level *level, const struct edge *edge)
{
    return graph_level_counts(level, edge) ? member_place(level, edge->to) : -1;
}

static void search_enter(struct search *search, int32_t place)
{
    search->members[place].order = search->members[place].lowest = ++search->reached;
    search->members[place].component = NOT_YET;
    VECTOR_PUSH(&search->path, place);
    VECTOR_PUSH(&search->open, place);
}

static void search_leave(struct search *search)
{
    int32_t place = search->path.items[--search->path.count];
    struct member_search *member = &search->members[place];
    if (member->lowest < member->order) {
        struct member_search *caller = &search->members[search->path.items[search->path.count - 1]];
        caller->lowest = MIN_OF(caller->lowest, member->lowest);
        return;
    }
    while (member->component == NOT_YET) {
        int32_t inner = search->open.items[--search->open.count];
        search->members[inner].component = search->component_count;
        VECTOR_PUSH(&search->closed, inner);
    }
    search->component_count++;
}

static void search_from(struct search *search, int32_t root)
{
    search_enter(search, root);
    while (search->path.count) {
        int32_t place = search->path.items[search->path.count - 1];
        struct member_search *member = &search->members[place];
        const struct edge_list *out = &search->level->members.items[place]->out;
        if (member->next_edge == out->count) {
            search_leave(search);
            continue;
        }
        int32_t target = target_place(search->level, out->items[member->next_edge++]);
        if (target < 0)
            continue;
        if (!search->members[target].order)
            search_enter(search, target);
        else if (search->members[target].component == NOT_YET)
            member->lowest = MIN_OF(member->lowest, search->members[target].order);
    }
}

static void parts_fill_members(struct arena *arena, const struct search *search,
                               struct graph_part *parts)
{
    const struct node_list *all = &search->level->members;
    const struct node **room = ARENA_ARRAY(arena, const struct node *, all->count);
    for (size_t place = 0; place < all->count; place++)
        parts[search->members[place].component].members.count++;
    for (int32_t component = 0; component < search->component_count; component++) {
        size_t count = parts[component].members.count;
        parts[component].members = (struct node_list){ room, 0 };
        room += count;
    }
    for (size_t place = 0; place < all->count; place++) {
        struct node_list *members = &parts[search->members[place].component].members;
        members->items[members->count++] = all->items[place];
    }
}

static void parts_measure(const struct search *search, struct graph_part *parts)
{
    for (size_t at = search->closed.count; at-- > 0;) {
        int32_t place = search->closed.items[at];
        struct graph_part *source = &parts[search->members[place].component];
        const struct edge_list *out = &search->level->members.items[place]->out;
        for (size_t i = 0; i < out->count; i++) {
            int32_t target = target_place(search->level, out->items[i]);
            if (target < 0)
                continue;
            struct graph_part *part = &parts[search->members[target].component];
            if (part == source) {
                part->is_loop = true;
            } else {
                part->depth = MAX_OF(part->depth, source->depth + 1);
                part->entry_count++;
            }
        }
    }
}

static int part_compare(const void *first, const void *second)
{
    const struct graph_part *a = first, *b = second;
    if (a->depth != b->depth)
        return a->depth - b->depth;
    return (int)a->members.items[0]->index - (int)b->members.items[0]->index;
}

static const struct graph_level *level_new(struct arena *arena, struct node_list members,
                                           const struct node *head)
{
    struct graph_level *level = ARENA_NEW(arena, struct graph_level);
    *level = (struct graph_level){ .head = head, .members = members };
    struct search search = { .level = level,
                             .members = NEW_ARRAY(struct member_search, members.count) };
    for (size_t place = 0; place < members.count; place++)
        if (!search.members[place].order)
            search_from(&search, (int32_t)place);

    level->part_count = (size_t)search.component_count;
    level->parts = ARENA_ARRAY(arena, struct graph_part, level->part_count);
    level->part_of = ARENA_ARRAY(arena, int32_t, members.count);
    parts_fill_members(arena, &search, level->parts);
    parts_measure(&search, level->parts);
    qsort(level->parts, level->part_count, sizeof *level->parts, part_compare);
    for (size_t part = 0; part < level->part_count; part++)
        for (size_t i = 0; i < level->parts[part].members.count; i++)
            level->part_of[member_place(level, level->parts[part].members.items[i])] =
                (int32_t)part;

    free(search.members);
    VECTOR_FREE(&search.path);
    VECTOR_FREE(&search.open);
    VECTOR_FREE(&search.closed);
    return level;
}

const struct graph_level *graph_level_top(struct arena *arena, const struct workflow *workflow)
{
    struct node_list members = { ARENA_ARRAY(arena, const struct node *, workflow->node_count),
                                 workflow->node_count };
    for (size_t i = 0; i < members.count; i++)
        members.items[i] = &workflow->nodes[i];
    return level_new(arena, members, NULL);
}

const struct graph_level *graph_level_inside(struct arena *arena, const struct graph_part *loop,
                                             const struct node *head)
{
    return level_new(arena, loop->members, head);
}
