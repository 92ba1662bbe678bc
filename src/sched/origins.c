#include "origins.h"

#include "weir/model/workflow.h"

enum { HIGHEST_BIT = 1 << 14 };
_Static_assert(WORKFLOW_NODE_LIMIT <= 2 * HIGHEST_BIT, "a node's index must fit");

static struct origins *origins_retain(struct origins *set)
{
    if (set)
        set->holders++;
    return set;
}

void origins_release(struct origins *set)
{
    if (!set || --set->holders)
        return;
    origins_release(set->halves[0]);
    origins_release(set->halves[1]);
    free(set);
}

void origins_assign(struct origins **slot, struct origins *set)
{
    origins_retain(set);
    origins_release(*slot);
    *slot = set;
}

struct origins *origins_of(int32_t node, int32_t visit)
{
    struct origins *set = NEW(struct origins);
    *set = (struct origins){ .holders = 1, .count = 1, .first = { node, visit } };
    return set;
}

/* Takes both over. */
static struct origins *origins_of_halves(struct origins *low, struct origins *high)
{
    size_t count = (low ? low->count : 0) + (high ? high->count : 0);
    struct origins *earlier = low ? low : high;
    if (!earlier || count == 1)
        return earlier;
    struct origins *set = NEW(struct origins);
    *set = (struct origins){ 1, count, earlier->first, { low, high } };
    return set;
}

static struct origins *origins_half(struct origins *set, int32_t bit, bool is_high)
{
    if (set->count > 1)
        return set->halves[is_high];
    return ((set->first.node & bit) != 0) == is_high ? set : NULL;
}

static bool origins_are_of_one_node(const struct origins *a, const struct origins *b)
{
    return a->count == 1 && b->count == 1 && a->first.node == b->first.node;
}

void origins_list_add(struct origins_list *list, struct origins *set)
{
    if (set && !(list->count && list->items[list->count - 1] == set))
        VECTOR_PUSH(list, set);
}

static struct origins *origins_merge(struct origins *a, struct origins *b, int32_t bit)
{
    if (!a || !b || a == b)
        return origins_retain(a ? a : b);
    if (origins_are_of_one_node(a, b))
        return origins_retain(a->first.visit > b->first.visit ? a : b);
    return origins_of_halves(
        origins_merge(origins_half(a, bit, false), origins_half(b, bit, false), bit / 2),
        origins_merge(origins_half(a, bit, true), origins_half(b, bit, true), bit / 2));
}

struct origins *origins_unite(struct origins_list *list)
{
    struct origins *all = NULL;
    VECTOR_EACH (set, list) {
        struct origins *more = origins_merge(all, *set, HIGHEST_BIT);
        origins_release(all);
        all = more;
    }
    VECTOR_FREE(list);
    return all;
}

static struct origins *origins_subtract(struct origins *a, struct origins *b, int32_t bit)
{
    if (!a || !b)
        return origins_retain(a);
    if (a == b || origins_are_of_one_node(a, b))
        return a->first.visit > b->first.visit ? origins_retain(a) : NULL;
    return origins_of_halves(
        origins_subtract(origins_half(a, bit, false), origins_half(b, bit, false), bit / 2),
        origins_subtract(origins_half(a, bit, true), origins_half(b, bit, true), bit / 2));
}

struct origins *origins_without(struct origins *set, struct origins *removed)
{
    return origins_subtract(set, removed, HIGHEST_BIT);
}
