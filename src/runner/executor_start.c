/* An executor's beginning, for a new run or a stored one, and its end. */
#include <signal.h>
#include <stdio.h>

#include "alarms.h"
#include "announcements.h"
#include "cluster.h"
#include "executor.h"
#include "items.h"
#include "launch.h"
#include "python_pool.h"
#include "request_transfer.h"
#include "rerun.h"
#include "secrets.h"
#include "step_files.h"
#include "tasks.h"
#include "weir/os/clock.h"
#include "weir/os/files.h"
#include "weir/os/host.h"
#include "weir/os/user.h"
#include "weir/os/watchdog.h"
#include "weir/store/requests.h"
#include "workspace.h"

static const char *reader_variable(void *context, const struct workflow *workflow, const char *name)
{
    struct executor *executor = context;
    return environment_get(executor->setup.environment, workflow, name);
}

static const char *reader_workspace(void *context, int32_t scope, struct error *error)
{
    return workspace_get(context, scope, error);
}

static bool reader_journal(void *context, record_fn *each, void *each_context, struct error *error)
{
    struct executor *executor = context;
    return journal_read_restored(executor->store, &executor->setup.mask, each, each_context, error);
}

static bool reader_has_own_items(void *context UNUSED, const struct node *node)
{
    return node->kind->items && node->kind->items->applies(node);
}

static void executor_add_sched(struct executor *executor)
{
    int64_t jobs = json_integer(json_get(executor->setup.settings, "jobs"), 0);
    executor->sched = sched_new(&(struct sched_options){
        .workflow = executor->setup.workflow,
        .run_id = executor->id.text,
        .jobs = jobs > 0 ? (int)jobs : DEFAULT_JOBS,
        .reader = { .context = executor,
                    .variable = reader_variable,
                    .workspace = reader_workspace,
                    .journal = reader_journal,
                    .item_statuses = items_read_statuses,
                    .item = items_read,
                    .earlier_item = rerun_earlier_item,
                    .has_own_items = reader_has_own_items },
        .reuse = rerun_reuse(executor->rerun),
        .was_paused = store_was_told_to_pause(executor->store),
        .mask = &executor->setup.mask,
    });
}

/* TERM keeps its default: the watchdog ends the steps, and the run is left to be resumed. */
static bool executor_begin(struct executor *executor, struct error *error)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    host_allow_many_files();
    executor->folder = home_run_folder(executor->id.text);
    executor->loop = loop_new();
    executor->tasks = tasks_new();
    executor->step_files = step_files_new();
    executor->python_pool = python_pool_new();
    executor->cluster = cluster_new();
    executor->items = items_new();
    executor->watchdog = watchdog_start(executor->loop, run_family(executor->folder).hex, error);
    return executor->watchdog != NULL;
}

/* Whether any is pending; with only_steering, a cancel or a resume. */
static bool run_has_requests(struct store *store, bool only_steering)
{
    struct arena arena = { 0 };
    struct request_list requests = { 0 };
    bool has_any = false;
    store_read_requests(store, &arena, &requests, NULL);
    VECTOR_EACH (request, &requests)
        has_any |=
            !only_steering || request->type == REQUEST_CANCEL || request->type == REQUEST_RESUME;
    VECTOR_FREE(&requests);
    arena_clear(&arena);
    return has_any;
}

/* A request that came while the claim was still held woke nobody who will act on it. */
static void executor_hand_over(struct executor *executor, bool only_steering)
{
    store_release(executor->store);
    if (run_has_requests(executor->store, only_steering))
        runner_wake(executor->store, NULL);
}

static int executor_end(struct executor *executor, struct error *error)
{
    executor_report(executor, error);
    python_pool_stop(executor);
    cluster_free(executor);
    tasks_end_services(executor);
    announcements_end(executor);
    watchdog_stop(executor->watchdog);
    sched_output_free(&executor->output);
    if (executor->sched)
        sched_free(executor->sched);
    rerun_free(executor->rerun);
    items_free(executor);
    step_files_free(executor);
    python_pool_free(executor);
    tasks_free(executor);
    alarms_free(executor);
    loop_free(executor->loop);
    return error->code ? 1 : 0;
}

