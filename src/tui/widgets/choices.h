/* A value that is one of a few words, shown on one line. choices is NULL-ended. */
#pragma once

#include "../app.h"

/* The choice that a key turns to: Left, Right, Space or a first letter. NULL for any other key. */
const char *choices_handle_key(const char *const *choices, const char *current, uint32_t key);
/* All of them if they fit, with the current one in brackets; else that one between arrows. */
void choices_draw(struct area row, const char *const *choices, const char *current);
/* The choice that a click in column x of a row of this width means, or NULL. */
const char *choices_at(const char *const *choices, const char *current, int width, int x);

extern const char *const boolean_choices[];
