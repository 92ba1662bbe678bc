#include "weir/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process_tree.h"
#include "spawn.h"
#include "watchdog_members.h"
#include "weir/os/clock.h"
#include "weir/os/signals.h"
#include "weir/os/wait_status.h"

#define CHUNK_SIZE (256 * 1024)
#define USUAL_PIPE_SIZE 65536
#define FLOOD_PIPE_SIZE (1024 * 1024)
#define FLOOD_REST_US 400
/* How long a background child may keep the pipes open after the exit. */
#define DRAIN_MS 100
#define POLL_MS 10

struct pipe_end {
    struct process *process;
    int stream, fd; /* fd is -1 when closed or unused. */
    struct loop_watch *watch;
    struct buffer queue;
    size_t queue_offset;
    uint64_t read_size;
    struct loop_timer *rest; /* While a flood gathers. */
    bool is_input, closes_when_empty, is_enlarged;
};

struct process {
    struct loop *loop;
    struct process_options options; /* Only its values and callbacks stay valid. */
    pid_t pid;
    int pidfd; /* -1 once the child is reaped. */
    struct loop_watch *exit_watch;
    struct loop_timer *timer; /* The timeout, then the next look at the tree, or the drain's end. */
    struct pipe_end ends[PROCESS_STREAM_COUNT];
    struct process_tree tree;
    char *tag;
    struct process_exit exit;
    int64_t kill_at_ms;
    bool is_ending, is_in_callback, is_finished, is_destroyed;
};

static void end_close(struct pipe_end *end)
{
    loop_unwatch(end->watch);
    loop_timer_cancel(end->rest);
    if (end->fd >= 0)
        close(end->fd);
    buffer_free(&end->queue);
    end->watch = NULL;
    end->rest = NULL;
    end->fd = -1;
    end->queue_offset = 0;
}

static void process_reap(struct process *process)
{
    int status = 0;
    struct rusage used = { 0 };
    while (wait4(process->pid, &status, 0, &used) < 0 && errno == EINTR)
        continue;
    process->exit.cpu_ms = usage_cpu_ms(&used);
    process->exit.peak_bytes = usage_peak_bytes(&used);
    process->exit.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    process->exit.code = wait_status_code(status);
    loop_unwatch(process->exit_watch);
    close(process->pidfd);
    process->pidfd = -1;
    if (process->options.watchdog)
        watchdog_release(process->options.watchdog, process->pid);
}

static void process_free(struct process *process)
{
    loop_timer_cancel(process->timer);
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++)
        end_close(&process->ends[i]);
    process_tree_free(&process->tree);
    free(process->tag);
    free(process);
}

/* Call after a callback. False if that destroyed the process, which is then gone. */
static bool process_survived_callback(struct process *process)
{
    process->is_in_callback = false;
    if (!process->is_destroyed)
        return true;
    process_free(process);
    return false;
}

/* Passes on what the pipe holds, up to its size. False if the process is gone. */
static bool end_read(struct pipe_end *end)
{
    struct process *process = end->process;
    char bytes[CHUNK_SIZE];
    for (int round = 0; round < FLOOD_PIPE_SIZE / CHUNK_SIZE; round++) {
        ssize_t size = read(end->fd, bytes, sizeof bytes);
        if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
            end_close(end);
        if (size <= 0)
            break;
        if (size >= USUAL_PIPE_SIZE && !end->is_enlarged)
            end->is_enlarged = fcntl(end->fd, F_SETPIPE_SZ, FLOOD_PIPE_SIZE) >= 0;
        end->read_size += (size_t)size;
        process->is_in_callback = true;
        process->options.on_output(process->options.context, end->stream, bytes, (size_t)size);
        if (!process_survived_callback(process))
            return false;
        if (size < CHUNK_SIZE)
            break;
    }
    return true;
}

static bool end_is_open_output(const struct pipe_end *end)
{
    return end->fd >= 0 && !end->is_input;
}

void process_read_now(struct process *process, int stream)
{
    bool was_in_callback = process->is_in_callback;
    if (end_is_open_output(&process->ends[stream]) && end_read(&process->ends[stream]))
        process->is_in_callback = was_in_callback;
}

static void process_finish(struct process *process)
{
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++) {
        struct pipe_end *end = &process->ends[i];
        if (end_is_open_output(end) && !end_read(end))
            return;
        if (end_is_open_output(end) && process->options.watchdog) {
            watchdog_drain(process->options.watchdog, end->fd);
            end->fd = -1;
        }
        end_close(end);
    }
    process->is_finished = true;
    process->options.on_exit(process->options.context, &process->exit);
    process_free(process);
}

static void process_set_timer(struct process *process, int64_t delay_ms, void (*fire)(void *))
{
    loop_timer_cancel(process->timer);
    process->timer = loop_after(process->loop, delay_ms, fire, process);
}

