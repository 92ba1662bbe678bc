#include "executor.h"

#include <stdio.h>
#include <unistd.h>

#include "alarms.h"
#include "announcements.h"
#include "cluster.h"
#include "gate.h"
#include "items.h"
#include "launch.h"
#include "python_pool.h"
#include "questions.h"
#include "secrets.h"
#include "step_files.h"
#include "tasks.h"
#include "weir/os/clock.h"
#include "weir/os/watchdog.h"
#include "weir/store/log.h"
#include "weir/store/requests.h"

#define SYNC_DELAY_MS 10
#define SYNC_LEEWAY_MS 1

void executor_post(struct executor *executor, struct event event)
{
    struct queued_event queued = { event, TASK_RESULT_EMPTY, text_copy(event.text) };
    if (event.result) {
        queued.result = *event.result;
        *event.result = TASK_RESULT_EMPTY;
    }
    VECTOR_PUSH(&executor->events, queued);
}

void executor_report(struct executor *executor, const struct error *error)
{
    if (executor->has_reported)
        return;
    executor->has_reported = true;
    char *reason = text_masked(&executor->setup.mask, MASK_HIDE, error->code ? error->message : "");
    report_send(error->code, reason);
    free(reason);
}

/* Ends the process as a crash would, because what happens can no longer be recorded. */
static _Noreturn void executor_abandon(struct executor *executor, struct error *error)
{
    executor_report(executor, error);
    executor_note(executor, (struct task_id){ .item = NO_ITEM }, "the run cannot go on: %s",
                  error->message);
    fprintf(stderr, "weir: %s\n", error->message);
    _exit(1);
}

void executor_check_disk(struct executor *executor, struct error *error)
{
    if (error && error->code == ERROR_DISK)
        executor_abandon(executor, error);
}

void executor_note(struct executor *executor, struct task_id task, const char *format, ...)
{
    struct buffer clear = { 0 }, hidden = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&clear, format, arguments);
    va_end(arguments);
    buffer_add_byte(&clear, '\n');
    mask_apply(&executor->setup.mask, MASK_HIDE, &hidden, clear.bytes, clear.size);
    store_log(executor->store, task, LOG_NOTE, hidden.bytes, hidden.size);
    buffer_free(&clear);
    buffer_free(&hidden);
}

static void executor_sync(struct executor *executor)
{
    struct error error = { 0 };
    loop_timer_cancel(executor->sync_timer);
    executor->sync_timer = NULL;
    if (!store_sync(executor->store, &error))
        executor_abandon(executor, &error);
}

static void executor_on_sync_due(void *context)
{
    struct executor *executor = context;
    executor->sync_timer = NULL;
    executor_sync(executor);
}

static void executor_commit(struct executor *executor)
{
    struct error error = { 0 };
    if (!store_commit(executor->store, &error))
        executor_abandon(executor, &error);
    if (executor->must_sync) {
        executor_sync(executor);
    } else if (!executor->sync_timer) {
        executor->sync_due_ms = clock_steady_ms() + SYNC_DELAY_MS;
        executor->sync_timer =
            loop_after(executor->loop, SYNC_DELAY_MS, executor_on_sync_due, executor);
    }
    executor->must_sync = false;
}

/* A run is reported as ended only once nothing of it is left running. That can take a while, so
 * the results before it are made safe first. */
static void executor_end_leftovers(struct executor *executor)
{
    if (python_pool_is_empty(executor) && !tasks_have_services(executor) &&
        !watchdog_has_strays(executor->watchdog))
        return;
    executor_commit(executor);
    python_pool_stop(executor);
    tasks_end_services(executor);
    watchdog_end_strays(executor->watchdog);
}

static void executor_append(struct executor *executor, const struct record *record)
{
    if (!executor->setup.mask.count) {
        store_append(executor->store, record);
        return;
    }
    struct record cut = record_masked(&executor->setup.mask, MASK_CUT, record);
    store_append(executor->store, &cut);
    record_clear(&cut);
}

static void executor_store_record(struct executor *executor, struct record *record)
{
    switch (record->type) {
    case RECORD_ITEM_STARTED:
    case RECORD_ITEM_ENDED:
        items_store(executor, record);
        return;
    case RECORD_ITEMS_OPENED:
        store_put_item_total(executor->store, record->task.visit, record->status);
        break;
    case RECORD_VISIT_ENDED:
        items_close(executor, record->task.visit);
        break;
    case RECORD_STATE_CHANGED:
        step_files_note_state_change(executor);
        python_pool_note_changes(executor, record->status, json_get(record->detail, "changes"));
        break;
    case RECORD_PROMPT_OPENED:
        executor->may_have_prompts = true;
        if (record->status == PROMPT_GATE)
            gate_describe(executor, record);
        else
            questions_note_prompt(executor, record->task, record->subject);
        break;
    case RECORD_PROMPT_CLOSED:
        /* After a reboot, a run that is found waiting is trusted to have done nothing since. */
        executor->must_sync = true;
        break;
    case RECORD_RUN_STATUS:
        if (run_status_is_final(record->status))
            executor_end_leftovers(executor);
        break;
    default:
        break;
    }
    executor_append(executor, record);
}

void executor_store_records(struct executor *executor)
{
    while (executor->stored_count < executor->output.records.count)
        executor_store_record(executor, &executor->output.records.items[executor->stored_count++]);
}

static void executor_step(struct executor *executor, struct event event)
{
    event.time_ms = clock_wall_ms();
    sched_step(executor->sched, &event, &executor->output);
    executor_store_records(executor);
}

static const char *const *names_read(struct text_list *names, const struct json *list)
{
    json_list_texts(names, list);
    return (const char *const *)names->items;
}

