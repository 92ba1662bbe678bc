#include "reading.h"

#include <string.h>

#include "weir/base/text.h"

/* Up to this size, comparing every pair of keys is faster than hashing them. */
#define SMALL_MAP 16

static const struct tree *later_with_key(const struct tree *member)
{
    const struct tree *later = member->next;
    while (later && strcmp(later->key, member->key) != 0)
        later = later->next;
    return later;
}

void reading_drop_repeated_keys(struct tree *map, struct problems *problems)
{
    bool is_large = map->count > SMALL_MAP;
    struct map last_by_key = { 0 };
    TREE_EACH (member, is_large ? map : NULL)
        map_put(&last_by_key, member->key, member);
    struct tree *previous = NULL;
    for (struct tree *member = map->first; member;
         member = previous ? previous->next : map->first) {
        const struct tree *later =
            is_large ? map_get(&last_by_key, member->key) : later_with_key(member);
        if (!later || later == member) {
            previous = member;
            continue;
        }
        problems_add(problems, ERROR_CONFLICT, later->key_pos,
                     "duplicate key \"%s\"; it is also on line %d", member->key,
                     member->key_pos.line);
        tree_remove_after(map, previous);
    }
    map_free(&last_by_key, NULL);
}

bool reading_check_encoding(const char *bytes, size_t size, const char *file,
                            struct problems *problems)
{
    size_t valid_size = utf8_valid_size(bytes, size);
    if (valid_size == size)
        return true;
    problems_add(problems, ERROR_INVALID, source_pos_at(file, bytes, valid_size),
                 "byte 0x%02X is not UTF-8 text; save the file as UTF-8",
                 (unsigned char)bytes[valid_size]);
    return false;
}

struct tree *reading_refuse_depth(struct source_pos pos, struct problems *problems)
{
    problems_add(problems, ERROR_LIMIT, pos, "nesting is deeper than the limit of %d levels",
                 WORKFLOW_NESTING_LIMIT);
    return NULL;
}

struct tree *reading_refuse_count(struct source_pos pos, struct problems *problems)
{
    problems_add(problems, ERROR_LIMIT, pos, "the file holds more than the limit of %d values",
                 TREE_VALUE_LIMIT);
    return NULL;
}
