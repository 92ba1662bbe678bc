/* What `resume` does with each visit that failed or whose end is unknown. */
#include "attempt.h"
#include "fanout.h"
#include "restore.h"
#include "visit.h"

struct resumption {
    int32_t visit;
    char *path;
    enum node_status status;
    bool skips;
};

struct plan {
    VECTOR_OF(struct resumption);
};

static bool names_cover(const char *const *names, const char *path)
{
    for (; names && *names; names++)
        if (node_path_covers(*names, path))
            return true;
    return false;
}

static bool plan_uses_names(const struct plan *plan, const char *const *names, struct error *error)
{
    for (; names && *names; names++) {
        bool is_used = false;
        VECTOR_EACH (step, plan)
            is_used |= node_path_covers(*names, step->path);
        if (!is_used)
            return error_set(error, ERROR_INVALID,
                             "\"%s\" is not a node that failed or whose end is unknown", *names);
    }
    return true;
}

static bool plan_unknown(const struct sched *sched, const struct sched_resume *resume,
                         struct plan *plan, struct error *error)
{
    struct text_list unnamed = { 0 };
    VECTOR_EACH (visit, &sched->visits) {
        if (!*visit || !(*visit)->is_lost)
            continue;
        char *path = visit_path(*visit);
        bool skips = names_cover(resume->skip, path);
        if (!skips && !names_cover(resume->retry, path) && !resume->retries_all_unknown)
            text_list_add(&unnamed, path);
        VECTOR_PUSH(plan, (struct resumption){ (*visit)->id, path, NODE_UNKNOWN, skips });
    }
    if (unnamed.count) {
        text_list_sort_unique(&unnamed);
        char *list = text_list_join(&unnamed, ", ");
        error_set(error, ERROR_CONFLICT,
                  "it is unknown how far %s got; choose with --retry NODE or --skip NODE", list);
        free(list);
    }
    bool is_decided = !unnamed.count;
    text_list_free(&unnamed);
    return is_decided;
}

static bool plan_failed(const struct scope *root, const struct sched_resume *resume,
                        struct plan *plan, struct error *error)
{
    if (root->verdict.status != RUN_FAILED)
        return error_set(error, ERROR_CONFLICT, "the run has ended as %s; start another with rerun",
                         run_status_name(root->verdict.status));
    for (size_t i = 0; !root->stop.status && i < root->workflow->node_count; i++) {
        VECTOR_EACH (failure, &root->nodes[i].failures) {
            if (failure->was_acted_on)
                return error_set(error, ERROR_CONFLICT,
                                 "a failure edge has already acted on the failure of \"%s\"; "
                                 "start another run with rerun",
                                 failure->path);
            VECTOR_PUSH(plan,
                        (struct resumption){ failure->visit, text_copy(failure->path), NODE_FAILED,
                                             names_cover(resume->skip, failure->path) });
        }
    }
    return plan->count ||
           error_set(error, ERROR_CONFLICT,
                     "no visit can be tried again (%s); start another run with rerun",
                     root->verdict.error);
}

static bool plan_rewind(struct sched *sched, const struct plan *plan, struct error *error)
{
    struct holds holds = { 0 };
    VECTOR_EACH (step, plan)
        holds_add(&holds, step->visit);
    bool is_rewound = sched_replay(sched, &holds, error);
    VECTOR_FREE(&holds);
    return is_rewound;
}

static bool visit_has_open_scope(const struct visit *visit)
{
    for (const struct attempt *attempt = visit->attempts; attempt; attempt = attempt->hh.next)
        if (attempt->child_scope)
            return true;
    return false;
}

/* A visit that followed from another failure is gone, and will come again by itself. Skipping a
 * subgraph skips what failed inside it. */
static void resumption_perform(struct sched *sched, const struct resumption *step)
{
    struct visit *visit = visit_find(sched, step->visit);
    if (!visit)
        return;
    struct record record = visit_record(visit, RECORD_VISIT_RESUMED, step->status);
    if (step->skips && !visit_has_open_scope(visit)) {
        record.detail = json_new_object();
        json_set_boolean(record.detail, "skip", true);
    }
    sched_emit(sched, record);
    if (step->skips)
        return;
    if (visit->fanout)
        fanout_requeue(visit, step->status);
    for (struct attempt *attempt = visit->attempts; attempt; attempt = attempt->hh.next)
        if (attempt->phase == ATTEMPT_DELAYED)
            attempt_schedule(attempt);
}

bool sched_resume(struct sched *sched, const struct sched_resume *resume, int64_t time_ms,
                  struct sched_output *output, struct error *error)
{
    const struct scope *root = scope_find(sched, 0);
    bool had_ended = root->is_ended;
    struct plan plan = { 0 };
    bool is_ready = (had_ended ? plan_failed(root, resume, &plan, error)
                               : plan_unknown(sched, resume, &plan, error)) &&
                    plan_uses_names(&plan, resume->retry, error) &&
                    plan_uses_names(&plan, resume->skip, error) &&
                    (!had_ended || plan_rewind(sched, &plan, error));
    if (is_ready) {
        sched_begin(sched, time_ms, output);
        sched_unpause(sched);
        /* Said at once, so that the run is seen to start again even if it ends in this step. */
        if (sched->status != RUN_RUNNING)
            sched_report(sched, RUN_RUNNING);
        VECTOR_EACH (step, &plan)
            resumption_perform(sched, step);
        if (had_ended)
            sched_rearm(sched);
        sched_finish(sched);
    }
    VECTOR_EACH (step, &plan)
        free(step->path);
    VECTOR_FREE(&plan);
    return is_ready;
}
