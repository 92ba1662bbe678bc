#include "weir/base/vector.h"

#include <string.h>

void *vector_reserve(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed <= *capacity)
        return items;
    *capacity = MAX_OF(needed, MAX_OF(*capacity * 2, 4));
    return memory_resize(items, *capacity, item_size);
}

void vector_close_gap(void *items, size_t *count, size_t index, size_t item_size)
{
    char *gap = (char *)items + index * item_size;
    --*count;
    memmove(gap, gap + item_size, (*count - index) * item_size);
}
