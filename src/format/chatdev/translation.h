/* What the parts of the ChatDev importer share. Each builds native trees in the import's arena and
 * leaves the document as it is. */
#pragma once

#include "weir/base/text.h"

#include "../importer.h"

#define KEYS(...) ((const char *const[]){ __VA_ARGS__, NULL })
#define CODE_FAILED_MARK "==CODE EXECUTION FAILED=="

/* One graph: a file's, or an inline subgraph's. */
struct translation {
    struct import *import;
    const struct translation *outer;
    const struct tree *vars;   /* Those of its own file; NULL for an inline graph. */
    const struct tree *stores; /* Its memory stores. */
    int nesting;
};

/* The graph that a subgraph node's config holds or names; NULL, with a problem added, if none. */
struct tree *chatdev_subgraph(const struct translation *translation, const struct tree *config);
struct tree *chatdev_node(const struct translation *translation, const struct tree *source);
struct tree *chatdev_edges(const struct translation *translation, const struct tree *source);
/* Sets `when` or `when_function`, unless the condition always holds. */
void chatdev_condition(const struct translation *translation, const struct tree *condition,
                       struct tree *edge);
/* States what ChatDev's scheduling takes for granted: joins, breaks, lockstep and the result. */
void chatdev_state_rules(const struct translation *translation, struct tree *workflow);

/* A map's member, or the var that it stands for if it is one ${NAME} alone. NULL if it is absent,
 * null or empty text. */
const struct tree *chatdev_get(const struct translation *translation, const struct tree *map,
                               const char *key);
const struct tree *chatdev_resolve(const struct translation *translation, const struct tree *value);
/* A scalar's text with the vars put in; NULL for anything else. */
const char *chatdev_text(const struct translation *translation, const struct tree *value);
const char *chatdev_get_text(const struct translation *translation, const struct tree *map,
                             const char *key);
/* The text's ${NAME} if it is nothing else but blanks, else NULL. */
const char *chatdev_lone_placeholder(struct arena *arena, const char *text);
/* The first ${NAME} in the text, or NULL. */
const char *chatdev_first_placeholder(struct arena *arena, const char *text);
/* The native `vars` for the translation's own; NULL if there are none. */
struct tree *chatdev_vars(const struct translation *translation);

/* By YAML 1.1, where yes and on are true too. */
bool chatdev_boolean(const struct tree *value, bool fallback);
/* A copy whose booleans and numbers read in YAML 1.2 as the value's do in YAML 1.1. */
struct tree *chatdev_typed(struct arena *arena, const struct tree *value);
/* As Python prints it. */
const char *chatdev_printed(struct arena *arena, const struct tree *value);
/* A Python regular expression as PCRE2's. */
const char *chatdev_pattern(struct arena *arena, const char *pattern);

/* Copies each of these keys that source has, as the table's field takes it, unless it only states
 * the default. With NULL for keys, every key that the table has. */
void chatdev_copy(const struct translation *translation, struct tree *target,
                  const struct tree *source, struct field_table table, const char *const *keys);
/* Warns of each key of source that is in neither list. also may be NULL. */
void chatdev_warn_unknown(const struct translation *translation, const struct tree *source,
                          const char *const *keys, const char *const *also);

/* Each sets a member that is placed at origin, and returns it. */
struct tree *chatdev_put(struct tree *map, const char *key, struct tree *member,
                         const struct tree *origin);
struct tree *chatdev_put_text(const struct translation *translation, struct tree *map,
                              const char *key, const char *text, const struct tree *origin);
struct tree *chatdev_put_plain(const struct translation *translation, struct tree *map,
                               const char *key, const char *text, const struct tree *origin);

void chatdev_report(const struct translation *translation, enum error_code code,
                    const struct tree *place, const char *format, ...) PRINTF_LIKE(4, 5);
