/* weir on a node: does the errands that come on stdin, one at a time, until stdin ends. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "config.h"
#include "weir/base/map.h"
#include "weir/os/files.h"
#include "weir/os/host.h"
#include "weir/os/watchdog.h"
#include "weir/services/sandbox.h"
#include "wire.h"

enum {
    CHUNK_SIZE = 65536,
    /* Slurm's sockets hold a second small packet back, so output waits briefly for the exit. */
    OUTPUT_DELAY_MS = 50,
    /* When Slurm ends a job it may reach the step first. That must read as a lost job. */
    KILLED_DELAY_MS = 500,
};

struct delegate {
    struct loop *loop;
    struct watchdog *watchdog;
    struct sandbox *sandbox;
    struct wire wire;
    struct loop_timer *flush_timer;
    bool is_over;

    struct arena arena; /* Of the errand, as is the rest. */
    struct process *process;
    struct sandbox_run *run;
    VECTOR(int) memory_fds;
    bool is_dialogue;
};

static void delegate_flush(void *context)
{
    struct delegate *delegate = context;
    struct buffer *unsent = &delegate->wire.unsent;
    delegate->flush_timer = NULL;
    delegate->is_over |= !fd_write_all(STDOUT_FILENO, buffer_text(unsent), unsent->size);
    buffer_truncate(unsent, 0);
}

static void delegate_send(struct delegate *delegate, struct frame *frame, int64_t delay_ms)
{
    wire_send(&delegate->wire, frame);
    if (!delay_ms || delegate->wire.unsent.size >= CHUNK_SIZE) {
        loop_timer_cancel(delegate->flush_timer);
        delegate_flush(delegate);
    } else if (!delegate->flush_timer) {
        delegate->flush_timer = loop_after(delegate->loop, delay_ms, delegate_flush, delegate);
    }
}

static void delegate_clear_errand(struct delegate *delegate)
{
    VECTOR_EACH (fd, &delegate->memory_fds)
        close(*fd);
    VECTOR_FREE(&delegate->memory_fds);
    arena_clear(&delegate->arena);
    delegate->process = NULL;
    delegate->run = NULL;
    delegate->is_dialogue = false;
}

static void delegate_end_errand(struct delegate *delegate, struct frame *frame, int64_t exit_code)
{
    bool was_killed = exit_code == 128 + SIGTERM || exit_code == 128 + SIGKILL;
    loop_timer_cancel(delegate->flush_timer);
    delegate->flush_timer = NULL;
    delegate_send(delegate, frame, was_killed ? KILLED_DELAY_MS : 0);
    delegate_clear_errand(delegate);
}

static void delegate_fail_errand(struct delegate *delegate, const char *reason)
{
    struct frame frame = { .type = FRAME_FAULT };
    frame_add_text(&frame, reason);
    delegate_end_errand(delegate, &frame, 0);
}

static const char *slurm_variable(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "?";
}

static void errand_on_output(void *context, int stream, const char *bytes, size_t size)
{
    struct delegate *delegate = context;
    bool is_reply = delegate->is_dialogue && stream == STDOUT_FILENO;
    if (is_reply)
        process_read_now(delegate->process, STDERR_FILENO);
    struct frame frame = { .type = FRAME_OUTPUT };
    frame_add_number(&frame, stream);
    frame_add(&frame, bytes, size);
    delegate_send(delegate, &frame, is_reply ? 0 : OUTPUT_DELAY_MS);
}

static void errand_on_drained(void *delegate, int stream UNUSED)
{
    delegate_send(delegate, &(struct frame){ .type = FRAME_DRAINED }, 0);
}

static void errand_on_exit(void *delegate, const struct process_exit *exit)
{
    struct frame frame = { .type = FRAME_EXIT };
    frame_add_number(&frame, exit->code);
    frame_add_number(&frame, exit->signal);
    frame_add_number(&frame, exit->timed_out);
    frame_add_number(&frame, exit->was_cancelled);
    delegate_end_errand(delegate, &frame, exit->timed_out || exit->was_cancelled ? 0 : exit->code);
}

