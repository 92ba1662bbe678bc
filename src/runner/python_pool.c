#include "python_pool.h"

#include "step_env.h"
#include "weir/os/files.h"
#include "weir/services/python_worker.h"

/* Idle workers that a call cannot use; an env that differs for each item would pile them up. */
#define MOST_SPARE_WORKERS 8

struct pooled_worker {
    struct python_pool *pool;
    struct python_worker *worker;
    char *key;
    bool is_remote;
};

struct python_pool {
    VECTOR(struct pooled_worker *) workers; /* Oldest first. */
};

/* What decides whether a worker can take a call. config may be NULL. */
struct worker_place {
    const struct workflow *workflow;
    const struct json *config;
    struct placement placement;
};

struct python_pool *python_pool_new(void)
{
    return NEW(struct python_pool);
}

bool python_pool_is_empty(const struct executor *executor)
{
    return executor->python_pool->workers.count == 0;
}

void python_pool_stop(struct executor *executor)
{
    VECTOR_EACH (pooled, &executor->python_pool->workers)
        python_worker_stop((*pooled)->worker);
    while (!python_pool_is_empty(executor))
        loop_turn(executor->loop, -1);
}

static bool pool_stop_remote_workers(struct python_pool *pool)
{
    bool has_any = false;
    VECTOR_EACH (pooled, &pool->workers) {
        if ((*pooled)->is_remote)
            python_worker_stop((*pooled)->worker);
        has_any |= (*pooled)->is_remote;
    }
    return has_any;
}

void python_pool_stop_remote(struct executor *executor)
{
    while (pool_stop_remote_workers(executor->python_pool))
        loop_turn(executor->loop, -1);
}

void python_pool_free(struct executor *executor)
{
    VECTOR_FREE(&executor->python_pool->workers);
    free(executor->python_pool);
}

void python_pool_note_changes(struct executor *executor, int32_t owner, const struct json *changes)
{
    VECTOR_EACH (pooled, &executor->python_pool->workers)
        python_worker_note_changes((*pooled)->worker, owner, changes);
}

static char *place_key(struct worker_place place)
{
    const struct json *parts[] = { json_get(place.config, "interpreter"),
                                   json_get(place.config, "cwd"), json_get(place.config, "env"),
                                   place.placement.runs_on };
    struct buffer key = { 0 };
    buffer_format(&key, "%p", (const void *)place.workflow);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_byte(&key, ' ');
        if (json_text(parts[i], NULL) || json_first(parts[i]))
            json_write(&key, parts[i], JSON_COMPACT);
    }
    return buffer_take(&key);
}

static void pooled_on_gone(void *context)
{
    struct pooled_worker *pooled = context;
    struct python_pool *pool = pooled->pool;
    VECTOR_REMOVE_VALUE(&pool->workers, pooled);
    free(pooled->key);
    free(pooled);
}

static struct python_worker *pool_start_worker(struct executor *executor, struct worker_place place,
                                               const char *key, struct error *error)
{
    struct environment *environment = executor->setup.environment;
    struct pooled_worker *pooled = NEW(struct pooled_worker);
    *pooled = (struct pooled_worker){ .pool = executor->python_pool,
                                      .key = text_copy(key),
                                      .is_remote = place.placement.launcher != NULL };
    struct text_list env = { 0 };
    environment_build(environment, place.workflow, json_get(place.config, "env"), &env);
    char *interpreter =
        environment_python(environment, place.workflow, json_get_text(place.config, "interpreter"));
    char *folder = step_folder(place.workflow, place.config, NULL);
    struct python_worker_options options = { .interpreter = interpreter,
                                             .import_folder = place.workflow->folder,
                                             .folder = folder,
                                             .env = (const char *const *)env.items,
                                             .launcher = place.placement.launcher,
                                             .runs_on = place.placement.runs_on,
                                             .watchdog = executor->watchdog,
                                             .on_gone = pooled_on_gone,
                                             .context = pooled };
    struct python_worker *worker = python_worker_start(executor->loop, &options, error);
    pooled->worker = worker;
    if (worker)
        VECTOR_PUSH(&pooled->pool->workers, pooled);
    else
        pooled_on_gone(pooled);
    free(folder);
    free(interpreter);
    text_list_free(&env);
    return worker;
}

