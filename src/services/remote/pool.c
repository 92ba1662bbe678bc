#include "pool.h"

#include <utlist.h>

#include "job.h"
#include "srun.h"
#include "weir/base/map.h"
#include "weir/os/clock.h"
#include "weir/os/host.h"

enum {
    MOST_QUEUED_JOBS = 32,
    /* A job takes new work in this first part of its time limit, so each gets nearly all of it. */
    FRESH_PART = 10,
    CANCEL_PATIENCE_MS = 3000,
};

struct launcher {
    struct loop *loop;
    struct watchdog *watchdog;
    char *job_name;
    struct text_list env;
    struct map pools; /* By their settings. */
};

struct pool {
    struct launcher *launcher;
    struct text_list argv;
    int64_t limit_ms;
    struct errand *line;
    size_t line_length;
    VECTOR(struct job *) jobs;
    size_t most_jobs; /* From when Slurm refuses one until it starts one; else 0. */
};

struct errand {
    struct pool *pool;
    struct job *job; /* NULL while it is in line, and once it has failed there. */
    struct placement placement;
    void (*on_frame)(void *context, const struct frame *frame);
    void *context;
    VECTOR(struct frame) unsent;
    char *fault; /* Set once it has left the line without a job. */
    bool is_queued, is_cancelled;
    struct errand *prev, *next;
};

static void errand_tell(struct errand *errand, bool is_queued, const char *note)
{
    if (errand->placement.on_queue && (note || is_queued != errand->is_queued))
        errand->placement.on_queue(errand->placement.context, is_queued, note);
    errand->is_queued = is_queued;
}

static void errand_end(struct errand *errand, const struct frame *frame)
{
    if (errand->on_frame)
        errand->on_frame(errand->context, frame);
    VECTOR_EACH (unsent, &errand->unsent)
        frame_free(unsent);
    VECTOR_FREE(&errand->unsent);
    free(errand->fault);
    free(errand);
}

static void errand_end_with_fault(void *context)
{
    struct errand *errand = context;
    struct frame frame = { .type = FRAME_FAULT };
    frame_add_text(&frame, errand->is_cancelled ? "cancelled" : errand->fault);
    errand_end(errand, &frame);
    frame_free(&frame);
}

static void errand_leave_line(struct errand *errand)
{
    DL_DELETE(errand->pool->line, errand);
    errand->pool->line_length--;
}

static void errand_fail_in_line(struct errand *errand, const char *reason)
{
    errand_leave_line(errand);
    errand->fault = text_copy(reason);
    loop_after(errand->pool->launcher->loop, 0, errand_end_with_fault, errand);
}

static bool job_is_stale(const struct pool *pool, const struct job *job)
{
    return pool->limit_ms && clock_steady_ms() - job->started_ms > pool->limit_ms / FRESH_PART;
}

static void pool_hand_out(struct pool *pool, struct job *job, const char *note)
{
    struct errand *errand = pool->line;
    errand_leave_line(errand);
    errand->job = job;
    job->errand = errand;
    job_keep(job);
    VECTOR_EACH (frame, &errand->unsent)
        job_send(job, frame);
    VECTOR_FREE(&errand->unsent);
    errand_tell(errand, false, note);
}

static size_t pool_count_live_jobs(const struct pool *pool)
{
    size_t count = 0;
    VECTOR_EACH (job, &pool->jobs)
        count += !(*job)->is_ending;
    return count;
}

/* The jobs that Slurm did take can serve the whole line, as under a limit on jobs for each user. */
static void pool_take_refusal(struct pool *pool, const char *reason)
{
    size_t live_count = pool_count_live_jobs(pool);
    pool->most_jobs = MAX_OF(live_count, 1);
    while (!live_count && pool->line)
        errand_fail_in_line(pool->line, reason);
}

static bool job_is_queued(const struct job *job)
{
    return !job->name && !job->is_ending;
}

/* The errand that stands in our line where the job stands in Slurm's, or NULL. */
static struct errand *pool_find_errand_for(const struct pool *pool, const struct job *job)
{
    struct errand *errand = pool->line;
    for (size_t i = 0; errand && pool->jobs.items[i] != job; i++)
        if (job_is_queued(pool->jobs.items[i]))
            errand = errand->next;
    return errand;
}

static void pool_balance(struct pool *pool);

static void job_on_news(struct job *job, const char *note)
{
    struct pool *pool = job->options.context;
    if (job->is_ending)
        return;
    if (job->name)
        pool->most_jobs = 0;
    struct errand *errand = job->name ? pool->line : pool_find_errand_for(pool, job);
    if (errand && job->name)
        pool_hand_out(pool, job, note);
    else if (errand)
        errand_tell(errand, true, note);
    pool_balance(pool);
}

static void job_on_frame(struct job *job, const struct frame *frame)
{
    struct errand *errand = job->errand;
    if (errand && frame_ends_errand(frame)) {
        job->errand = NULL;
        errand->job = NULL;
        job_keep(job);
        errand_end(errand, frame);
        pool_balance(job->options.context);
    } else if (errand && errand->on_frame) {
        errand->on_frame(errand->context, frame);
    }
}

static void job_on_gone(struct job *job, const char *reason)
{
    struct pool *pool = job->options.context;
    VECTOR_REMOVE_VALUE(&pool->jobs, job);
    if (job->errand) {
        job->errand->job = NULL;
        job->errand->fault = text_copy(reason);
        errand_end_with_fault(job->errand);
    } else if (job_is_queued(job)) {
        pool_take_refusal(pool, reason);
    }
    pool_balance(pool);
}