/* A process as its request describes it. */
struct command {
    struct text_list argv, env;
    struct map changed_names, paths; /* paths: from the executor's to ours. */
};

static void command_add_file(struct command *command, struct delegate *delegate, const char *bytes,
                             size_t size, struct error *error)
{
    size_t start = MIN_OF(strlen(bytes) + 1, size);
    char *path;
    int fd = host_memory_file(bytes + start, size - start, &path, error);
    if (fd < 0)
        return;
    VECTOR_PUSH(&delegate->memory_fds, fd);
    map_put(&command->paths, bytes, arena_adopt(&delegate->arena, path, free));
}

static const char *command_translate(const struct command *command, const char *text)
{
    const char *path = map_get(&command->paths, text);
    return path ? path : text;
}

static void command_add_variable(struct command *command, const char *line)
{
    size_t size = strcspn(line, "=");
    char *name = text_copy_bytes(line, size);
    if (!map_put(&command->changed_names, name, command) && line[size])
        text_list_give(&command->env,
                       text_format("%s=%s", name, command_translate(command, line + size + 1)));
    free(name);
}

static void command_read(struct command *command, struct delegate *delegate,
                         const struct frame *frame, struct error *error)
{
    for (size_t i = WORD_FIRST_PART; i < frame->words.count; i++) {
        const char *word = frame_text(frame, i);
        if (*word == PART_FILE)
            command_add_file(command, delegate, word + 1, frame_word(frame, i)->size - 1, error);
        else if (*word == PART_ARGUMENT)
            text_list_add(&command->argv, command_translate(command, word + 1));
        else if (*word == PART_VARIABLE)
            command_add_variable(command, word + 1);
    }
    for (char **line = environ; *line; line++)
        command_add_variable(command, *line);
    if (!command->argv.count)
        error_set(error, ERROR_INVALID, "there is no program to start");
}

static void delegate_start_process(struct delegate *delegate, const struct frame *frame)
{
    struct command command = { 0 };
    struct error error = { 0 };
    command_read(&command, delegate, frame, &error);
    delegate->is_dialogue = frame_number(frame, WORD_IS_DIALOGUE);
    struct process_stream input = { .type = frame_number(frame, WORD_HAS_INPUT) ? PROCESS_INPUT
                                                                                : PROCESS_UNUSED,
                                    .bytes = frame_text(frame, WORD_FIRST_INPUT),
                                    .size = frame_word(frame, WORD_FIRST_INPUT)->size };
    struct process_options options = {
        .argv = (const char *const *)command.argv.items,
        .env = (const char *const *)command.env.items,
        .folder = frame_text(frame, WORD_FOLDER),
        .streams = { input, { .type = PROCESS_OUTPUT }, { .type = PROCESS_OUTPUT } },
        .timeout_ms = frame_number(frame, WORD_TIMEOUT_MS),
        .watchdog = delegate->watchdog,
        .on_output = errand_on_output,
        .on_drained = delegate->is_dialogue ? NULL : errand_on_drained,
        .on_exit = errand_on_exit,
        .context = delegate,
    };
    if (error.code || !(delegate->process = process_start(delegate->loop, &options, &error)))
        delegate_fail_errand(delegate,
                             arena_format(&delegate->arena, "on %s: %s",
                                          slurm_variable("SLURMD_NODENAME"), error.message));
    error_clear(&error);
    text_list_free(&command.argv);
    text_list_free(&command.env);
    map_free(&command.changed_names, NULL);
    map_free(&command.paths, NULL);
}

static void errand_on_outcome(void *delegate, struct sandbox_outcome outcome)
{
    struct frame frame = { .type = FRAME_RESULT };
    json_write(frame_add_text(&frame, ""), outcome.result, JSON_COMPACT);
    frame_add_number(&frame, outcome.could_not_run);
    delegate_end_errand(delegate, &frame, json_integer(json_get(outcome.result, "exit_code"), 0));
    json_free(outcome.result);
}

