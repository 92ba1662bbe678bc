/* The views of the screen. */
#pragma once

#include "../app.h"

extern const struct view_type design_view, run_view_type, runs_view, inbox_view, start_view;

/* By view_id. */
extern const struct view_type *const view_types[VIEW_COUNT];

/* NULL-ended: the actions of the frame and of overlays, for rebinding and the manual. */
extern const struct action_group *const groups_outside_views[];
/* Editing, saving and running the designer's workflow, which the palette offers in any view. */
extern const struct action_group design_edit_actions, design_file_actions;

/* Opens a prompt of the run that the Run view has, or without a run the only prompt there is;
 * else shows the inbox. context is the app. */
void inbox_open_nearest(void *context);
/* Of the run that the Run view has; NULL if there is none. */
const char *run_screen_run_id(const struct app *app);

struct example;
/* Shows a copy of it in the designer. */
void design_open_example(struct app *app, const struct example *example);
void design_open_blank(struct app *app);

struct run_view;
/* Opens the run dialog for a rerun of the workflow as it is now, unsaved edits included. */
void design_ask_rerun(struct app *app, const struct run_view *run, const char *from_node);
