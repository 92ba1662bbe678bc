#include "weir/services/launcher.h"

#include <string.h>
#include <unistd.h>

#include "remote/pool.h"
#include "weir/base/map.h"
#include "weir/os/files.h"

struct launched {
    struct process_options options; /* Only its callbacks stay valid. */
    struct process *process;        /* Here; or else the errand. */
    struct errand *errand;
    bool is_input_closed, is_over;
};

static void launched_on_output(void *context, int stream, const char *bytes, size_t size)
{
    struct launched *launched = context;
    launched->options.on_output(launched->options.context, stream, bytes, size);
}

static void launched_on_drained(void *context, int stream)
{
    struct launched *launched = context;
    if (launched->options.on_drained && !launched->is_input_closed)
        launched->options.on_drained(launched->options.context, stream);
}

static void launched_on_exit(void *context, const struct process_exit *exit)
{
    struct launched *launched = context;
    launched->is_over = true;
    launched->options.on_exit(launched->options.context, exit);
    free(launched);
}

static void launched_on_frame(void *launched, const struct frame *frame)
{
    if (frame->type == FRAME_OUTPUT)
        launched_on_output(launched, frame_output_stream(frame), frame_text(frame, 1),
                           frame_word(frame, 1)->size);
    else if (frame->type == FRAME_DRAINED)
        launched_on_drained(launched, STDIN_FILENO);
    else if (frame->type == FRAME_EXIT)
        launched_on_exit(launched, &(struct process_exit){
                                       .code = (int)frame_number(frame, 0),
                                       .signal = (int)frame_number(frame, 1),
                                       .timed_out = frame_number(frame, 2),
                                       .was_cancelled = frame_number(frame, 3),
                                   });
    else if (frame_ends_errand(frame))
        launched_on_exit(launched, &(struct process_exit){ .fault = frame_text(frame, 0) });
}

static struct buffer *request_add_part(struct frame *request, enum process_part part,
                                       const char *text, size_t size)
{
    struct buffer *word = frame_add(request, &(char){ (char)part }, 1);
    buffer_add(word, text, size);
    return word;
}

/* Only what differs from the job's own is sent, so that what Slurm sets on the node stays. */
static void request_add_env(struct frame *request, const struct text_list *job_env,
                            const char *const *env)
{
    struct map unused = { 0 };
    VECTOR_EACH (line, job_env)
        map_put(&unused, *line, *line);
    for (; *env; env++)
        if (!map_remove(&unused, *env))
            request_add_part(request, PART_VARIABLE, *env, strlen(*env));
    /* The first word about a name wins. */
    MAP_EACH (entry, &unused)
        request_add_part(request, PART_VARIABLE, map_key(entry), strcspn(map_key(entry), "="));
    map_free(&unused, NULL);
}

static bool request_fill(struct frame *request, const struct placement *placement,
                         const struct process_options *options, struct error *error)
{
    const struct process_stream *input = &options->streams[STDIN_FILENO];
    frame_add_text(request, options->folder);
    frame_add_number(request, options->timeout_ms);
    frame_add_number(request, input->type == PROCESS_INPUT);
    frame_add(request, input->bytes, input->size);
    frame_add_number(request, !options->on_drained);
    for (size_t i = 0; placement->memory_files && i < placement->memory_files->count; i++) {
        const char *path = placement->memory_files->items[i];
        if (!file_read(path, SIZE_MAX / 2,
                       request_add_part(request, PART_FILE, path, strlen(path) + 1), error))
            return false;
    }
    for (const char *const *argument = options->argv; *argument; argument++)
        request_add_part(request, PART_ARGUMENT, *argument, strlen(*argument));
    request_add_env(request, launcher_job_env(placement->launcher), options->env);
    return true;
}

static struct errand *launched_start_there(struct launched *launched,
                                           const struct placement *placement, struct error *error)
{
    struct errand_options errand = { .placement = placement,
                                     .request.type = FRAME_PROCESS,
                                     .on_frame = launched_on_frame,
                                     .context = launched };
    if (request_fill(&errand.request, placement, &launched->options, error))
        return errand_start(errand, error);
    frame_free(&errand.request);
    return NULL;
}

static struct process *launched_start_here(struct launched *launched, struct loop *loop,
                                           struct error *error)
{
    struct process_options options = launched->options;
    options.on_output = launched_on_output;
    options.on_drained = options.on_drained ? launched_on_drained : NULL;
    options.on_exit = launched_on_exit;
    options.context = launched;
    return process_start(loop, &options, error);
}

struct launched *launched_start(struct loop *loop, const struct placement *placement,
                                const struct process_options *options, struct error *error)
{
    struct launched *launched = NEW(struct launched);
    launched->options = *options;
    if (placement->launcher)
        launched->errand = launched_start_there(launched, placement, error);
    else
        launched->process = launched_start_here(launched, loop, error);
    if (launched->errand || launched->process)
        return launched;
    free(launched);
    return NULL;
}

bool launched_write(struct launched *launched, const void *bytes, size_t size)
{
    if (launched->process)
        return process_write(launched->process, STDIN_FILENO, bytes, size);
    struct frame frame = { .type = FRAME_INPUT };
    frame_add(&frame, bytes, size);
    errand_send(launched->errand, &frame);
    return true;
}

void launched_close_input(struct launched *launched)
{
    launched->is_input_closed = true;
    if (launched->process)
        process_close_input(launched->process, STDIN_FILENO);
    else
        errand_send(launched->errand, &(struct frame){ .type = FRAME_CLOSE });
}

void launched_read_stderr(struct launched *launched)
{
    if (launched->process)
        process_read_now(launched->process, STDERR_FILENO);
}

void launched_cancel(struct launched *launched)
{
    if (launched->process)
        process_cancel(launched->process);
    else if (!launched->is_over)
        errand_cancel(launched->errand);
}

bool launched_is_stale(const struct launched *launched)
{
    return launched->errand && errand_is_stale(launched->errand);
}
