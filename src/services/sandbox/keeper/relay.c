/* A stage gets pipes of its own, since what it could do to a shared one would reach the next. */
#include <limits.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"

static bool fd_pass(int from, int to)
{
    char bytes[65536];
    ssize_t size = read(from, bytes, sizeof bytes);
    if (size > 0)
        fd_write_whole(to, bytes, (size_t)size);
    return size > 0;
}

void fd_pass_rest(int from, int to)
{
    while (fd_pass(from, to))
        continue;
}

static void relay_close(struct relay *relay, int stream)
{
    close(relay->pipes[stream]);
    relay->pipes[stream] = -1;
}

/* A pipe that polls as writable takes PIPE_BUF bytes at once. */
static void relay_feed(struct relay *relay)
{
    char bytes[PIPE_BUF];
    size_t size = MIN_OF((size_t)relay->input_left, sizeof bytes);
    request_read(bytes, size);
    relay->input_left -= (int64_t)size;
    if (write(relay->pipes[STDIN_FILENO], bytes, size) < 0 || !relay->input_left)
        relay_close(relay, STDIN_FILENO);
}

/* Orphans come to us too, and count against the process limit until they are reaped. */
static bool children_reap(int child_signals, pid_t program, int *status)
{
    struct signalfd_siginfo signal;
    require(read(child_signals, &signal, sizeof signal), "read a signal");
    for (pid_t child; (child = waitpid(-1, status, WNOHANG | __WALL)) > 0;)
        if (child == program)
            return true;
    return false;
}

int relay_until_exit(struct relay *relay, pid_t program, int child_signals)
{
    for (int status;;) {
        struct pollfd polled[] = { { .fd = relay->pipes[STDIN_FILENO], .events = POLLOUT },
                                   { .fd = relay->pipes[STDOUT_FILENO], .events = POLLIN },
                                   { .fd = relay->pipes[STDERR_FILENO], .events = POLLIN },
                                   { .fd = child_signals, .events = POLLIN } };
        require(poll(polled, COUNT_OF(polled), -1), "poll");
        if (polled[STDIN_FILENO].revents)
            relay_feed(relay);
        for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
            if (polled[stream].revents && !fd_pass(relay->pipes[stream], stream))
                relay_close(relay, stream);
        if (polled[COUNT_OF(polled) - 1].revents && children_reap(child_signals, program, &status))
            return status;
    }
}

void relay_finish(struct relay *relay)
{
    for (int stream = STDOUT_FILENO; stream <= STDERR_FILENO; stream++)
        if (relay->pipes[stream] >= 0)
            fd_pass_rest(relay->pipes[stream], stream);
    request_copy(-1, relay->input_left);
}
