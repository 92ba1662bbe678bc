/* The tools of one agent's task: gathering them, and running one call at a time. */
#pragma once

#include "weir/model/task.h"

struct toolbox;

/* Borrowed during the callback. After toolbox_open, text is the error, if any. */
struct tool_outcome {
    bool failed;
    const char *text;
    const struct json *image;        /* {media_type, data}, or NULL. */
    const struct task_result *spent; /* Only its tokens and cost count. */
};
typedef void toolbox_done_fn(void *context, const struct tool_outcome *outcome);

struct toolbox *toolbox_new(struct task *task, void *context);
/* Only while nothing is under way; a callback may do it. */
void toolbox_free(struct toolbox *toolbox);

/* Each calls done exactly once, never within this call. toolbox_open asks servers and Python for
 * their tools; arguments is the model's JSON text. */
void toolbox_open(struct toolbox *toolbox, bool has_skills, toolbox_done_fn *done);
void toolbox_call(struct toolbox *toolbox, const char *name, const char *arguments,
                  toolbox_done_fn *done);
/* Ends what is under way, which still calls back. False if nothing was. */
bool toolbox_cancel(struct toolbox *toolbox);

/* [{name, description, parameters}] */
const struct json *toolbox_definitions(const struct toolbox *toolbox);
