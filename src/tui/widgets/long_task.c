#include "long_task.h"

#include "dialog.h"
#include "weir/os/clock.h"

#define SLICE_MS 10
#define NOTICE_WIDTH 30

struct worker {
    struct app *app;
    struct long_task task;
    struct loop_timer *timer; /* NULL once the task is done. */
};

/* Whether there is more. */
static bool work_slice(const struct long_task *task)
{
    for (int64_t deadline_ms = clock_steady_ms() + SLICE_MS; clock_steady_ms() < deadline_ms;)
        if (!task->step(task->context))
            return false;
    return true;
}

static void worker_go_on(void *context)
{
    struct worker *worker = context;
    worker->timer = NULL;
    if (work_slice(&worker->task)) {
        worker->timer = loop_after(app_loop(worker->app), 0, worker_go_on, worker);
        return;
    }
    app_close(worker->app, worker);
    worker->task.end(worker->task.context, true);
}

static void worker_draw(void *self, struct area area)
{
    struct area inside = dialog_frame(area, NOTICE_WIDTH, 1, ((struct worker *)self)->task.title);
    area_text(inside, 0, 0, "Esc stops it.", STYLE(ROLE_MUTED));
}

static void worker_destroy(void *self)
{
    struct worker *worker = self;
    if (worker->timer)
        worker->task.end(worker->task.context, false);
    loop_timer_cancel(worker->timer);
    free(worker);
}

static const struct layer_type worker_layer = {
    .groups = (const struct action_group *const[]){ NULL },
    .draw = worker_draw,
    .destroy = worker_destroy,
};

void long_task_start(struct app *app, struct long_task task)
{
    if (!work_slice(&task)) {
        task.end(task.context, true);
        return;
    }
    struct worker *worker = NEW(struct worker);
    *worker = (struct worker){ app, task, loop_after(app_loop(app), 0, worker_go_on, worker) };
    app_open(app, &worker_layer, worker);
}
