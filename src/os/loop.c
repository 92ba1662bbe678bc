#include "weir/os/loop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>

#include "weir/base/vector.h"
#include "weir/os/clock.h"

enum { SPIN_US = 80, MOST_SPINS_SKIPPED = 255 };

/* A removed watch or timer only loses its callback, and is freed before the next wait, so that
 * callbacks can remove anything while the lists are being walked. */
struct loop_watch {
    int fd;
    unsigned events;
    void (*ready)(void *context, unsigned events);
    void *context;
};

struct loop_timer {
    int64_t due_us;
    void (*fire)(void *context);
    void *context;
};

struct signal_handler {
    void (*caught)(void *context);
    void *context;
    struct sigaction earlier;
};

struct loop {
    VECTOR(struct loop_watch *) watches;
    VECTOR(struct loop_timer *) timers;
    VECTOR(struct pollfd) polled;
    bool expects_reply;
    int spins_to_skip, spin_backoff;
    int signal_pipe[2];
    struct signal_handler handlers[NSIG];
};

/* A signal handler has no context, so the pipe that it writes to has to be global. */
static volatile sig_atomic_t signal_fd = -1;

struct loop *loop_new(void)
{
    struct loop *loop = NEW(struct loop);
    loop->signal_pipe[0] = loop->signal_pipe[1] = -1;
    return loop;
}

void loop_free(struct loop *loop)
{
    if (!loop)
        return;
    if (loop->signal_pipe[0] >= 0) {
        for (int number = 1; number < NSIG; number++)
            loop_on_signal(loop, number, NULL, NULL);
        close(loop->signal_pipe[0]);
        close(loop->signal_pipe[1]);
    }
    VECTOR_EACH (watch, &loop->watches)
        free(*watch);
    VECTOR_EACH (timer, &loop->timers)
        free(*timer);
    VECTOR_FREE(&loop->watches);
    VECTOR_FREE(&loop->timers);
    VECTOR_FREE(&loop->polled);
    free(loop);
}

static void prepare_watches(struct loop *loop)
{
    loop->polled.count = 0;
    VECTOR_EACH (slot, &loop->watches) {
        struct loop_watch *watch = *slot;
        if (!watch->ready) {
            free(watch);
            continue;
        }
        struct pollfd polled = {
            .fd = watch->events ? watch->fd : -1,
            .events = (short)((watch->events & LOOP_READ ? POLLIN : 0) |
                              (watch->events & LOOP_WRITE ? POLLOUT : 0)),
        };
        loop->watches.items[loop->polled.count] = watch;
        VECTOR_PUSH(&loop->polled, polled);
    }
    loop->watches.count = loop->polled.count;
}

/* Returns the wait, shortened to the first timer; below 0, it has no end. */
static int64_t prepare_timers(struct loop *loop, int64_t timeout_us)
{
    size_t kept = 0;
    int64_t first_us = INT64_MAX;
    VECTOR_EACH (slot, &loop->timers) {
        if ((*slot)->fire) {
            first_us = MIN_OF(first_us, (*slot)->due_us);
            loop->timers.items[kept++] = *slot;
        } else {
            free(*slot);
        }
    }
    loop->timers.count = kept;
    if (!kept)
        return timeout_us;
    int64_t wait_us = first_us - clock_steady_us();
    return CLAMP(wait_us, 0, timeout_us < 0 ? INT64_MAX : timeout_us);
}

static void run_watches(struct loop *loop)
{
    for (size_t i = 0; i < loop->polled.count; i++) {
        struct loop_watch *watch = loop->watches.items[i];
        short seen = loop->polled.items[i].revents;
        unsigned events = (seen & ~POLLOUT ? LOOP_READ : 0) | (seen & ~POLLIN ? LOOP_WRITE : 0);
        if (watch->ready && (events & watch->events))
            watch->ready(watch->context, events & watch->events);
    }
}

static void run_timers(struct loop *loop, size_t count)
{
    int64_t now_us = count ? clock_steady_us() : 0;
    for (size_t i = 0; i < count; i++) {
        struct loop_timer timer = *loop->timers.items[i];
        if (timer.fire && timer.due_us <= now_us) {
            loop->timers.items[i]->fire = NULL;
            timer.fire(timer.context);
        }
    }
}

void loop_expect_reply(struct loop *loop)
{
    loop->expects_reply = true;
}

