#include "weir/base/arena.h"

#include <stdalign.h>
#include <string.h>

#include "weir/base/buffer.h"

enum { FIRST_BLOCK_SIZE = 1024, LARGEST_BLOCK_SIZE = 128 * 1024 };

struct arena_block {
    struct arena_block *next;
    size_t used, size;
    alignas(max_align_t) char bytes[];
};

struct arena_cleanup {
    struct arena_cleanup *next;
    void *object;
    void (*release)(void *object);
};

static struct arena_block *block_add(struct arena_block **link, size_t size)
{
    struct arena_block *block = memory_resize(NULL, 1, sizeof *block + size);
    *block = (struct arena_block){ .next = *link, .size = size };
    return *link = block;
}

static void *arena_take(struct arena *arena, size_t size)
{
    size = (size + alignof(max_align_t) - 1) & ~(alignof(max_align_t) - 1);
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < size) {
        size_t next_size = block ? MIN_OF(block->size * 2, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        /* A large request goes behind the current block, so that block's room is still used. */
        if (block && size > next_size / 2)
            block = block_add(&block->next, size);
        else
            block = block_add(&arena->blocks, MAX_OF(size, next_size));
    }
    block->used += size;
    return block->bytes + block->used - size;
}

void *arena_zeroed(struct arena *arena, size_t count, size_t size)
{
    if (size && count > SIZE_MAX / 2 / size)
        memory_require(NULL);
    return memset(arena_take(arena, count * size), 0, count * size);
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
    char *copy = arena_take(arena, size + 1);
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *arena_text(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_format(struct arena *arena, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    char *copy = arena_copy(arena, text.bytes, text.size);
    buffer_free(&text);
    return copy;
}

void *arena_adopt(struct arena *arena, void *object, void (*release)(void *object))
{
    struct arena_cleanup *cleanup = ARENA_NEW(arena, struct arena_cleanup);
    *cleanup = (struct arena_cleanup){ arena->cleanups, object, release };
    arena->cleanups = cleanup;
    return object;
}

void arena_clear(struct arena *arena)
{
    struct arena old = *arena;
    *arena = (struct arena){ 0 };
    for (struct arena_cleanup *cleanup = old.cleanups; cleanup; cleanup = cleanup->next)
        cleanup->release(cleanup->object);
    while (old.blocks) {
        struct arena_block *block = old.blocks;
        old.blocks = block->next;
        free(block);
    }
}
