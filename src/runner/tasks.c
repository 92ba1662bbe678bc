#include "tasks.h"

#include <string.h>

#include <stdio.h>

#include "cluster.h"
#include "items.h"
#include "python_pool.h"
#include "questions.h"
#include "step_env.h"
#include "step_process.h"
#include "weir/model/expand.h"
#include "weir/model/schema.h"
#include "weir/nodes/edge_call.h"
#include "weir/store/log.h"
#include "workspace.h"

struct service_instance {
    const struct shared_service *service;
    void *instance;
};

struct tasks {
    struct map running; /* By task_key; children are not in it. */
    struct map cancels; /* This turn's effects of that type, by task_key. */
    VECTOR(struct part *) ended;
    VECTOR(struct service_instance) services;
};

struct task_key {
    char text[48];
};

static const struct task_host task_host;

static struct task_key task_key_of(struct task_id id)
{
    struct task_key key;
    snprintf(key.text, sizeof key.text, "%d.%d.%d.%d", id.scope, id.visit, id.item, id.attempt);
    return key;
}

struct tasks *tasks_new(void)
{
    return NEW(struct tasks);
}

void tasks_free(struct executor *executor)
{
    struct tasks *tasks = executor->tasks;
    map_free(&tasks->cancels, NULL);
    VECTOR_FREE(&tasks->ended);
    free(tasks);
}

struct hosted_task *tasks_find(const struct executor *executor, struct task_id id)
{
    return map_get(&executor->tasks->running, task_key_of(id).text);
}

struct hosted_task *task_hosted(struct task *task)
{
    return (struct hosted_task *)task;
}

static struct hosted_task *hosted_new(struct executor *executor, const struct node_kind *kind,
                                      struct task task)
{
    struct hosted_task *hosted = NEW(struct hosted_task);
    *hosted = (struct hosted_task){
        .task = task, .executor = executor, .kind = kind, .result = TASK_RESULT_EMPTY
    };
    for (size_t i = 0; i < COUNT_OF(hosted->logs); i++)
        hosted->logs[i] = (struct mask_stream){ .mask = &executor->setup.mask, .mode = MASK_HIDE };
    return hosted;
}

void tasks_discard(struct hosted_task *hosted)
{
    for (size_t i = 0; i < COUNT_OF(hosted->logs); i++) {
        size_t size;
        const char *rest = mask_stream_flush(&hosted->logs[i], &size);
        if (size)
            store_log(hosted->executor->store, hosted->task.id, i, rest, size);
        mask_stream_free(&hosted->logs[i]);
    }
    if (hosted->as_part)
        message_list_free(&hosted->task.inputs);
    if (hosted->placement.launcher)
        cluster_remove_task(hosted);
    text_list_free(&hosted->memory_files);
    VECTOR_FREE(&hosted->parts);
    arena_clear(&hosted->arena);
    free(hosted);
}

static void hosted_settle(struct hosted_task *hosted)
{
    if (!hosted->is_finished || hosted->parts.count)
        return;
    struct executor *executor = hosted->executor;
    if (hosted->as_part) {
        part_end(hosted->as_part, &hosted->result);
    } else {
        map_remove(&executor->tasks->running, task_key_of(hosted->task.id).text);
        executor_post(executor, (struct event){ .type = EVENT_TASK_ENDED,
                                                .task = hosted->task.id,
                                                .result = &hosted->result });
    }
    tasks_discard(hosted);
}

static void hosted_cancel(struct hosted_task *hosted)
{
    bool was_stopping = hosted->is_finished || hosted->is_cancelled;
    hosted->is_cancelled = true;
    if (!was_stopping && hosted->kind->cancel)
        hosted->kind->cancel(&hosted->task);
}

struct part *part_new(struct task *task, task_done_fn *done, void *context)
{
    struct part *part = NEW(struct part);
    *part = (struct part){ .owner = task_hosted(task), .done = done, .context = context };
    VECTOR_PUSH(&part->owner->parts, part);
    return part;
}

void part_end(struct part *part, struct task_result *result)
{
    part->is_over = true;
    part->result = *result;
    *result = TASK_RESULT_EMPTY;
    VECTOR_PUSH(&part->owner->executor->tasks->ended, part);
}

void result_fail(struct task_result *result, struct error *error)
{
    free(result->error);
    result->failed = true;
    result->error = error_describe(error);
    error_clear(error);
}

void part_fail(struct part *part, struct error *error)
{
    struct task_result result = TASK_RESULT_EMPTY;
    result_fail(&result, error);
    part_end(part, &result);
}

