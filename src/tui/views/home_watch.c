#include "home_watch.h"

#include "weir/store/watch.h"

#define GATHER_MS 60

static void on_gathered(void *context)
{
    struct home_watch *watch = context;
    watch->timer = NULL;
    watch->reload(watch->context);
    app_redraw(watch->app);
}

static void on_changed(void *context)
{
    struct home_watch *watch = context;
    if (!watch->timer)
        watch->timer = loop_after(app_loop(watch->app), GATHER_MS, on_gathered, watch);
}

void home_watch_start(struct home_watch *watch, struct app *app, void (*reload)(void *context),
                      void *context)
{
    struct error error = { 0 };
    *watch = (struct home_watch){ .app = app, .reload = reload, .context = context };
    watch->watch = store_watch_home(app_loop(app), on_changed, watch, &error);
    if (!watch->watch)
        app_report(app, &error);
    reload(context);
}

void home_watch_stop(struct home_watch *watch)
{
    store_watch_free(watch->watch);
    loop_timer_cancel(watch->timer);
    *watch = (struct home_watch){ 0 };
}
