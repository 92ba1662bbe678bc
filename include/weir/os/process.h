/* Child processes on the event loop. Each gets a session of its own, default signals and no
 * descriptor but those asked for. The caller ignores SIGPIPE. */
#pragma once

#include <sys/types.h>

#include "weir/base/buffer.h"
#include "weir/base/error.h"
#include "weir/os/loop.h"

struct process;
struct watchdog;

/* The child's descriptors 0 to 7 can be set. */
#define PROCESS_STREAM_COUNT 8

enum process_stream_type {
    PROCESS_UNUSED, /* /dev/null for 0, 1 and 2; closed above. */
    PROCESS_INPUT,  /* A pipe fed by process_write. */
    PROCESS_OUTPUT, /* A pipe that arrives through on_output. */
    PROCESS_FD,     /* A copy of fd, which stays the caller's. */
};

struct process_stream {
    enum process_stream_type type;
    int fd;
    /* The start of an input. What fits the pipe is there before the child is, so that weir's death
     * cannot make it read as empty. */
    const char *bytes;
    size_t size;
};

struct process_exit {
    int code;   /* 128 + signal if a signal ended it. */
    int signal; /* 0 if it exited. */
    bool timed_out, was_cancelled;
    int64_t cpu_ms, peak_bytes; /* With the descendants that were waited for. */
    const char *fault; /* From a launcher or a cell: why nothing is known of how it ended. */
};

/* Nothing here has to outlive process_start but context. Callbacks never run within a process_
 * call, and may make any such call. */
struct process_options {
    const char *const *argv; /* argv[0] is looked up on the PATH of env, or from folder. */
    const char *const *env;  /* NAME=VALUE lines; NULL: weir's own. */
    const char *folder;      /* NULL: weir's own. */
    struct process_stream streams[PROCESS_STREAM_COUNT]; /* By the child's descriptor. */
    int64_t timeout_ms;                                  /* 0: none. */
    int64_t grace_ms;          /* From TERM to KILL; 0 means 2 s, and below 0 KILL at once. */
    struct watchdog *watchdog; /* Ends the tree if weir dies; tasks pass task->watchdog. */
    /* It stands for work elsewhere, which it must withdraw: the watchdog sends it TERM first. */
    bool is_proxy;
    /* A flood on stdout is read in large pieces, each up to 0.4 ms late. Not for a dialogue. */
    bool gathers_floods;

    void (*on_output)(void *context, int stream, const char *bytes, size_t size);
    /* Optional: all that was written to stream has been taken, or the child closed it. */
    void (*on_drained)(void *context, int stream);
    /* Exactly once, after the last output. The process is freed when this returns. A background
     * child that holds a pipe delays it only briefly; after a cancel or a timeout it comes once
     * the whole tree is gone. */
    void (*on_exit)(void *context, const struct process_exit *exit);
    void *context;
};

/* NULL if it cannot start; a missing program gives ERROR_NOT_FOUND. */
struct process *process_start(struct loop *loop, const struct process_options *options,
                              struct error *error);
/* Says why name did not start, from the errno of its exec. */
void process_explain_failure(const char *name, int number, struct error *error);
pid_t process_pid(const struct process *process);

/* Queues a copy of what the pipe does not take at once. False, with the bytes lost, once the
 * child is known to have closed the stream. */
bool process_write(struct process *process, int stream, const void *bytes, size_t size);
/* Closes the stream once its queue is written. */
void process_close_input(struct process *process, int stream);

/* Hands on_output, within this call, what an output stream holds already. That callback must not
 * destroy the process. */
void process_read_now(struct process *process, int stream);

/* Ends the whole tree: TERM, then KILL after the grace period. on_exit follows. */
void process_cancel(struct process *process);
/* Kills the whole tree, waits for it and frees the process. No callback follows. Takes NULL. */
void process_destroy(struct process *process);

/* Blocks until the process is over, for use outside an event loop. Sets streams 0 to 2 and the
 * callbacks itself: input (or NULL) is fed, and the output is appended to out and err. */
bool process_run(const struct process_options *options, const char *input, struct buffer *out,
                 struct buffer *err, struct process_exit *exit, struct error *error);

/* Starts a program that outlives weir and is never waited for. Only argv, env, folder and
 * PROCESS_FD streams count. */
bool process_start_detached(const struct process_options *options, struct error *error);