static void part_deliver(struct part *part)
{
    struct hosted_task *owner = part->owner;
    VECTOR_REMOVE_VALUE(&owner->parts, part);
    if (part->is_cancelled && !part->result.failed)
        result_fail(&part->result, &(struct error){ .message = text_copy("cancelled") });
    if (owner->is_finished) {
        task_result_clear(&part->result);
        hosted_settle(owner);
    } else {
        part->done(part->context, &part->result);
    }
    free(part);
}

bool tasks_have_news(const struct executor *executor)
{
    return executor->tasks->ended.count > 0;
}

void tasks_deliver(struct executor *executor)
{
    struct tasks *tasks = executor->tasks;
    for (size_t i = 0; i < tasks->ended.count; i++)
        part_deliver(tasks->ended.items[i]);
    tasks->ended.count = 0;
}

static void host_cancel_parts(struct task *task)
{
    VECTOR_EACH (part, &task_hosted(task)->parts) {
        bool was_stopping = (*part)->is_over || (*part)->is_cancelled;
        (*part)->is_cancelled = true;
        if (!was_stopping)
            (*part)->cancel(*part);
    }
}

static void host_finish(struct task *task, struct task_result *result)
{
    struct hosted_task *hosted = task_hosted(task);
    hosted->result = *result;
    hosted->result.error = mask_hide_remnants(task->mask, result->error);
    free(result->error);
    hosted->is_finished = true;
    *result = TASK_RESULT_EMPTY;
    if (hosted->output.executor)
        capture_finish(&hosted->output, &hosted->result);
    host_cancel_parts(task);
    hosted_settle(hosted);
}

static void host_log(struct task *task, enum log_stream stream, const char *bytes, size_t size)
{
    struct hosted_task *hosted = task_hosted(task);
    const char *safe = mask_stream_add(&hosted->logs[stream], bytes, &size);
    if (size)
        store_log(hosted->executor->store, task->id, stream, safe, size);
}

void hosted_take_stdout(struct hosted_task *hosted, struct capture *capture, const char *bytes,
                        size_t size)
{
    struct store *store = hosted->executor->store;
    struct written written = capture_add(capture, bytes, size);
    const char *safe = mask_stream_add(&hosted->logs[LOG_STDOUT], bytes, &size);
    if (size && size == written.size &&
        (safe == written.bytes || !memcmp(safe, written.bytes, size)))
        store_log_written(store, hosted->task.id, LOG_STDOUT, safe, size, capture->path,
                          capture->file_size - size);
    else
        store_log(store, hosted->task.id, LOG_STDOUT, safe, size);
}

static void host_add_output(struct task *task, const char *bytes, size_t size)
{
    struct hosted_task *hosted = task_hosted(task);
    hosted->output.executor = hosted->executor;
    capture_add(&hosted->output, bytes, size);
}

static const char *host_workspace(struct task *task, struct error *error)
{
    return workspace_get(task_hosted(task)->executor, task->id.scope, error);
}

static const char *host_variable(struct task *task, const char *name)
{
    return environment_get(task_hosted(task)->executor->setup.environment, task->workflow, name);
}

static void host_environment(struct task *task, struct text_list *lines)
{
    step_env_build(task_hosted(task), NULL, lines, NULL);
}

static const struct placement *host_placement(struct task *task)
{
    return &task_hosted(task)->placement;
}

static void *host_service(struct task *task, const struct shared_service *service)
{
    struct tasks *tasks = task_hosted(task)->executor->tasks;
    VECTOR_EACH (known, &tasks->services)
        if (known->service == service)
            return known->instance;
    void *instance = service->create(task->loop);
    VECTOR_PUSH(&tasks->services, (struct service_instance){ service, instance });
    return instance;
}

bool tasks_have_services(const struct executor *executor)
{
    return executor->tasks->services.count > 0;
}

void tasks_end_services(struct executor *executor)
{
    struct tasks *tasks = executor->tasks;
    while (tasks->services.count) {
        struct service_instance last = tasks->services.items[--tasks->services.count];
        last.service->destroy(last.instance);
    }
    VECTOR_FREE(&tasks->services);
}

static void child_cancel(struct part *part)
{
    hosted_cancel(part->child);
}

static void host_run_child(struct task *task, const struct node_kind *kind,
                           const struct json *config, const struct message_list *inputs,
                           task_done_fn *done, void *context)
{
    struct hosted_task *child = hosted_new(task_hosted(task)->executor, kind, *task);
    struct json *own = json_in_arena(&child->arena, config ? json_copy(config) : json_new_object());
    config_add_defaults(FIELDS_OF(kind), own);
    child->task.config = own;
    child->task.item = inputs == &task->inputs ? task->item : NULL;
    child->task.memo = NULL;
    child->task.work = NULL;
    child->task.inputs = (struct message_list){ 0 };
    for (size_t i = 0; inputs && i < inputs->count; i++)
        message_list_add(&child->task.inputs, inputs->items[i]);
    child->as_part = part_new(task, done, context);
    child->as_part->cancel = child_cancel;
    child->as_part->child = child;
    kind->start(&child->task);
}

