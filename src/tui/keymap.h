/* Which key runs which action: the tables' defaults, and the user's own bindings over them. */
#pragma once

#include "app.h"
#include "weir/base/map.h"
#include "weir/client/config.h"

/* A zeroed keymap has the defaults. */
struct keymap {
    struct map keys_by_action;
};

/* An action that is in play, with what it would act on. */
struct binding {
    const struct action *action;
    const struct action_group *group;
    void *context;
};

struct bindings {
    VECTOR_OF(struct binding);
};

struct key_list {
    uint32_t keys[8];
    size_t count;
};

/* Borrows the config. An unknown action or key adds a problem and is passed over. */
void keymap_load(struct keymap *keymap, const struct user_config *config,
                 struct problems *problems);
void keymap_free(struct keymap *keymap);
struct key_list keymap_keys(const struct keymap *keymap, const struct action *action);
/* Appends the names of an action's keys, with spaces between. */
void keymap_describe(const struct keymap *keymap, const struct action *action, struct buffer *out);
/* The enabled binding that a key runs, or NULL. The user's own come before the defaults. */
const struct binding *keymap_find(const struct keymap *keymap, const struct bindings *bindings,
                                  uint32_t key);

void bindings_add_group(struct bindings *bindings, const struct action_group *group, void *context);
void bindings_add_layer(struct bindings *bindings, const struct layer_type *type, void *self);
/* Every action of the program, once each and without a context. */
void bindings_add_all(struct bindings *bindings);
/* By name or alias; NULL if there is none. */
const struct binding *bindings_find(const struct bindings *bindings, const char *name);
/* Fills error with the nearest name, and returns false. */
bool bindings_refuse(const struct bindings *bindings, const char *noun, const char *name,
                     struct error *error);

bool binding_is_enabled(const struct binding *binding);
void binding_run(const struct binding *binding);
