/* The views of the screen. */
#pragma once

#include "../app.h"

extern const struct view_type design_view, start_view;

/* By view_id. */
extern const struct view_type *const view_types[VIEW_COUNT];

/* The text on the canvas if the designer holds unsaved edits to the file at path, else NULL. */
const char *design_unsaved_text(struct app *app, const char *path);
