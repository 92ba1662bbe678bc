/* The parts of the keeper. It uses the C library alone, since it is copied for every stage. Any
 * failure ends it, and with it the whole sandbox. */
#pragma once

#include <sys/types.h>

#include "protocol.h"
#include "weir/base/memory.h"

/* The exit code when weir has no more requests. */
enum { EXIT_DISMISSED = 100 };

/* Returns result, or if that is negative, names what failed and exits. */
long require(long result, const char *what);
void request_read(void *bytes, size_t size);
void fd_write_whole(int fd, const void *bytes, size_t size);
/* Passes the next size bytes of the request to fd, or drops them if that is -1. */
void request_copy(int fd, int64_t size);

/* Like fork, but the child is the first process in a new namespace of every kind. */
pid_t namespaces_fork(void);
/* In that child: makes its own /proc, /tmp, code folder and loopback. */
void namespaces_furnish(void);
/* Makes the code folder read-only. */
void namespaces_seal_code(void);
/* Leaves the inherited session keyring, which no namespace replaces, for an empty one. */
void keyring_renew(void);
/* Gives up all privileges, and closes this process to its children. */
void privileges_drop(void);

/* Reads a request up to its input, stores the program, and returns the command. */
char **stage_receive(struct keeper_request *request);
/* Runs it and reports. The caller is the first process of its namespace. */
void stage_run(const struct keeper_request *request, char **command);

/* Our ends of a program's pipes; -1 once closed. */
struct relay {
    int pipes[3];
    int64_t input_left; /* Still unread in the request. */
};

/* Feeds and empties the pipes, and reaps every child, until program ends. Returns its status. */
int relay_until_exit(struct relay *relay, pid_t program, int child_signals);
/* Passes on what is left, once nothing can write more. */
void relay_finish(struct relay *relay);
/* Passes on all that can be read without waiting. */
void fd_pass_rest(int from, int to);
