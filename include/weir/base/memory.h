/* Heap allocation that aborts when memory is exhausted, and the macros every layer uses. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#define UNUSED __attribute__((unused))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MAX_OF(low, MIN_OF(value, high))
#define QUOTE(token) #token
#define QUOTE_VALUE(macro) QUOTE(macro)
#define MEGABYTE ((size_t)1024 * 1024)

#define NEW(type) ((type *)memory_zeroed(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)memory_zeroed(count, sizeof(type)))

/* None of these returns NULL. Release with free. */
void *memory_zeroed(size_t count, size_t size);
void *memory_resize(void *memory, size_t count, size_t size);
/* Returns memory, which a library allocated, or aborts if it is NULL. */
void *memory_require(void *memory);
