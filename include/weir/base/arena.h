/* Memory that is freed all at once. A zeroed arena is empty and ready. */
#pragma once

#include "weir/base/memory.h"

struct arena {
    struct arena_block *blocks;
    struct arena_cleanup *cleanups;
};

#define ARENA_NEW(arena, type) ((type *)arena_zeroed(arena, 1, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))

void *arena_zeroed(struct arena *arena, size_t count, size_t size);
/* The copy is followed by a NUL, so it serves for text and arrays alike. */
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
/* NULL stays NULL. */
char *arena_text(struct arena *arena, const char *text);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
/* Calls release(object) when the arena is cleared, newest first. Returns object. */
void *arena_adopt(struct arena *arena, void *object, void (*release)(void *object));
/* Frees everything; the arena can be used again. */
void arena_clear(struct arena *arena);
