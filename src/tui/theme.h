/* A theme gives each role its look. Its file has lines such as "node.failed = bold red on 236" or
 * "edge = muted"; a role that it leaves out is as the default theme words it. */
#pragma once

#include "weir/base/error.h"
#include "weir/base/text.h"
#include "weir/draw/style.h"

/* Colours are COLOUR_INDEXED, or 0 for none: in the end, the terminal's own. */
struct look {
    uint16_t foreground, background;
    uint8_t attributes;
};

struct theme {
    struct look looks[ROLE_COUNT];
    bool is_colourless; /* Even text that brings its own colours loses them. */
};

/* file names the text in errors. Both leave the theme alone on failure. */
bool theme_parse(struct theme *theme, const char *text, const char *file, struct error *error);
/* From themes/ in the user's folder, else a built-in one. */
bool theme_load(struct theme *theme, const char *name, const char *user_folder,
                struct error *error);
/* Adds the names, sorted. */
void theme_list(struct text_list *names, const char *user_folder);

struct look theme_resolve(const struct theme *theme, struct style style);
