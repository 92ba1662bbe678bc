#include "weir/base/map.h"

#define uthash_fatal(message) memory_require(NULL)
#include <uthash.h>

struct map_entry {
    UT_hash_handle hh;
    void *value;
    char key[];
};

static struct map_entry *map_find(const struct map *map, const char *key)
{
    struct map_entry *entry;
    HASH_FIND_STR(map->entries, key, entry);
    return entry;
}

void *map_get(const struct map *map, const char *key)
{
    struct map_entry *entry = map_find(map, key);
    return entry ? entry->value : NULL;
}

bool map_has(const struct map *map, const char *key)
{
    return map_find(map, key) != NULL;
}

void *map_put(struct map *map, const char *key, const void *value)
{
    struct map_entry *entry = map_find(map, key);
    if (!entry) {
        size_t size = strlen(key);
        entry = memory_zeroed(1, sizeof *entry + size + 1);
        memcpy(entry->key, key, size + 1);
        HASH_ADD_KEYPTR(hh, map->entries, entry->key, size, entry);
    }
    void *earlier = entry->value;
    entry->value = (void *)value;
    return earlier;
}

void *map_remove(struct map *map, const char *key)
{
    struct map_entry *entry = map_find(map, key);
    if (!entry)
        return NULL;
    void *value = entry->value;
    HASH_DEL(map->entries, entry);
    free(entry);
    return value;
}

size_t map_count(const struct map *map)
{
    return HASH_COUNT(map->entries);
}

void map_free(struct map *map, void (*release)(void *value))
{
    struct map_entry *entry = map->entries;
    HASH_CLEAR(hh, map->entries);
    while (entry) {
        struct map_entry *next = map_next(entry);
        if (release)
            release(entry->value);
        free(entry);
        entry = next;
    }
}

struct map_entry *map_first(const struct map *map)
{
    return map->entries;
}

struct map_entry *map_next(const struct map_entry *entry)
{
    return entry->hh.next;
}

const char *map_key(const struct map_entry *entry)
{
    return entry->key;
}

void *map_value(const struct map_entry *entry)
{
    return entry->value;
}
