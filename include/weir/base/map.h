/* A hash map from text to pointer that iterates in insertion order. A zeroed map is empty.
 * It copies its keys and borrows its values. */
#pragma once

#include "weir/base/memory.h"

struct map {
    struct map_entry *entries;
};

void *map_get(const struct map *map, const char *key);
bool map_has(const struct map *map, const char *key);
/* Both return the earlier value, or NULL. */
void *map_put(struct map *map, const char *key, const void *value);
void *map_remove(struct map *map, const char *key);
size_t map_count(const struct map *map);
/* Calls release, if given, on each value. */
void map_free(struct map *map, void (*release)(void *value));

struct map_entry *map_first(const struct map *map);
struct map_entry *map_next(const struct map_entry *entry);
const char *map_key(const struct map_entry *entry);
void *map_value(const struct map_entry *entry);
#define MAP_EACH(entry, map) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                      \
    for (struct map_entry *entry = map_first(map); entry; (entry) = map_next(entry))