static void executor_free(struct executor *executor, struct error *error)
{
    store_close(executor->store);
    setup_free(&executor->setup);
    map_free(&executor->workspaces, free);
    VECTOR_FREE(&executor->events);
    free(executor->folder);
    error_clear(&executor->refusal);
    error_clear(error);
}

static bool executor_create_store(struct executor *executor, bool is_try, struct error *error)
{
    const struct workflow *workflow = executor->setup.workflow;
    char *path = workflow->path ? path_resolve(workflow->path) : NULL, *user = user_name();
    executor->store = store_create(&(struct run_header){ .id = executor->id,
                                                         .name = workflow->name,
                                                         .path = path,
                                                         .folder = workflow->home,
                                                         .user = user,
                                                         .is_try = is_try,
                                                         .started_ms = clock_wall_ms() },
                                   error);
    free(user);
    free(path);
    return executor->store != NULL;
}

static void executor_start_sched(struct executor *executor, const struct run_request *request)
{
    struct setup *setup = &executor->setup;
    /* Inputs that were taken from an earlier run still have their secrets cut out. */
    struct json *inputs = request->earlier_run
                              ? mask_apply_json(&setup->mask, MASK_RESTORE, request->inputs)
                              : json_copy(request->inputs);
    struct sched_start start = {
        .inputs = inputs,
        .state = request->state,
        .input = request->input ? payload_from_bytes(request->input, request->input_size) : NULL,
        .only = request->only_node ? workflow_find_node(setup->workflow, request->only_node) : NULL,
    };
    rerun_fill_start(executor->rerun, &start);
    setup_store(setup, executor->store, inputs);
    executor_add_sched(executor);
    sched_start(executor->sched, &start, clock_wall_ms(), &executor->output);
    executor_store_records(executor);
    payload_release(start.input);
    json_free(inputs);
}

static bool executor_create(struct executor *executor, const struct run_request *request,
                            struct error *error)
{
    setup_create(&executor->setup, request);
    python_pool_warm(executor);
    if (!rerun_open(executor, error) || !rerun_copy_workspace(executor, error) ||
        !executor_create_store(executor, request->only_node, error))
        return false;
    executor_start_sched(executor, request);
    return true;
}

int executor_run_new(const struct run_request *request, struct run_id id)
{
    struct executor executor = { .id = id };
    struct error error = { 0 };
    bool has_started =
        executor_begin(&executor, &error) && executor_create(&executor, request, &error);
    if (has_started)
        executor_work(&executor);
    int status = executor_end(&executor, &error);
    if (has_started)
        executor_hand_over(&executor, false);
    executor_free(&executor, &error);
    return status;
}

struct steering {
    bool cancels, resumes, accepts_changes;
};

static struct steering steering_of(const struct request_list *requests)
{
    struct steering steering = { 0 };
    VECTOR_EACH (request, requests) {
        steering.cancels |= request->type == REQUEST_CANCEL;
        steering.resumes |= request->type == REQUEST_RESUME;
        steering.accepts_changes |=
            json_boolean(json_get(request->detail, "accepts_changes"), false);
    }
    return steering;
}

/* Decisions stay pending, for the executor that may go on. */
static void executor_decline(struct executor *executor, const struct request_list *requests,
                             enum run_status status, const char *reason)
{
    VECTOR_EACH (request, requests) {
        if (request->type != REQUEST_RESUME)
            continue;
        store_finish_request(executor->store, request->id);
        error_set(&executor->refusal, ERROR_CONFLICT, "%s", reason);
    }
    if (!run_status_is_final(status) && status != RUN_INTERRUPTED) {
        store_append(executor->store, &(struct record){ .type = RECORD_RUN_STATUS,
                                                        .time_ms = clock_wall_ms(),
                                                        .task.item = NO_ITEM,
                                                        .status = RUN_INTERRUPTED });
        executor_note(executor, (struct task_id){ .item = NO_ITEM }, "%s", reason);
    }
}

