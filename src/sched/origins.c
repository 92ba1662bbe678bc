#include "origins.h"

#include <string.h>

static struct origins *origins_new(size_t capacity)
{
    struct origins *set = memory_zeroed(1, sizeof *set + capacity * sizeof(struct origin));
    set->holders = 1;
    return set;
}

static struct origins *origins_retain(struct origins *set)
{
    if (set)
        set->holders++;
    return set;
}

void origins_release(struct origins *set)
{
    if (set && !--set->holders)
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
    struct origins *set = origins_new(1);
    set->items[set->count++] = (struct origin){ node, visit };
    return set;
}

void origins_list_add(struct origins_list *list, struct origins *set)
{
    if (set && !(list->count && list->items[list->count - 1] == set))
        VECTOR_PUSH(list, set);
}

static struct origins *origins_merge(struct origins *a, struct origins *b)
{
    if (a == b)
        return origins_retain(a);
    struct origins *set = origins_new(a->count + b->count);
    size_t i = 0, j = 0;
    while (i < a->count || j < b->count) {
        bool takes_a = j == b->count || (i < a->count && a->items[i].node < b->items[j].node);
        struct origin next = takes_a ? a->items[i++] : b->items[j++];
        if (set->count && set->items[set->count - 1].node == next.node)
            set->items[set->count - 1].visit = MAX_OF(set->items[set->count - 1].visit, next.visit);
        else
            set->items[set->count++] = next;
    }
    return set;
}

static struct origins *origins_merge_all(struct origins **sets, size_t count)
{
    if (count == 1)
        return origins_retain(sets[0]);
    struct origins *left = origins_merge_all(sets, count / 2);
    struct origins *right = origins_merge_all(sets + count / 2, count - count / 2);
    struct origins *both = origins_merge(left, right);
    origins_release(left);
    origins_release(right);
    return both;
}

struct origins *origins_unite(struct origins_list *list)
{
    struct origins *all = list->count ? origins_merge_all(list->items, list->count) : NULL;
    VECTOR_FREE(list);
    return all;
}

static int origin_compare(const void *a, const void *b)
{
    return ((const struct origin *)a)->node - ((const struct origin *)b)->node;
}

struct origins *origins_without(struct origins *set, const struct origins *removed)
{
    if (!set || !removed)
        return origins_retain(set);
    struct origins *rest = origins_new(set->count);
    for (size_t i = 0; i < set->count; i++) {
        const struct origin *match =
            bsearch(&set->items[i], removed->items, removed->count, sizeof *match, origin_compare);
        if (!match || match->visit < set->items[i].visit)
            rest->items[rest->count++] = set->items[i];
    }
    if (rest->count)
        return rest;
    free(rest);
    return NULL;
}
