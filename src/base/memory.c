#include "weir/base/memory.h"

#include <stdio.h>

void *memory_require(void *memory)
{
    if (!memory) {
        fputs("weir: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *memory_zeroed(size_t count, size_t size)
{
    return memory_require(calloc(MAX_OF(count, 1), MAX_OF(size, 1)));
}

void *memory_resize(void *memory, size_t count, size_t size)
{
    return memory_require(reallocarray(memory, MAX_OF(count, 1), MAX_OF(size, 1)));
}