static void delegate_start_sandbox(struct delegate *delegate, const struct frame *frame)
{
    const struct buffer *config = frame_word(frame, WORD_CONFIG);
    const struct buffer *input = frame_word(frame, WORD_STDIN);
    struct arena *arena = &delegate->arena;
    struct sandbox_job job = sandbox_job_of_config(
        arena, json_in_arena(arena, json_parse_stored(buffer_text(config), config->size, NULL)));
    job.code = arena_text(arena, frame_text(frame, WORD_CODE));
    job.input = arena_adopt(arena, text_copy_bytes(buffer_text(input), input->size), free);
    job.input_size = input->size;
    job.watchdog = delegate->watchdog;
    job.on_output = frame_number(frame, WORD_STREAMS_OUTPUT) ? errand_on_output : NULL;
    job.on_done = errand_on_outcome;
    job.context = delegate;
    if (!delegate->sandbox)
        delegate->sandbox = sandbox_new(delegate->loop);
    delegate->run = sandbox_submit(delegate->sandbox, &job);
}

static void delegate_cancel_errand(struct delegate *delegate)
{
    if (delegate->process) {
        process_cancel(delegate->process);
    } else if (delegate->run) {
        sandbox_cancel(delegate->run);
        delegate_fail_errand(delegate, "cancelled");
    }
}

/* Input, or a cancel, may cross the end of its errand on the way. */
static void delegate_take_frame(struct delegate *delegate, const struct frame *frame)
{
    if (frame->type == FRAME_PROCESS)
        delegate_start_process(delegate, frame);
    else if (frame->type == FRAME_SANDBOX)
        delegate_start_sandbox(delegate, frame);
    else if (frame->type == FRAME_CANCEL)
        delegate_cancel_errand(delegate);
    else if (frame->type == FRAME_INPUT && delegate->process)
        process_write(delegate->process, STDIN_FILENO, frame_text(frame, 0),
                      frame_word(frame, 0)->size);
    else if (frame->type == FRAME_CLOSE && delegate->process)
        process_close_input(delegate->process, STDIN_FILENO);
}

static void delegate_read(void *context, unsigned events UNUSED)
{
    struct delegate *delegate = context;
    char bytes[CHUNK_SIZE];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    delegate->is_over |= size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR);
    wire_receive(&delegate->wire, bytes, size > 0 ? (size_t)size : 0);
    for (struct frame frame; wire_next(&delegate->wire, &frame); frame_free(&frame))
        delegate_take_frame(delegate, &frame);
}

static void delegate_beat(void *context)
{
    struct delegate *delegate = context;
    delegate_send(delegate, &(struct frame){ .type = FRAME_BEAT }, OUTPUT_DELAY_MS);
    loop_after(delegate->loop, BEAT_MS, delegate_beat, delegate);
}

static void delegate_serve(struct delegate *delegate)
{
    struct frame hello = { .type = FRAME_HELLO };
    frame_add_text(&hello, PACKAGE_VERSION);
    frame_add_text(&hello, slurm_variable("SLURM_JOB_ID"));
    frame_add_text(&hello, slurm_variable("SLURMD_NODENAME"));
    delegate_send(delegate, &hello, 0);
    loop_after(delegate->loop, BEAT_MS, delegate_beat, delegate);
    struct loop_watch *watch =
        loop_watch(delegate->loop, STDIN_FILENO, LOOP_READ, delegate_read, delegate);
    while (!delegate->is_over)
        loop_turn(delegate->loop, -1);
    loop_unwatch(watch);
    delegate_cancel_errand(delegate);
    while (delegate->process)
        loop_turn(delegate->loop, -1);
}

int delegate_main(void)
{
    struct delegate delegate = { .loop = loop_new() };
    struct error error = { 0 };
    signal(SIGPIPE, SIG_IGN);
    delegate.watchdog = watchdog_start(delegate.loop, "delegate", &error);
    if (delegate.watchdog)
        delegate_serve(&delegate);
    else
        fprintf(stderr, "weir: %s\n", error.message);
    if (delegate.sandbox)
        sandbox_free(delegate.sandbox);
    watchdog_stop(delegate.watchdog);
    wire_free(&delegate.wire);
    loop_free(delegate.loop);
    error_clear(&error);
    return !delegate.is_over;
}
