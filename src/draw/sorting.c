#include "sorting.h"

#include <string.h>

struct group *groups_by_key(struct arena *arena, const int *keys, int item_count, int group_count)
{
    struct group *groups = ARENA_ARRAY(arena, struct group, group_count);
    int *items = ARENA_ARRAY(arena, int, item_count + 1);
    for (int i = 0; i < item_count; i++)
        if (keys[i] >= 0)
            groups[keys[i]].count++;
    for (int i = 0; i < group_count; i++) {
        groups[i].items = items;
        items += groups[i].count;
        groups[i].count = 0;
    }
    for (int i = 0; i < item_count; i++)
        if (keys[i] >= 0)
            groups[keys[i]].items[groups[keys[i]].count++] = i;
    return groups;
}

/* qsort is neither stable nor quick on the nearly sorted lists that a layout has. */
static void merge_sort(struct keyed *items, size_t count, struct keyed *spare)
{
    if (count < 2)
        return;
    size_t half = count / 2;
    merge_sort(items, half, spare);
    merge_sort(items + half, count - half, spare);
    if (items[half - 1].key <= items[half].key)
        return;
    memcpy(spare, items, half * sizeof *items);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool takes_right = right < count && items[right].key < spare[left].key;
        items[out] = takes_right ? items[right++] : spare[left++];
    }
}

void keyed_sort(struct keyed_list *list)
{
    list->items = vector_reserve(list->items, &list->capacity, list->count + list->count / 2 + 1,
                                 sizeof *list->items);
    merge_sort(list->items, list->count, list->items + list->count);
}

void heap_push(struct keyed_list *heap, int64_t key, int item)
{
    struct keyed entry = { key, item };
    VECTOR_PUSH(heap, entry);
    size_t at = heap->count - 1;
    for (; at > 0 && heap->items[(at - 1) / 2].key > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
}

struct keyed heap_pop(struct keyed_list *heap)
{
    struct keyed first = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1].key < heap->items[child].key;
        if (last.key <= heap->items[child].key)
            break;
        heap->items[at] = heap->items[child];
        at = child;
    }
    heap->items[at] = last;
    return first;
}
