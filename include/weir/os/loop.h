/* A single-threaded event loop: descriptors, timers and signals. It sleeps without waking when
 * nothing is due. A callback may add or remove anything, its own watch included. */
#pragma once

#include "weir/base/memory.h"

struct loop;
struct loop_watch;
struct loop_timer;

enum loop_event { LOOP_READ = 1, LOOP_WRITE = 2 };

struct loop *loop_new(void);
/* Frees the remaining watches and timers, closes none of their descriptors, and restores the
 * signals. */
void loop_free(struct loop *loop);

/* Waits at most timeout_ms (-1: until something is due), then runs every callback that is due. */
void loop_turn(struct loop *loop, int timeout_ms);

/* Says that an event may come sooner than a sleeping core wakes, so the next wait starts awake. */
void loop_expect_reply(struct loop *loop);

/* Level-triggered. A hang-up or error is reported as each event that was asked for. Unwatch a
 * descriptor before closing it. */
struct loop_watch *loop_watch(struct loop *loop, int fd, unsigned events,
                              void (*ready)(void *context, unsigned events), void *context);
/* With no events the watch rests. */
void loop_watch_change(struct loop_watch *watch, unsigned events);
/* Takes NULL. */
void loop_unwatch(struct loop_watch *watch);

/* Fires once, never within this call; 0 means the next turn. The handle is gone once the callback
 * starts, so the callback should forget it first. */
struct loop_timer *loop_after(struct loop *loop, int64_t delay_ms, void (*fire)(void *context),
                              void *context);
/* The same, in microseconds. */
struct loop_timer *loop_after_us(struct loop *loop, int64_t delay_us, void (*fire)(void *context),
                                 void *context);
/* Takes NULL. */
void loop_timer_cancel(struct loop_timer *timer);

/* Calls caught in a later turn after the signal arrives; several arrivals may merge. One handler
 * for each signal, and one loop with handlers in a process. A NULL handler restores the signal. */
void loop_on_signal(struct loop *loop, int signal_number, void (*caught)(void *context),
                    void *context);
