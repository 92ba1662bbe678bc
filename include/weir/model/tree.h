/* A YAML or JSON document as written, with the place of every part. It lives in an arena.
 * Importers build one from another, keeping the places, so that problems point into the user's
 * own file. */
#pragma once

#include "weir/base/json.h"

enum tree_type { TREE_SCALAR, TREE_LIST, TREE_MAP };

struct tree {
    enum tree_type type;
    struct source_pos pos;
    const char *key; /* Set on the members of a map. */
    struct source_pos key_pos;
    const char *text; /* Scalars. */
    bool is_plain;    /* Unquoted, so the field's type decides whether it is text. */
    struct tree *first, *last, *next;
    size_t count;
};

#define TREE_EACH(member, container) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */              \
    for (struct tree *member = (container) ? (container)->first : NULL; member;                    \
         (member) = (member)->next)

struct tree *tree_new_map(struct arena *arena, struct source_pos pos);
struct tree *tree_new_list(struct arena *arena, struct source_pos pos);
/* Text whatever it looks like; and a scalar that may read as a number, boolean or null. */
struct tree *tree_new_text(struct arena *arena, struct source_pos pos, const char *text);
struct tree *tree_new_plain(struct arena *arena, struct source_pos pos, const char *text);
struct tree *tree_from_json(struct arena *arena, struct source_pos pos, const struct json *value);
struct tree *tree_copy_in(struct arena *arena, const struct tree *tree);

/* Both return member, which must belong to no container yet. tree_set borrows key. */
struct tree *tree_set(struct tree *map, const char *key, struct tree *member);
struct tree *tree_append(struct tree *list, struct tree *member);
/* NULL if map is NULL, is no map or lacks the key. */
struct tree *tree_get(const struct tree *map, const char *key);
/* Types plain scalars by YAML 1.2's core schema. For the caller to free. */
struct json *tree_to_json(const struct tree *tree);
