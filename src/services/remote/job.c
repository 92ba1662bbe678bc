#include "job.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "srun.h"
#include "weir/os/clock.h"

/* How long a node has to end its job in good order, and how much of srun's stderr is kept. */
enum { END_PATIENCE_MS = 3000, MOST_SAID = 4096, MOST_MISSED_BEATS = 6 };

static void job_flush(void *context)
{
    struct job *job = context;
    job->flush_timer = NULL;
    process_write(job->srun, STDIN_FILENO, job->wire.unsent.bytes, job->wire.unsent.size);
    buffer_free(&job->wire.unsent);
}

void job_send(struct job *job, struct frame *frame)
{
    wire_send(&job->wire, frame);
    if (!job->flush_timer)
        job->flush_timer = loop_after(job->options.loop, 0, job_flush, job);
}

/* srun does not notice that its other end is gone, and cannot then end the job. The state spares a
 * job that Slurm has suspended, and the name an allocation that weir itself runs in. */
static void job_revoke(const struct job *job)
{
    const char *argv[] = { "scancel",   "--state=RUNNING",
                           "--name",    job->options.job_name,
                           job->number, NULL };
    process_start_detached(&(struct process_options){ .argv = argv, .env = job->options.env },
                           NULL);
}

static void job_await_beat(void *context)
{
    struct job *job = context;
    if (job->missed_beats++ >= MOST_MISSED_BEATS)
        job_revoke(job);
    job->beat_timer = loop_after(job->options.loop, BEAT_MS, job_await_beat, job);
}

static void job_kill(void *context)
{
    struct job *job = context;
    job->end_timer = NULL;
    if (job->name)
        job_revoke(job);
    process_cancel(job->srun);
}

void job_end(struct job *job)
{
    if (job->is_ending)
        return;
    job_keep(job);
    job->is_ending = true;
    process_close_input(job->srun, STDIN_FILENO);
    job->end_timer = loop_after(job->options.loop, job->name ? END_PATIENCE_MS : 0, job_kill, job);
}

static void job_expire(void *context)
{
    struct job *job = context;
    job->end_timer = NULL;
    job_end(job);
}

void job_end_after(struct job *job, int64_t delay_ms)
{
    if (!job->end_timer && !job->is_ending)
        job->end_timer = loop_after(job->options.loop, delay_ms, job_expire, job);
}

void job_keep(struct job *job)
{
    if (job->is_ending)
        return;
    loop_timer_cancel(job->end_timer);
    job->end_timer = NULL;
}

static void job_take_hello(struct job *job, const struct frame *frame)
{
    buffer_truncate(&job->said, 0);
    if (!text_equal(frame_text(frame, 0), PACKAGE_VERSION)) {
        buffer_format(&job->said, "%s has weir %s, not " PACKAGE_VERSION "\n", frame_text(frame, 2),
                      frame_text(frame, 0));
        process_close_input(job->srun, STDIN_FILENO);
        return;
    }
    job->number = text_copy(frame_text(frame, 1));
    job->name = text_format("job %s on %s", job->number, frame_text(frame, 2));
    job_await_beat(job);
    job->started_ms = clock_steady_ms();
    char *note = text_format("running in Slurm %s", job->name);
    job->options.on_news(job, note);
    free(note);
}

static void job_take_words(struct job *job, const char *bytes, size_t size)
{
    size_t known = job->said.size;
    buffer_add(&job->said, bytes, MIN_OF(size, MOST_SAID - MIN_OF(known, MOST_SAID)));
    if (job->name || !text_ends_with(buffer_text(&job->said), " waiting for resources\n"))
        return;
    /* A signal that came before srun knew the job's number has not withdrawn the job. */
    if (job->is_ending)
        kill(process_pid(job->srun), SIGTERM);
    char *words = srun_words(job->said.bytes), *note = text_format("Slurm: %s", words);
    buffer_truncate(&job->said, 0);
    job->options.on_news(job, note);
    free(note);
    free(words);
}

static void job_on_output(void *context, int stream, const char *bytes, size_t size)
{
    struct job *job = context;
    if (stream == STDERR_FILENO) {
        job_take_words(job, bytes, size);
        return;
    }
    job->missed_beats = 0;
    wire_receive(&job->wire, bytes, size);
    for (struct frame frame; wire_next(&job->wire, &frame); frame_free(&frame)) {
        if (job->name)
            job->options.on_frame(job, &frame);
        else if (frame.type == FRAME_HELLO)
            job_take_hello(job, &frame);
    }
}

static void job_on_exit(void *context, const struct process_exit *exit)
{
    struct job *job = context;
    struct buffer reason = { 0 };
    char *words = job->missed_beats > MOST_MISSED_BEATS ? text_copy("the node stopped answering")
                                                        : srun_words(buffer_text(&job->said));
    if (job->name)
        buffer_format(&reason, "lost Slurm %s: %s", job->name, words);
    else
        buffer_format(&reason, "Slurm did not start the job: %s", words);
    if (!*words)
        buffer_format(&reason, "srun exited with code %d", exit->code);
    job->options.on_gone(job, reason.bytes);
    loop_timer_cancel(job->flush_timer);
    loop_timer_cancel(job->end_timer);
    loop_timer_cancel(job->beat_timer);
    wire_free(&job->wire);
    buffer_free(&job->said);
    buffer_free(&reason);
    free(words);
    free(job->name);
    free(job->number);
    free(job);
}

struct job *job_start(const struct job_options *options, struct error *error)
{
    struct job *job = NEW(struct job);
    struct process_options srun = {
        .argv = options->argv,
        .env = options->env,
        .streams = { { .type = PROCESS_INPUT },
                     { .type = PROCESS_OUTPUT },
                     { .type = PROCESS_OUTPUT } },
        .watchdog = options->watchdog,
        .is_proxy = true,
        .on_output = job_on_output,
        .on_exit = job_on_exit,
        .context = job,
    };
    job->options = *options;
    job->srun = process_start(options->loop, &srun, error);
    if (job->srun)
        return job;
    free(job);
    return NULL;
}