/* Looks without sleeping for a moment. Each time that this is in vain, it is tried less often. */
static int loop_spin(struct loop *loop)
{
    loop->expects_reply = false;
    if (loop->spins_to_skip > 0) {
        loop->spins_to_skip--;
        return 0;
    }
    int ready = 0;
    for (int64_t end_us = clock_steady_us() + SPIN_US; !ready && clock_steady_us() < end_us;)
        ready = poll(loop->polled.items, loop->polled.count, 0);
    loop->spin_backoff = ready ? 0 : MIN_OF(2 * loop->spin_backoff + 1, MOST_SPINS_SKIPPED);
    loop->spins_to_skip = loop->spin_backoff;
    return ready;
}

void loop_turn(struct loop *loop, int timeout_ms)
{
    prepare_watches(loop);
    int64_t wait_us = prepare_timers(loop, (int64_t)timeout_ms * 1000);
    struct timespec wait = { wait_us / 1000000, wait_us % 1000000 * 1000 };
    size_t timer_count = loop->timers.count;
    int ready = loop->expects_reply && wait_us ? loop_spin(loop) : 0;
    if (!ready)
        ready = ppoll(loop->polled.items, loop->polled.count, wait_us < 0 ? NULL : &wait, NULL);
    /* The signal that ended the wait is in its pipe by now. */
    if (ready < 0 && errno == EINTR)
        ready = poll(loop->polled.items, loop->polled.count, 0);
    if (ready > 0)
        run_watches(loop);
    run_timers(loop, timer_count);
}

struct loop_watch *loop_watch(struct loop *loop, int fd, unsigned events,
                              void (*ready)(void *context, unsigned events), void *context)
{
    struct loop_watch *watch = NEW(struct loop_watch);
    *watch = (struct loop_watch){ fd, events, ready, context };
    VECTOR_PUSH(&loop->watches, watch);
    return watch;
}

void loop_watch_change(struct loop_watch *watch, unsigned events)
{
    watch->events = events;
}

void loop_unwatch(struct loop_watch *watch)
{
    if (watch)
        watch->ready = NULL;
}

struct loop_timer *loop_after(struct loop *loop, int64_t delay_ms, void (*fire)(void *context),
                              void *context)
{
    const int64_t forever_ms = INT64_MAX / 2000;
    return loop_after_us(loop, CLAMP(delay_ms, 0, forever_ms) * 1000, fire, context);
}

struct loop_timer *loop_after_us(struct loop *loop, int64_t delay_us, void (*fire)(void *context),
                                 void *context)
{
    struct loop_timer *timer = NEW(struct loop_timer);
    *timer = (struct loop_timer){ clock_steady_us() + delay_us, fire, context };
    VECTOR_PUSH(&loop->timers, timer);
    return timer;
}

void loop_timer_cancel(struct loop_timer *timer)
{
    if (timer)
        timer->fire = NULL;
}

static void note_signal(int number)
{
    int saved_errno = errno;
    ssize_t written UNUSED = write(signal_fd, &(unsigned char){ (unsigned char)number }, 1);
    errno = saved_errno;
}

static void run_signals(void *context, unsigned events UNUSED)
{
    struct loop *loop = context;
    unsigned char numbers[256];
    ssize_t count = read(loop->signal_pipe[0], numbers, sizeof numbers);
    for (ssize_t i = 0; i < count; i++) {
        const struct signal_handler *handler = &loop->handlers[numbers[i]];
        if (handler->caught && (i == 0 || numbers[i] != numbers[i - 1]))
            handler->caught(handler->context);
    }
}

void loop_on_signal(struct loop *loop, int signal_number, void (*caught)(void *context),
                    void *context)
{
    struct signal_handler *handler = &loop->handlers[signal_number];
    if (caught && loop->signal_pipe[0] < 0) {
        if (pipe2(loop->signal_pipe, O_CLOEXEC | O_NONBLOCK) != 0)
            abort();
        signal_fd = loop->signal_pipe[1];
        loop_watch(loop, loop->signal_pipe[0], LOOP_READ, run_signals, loop);
    }
    struct sigaction action = { .sa_handler = note_signal, .sa_flags = SA_RESTART | SA_NOCLDSTOP };
    if (caught && !handler->caught)
        sigaction(signal_number, &action, &handler->earlier);
    else if (!caught && handler->caught)
        sigaction(signal_number, &handler->earlier, NULL);
    handler->caught = caught;
    handler->context = context;
}
