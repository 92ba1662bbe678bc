/* The latest run of the file being designed, for showing real values beside the design. */
#pragma once

#include "../../app.h"
#include "weir/client/view.h"

/* A zeroed one has no run. */
struct last_run {
    struct run_view *view;
    struct store_watch *watch; /* Only while the run is live. */
    struct app *app;
    struct run_id started; /* From this screen; all there is to go by for a file without a path. */
    bool is_stale;
};

/* Looks for the latest run of the file at path, which may be NULL. */
void last_run_find(struct last_run *run, struct app *app, const char *path);
/* Stops following it, until the next last_run_find. */
void last_run_rest(struct last_run *run);
void last_run_free(struct last_run *run);

/* NULL if there is no run, or it had no such node. */
const struct node_view *last_run_node(const struct last_run *run, const char *node_id);
/* An expression's value after the run, where bare names such as output are those of node_id, which
 * may be NULL. It lives in arena; NULL if it has none. */
const struct json *last_run_evaluate(const struct last_run *run, const char *node_id,
                                     const char *expression, struct arena *arena);
/* Appends "true (data.mb = 42)", or why the condition has no value. False if there is no run, or
 * the text is no expression. */
bool last_run_describe_condition(const struct last_run *run, const char *node_id,
                                 const char *condition, struct buffer *out);