static bool pool_add_job(struct pool *pool)
{
    struct launcher *launcher = pool->launcher;
    struct job_options options = { .argv = (const char *const *)pool->argv.items,
                                   .env = (const char *const *)launcher->env.items,
                                   .job_name = launcher->job_name,
                                   .loop = launcher->loop,
                                   .watchdog = launcher->watchdog,
                                   .on_news = job_on_news,
                                   .on_frame = job_on_frame,
                                   .on_gone = job_on_gone,
                                   .context = pool };
    struct error error = { 0 };
    if (pool->most_jobs && pool_count_live_jobs(pool) >= pool->most_jobs)
        return false;
    struct job *job = job_start(&options, &error);
    if (job)
        VECTOR_PUSH(&pool->jobs, job);
    else
        pool_take_refusal(pool, error.message);
    error_clear(&error);
    return job != NULL;
}

/* Gives free jobs work, and keeps one job in Slurm's queue for each errand that is left. */
static void pool_balance(struct pool *pool)
{
    VECTOR_EACH (each, &pool->jobs) {
        struct job *job = *each;
        if (!job->name || job->errand || job->is_ending)
            continue;
        if (job_is_stale(pool, job))
            job_end(job);
        else if (pool->line)
            pool_hand_out(pool, job, NULL);
        else
            job_end_after(job, LAUNCHER_LINGER_MS);
    }
    size_t queued = 0;
    VECTOR_EACH (job, &pool->jobs) {
        if (!job_is_queued(*job))
            continue;
        if (queued++ < pool->line_length)
            job_keep(*job);
        else
            job_end_after(*job, LAUNCHER_LINGER_MS);
    }
    while (queued < MIN_OF(pool->line_length, MOST_QUEUED_JOBS) && pool_add_job(pool))
        queued++;
}

static void pool_free(void *value)
{
    struct pool *pool = value;
    text_list_free(&pool->argv);
    VECTOR_FREE(&pool->jobs);
    free(pool);
}

static struct pool *pool_new(struct launcher *launcher, const struct json *runs_on,
                             struct error *error)
{
    struct pool *pool = NEW(struct pool);
    pool->launcher = launcher;
    if (!srun_command(json_get(runs_on, "slurm"), &pool->argv, &pool->limit_ms, error)) {
        pool_free(pool);
        return NULL;
    }
    text_list_give(&pool->argv, text_format("--job-name=%s", launcher->job_name));
    text_list_give(&pool->argv, host_program_path());
    text_list_add(&pool->argv, DELEGATE_COMMAND);
    return pool;
}

struct errand *errand_start(struct errand_options options, struct error *error)
{
    struct launcher *launcher = options.placement->launcher;
    char *key = json_print(options.placement->runs_on, JSON_COMPACT);
    struct pool *pool = map_get(&launcher->pools, key);
    if (!pool && (pool = pool_new(launcher, options.placement->runs_on, error)))
        map_put(&launcher->pools, key, pool);
    free(key);
    if (!pool) {
        frame_free(&options.request);
        return NULL;
    }
    struct errand *errand = NEW(struct errand);
    *errand = (struct errand){ .pool = pool,
                               .placement = *options.placement,
                               .on_frame = options.on_frame,
                               .context = options.context };
    errand_send(errand, &options.request);
    DL_APPEND(pool->line, errand);
    pool->line_length++;
    pool_balance(pool);
    if (!errand->job)
        errand_tell(errand, true, NULL);
    return errand;
}

void errand_send(struct errand *errand, struct frame *frame)
{
    if (errand->job)
        job_send(errand->job, frame);
    else
        VECTOR_PUSH(&errand->unsent, *frame);
}

void errand_cancel(struct errand *errand)
{
    if (errand->is_cancelled)
        return;
    errand->is_cancelled = true;
    if (errand->job) {
        job_send(errand->job, &(struct frame){ .type = FRAME_CANCEL });
        job_end_after(errand->job, CANCEL_PATIENCE_MS);
    } else if (!errand->fault) {
        errand_fail_in_line(errand, "cancelled");
        pool_balance(errand->pool);
    }
}

void errand_abandon(struct errand *errand)
{
    errand->on_frame = NULL;
    errand->placement.on_queue = NULL;
    errand_cancel(errand);
}

bool errand_is_stale(const struct errand *errand)
{
    return errand->job && job_is_stale(errand->pool, errand->job);
}

struct launcher *launcher_new(struct loop *loop, struct watchdog *watchdog, const char *job_name,
                              struct text_list env)
{
    struct launcher *launcher = NEW(struct launcher);
    *launcher = (struct launcher){
        .loop = loop, .watchdog = watchdog, .job_name = text_copy(job_name), .env = env
    };
    return launcher;
}

const struct text_list *launcher_job_env(const struct launcher *launcher)
{
    return &launcher->env;
}

static bool launcher_end_jobs(struct launcher *launcher)
{
    bool has_any = false;
    MAP_EACH (entry, &launcher->pools) {
        struct pool *pool = map_value(entry);
        VECTOR_EACH (job, &pool->jobs)
            job_end(*job);
        has_any |= pool->jobs.count > 0;
    }
    return has_any;
}

void launcher_free(struct launcher *launcher)
{
    /* The first turn frees the errands that were abandoned in line. */
    loop_turn(launcher->loop, 0);
    while (launcher_end_jobs(launcher))
        loop_turn(launcher->loop, -1);
    map_free(&launcher->pools, pool_free);
    text_list_free(&launcher->env);
    free(launcher->job_name);
    free(launcher);
}
