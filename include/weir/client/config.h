/* The user's settings: config.yaml in $XDG_CONFIG_HOME/weir, else in ~/.config/weir.
 *
 *   on_prompt: notify-send "$WEIR_NODE" "$WEIR_PROMPT_TEXT"
 *   theme: light
 *   ascii: true
 *   keys: {node-add: a Insert} */
#pragma once

#include "weir/base/arena.h"
#include "weir/base/error.h"

struct key_binding {
    const char *action;
    const char *keys; /* Separated by spaces; empty to unbind. */
    struct source_pos pos;
};

struct user_config {
    const char *folder;    /* Need not exist. The user's themes are in themes/ below it. */
    const char *on_prompt; /* A shell command, or NULL. */
    const char *theme;     /* Or NULL. */
    bool ascii, mouse, bell;
    const struct key_binding *bindings;
    size_t binding_count;
};

/* Never fails: a missing file gives the defaults, and a mistake adds a problem and is passed over.
 */
const struct user_config *user_config_load(struct arena *arena, struct problems *problems);