/* Why this executor must leave the run as it is, for the caller to free; else NULL. */
static char *executor_find_objection(struct executor *executor, struct steering steering,
                                     const struct run_header *header, struct error *error)
{
    struct error overlap = { 0 };
    struct text_list changes = { 0 };
    char *objection = NULL;
    if (steering.cancels)
        return NULL;
    if (steering.resumes && !overlap_check(executor->setup.workflow, header, &overlap)) {
        objection = text_copy(overlap.message);
    } else if (steering.accepts_changes) {
        setup_accept_changes(&executor->setup, executor->store);
    } else if (setup_list_changes(&executor->setup, executor->store, &changes, error) &&
               changes.count) {
        text_list_give(&changes, text_format("To go on anyway: weir resume %s --accept-changes",
                                             executor->id.text));
        objection = text_list_join(&changes, " ");
    } else if (!error->code) {
        /* Only the boot can differ here. */
        setup_accept_changes(&executor->setup, executor->store);
    }
    text_list_free(&changes);
    error_clear(&overlap);
    return objection;
}

/* False without an error means that it declined, and has recorded that. */
static bool executor_may_go_on(struct executor *executor, struct error *error)
{
    struct arena arena = { 0 };
    struct request_list requests = { 0 };
    struct run_header header;
    char *objection = NULL;
    store_begin(executor->store);
    if (store_read_header(executor->store, &arena, &header, error) &&
        store_read_requests(executor->store, &arena, &requests, error))
        objection = executor_find_objection(executor, steering_of(&requests), &header, error);
    if (objection)
        executor_decline(executor, &requests, header.status, objection);
    store_commit(executor->store, error);
    bool may_go_on = !objection && !error->code;
    free(objection);
    VECTOR_FREE(&requests);
    arena_clear(&arena);
    return may_go_on;
}

static bool executor_restore(struct executor *executor, struct error *error)
{
    struct run_header header;
    runner_end_abandoned_steps(executor->store);
    if (!setup_restore(&executor->setup, executor->store, error) ||
        !executor_may_go_on(executor, error))
        return false;
    /* If the earlier run was pruned meanwhile, what is left simply runs. */
    rerun_open(executor, NULL);
    executor_add_sched(executor);
    executor->may_have_prompts = true;
    if (!store_read_header(executor->store, &executor->setup.arena, &header, error) ||
        !sched_restore(executor->sched, clock_wall_ms(), &executor->output, error))
        return false;
    executor_store_records(executor);
    executor->is_winding_up =
        !run_status_is_final(header.status) && sched_is_winding_up(executor->sched);
    executor_take_requests(executor);
    executor->is_winding_up = false;
    return true;
}

/* False without an error means that another executor came first, and has been woken. */
static bool executor_claim(struct executor *executor, struct error *error)
{
    while (!store_claim(executor->store, error)) {
        if (error->code != ERROR_CONFLICT)
            return false;
        error_clear(error);
        if (store_wake(executor->store))
            return false;
        loop_turn(executor->loop, 1);
    }
    return true;
}

static int executor_run_stored(struct run_id id)
{
    struct executor executor = { .id = id };
    struct error error = { 0 };
    bool is_claimed = executor_begin(&executor, &error) &&
                      (executor.store = store_open(id.text, &error)) &&
                      executor_claim(&executor, &error);
    bool has_started = is_claimed && executor_restore(&executor, &error);
    if (has_started)
        executor_work(&executor);
    else if (!error.code)
        executor_report(&executor, &executor.refusal);
    int status = executor_end(&executor, &error);
    if (is_claimed && !error.code)
        executor_hand_over(&executor, !has_started);
    executor_free(&executor, &error);
    return status;
}

int executor_main(const char *run_id)
{
    struct run_id id;
    struct arena arena = { 0 };
    struct run_request request = { 0 };
    snprintf(id.text, sizeof id.text, "%s", run_id);
    int status = request_receive(&arena, &request) ? executor_run_new(&request, id)
                                                   : executor_run_stored(id);
    workflow_free(request.workflow);
    arena_clear(&arena);
    return status;
}