static void process_end_drain(void *context)
{
    struct process *process = context;
    process->timer = NULL;
    process_finish(process);
}

static void process_look_at_tree(void *context)
{
    struct process *process = context;
    process->timer = NULL;
    int signal_number = clock_steady_ms() < process->kill_at_ms ? 0 : SIGKILL;
    if (process_tree_signal(&process->tree, signal_number) || process->pidfd >= 0)
        process_set_timer(process, POLL_MS, process_look_at_tree);
    else
        process_finish(process);
}

static void process_settle(struct process *process)
{
    if (process->pidfd >= 0 || process->is_ending)
        return;
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++) {
        if (end_is_open_output(&process->ends[i])) {
            if (!process->timer)
                process_set_timer(process, DRAIN_MS, process_end_drain);
            return;
        }
    }
    process_finish(process);
}

static void process_on_exit(void *context, unsigned events UNUSED)
{
    struct process *process = context;
    process_reap(process);
    if (process->is_ending)
        return;
    loop_timer_cancel(process->timer);
    process->timer = NULL;
    process_settle(process);
}

static void end_on_rested(void *context)
{
    struct pipe_end *end = context;
    end->rest = NULL;
    loop_watch_change(end->watch, LOOP_READ);
}

/* Woken for every write, we would slow the writer and store its output in small pieces. */
static void end_let_flood_gather(struct pipe_end *end)
{
    struct process *process = end->process;
    if (!process->options.gathers_floods || end->stream != STDOUT_FILENO || !end->is_enlarged ||
        end->fd < 0)
        return;
    loop_watch_change(end->watch, 0);
    end->rest = loop_after_us(process->loop, FLOOD_REST_US, end_on_rested, end);
}

static void end_on_readable(void *context, unsigned events UNUSED)
{
    struct pipe_end *end = context, *output = &end->process->ends[STDOUT_FILENO];
    uint64_t earlier_size = end->read_size;
    /* What has gathered on stdout was written first. */
    if ((output->rest && !end_read(output)) || !end_read(end))
        return;
    if (end->read_size - earlier_size < FLOOD_PIPE_SIZE * 3 / 4)
        end_let_flood_gather(end);
    process_settle(end->process);
}

static void end_on_writable(void *context, unsigned events UNUSED)
{
    struct pipe_end *end = context;
    struct process *process = end->process;
    if (end->queue_offset < end->queue.size) {
        ssize_t size = write(end->fd, end->queue.bytes + end->queue_offset,
                             end->queue.size - end->queue_offset);
        if (size >= 0)
            end->queue_offset += (size_t)size;
        else if (errno != EAGAIN && errno != EINTR)
            end_close(end);
        if (end->queue_offset < end->queue.size)
            return;
    }
    buffer_free(&end->queue);
    end->queue_offset = 0;
    if (end->closes_when_empty)
        end_close(end);
    if (end->watch)
        loop_watch_change(end->watch, 0);
    if (process->options.on_drained && !end->closes_when_empty) {
        process->is_in_callback = true;
        process->options.on_drained(process->options.context, end->stream);
        process_survived_callback(process);
    }
}

bool process_write(struct process *process, int stream, const void *bytes, size_t size)
{
    struct pipe_end *end = &process->ends[stream];
    if (end->fd < 0)
        return false;
    ssize_t written = end->queue.size ? 0 : write(end->fd, bytes, size);
    size_t taken = written > 0 ? (size_t)written : 0;
    if (taken < size)
        buffer_add(&end->queue, (const char *)bytes + taken, size - taken);
    if (end->queue.size || process->options.on_drained)
        loop_watch_change(end->watch, LOOP_WRITE);
    return true;
}

void process_close_input(struct process *process, int stream)
{
    struct pipe_end *end = &process->ends[stream];
    end->closes_when_empty = true;
    if (!end->queue.size)
        end_close(end);
}

static void process_begin_ending(struct process *process)
{
    int64_t grace_ms = process->options.grace_ms ? process->options.grace_ms : PROCESS_GRACE_MS;
    process->is_ending = true;
    process->kill_at_ms = clock_steady_ms() + grace_ms;
    process_tree_signal(&process->tree, grace_ms > 0 ? SIGTERM : SIGKILL);
    process_set_timer(process, POLL_MS, process_look_at_tree);
}

static void process_time_out(void *context)
{
    struct process *process = context;
    process->timer = NULL;
    process->exit.timed_out = true;
    process_begin_ending(process);
}

void process_cancel(struct process *process)
{
    if (process->is_ending || process->is_finished)
        return;
    process->exit.was_cancelled = true;
    process_begin_ending(process);
}

