/* Keeps a list of runs or prompts current, reading it at most a few times a second. */
#pragma once

#include "../app.h"

/* A zeroed one is stopped. */
struct home_watch {
    struct app *app;
    void (*reload)(void *context);
    void *context;
    struct store_watch *watch;
    struct loop_timer *timer;
};

/* Calls reload at once, and then, with a redraw, after any run or prompt has changed. */
void home_watch_start(struct home_watch *watch, struct app *app, void (*reload)(void *context),
                      void *context);
void home_watch_stop(struct home_watch *watch);
