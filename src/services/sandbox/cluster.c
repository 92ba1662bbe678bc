/* Jobs on the cluster: weir on the node confines each one as it would here. */
#include "../remote/pool.h"
#include "backend.h"

struct cluster_work {
    struct errand *errand; /* NULL once it is over. */
};

static void take_frame(void *context, const struct frame *frame)
{
    struct sandbox_run *run = context;
    if (frame->type == FRAME_OUTPUT && run->job.on_output)
        run->job.on_output(run->job.context, frame_output_stream(frame), frame_text(frame, 1),
                           frame_word(frame, 1)->size);
    if (!frame_ends_errand(frame))
        return;
    const char *text = frame_text(frame, 0);
    struct sandbox_outcome outcome = { .could_not_run = frame_number(frame, 1) };
    if (frame->type == FRAME_RESULT)
        outcome.result = json_parse_stored(text, frame_word(frame, 0)->size, NULL);
    ((struct cluster_work *)run->work)->errand = NULL;
    sandbox_finish(run, outcome.result ? outcome : outcome_of_fault(text, 1));
}

static void cluster_start(struct sandbox_run *run)
{
    const struct sandbox_job *job = &run->job;
    struct cluster_work *work = run->work = NEW(struct cluster_work);
    struct errand_options errand = { .placement = &job->placement,
                                     .request.type = FRAME_SANDBOX,
                                     .on_frame = take_frame,
                                     .context = run };
    struct error error = { 0 };
    json_write(frame_add_text(&errand.request, ""), job->config, JSON_COMPACT);
    frame_add_text(&errand.request, job->code);
    frame_add(&errand.request, job->input, job->input_size);
    frame_add_number(&errand.request, job->on_output != NULL);
    work->errand = errand_start(errand, &error);
    if (!work->errand)
        sandbox_finish(run, outcome_of_fault(error.message, 1));
    error_clear(&error);
}

static void cluster_release(void *context)
{
    struct cluster_work *work = context;
    if (work->errand)
        errand_abandon(work->errand);
    free(work);
}

const struct sandbox_backend cluster_backend = {
    .start = cluster_start,
    .release = cluster_release,
};
