/* Growable arrays on the heap. A zeroed vector is empty; pushing may move the items. */
#pragma once

#include "weir/base/memory.h"

/* The members, for a named type: struct id_list { VECTOR_OF(int); }; */
#define VECTOR_OF(type)                                                                            \
    type *items; /* NOLINT(bugprone-macro-parentheses) */                                          \
    size_t count, capacity
#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        VECTOR_OF(type);                                                                           \
    }

/* The value must not refer to the vector itself. */
#define VECTOR_PUSH(vector, ...)                                                                   \
    ((vector)->items = vector_reserve((vector)->items, &(vector)->capacity, (vector)->count + 1,   \
                                      sizeof *(vector)->items),                                    \
     (vector)->items[(vector)->count++] = (__VA_ARGS__))
/* Keeps the order of the rest. */
#define VECTOR_REMOVE(vector, index)                                                               \
    vector_close_gap((vector)->items, &(vector)->count, index, sizeof *(vector)->items)
/* Removes the first item that equals value, if there is one. */
#define VECTOR_REMOVE_VALUE(vector, value)                                                         \
    do {                                                                                           \
        size_t place_ = 0;                                                                         \
        while (place_ < (vector)->count && (vector)->items[place_] != (value))                     \
            place_++;                                                                              \
        if (place_ < (vector)->count)                                                              \
            VECTOR_REMOVE(vector, place_);                                                         \
    } while (0)
#define VECTOR_FREE(vector)                                                                        \
    (free((vector)->items), (vector)->items = NULL, (vector)->count = (vector)->capacity = 0)
/* Declares item as a pointer to each element in turn. */
#define VECTOR_EACH(item, vector) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                 \
    for (__typeof__(&*(vector)->items) item = (vector)->items;                                     \
         (item) && (item) < (vector)->items + (vector)->count; (item)++)

void *vector_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);
void vector_close_gap(void *items, size_t *count, size_t index, size_t item_size);