static struct python_worker *pool_get_worker(struct executor *executor, struct worker_place place,
                                             struct error *error)
{
    char *key = place_key(place);
    struct python_worker *found = NULL, *oldest_spare = NULL;
    size_t spare_count = 0;
    VECTOR_EACH (pooled, &executor->python_pool->workers) {
        if (found || !python_worker_is_idle((*pooled)->worker))
            continue;
        if (text_equal((*pooled)->key, key))
            found = (*pooled)->worker;
        else if (!spare_count++)
            oldest_spare = (*pooled)->worker;
    }
    if (!found && spare_count >= MOST_SPARE_WORKERS)
        python_worker_stop(oldest_spare);
    if (!found)
        found = pool_start_worker(executor, place, key, error);
    free(key);
    return found;
}

void python_pool_warm(struct executor *executor)
{
    VECTOR_EACH (need, &executor->setup.needs) {
        if (need->type != NEED_CALLABLE || !need->node)
            continue;
        const struct json *config = need->node->config;
        const char *interpreter = json_get_text(config, "interpreter");
        bool is_settled = !need->node->runs_on && !json_get(config, "cwd") &&
                          !json_first(json_get(config, "env")) &&
                          interpreter == environment_expand(executor->setup.environment,
                                                            need->workflow, interpreter);
        if (is_settled)
            pool_get_worker(executor, (struct worker_place){ need->workflow, .config = config },
                            NULL);
        return;
    }
}

static void call_on_print(void *context, enum log_stream stream, const char *bytes, size_t size)
{
    struct task *task = &((struct part *)context)->owner->task;
    task->host->log(task, stream, bytes, size);
}

static void call_on_queue(void *context, bool is_queued, const char *note)
{
    const struct placement *placement = &((struct part *)context)->owner->placement;
    placement->on_queue(placement->context, is_queued, note);
}

static void call_on_done(void *part, struct task_result *result)
{
    part_end(part, result);
}

static void call_cancel(struct part *part)
{
    python_worker_stop(part->work);
}

static struct json *call_tool_context(const struct task *task, const struct json *variables)
{
    struct json *context = json_new_object();
    json_set_text(context, "python_workspace_root", json_get_text(variables, "WEIR_WORKSPACE"));
    json_set_text(context, "node_id", task->node->id);
    json_set_text(context, "run_id", task->run_id);
    return context;
}

static void call_send(struct part *part, struct python_call call, struct json *variables)
{
    struct task *task = &part->owner->task;
    char *path = call.path ? path_join(task->folder, call.path) : NULL;
    struct json *context = call.type == PYTHON_FUNCTION ? call_tool_context(task, variables) : NULL;
    call.path = path;
    /* The worker was started with the config's env, which wins. */
    JSON_EACH (variable, json_get(task->config, "env"))
        json_remove(variables, json_key(variable));
    struct python_request request = { .call = &call,
                                      .env = variables,
                                      .tool_context = context,
                                      .on_print = call_on_print,
                                      .on_queue = call_on_queue,
                                      .done = call_on_done,
                                      .context = part };
    request.state = sched_state(part->owner->executor->sched, task->id, &request.state_owner);
    part->cancel = call_cancel;
    python_worker_call(part->work, &request);
    json_free(context);
    free(path);
}

void python_pool_call(struct task *task, const struct python_call *call, task_done_fn *done,
                      void *context)
{
    struct hosted_task *hosted = task_hosted(task);
    struct part *part = part_new(task, done, context);
    struct worker_place place = { task->workflow, task->config, hosted->placement };
    struct error error = { 0 };
    struct json *variables = step_env_variables(hosted, &error);
    if (!error.code && (part->work = pool_get_worker(hosted->executor, place, &error)))
        call_send(part, *call, variables);
    else
        part_fail(part, &error);
    json_free(variables);
}
