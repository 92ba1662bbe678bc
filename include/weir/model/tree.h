/* A YAML or JSON document as written, with the place of every part. It lives in an arena.
 * Importers build one from another, keeping the places, so that problems point into the user's
 * own file. */
#pragma once

#include "weir/base/json.h"

enum tree_type { TREE_SCALAR, TREE_LIST, TREE_MAP };

enum tree_style {
    TREE_BLOCK,  /* A collection laid out by indentation, or a scalar without quotes. */
    TREE_FLOW,   /* In brackets or braces. */
    TREE_SINGLE, /* Scalars: single quotes, double quotes, and | or >. */
    TREE_DOUBLE,
    TREE_LINES,
};

/* Where a parsed part lies in its text, in bytes. Only the parsers fill it. */
struct tree_span {
    uint32_t key_start, key_end;
    uint32_t start;     /* At the anchor or tag, if there is one. */
    uint32_t end;       /* After the last character that belongs to the value; 0 if not parsed. */
    uint32_t anchor_at; /* For an alias or a merged member: the start of what it copies. */
    uint8_t style;      /* enum tree_style */
    bool has_anchor;
    bool has_idle_merge; /* A map with a << pair that adds no member. */
    bool is_alias;       /* Written as *name; the spans of its members mean nothing. */
    bool is_merged;      /* Came through <<, and has the span of that pair. */
};

struct tree {
    enum tree_type type;
    struct source_pos pos;
    const char *key; /* Set on the members of a map. */
    struct source_pos key_pos;
    const char *text;           /* Scalars. */
    struct source_pos text_pos; /* Of the first character, past any quote or block header. */
    bool is_plain;              /* Unquoted, so the field's type decides whether it is text. */
    bool is_text;               /* Set on a plain scalar once a text field has read it. */
    struct tree *first, *last, *next;
    size_t count;
    struct tree_span span;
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
/* Without members, and sharing the key and the text. */
struct tree *tree_copy_alone(struct arena *arena, const struct tree *tree);

/* Both return member, which must belong to no container yet. tree_set borrows key. */
struct tree *tree_set(struct tree *map, const char *key, struct tree *member);
struct tree *tree_append(struct tree *list, struct tree *member);
/* As tree_set in constant time, for a key that is known to be new. */
struct tree *tree_add(struct tree *map, const char *key, struct tree *member);
/* Takes the member out of the map and returns it, or NULL. */
struct tree *tree_detach(struct tree *map, const char *key);
/* Puts member after previous, or first if that is NULL; and takes out the one after previous. */
struct tree *tree_insert_after(struct tree *container, struct tree *previous, struct tree *member);
struct tree *tree_remove_after(struct tree *container, struct tree *previous);
/* Takes out a member that the container is known to have. */
void tree_take(struct tree *container, const struct tree *member);
/* Takes out each member for which test is true. */
void tree_remove_if(struct tree *container,
                    bool (*test)(const struct tree *member, const void *context),
                    const void *context);
/* A scalar's text, else NULL; also NULL for an absent tree and for null. */
const char *tree_text(const struct tree *tree);
/* Absent, or a plain null, ~ or nothing. */
bool tree_is_null(const struct tree *tree);
/* The member of a list, or NULL. */
struct tree *tree_at(const struct tree *list, size_t index);
/* Same structure and texts, in any order of keys, and each scalar is written as the same type. */
bool tree_equal(const struct tree *a, const struct tree *b);
/* The member of a map by its key, or of a list by its index as text; or NULL. */
struct tree *tree_step(const struct tree *container, const char *key);
/* What the text would be as a plain scalar. */
enum json_type plain_json_type(const char *text);
/* What the tree would be as JSON. */
enum json_type tree_json_type(const struct tree *tree);
/* NULL if map is NULL, is no map or lacks the key. */
struct tree *tree_get(const struct tree *map, const char *key);
/* Types plain scalars by YAML 1.2's core schema. For the caller to free. */
struct json *tree_to_json(const struct tree *tree);