void process_destroy(struct process *process)
{
    if (!process || process->is_finished)
        return;
    process_tree_end(&process->tree, 0);
    if (process->pidfd >= 0)
        process_reap(process);
    process->is_destroyed = true;
    if (!process->is_in_callback)
        process_free(process);
}

pid_t process_pid(const struct process *process)
{
    return process->pid;
}

/* Sets *child_fd to what the child gets for this stream. */
static bool end_open(struct pipe_end *end, struct process_stream stream, int *child_fd,
                     struct error *error)
{
    *child_fd = stream.type == PROCESS_FD ? stream.fd : -1;
    if (stream.type != PROCESS_INPUT && stream.type != PROCESS_OUTPUT)
        return true;
    int fds[2];
    if (pipe2(fds, O_CLOEXEC) < 0)
        return error_from_errno(error, "cannot make a pipe");
    end->is_input = stream.type == PROCESS_INPUT;
    end->fd = fds[end->is_input];
    *child_fd = fds[!end->is_input];
    fcntl(end->fd, F_SETFL, O_NONBLOCK);
    struct loop *loop = end->process->loop;
    end->watch = end->is_input ? loop_watch(loop, end->fd, 0, end_on_writable, end)
                               : loop_watch(loop, end->fd, LOOP_READ, end_on_readable, end);
    if (stream.size)
        process_write(end->process, end->stream, stream.bytes, stream.size);
    return true;
}

static bool process_spawn(struct process *process, struct error *error)
{
    int child_fds[PROCESS_STREAM_COUNT];
    bool ok = true;
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++) {
        process->ends[i] = (struct pipe_end){ .process = process, .stream = i, .fd = -1 };
        ok &= end_open(&process->ends[i], process->options.streams[i], &child_fds[i], error);
    }
    process->pid = ok ? spawn_child(&process->options, child_fds, process->tag, error) : -1;
    for (int i = 0; i < PROCESS_STREAM_COUNT; i++)
        if (process->ends[i].fd >= 0)
            close(child_fds[i]);
    if (process->pid < 0)
        return false;
    process->pidfd = pidfd_open(process->pid, 0);
    if (process->pidfd >= 0)
        return true;
    error_from_errno(error, "cannot watch %s", process->options.argv[0]);
    kill(-process->pid, SIGKILL);
    waitpid(process->pid, NULL, 0);
    return false;
}

struct process *process_start(struct loop *loop, const struct process_options *options,
                              struct error *error)
{
    struct process *process = NEW(struct process);
    process->loop = loop;
    process->options = *options;
    /* A proxy would hand its tag on, to processes that are not ours to end. */
    bool is_tagged = options->watchdog && !options->is_proxy;
    process->tag = is_tagged ? watchdog_new_tag(options->watchdog) : NULL;
    if (!process_spawn(process, error)) {
        process_free(process);
        return NULL;
    }
    if (options->watchdog)
        watchdog_enlist(options->watchdog, process->pid, options->is_proxy);
    process->tree.tag_prefix = process->tag;
    VECTOR_PUSH(&process->tree.sessions, process->pid);
    process->exit_watch = loop_watch(loop, process->pidfd, LOOP_READ, process_on_exit, process);
    if (options->timeout_ms > 0)
        process_set_timer(process, options->timeout_ms, process_time_out);
    return process;
}

struct blocking_run {
    struct buffer *out, *err;
    struct process_exit *exit;
    bool is_over;
};

static void blocking_run_collect(void *context, int stream, const char *bytes, size_t size)
{
    struct blocking_run *run = context;
    buffer_add(stream == STDOUT_FILENO ? run->out : run->err, bytes, size);
}

static void blocking_run_end(void *context, const struct process_exit *exit)
{
    struct blocking_run *run = context;
    *run->exit = *exit;
    run->is_over = true;
}

bool process_run(const struct process_options *options, const char *input, struct buffer *out,
                 struct buffer *err, struct process_exit *exit, struct error *error)
{
    struct blocking_run run = { .out = out, .err = err, .exit = exit };
    struct process_options own = *options;
    own.streams[STDIN_FILENO].type = input ? PROCESS_INPUT : PROCESS_UNUSED;
    own.streams[STDOUT_FILENO].type = own.streams[STDERR_FILENO].type = PROCESS_OUTPUT;
    own.on_output = blocking_run_collect;
    own.on_drained = NULL;
    own.on_exit = blocking_run_end;
    own.context = &run;

    struct sigaction earlier = sigpipe_ignore();
    struct loop *loop = loop_new();
    struct process *process = process_start(loop, &own, error);
    if (process && input) {
        process_write(process, STDIN_FILENO, input, strlen(input));
        process_close_input(process, STDIN_FILENO);
    }
    while (process && !run.is_over)
        loop_turn(loop, -1);
    loop_free(loop);
    sigpipe_restore(&earlier);
    return run.is_over;
}
