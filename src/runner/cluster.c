#include "cluster.h"

#include <stdio.h>
#include <string.h>

#include "python_pool.h"

/* A visit is queued while it has tasks, and all of them are. */
struct remote_visit {
    struct task_id id;
    int tasks, queued_tasks;
    bool is_said_queued;
};

struct cluster {
    struct launcher *launcher; /* NULL while there is no job. */
    struct map visits;         /* By number. */
    struct loop_timer *report_timer;
};

struct cluster *cluster_new(void)
{
    return NEW(struct cluster);
}

void cluster_leave(struct executor *executor)
{
    struct cluster *cluster = executor->cluster;
    if (!cluster->launcher)
        return;
    python_pool_stop_remote(executor);
    launcher_free(cluster->launcher);
    cluster->launcher = NULL;
}

void cluster_free(struct executor *executor)
{
    cluster_leave(executor);
    loop_timer_cancel(executor->cluster->report_timer);
    map_free(&executor->cluster->visits, free);
    free(executor->cluster);
}

static void cluster_report(void *context)
{
    struct executor *executor = context;
    struct cluster *cluster = executor->cluster;
    cluster->report_timer = NULL;
    for (struct map_entry *entry = map_first(&cluster->visits), *next; entry; entry = next) {
        struct remote_visit *visit = map_value(entry);
        bool is_queued = visit->tasks && visit->queued_tasks == visit->tasks;
        if (is_queued != visit->is_said_queued)
            executor_post(executor, (struct event){ .type = EVENT_VISIT_QUEUED,
                                                    .task = visit->id,
                                                    .is_queued = is_queued });
        visit->is_said_queued = is_queued;
        next = map_next(entry);
        if (!visit->tasks)
            free(map_remove(&cluster->visits, map_key(entry)));
    }
}

/* Changes are reported a turn later, by when one item has made way for the next. */
static struct remote_visit *cluster_touch_visit(struct hosted_task *hosted)
{
    struct cluster *cluster = hosted->executor->cluster;
    char key[16];
    snprintf(key, sizeof key, "%d", hosted->task.id.visit);
    struct remote_visit *visit = map_get(&cluster->visits, key);
    if (!visit) {
        visit = NEW(struct remote_visit);
        visit->id = hosted->task.id;
        map_put(&cluster->visits, key, visit);
    }
    if (!cluster->report_timer)
        cluster->report_timer = loop_after(hosted->task.loop, 0, cluster_report, hosted->executor);
    return visit;
}

static void task_on_queue(void *context, bool is_queued, const char *note)
{
    struct hosted_task *hosted = context;
    cluster_touch_visit(hosted)->queued_tasks += is_queued - hosted->is_queued;
    hosted->is_queued = is_queued;
    if (note)
        executor_note(hosted->executor, hosted->task.id, "%s", note);
}

/* Slurm passes on srun's environment and may keep it, so secrets go only to the steps. */
static struct launcher *cluster_open_launcher(struct executor *executor)
{
    struct setup *setup = &executor->setup;
    struct text_list env = { 0 };
    VECTOR_EACH (line, environment_lines(setup->environment, setup->workflow))
        if (!mask_touches(&setup->mask, MASK_HIDE, *line, strlen(*line)))
            text_list_add(&env, *line);
    char *name = text_format("weir-%s", executor->id.text);
    struct launcher *launcher = launcher_new(executor->loop, executor->watchdog, name, env);
    free(name);
    return launcher;
}

void cluster_add_task(struct hosted_task *hosted)
{
    struct cluster *cluster = hosted->executor->cluster;
    if (!cluster->launcher)
        cluster->launcher = cluster_open_launcher(hosted->executor);
    hosted->placement.launcher = cluster->launcher;
    hosted->placement.memory_files = &hosted->memory_files;
    hosted->placement.on_queue = task_on_queue;
    hosted->placement.context = hosted;
    cluster_touch_visit(hosted)->tasks++;
}

void cluster_remove_task(struct hosted_task *hosted)
{
    struct remote_visit *visit = cluster_touch_visit(hosted);
    visit->tasks--;
    visit->queued_tasks -= hosted->is_queued;
}
