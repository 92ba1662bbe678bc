#include "weir/model/tree.h"

#include <string.h>

#include "weir/base/map.h"
#include "weir/base/text.h"

static struct tree *tree_new(struct arena *arena, enum tree_type type, struct source_pos pos)
{
    struct tree *tree = ARENA_NEW(arena, struct tree);
    tree->type = type;
    tree->pos = tree->key_pos = tree->text_pos = pos;
    return tree;
}

struct tree *tree_new_map(struct arena *arena, struct source_pos pos)
{
    return tree_new(arena, TREE_MAP, pos);
}

struct tree *tree_new_list(struct arena *arena, struct source_pos pos)
{
    return tree_new(arena, TREE_LIST, pos);
}

struct tree *tree_new_text(struct arena *arena, struct source_pos pos, const char *text)
{
    struct tree *tree = tree_new(arena, TREE_SCALAR, pos);
    tree->text = arena_text(arena, text);
    return tree;
}

struct tree *tree_new_plain(struct arena *arena, struct source_pos pos, const char *text)
{
    struct tree *tree = tree_new_text(arena, pos, text);
    tree->is_plain = true;
    return tree;
}

struct tree *tree_copy_alone(struct arena *arena, const struct tree *tree)
{
    struct tree *copy = ARENA_NEW(arena, struct tree);
    *copy = *tree;
    copy->first = copy->last = copy->next = NULL;
    copy->count = 0;
    return copy;
}

struct tree *tree_copy_in(struct arena *arena, const struct tree *tree)
{
    if (!tree)
        return NULL;
    struct tree *copy = tree_copy_alone(arena, tree);
    copy->key = arena_text(arena, tree->key);
    copy->text = arena_text(arena, tree->text);
    TREE_EACH (member, tree)
        tree_append(copy, tree_copy_in(arena, member));
    return copy;
}

struct tree *tree_insert_after(struct tree *container, struct tree *previous, struct tree *member)
{
    struct tree **link = previous ? &previous->next : &container->first;
    member->next = *link;
    *link = member;
    if (!member->next)
        container->last = member;
    container->count++;
    return member;
}

struct tree *tree_remove_after(struct tree *container, struct tree *previous)
{
    struct tree **link = previous ? &previous->next : &container->first;
    struct tree *member = *link;
    *link = member->next;
    if (!member->next)
        container->last = previous;
    member->next = NULL;
    container->count--;
    return member;
}

void tree_remove_if(struct tree *container,
                    bool (*test)(const struct tree *member, const void *context),
                    const void *context)
{
    struct tree *previous = NULL;
    for (struct tree *member = container->first; member;
         member = previous ? previous->next : container->first) {
        if (test(member, context))
            tree_remove_after(container, previous);
        else
            previous = member;
    }
}

static bool is_same(const struct tree *member, const void *other)
{
    return member == other;
}

void tree_take(struct tree *container, const struct tree *member)
{
    tree_remove_if(container, is_same, member);
}

struct tree *tree_append(struct tree *list, struct tree *member)
{
    return tree_insert_after(list, list->last, member);
}

struct tree *tree_add(struct tree *map, const char *key, struct tree *member)
{
    member->key = key;
    return tree_append(map, member);
}

/* The member before the one with this key: NULL for the first, and the last if there is none. */
static struct tree *member_before(const struct tree *map, const char *key)
{
    struct tree *previous = NULL;
    for (struct tree *member = map->first; member && strcmp(member->key, key) != 0;
         member = member->next)
        previous = member;
    return previous;
}

struct tree *tree_set(struct tree *map, const char *key, struct tree *member)
{
    struct tree *previous = member_before(map, key);
    if (previous != map->last)
        tree_remove_after(map, previous);
    member->key = key;
    return tree_insert_after(map, previous, member);
}

struct tree *tree_detach(struct tree *map, const char *key)
{
    return tree_get(map, key) ? tree_remove_after(map, member_before(map, key)) : NULL;
}

struct tree *tree_get(const struct tree *map, const char *key)
{
    if (!map || map->type != TREE_MAP)
        return NULL;
    struct tree *previous = member_before(map, key);
    return previous ? previous->next : map->first;
}

struct tree *tree_at(const struct tree *list, size_t index)
{
    if (!list || list->type != TREE_LIST || index >= list->count)
        return NULL;
    struct tree *member = list->first;
    while (index--)
        member = member->next;
    return member;
}

struct tree *tree_step(const struct tree *container, const char *key)
{
    int64_t index;
    if (container && container->type == TREE_LIST)
        return text_to_integer(key, &index) ? tree_at(container, (size_t)index) : NULL;
    return tree_get(container, key);
}

bool tree_is_null(const struct tree *tree)
{
    return !tree || tree_json_type(tree) == JSON_NULL;
}

const char *tree_text(const struct tree *tree)
{
    return tree_is_null(tree) ? NULL : tree->text;
}

static bool scalars_equal(const struct tree *a, const struct tree *b)
{
    if (strcmp(a->text, b->text) != 0)
        return a->is_plain && b->is_plain && plain_json_type(a->text) == JSON_NULL &&
               plain_json_type(b->text) == JSON_NULL;
    return a->is_plain == b->is_plain || plain_json_type(a->text) == JSON_TEXT;
}

/* Compares the members from these two on, whose keys are in different orders. */
static bool members_equal_by_key(const struct tree *a, const struct tree *b)
{
    struct map members = { 0 };
    for (; b; b = b->next)
        map_put(&members, b->key, b);
    while (a && tree_equal(a, map_get(&members, a->key)))
        a = a->next;
    map_free(&members, NULL);
    return !a;
}

bool tree_equal(const struct tree *a, const struct tree *b)
{
    if (!a || !b)
        return a == b;
    if (a->type != b->type || a->count != b->count)
        return false;
    if (a->type == TREE_SCALAR)
        return scalars_equal(a, b);
    for (const struct tree *x = a->first, *y = b->first; x; x = x->next, y = y->next) {
        if (a->type == TREE_MAP && strcmp(x->key, y->key) != 0)
            return members_equal_by_key(x, y);
        if (!tree_equal(x, y))
            return false;
    }
    return true;
}
