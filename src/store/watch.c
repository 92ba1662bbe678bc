#include "weir/store/watch.h"

#include <unistd.h>

#include "layout.h"
#include "weir/os/fifo.h"
#include "weir/os/files.h"
#include "weir/store/home.h"

/* A busy run changes thousands of times a second, so a watch rests after each change. The rests
 * start at nothing and grow, which lets the end of a short run be seen at once. */
enum { LONGEST_REST_MS = 15, RINGS_PER_MS = 4 };

struct signal {
    int fd;
    struct loop_watch *watch; /* NULL while there is no descriptor. */
};

struct store_watch {
    struct loop *loop;
    char *bell_path, *door_path; /* The home has no door. */
    struct signal bell, door;
    struct loop_timer *rest;
    int rings;
    void (*changed)(void *context);
    void *context;
};

static void signal_close(struct signal *signal)
{
    if (!signal->watch)
        return;
    loop_unwatch(signal->watch);
    close(signal->fd);
    signal->watch = NULL;
}

static void watch_follow_executor(struct store_watch *watch);

static void watch_on_executor_gone(void *context, unsigned events UNUSED)
{
    struct store_watch *watch = context;
    signal_close(&watch->door);
    watch_follow_executor(watch);
    watch->changed(watch->context);
}

static void watch_follow_executor(struct store_watch *watch)
{
    if (!watch->door_path || watch->door.watch)
        return;
    watch->door.fd = door_watch_owner(watch->door_path);
    if (watch->door.fd >= 0)
        watch->door.watch =
            loop_watch(watch->loop, watch->door.fd, LOOP_READ, watch_on_executor_gone, watch);
}

static void watch_on_rested(void *context)
{
    struct store_watch *watch = context;
    watch->rest = NULL;
    loop_watch_change(watch->bell.watch, LOOP_READ);
}

static bool watch_listen(struct store_watch *watch, unsigned events, struct error *error);

static void watch_on_ring(void *context, unsigned events UNUSED)
{
    struct store_watch *watch = context;
    watch->rings = MIN_OF(watch->rings + 1, LONGEST_REST_MS * RINGS_PER_MS);
    if (watch_listen(watch, 0, NULL))
        watch->rest = loop_after(watch->loop, watch->rings / RINGS_PER_MS, watch_on_rested, watch);
    watch->changed(watch->context);
}

static bool watch_listen(struct store_watch *watch, unsigned events, struct error *error)
{
    int fd = bell_listen(watch->bell_path, error);
    signal_close(&watch->bell);
    if (fd < 0)
        return false;
    watch->bell = (struct signal){ fd, loop_watch(watch->loop, fd, events, watch_on_ring, watch) };
    watch_follow_executor(watch);
    return true;
}

static struct store_watch *watch_start(struct store_watch settings, struct error *error)
{
    struct store_watch *watch = NEW(struct store_watch);
    *watch = settings;
    if (watch_listen(watch, LOOP_READ, error))
        return watch;
    store_watch_free(watch);
    return NULL;
}

struct store_watch *store_watch_run(struct loop *loop, const char *run_id,
                                    void (*changed)(void *context), void *context,
                                    struct error *error)
{
    char *folder = home_run_folder(run_id);
    struct store_watch settings = { .loop = loop, .changed = changed, .context = context };
    settings.bell_path = path_join(folder, BELL_FILE);
    settings.door_path = path_join(folder, DOOR_FILE);
    free(folder);
    return watch_start(settings, error);
}

struct store_watch *store_watch_home(struct loop *loop, void (*changed)(void *context),
                                     void *context, struct error *error)
{
    if (!home_make(error))
        return NULL;
    struct store_watch settings = { .loop = loop, .changed = changed, .context = context };
    settings.bell_path = home_path(BELL_FILE);
    return watch_start(settings, error);
}

void store_watch_free(struct store_watch *watch)
{
    if (!watch)
        return;
    signal_close(&watch->bell);
    signal_close(&watch->door);
    loop_timer_cancel(watch->rest);
    free(watch->bell_path);
    free(watch->door_path);
    free(watch);
}
