/* Work that may take long, done a slice at a time so that the screen goes on. */
#pragma once

#include "../app.h"

struct long_task {
    const char *title; /* Borrowed; a literal. */
    /* Does a little, and returns whether there is more. */
    bool (*step)(void *context);
    /* Called once, and last. is_done is false if the user gave up. */
    void (*end)(void *context, bool is_done);
    void *context;
};

/* What takes less than a frame is over when this returns. Otherwise an overlay says what is going
 * on, and Esc stops it. */
void long_task_start(struct app *app, struct long_task task);