static void executor_resume(struct executor *executor, const struct json *choices)
{
    struct text_list retry = { 0 }, skip = { 0 };
    struct sched_resume resume = { .retry = names_read(&retry, json_get(choices, "retry")),
                                   .skip = names_read(&skip, json_get(choices, "skip")) };
    struct error error = { 0 };
    if (!sched_resume(executor->sched, &resume, clock_wall_ms(), &executor->output, &error)) {
        error_set(&executor->refusal, ERROR_CONFLICT, "%s", error.message);
        if (executor->has_reported)
            executor_note(executor, (struct task_id){ .item = NO_ITEM }, "not resumed: %s",
                          error.message);
    }
    executor_store_records(executor);
    error_clear(&error);
    text_list_free(&retry);
    text_list_free(&skip);
}

static void executor_apply_request(struct executor *executor, const struct request *request)
{
    /* Whoever asked saw only an interrupted run, and meant no retry and no second cancel. */
    if (executor->is_winding_up &&
        (request->type == REQUEST_RESUME || request->type == REQUEST_CANCEL))
        return;
    char *text = text_masked(&executor->setup.mask, MASK_RESTORE, request->text);
    if (request->type == REQUEST_RESUME)
        executor_resume(executor, request->detail);
    else if (request->type == REQUEST_CANCEL)
        executor_step(executor, (struct event){ .type = EVENT_CANCEL, .who = request->who });
    else if (request->type == REQUEST_PAUSE)
        executor_step(executor, (struct event){ .type = EVENT_PAUSE, .who = request->who });
    else
        executor_step(executor, (struct event){ .type = EVENT_PROMPT_DECIDED,
                                                .prompt = request->prompt,
                                                .outcome = request_outcome(request->type),
                                                .who = request->who,
                                                .text = text });
    free(text);
}

void executor_take_requests(struct executor *executor)
{
    struct arena arena = { 0 };
    struct request_list requests = { 0 };
    struct error error = { 0 };
    store_begin(executor->store);
    if (!store_read_requests(executor->store, &arena, &requests, &error))
        executor_abandon(executor, &error);
    VECTOR_EACH (request, &requests) {
        store_finish_request(executor->store, request->id);
        /* The request is on disk: were its effect not, a power cut would have it applied twice. */
        executor->must_sync = true;
        executor_apply_request(executor, request);
    }
    VECTOR_FREE(&requests);
    arena_clear(&arena);
}

static void executor_take_events(struct executor *executor)
{
    /* An event may close a prompt, and must not overrule a decision that was acknowledged. */
    if (executor->is_woken || executor->may_have_prompts)
        executor_take_requests(executor);
    executor->is_woken = false;
    for (size_t i = 0; i < executor->events.count; i++) {
        struct queued_event queued = executor->events.items[i];
        queued.event.result = &queued.result;
        queued.event.text = queued.text;
        executor_step(executor, queued.event);
        task_result_clear(&queued.result);
        free(queued.text);
    }
    executor->events.count = 0;
}

static void executor_perform(struct executor *executor, struct effect *effect)
{
    switch (effect->type) {
    case EFFECT_START_TASK:
    case EFFECT_CALL:
        tasks_start(executor, effect);
        break;
    case EFFECT_CANCEL_TASK:
        tasks_cancel(executor, effect->task);
        items_cancel(executor, effect->task);
        break;
    case EFFECT_OPEN_ITEMS:
        items_open(executor, effect);
        break;
    case EFFECT_COLLECT_ITEMS:
        items_collect(executor, effect);
        break;
    case EFFECT_WAKE:
        alarms_add(executor, effect->task, effect->time_ms);
        break;
    case EFFECT_ANSWER:
        questions_answer(executor, effect->task, effect->prompt, effect->text);
        break;
    }
}

static void executor_act(struct executor *executor)
{
    /* Whoever learns that the run has stopped, even for a person, finds its jobs gone. */
    if (sched_status(executor->sched) != RUN_RUNNING)
        cluster_leave(executor);
    executor_commit(executor);
    executor_report(executor, &executor->refusal);
    tasks_note_cancels(executor);
    VECTOR_EACH (effect, &executor->output.effects)
        executor_perform(executor, effect);
    json_free(executor->changed_files);
    executor->changed_files = NULL;
    announcements_start(executor);
    sched_output_clear(&executor->output);
    executor->stored_count = 0;
    /* A sync that is nearly due costs least now, while the steps just started are running. */
    if (executor->sync_timer && clock_steady_ms() >= executor->sync_due_ms - SYNC_LEEWAY_MS)
        executor_sync(executor);
}

static void executor_on_wake(void *context, unsigned events UNUSED)
{
    struct executor *executor = context;
    if (store_drain_wake(executor->store)) {
        struct error error = { 0 };
        error_set(&error, ERROR_DISK, "it was cancelled, and the disk could not record that");
        executor_abandon(executor, &error);
    }
    executor->is_woken = true;
}

static bool executor_is_done(const struct executor *executor)
{
    enum run_status status = sched_status(executor->sched);
    return (run_status_is_final(status) || status == RUN_INTERRUPTED) && !executor->events.count &&
           !tasks_are_busy(executor);
}

void executor_work(struct executor *executor)
{
    executor->wake_watch = loop_watch(executor->loop, store_wake_fd(executor->store), LOOP_READ,
                                      executor_on_wake, executor);
    executor_act(executor);
    while (!executor_is_done(executor)) {
        bool has_news = executor->is_woken || executor->events.count || tasks_have_news(executor);
        loop_turn(executor->loop, has_news ? 0 : -1);
        tasks_deliver(executor);
        if (executor->is_woken || executor->events.count) {
            executor_take_events(executor);
            executor_act(executor);
        }
    }
    loop_unwatch(executor->wake_watch);
    loop_timer_cancel(executor->sync_timer);
}
