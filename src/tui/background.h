/* Work that may block, done in a child process so that the screen goes on. */
#pragma once

#include "weir/base/json.h"
#include "weir/os/loop.h"

struct background;

struct background_job {
    /* Runs in the child, on a copy of the memory, without the terminal. */
    struct json *(*work)(void *context);
    /* Borrows the result, which is NULL if the child died. The handle is gone by then. */
    void (*done)(void *context, const struct json *result);
    void *context;
};

/* NULL if no process can be made. */
struct background *background_start(struct loop *loop, struct background_job job,
                                    struct error *error);
/* Ends the child; done is not called. Takes NULL. */
void background_cancel(struct background *background);
