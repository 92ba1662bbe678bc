#include "weir/client/view.h"

#include <string.h>

#include "source.h"
#include "weir/os/clock.h"
#include "weir/runner/run.h"
#include "weir/store/requests.h"

static bool view_read_start(struct run_view *view, struct error *error)
{
    struct view_source *source = view->source;
    if (!store_read_header(source->store, &source->arena, &view->header, error))
        return false;
    view->workflow = source->workflow = runner_read_workflow(source->store, error);
    struct json *inputs = view->workflow ? runner_read_inputs(source->store, error) : NULL;
    if (!inputs)
        return false;
    view->inputs = shown_json(&source->arena, inputs);
    json_free(inputs);
    view->state = source->state = json_new_object();
    view->top = fold_add_scope(view, 0, NULL, NO_ITEM);
    return true;
}

struct run_view *run_view_open(const char *run_id, struct error *error)
{
    struct run_view *view = NEW(struct run_view);
    view->source = NEW(struct view_source);
    view->source->store = store_open(run_id, error);
    if (view->source->store && view_read_start(view, error) && run_view_refresh(view, error))
        return view;
    run_view_close(view);
    return NULL;
}

void run_view_close(struct run_view *view)
{
    if (!view)
        return;
    struct view_source *source = view->source;
    store_close(source->store);
    workflow_free(source->workflow);
    json_free(source->state);
    VECTOR_FREE(&source->scopes_by_id);
    VECTOR_FREE(&source->visits_by_id);
    VECTOR_FREE(&source->live_fan_outs);
    arena_clear(&source->arena);
    free(source);
    payload_release(view->output);
    VECTOR_FREE(&view->visits);
    VECTOR_FREE(&view->prompts);
    VECTOR_FREE(&view->open_prompts);
    free(view);
}

/* Only an executor can close it. */
static bool view_has_overdue_prompt(const struct run_view *view)
{
    VECTOR_EACH (prompt, &view->open_prompts) {
        if ((*prompt)->deadline_ms && clock_wall_ms() >= (*prompt)->deadline_ms)
            return true;
    }
    return false;
}

/* What the stored status means, given who is there to carry the run on. */
static enum run_status view_status(const struct run_view *view)
{
    enum run_status stored = view->source->stored_status;
    bool has_work = view->has_requests || view->source->has_stranded_visits ||
                    (!view->has_executor && view_has_overdue_prompt(view));
    bool is_moving = stored == RUN_RUNNING || (stored == RUN_WAITING && has_work);
    return !is_moving ? stored : view->has_executor ? RUN_RUNNING : RUN_INTERRUPTED;
}

static void view_take_decisions(struct run_view *view, const struct request_list *requests)
{
    VECTOR_EACH (request, requests) {
        fold_decision(view, &(struct prompt_view){
                                .number = request->prompt,
                                .closed_ms = request->time_ms,
                                .outcome = request_outcome(request->type),
                                .who = request->who,
                            });
    }
}

/* The order of the reads matters. A request that is finished meanwhile shows in the records, and an
 * executor that was gone before them has written all that it will. */
static bool view_read_news(struct run_view *view, struct arena *arena,
                           struct request_list *requests, struct error *error)
{
    struct store *store = view->source->store;
    view->has_executor = store_has_executor(store);
    if (!store_read_requests(store, arena, requests, error) || !fold_new_records(view, error))
        return false;
    view->has_executor = view->has_executor || store_has_executor(store);
    view_take_decisions(view, requests);
    return true;
}

bool run_view_refresh(struct run_view *view, struct error *error)
{
    struct view_source *source = view->source;
    struct arena arena = { 0 };
    struct request_list requests = { 0 };
    bool ok = view_read_news(view, &arena, &requests, error);
    bool is_abandoned = !view->has_executor && !run_status_is_final(source->stored_status);
    if (ok && is_abandoned && !source->is_abandoned)
        store_tidy_abandoned(source->store, runner_end_abandoned_steps);
    ok = ok && fold_finish(view, is_abandoned, error);
    view->has_requests = requests.count;
    if (ok)
        view->header.status = view_status(view);
    VECTOR_FREE(&requests);
    arena_clear(&arena);
    return ok;
}

int cost_decimals(double usd)
{
    return usd < 0.01 ? 4 : 2;
}

int64_t run_elapsed_ms(const struct run_header *header, int64_t now_ms)
{
    return (run_status_is_final(header->status) ? header->status_ms : now_ms) - header->started_ms;
}

static bool record_take(void *context, struct record *record)
{
    *(struct record *)context = *record;
    *record = (struct record){ 0 };
    return false;
}

bool view_read_record(const struct run_view *view, int64_t sequence, struct record *record,
                      struct error *error)
{
    struct record_query query = { .first = sequence, .last = sequence };
    return !sequence ||
           store_query_records(view->source->store, &query, record_take, record, error);
}

char *run_view_node_path(const struct scope_view *scope, const struct node *node)
{
    struct buffer path = { 0 };
    buffer_add_text(&path, node->id);
    for (const struct visit_view *outer = scope->parent; outer; outer = outer->scope->parent) {
        buffer_splice(&path, 0, 0, "/", 1);
        buffer_splice(&path, 0, 0, outer->node->id, strlen(outer->node->id));
    }
    return buffer_take(&path);
}

/* The subgraph node whose id and a slash start the path, or NULL. An id may hold slashes too. */
static const struct node *workflow_find_outer(const struct workflow *workflow, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        char *id = text_copy_bytes(path, slash - path);
        const struct node *node = workflow_find_node(workflow, id);
        free(id);
        if (node && node->subgraph)
            return node;
    }
    return NULL;
}

bool run_view_find_node(const struct run_view *view, const char *path, struct node_place *place,
                        struct error *error)
{
    for (const struct scope_view *scope = view->top;;) {
        *place = (struct node_place){ scope, workflow_find_node(scope->workflow, path) };
        if (place->node)
            return true;
        const struct node *outer = workflow_find_outer(scope->workflow, path);
        if (!outer)
            return workflow_require_node(scope->workflow, path, error);
        const struct visit_view *visit = scope->nodes[outer->index].last;
        while (visit && !visit->inner)
            visit = visit->previous;
        if (!visit)
            return error_set(error, ERROR_NOT_FOUND, "the subgraph %s has not run", outer->id);
        scope = visit->inner;
        path += strlen(outer->id) + 1;
    }
}

const struct node *run_view_find_declared_node(const struct run_view *view, const char *path,
                                               struct error *error)
{
    const struct workflow *workflow = view->workflow;
    const struct node *node;
    while (!(node = workflow_find_node(workflow, path)) &&
           (node = workflow_find_outer(workflow, path))) {
        workflow = node->subgraph;
        path += strlen(node->id) + 1;
    }
    return workflow_require_node(workflow, path, error);
}

bool run_view_task_is_of(const struct run_view *view, struct task_id task, const struct node *node)
{
    const struct visit_view *visit = run_view_visit(view, task.visit);
    while (visit && visit->node != node)
        visit = visit->scope->parent;
    return visit;
}