static const struct task_host task_host = {
    .finish = host_finish,
    .log = host_log,
    .add_output = host_add_output,
    .workspace = host_workspace,
    .variable = host_variable,
    .environment = host_environment,
    .placement = host_placement,
    .service = host_service,
    .each_item = items_each_outcome,
    .run_process = step_process_run,
    .call_python = python_pool_call,
    .run_child = host_run_child,
    .ask = questions_ask,
    .cancel_parts = host_cancel_parts,
};

static struct json *runs_on_expand(void *context, const struct config_value *value,
                                   struct error *error)
{
    const char *text = json_text(value->value, "");
    struct task *task = context;
    const char *expanded =
        environment_expand(task_hosted(task)->executor->setup.environment, task->workflow, text);
    if (!expanded)
        error_set(error, ERROR_NOT_FOUND, "a variable in %s is not set", text);
    return expanded ? json_new_text(expanded) : NULL;
}

static bool hosted_expand(struct hosted_task *hosted, struct error *error)
{
    struct task *task = &hosted->task;
    task->config =
        json_in_arena(&hosted->arena, sched_config(hosted->executor->sched, task->id, error));
    if (!task->config || !config_check_arguments(FIELDS_OF(hosted->kind), task->config,
                                                 task->node->config, task->mask, error))
        return false;
    if (!task->node->runs_on)
        return true;
    hosted->placement.runs_on = json_in_arena(
        &hosted->arena,
        config_expand(FIELDS_OF(field_find(node_fields, "runs_on")), task->node->runs_on, NULL,
                      task->node->source->pos, runs_on_expand, task, error));
    return hosted->placement.runs_on != NULL;
}

struct hosted_task *tasks_prepare(struct executor *executor, const struct effect *effect,
                                  struct error *error)
{
    bool is_call = effect->type == EFFECT_CALL;
    struct task task = {
        .id = effect->task,
        .workflow = effect->workflow,
        .node = effect->node,
        .config = effect->config,
        .inputs = effect->inputs ? *effect->inputs : (struct message_list){ 0 },
        .item = effect->item,
        .state = sched_state(executor->sched, effect->task, NULL),
        .memo = effect->memo,
        .run_id = executor->id.text,
        .folder = effect->workflow->folder,
        .jobs = (int)json_integer(json_get(executor->setup.settings, "jobs"), 0),
        .mask = &executor->setup.mask,
        .loop = executor->loop,
        .watchdog = executor->watchdog,
        .host = &task_host,
    };
    struct hosted_task *hosted =
        hosted_new(executor, is_call ? &edge_call_kind : effect->node->kind, task);
    if (is_call || hosted_expand(hosted, error))
        return hosted;
    error_hide_remnants(error, task.mask);
    tasks_discard(hosted);
    return NULL;
}

void tasks_run(struct executor *executor, const struct effect *effect,
               void (*start)(struct task *task))
{
    struct error error = { 0 };
    if (map_get(&executor->tasks->cancels, task_key_of(effect->task).text))
        error_set(&error, ERROR_CONFLICT, "cancelled");
    struct hosted_task *hosted = error.code ? NULL : tasks_prepare(executor, effect, &error);
    if (hosted) {
        map_put(&executor->tasks->running, task_key_of(effect->task).text, hosted);
        if (hosted->placement.runs_on)
            cluster_add_task(hosted);
        start(&hosted->task);
        return;
    }
    struct task_result result = TASK_RESULT_EMPTY;
    result_fail(&result, &error);
    result.is_final = true;
    executor_post(
        executor,
        (struct event){ .type = EVENT_TASK_ENDED, .task = effect->task, .result = &result });
}

void tasks_note_cancels(struct executor *executor)
{
    map_free(&executor->tasks->cancels, NULL);
    VECTOR_EACH (effect, &executor->output.effects)
        if (effect->type == EFFECT_CANCEL_TASK)
            map_put(&executor->tasks->cancels, task_key_of(effect->task).text, effect);
}

void tasks_start(struct executor *executor, const struct effect *effect)
{
    tasks_run(executor, effect,
              effect->type == EFFECT_CALL ? edge_call_kind.start : effect->node->kind->start);
}

void tasks_cancel(struct executor *executor, struct task_id id)
{
    struct hosted_task *hosted = tasks_find(executor, id);
    if (hosted)
        hosted_cancel(hosted);
}

bool tasks_are_busy(const struct executor *executor)
{
    return map_count(&executor->tasks->running) > 0 || items_are_busy(executor);
}
