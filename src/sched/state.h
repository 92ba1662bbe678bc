/* The JSON state, and who has written to each part of it. */
#pragma once

#include "names.h"

#define EXTENSIONS_KEY "extensions"

/* Where a scope that shares a state stands: below which subgraph node of which other scope. */
struct site {
    const struct site *outer;
    const struct node *node;
    struct graph *graph;
    int nesting;
};

/* Takes value over. owner is the scope that it belongs to. */
struct state *state_new(int32_t owner, struct json *value);
struct state *state_copy(int32_t owner, const struct state *original);
void state_free(struct state *state);
const struct json *state_value(const struct state *state);
int32_t state_owner(const struct state *state);
/* It lives as long as the state. outer and node are NULL for the owner's. */
const struct site *state_add_site(struct state *state, const struct site *outer,
                                  const struct node *node, struct graph *graph);

/* Each makes a list of changes and takes over its JSON argument. An object's keys are replaced,
 * except that extensions is merged one level deep; NULL gives NULL. A path has dots. */
struct json *state_changes_of_object(struct json *object);
struct json *state_change_at(const char *path, struct json *value);
/* Appends one to the list, which may be NULL, and returns the list. outer_key may be NULL. */
struct json *changes_add(struct json *changes, const char *outer_key, const char *key,
                         struct json *value);

/* Records the changes, which it takes over and which may be NULL; or none of them, with
 * ERROR_INVALID for a wrong type, ERROR_CONFLICT or ERROR_LIMIT. visit may be NULL. */
bool state_write(struct scope *scope, struct visit *visit, const char *cause, struct json *changes,
                 struct error *error);
/* Evaluates them all against the state as it is, then writes them. */
bool state_assign(struct names *names, struct assignments assignments, const char *cause,
                  struct error *error);
/* What is now at each of these paths, in an object for the caller to free. */
struct json *state_extract(struct state *state, const struct json *paths);

void state_apply_changed(struct sched *sched, const struct record *record);
