/* Ways to group, sort and queue items that go by number. */
#pragma once

#include "weir/base/arena.h"
#include "weir/base/vector.h"

struct int_list {
    VECTOR_OF(int);
};

struct group {
    int *items;
    int count;
};

#define GROUP_EACH(item, group) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                   \
    for (int *item = (group).items; (item) < (group).items + (group).count; (item)++)

/* Puts each item below item_count into the group keys[item], in order; a negative key into none. */
struct group *groups_by_key(struct arena *arena, const int *keys, int item_count, int group_count);

struct keyed {
    int64_t key;
    int item;
};

struct keyed_list {
    VECTOR_OF(struct keyed);
};

/* By key; equal keys keep their order. */
void keyed_sort(struct keyed_list *list);

/* A list used only through these two is a priority queue: the smallest key comes first. */
void heap_push(struct keyed_list *heap, int64_t key, int item);
struct keyed heap_pop(struct keyed_list *heap);
