/* Admits jobs to their backend as room comes free. */
#include <limits.h>
#include <utlist.h>

#include "backend.h"

enum { PISTON_FIRST_WIDTH = 64 };

static const struct sandbox_backend *backend_of(const struct sandbox_job *job)
{
    if (job->url)
        return &piston_backend;
    return job->placement.launcher ? &cluster_backend : &bubblewrap_backend;
}

struct sandbox *sandbox_new(struct loop *loop)
{
    struct sandbox *sandbox = NEW(struct sandbox);
    *sandbox = (struct sandbox){ .loop = loop, .http = http_client_new(loop), .cells.loop = loop };
    return sandbox;
}

static void lane_free(void *lane)
{
    loop_timer_cancel(((struct lane *)lane)->admission);
    free(lane);
}

void sandbox_free(struct sandbox *sandbox)
{
    cell_pool_clear(&sandbox->cells);
    map_free(&sandbox->lanes, lane_free);
    http_client_free(sandbox->http);
    free(sandbox);
}

static struct sandbox_outcome outcome_of_blank_code(void)
{
    static const char reason[] = "Code is empty or missing";
    struct json *result = result_new(SANDBOX_EXIT_BLANK);
    json_set_text(result, "stderr", reason);
    json_set_text(result, "message", reason);
    return (struct sandbox_outcome){ .result = result };
}

static void lane_admit(void *context)
{
    struct lane *lane = context;
    lane->admission = NULL;
    while (lane->waiting && lane->active < lane->width) {
        struct sandbox_run *run = lane->waiting;
        if (text_is_blank(run->job.code)) {
            sandbox_finish(run, outcome_of_blank_code());
            continue;
        }
        DL_DELETE(lane->waiting, run);
        lane->active++;
        backend_of(&run->job)->start(run);
    }
}

static void lane_admit_soon(struct lane *lane)
{
    if (!lane->admission && lane->waiting)
        lane->admission = loop_after(lane->sandbox->loop, 0, lane_admit, lane);
}

struct sandbox_run *sandbox_submit(struct sandbox *sandbox, const struct sandbox_job *job)
{
    const char *place = job->url ? job->url : job->placement.launcher ? "cluster" : "here";
    struct lane *lane = map_get(&sandbox->lanes, place);
    if (!lane) {
        lane = NEW(struct lane);
        *lane = (struct lane){ .sandbox = sandbox, .width = PISTON_FIRST_WIDTH };
        map_put(&sandbox->lanes, place, lane);
    }
    if (!job->url)
        lane->width =
            job->placement.launcher ? INT_MAX : CLAMP(job->most_at_once, 1, cells_most_at_once());
    struct sandbox_run *run = NEW(struct sandbox_run);
    *run = (struct sandbox_run){ .job = *job, .lane = lane };
    DL_APPEND(lane->waiting, run);
    lane_admit_soon(lane);
    return run;
}

void sandbox_cancel(struct sandbox_run *run)
{
    struct lane *lane = run->lane;
    if (run->work) {
        backend_of(&run->job)->release(run->work);
        lane->active--;
    } else {
        DL_DELETE(lane->waiting, run);
    }
    free(run);
    lane_admit_soon(lane);
}

void sandbox_finish(struct sandbox_run *run, struct sandbox_outcome outcome)
{
    struct sandbox_job job = run->job;
    sandbox_cancel(run);
    job.on_done(job.context, outcome);
}

bool sandbox_check(const struct sandbox_job *job, struct error *error)
{
    return sandbox_check_address(job, error) && backend_of(job)->check(job, error);
}
