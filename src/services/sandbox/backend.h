/* What the places that run sandboxed code have in common. */
#pragma once

#include "cell.h"
#include "weir/base/map.h"
#include "weir/base/text.h"
#include "weir/services/http.h"
#include "weir/services/sandbox.h"

/* The jobs that are bound for one place. */
struct lane {
    int width, active;
    int good_replies; /* Since the width last changed. */
    struct sandbox_run *waiting;
    struct loop_timer *admission;
    struct sandbox *sandbox;
};

struct sandbox {
    struct loop *loop;
    struct http_client *http;
    struct cell_pool cells;
    struct map lanes; /* By address, or by the name of a place without one. */
};

struct sandbox_run {
    struct sandbox_job job;
    struct lane *lane;
    void *work; /* The backend's; NULL while the run waits. */
    struct sandbox_run *prev, *next;
};

struct sandbox_backend {
    /* Sets run->work, and ends at once or later with sandbox_finish. */
    void (*start)(struct sandbox_run *run);
    /* Ends whatever still runs, and frees run->work. */
    void (*release)(void *work);
    /* NULL for the cluster, whose nodes cannot be asked beforehand. */
    bool (*check)(const struct sandbox_job *job, struct error *error);
};

extern const struct sandbox_backend bubblewrap_backend, cluster_backend, piston_backend;

/* Releases and frees the run, then calls back. */
void sandbox_finish(struct sandbox_run *run, struct sandbox_outcome outcome);

/* A result whose texts are empty and whose other keys are null. */
struct json *result_new(int exit_code);
/* For a job that the sandbox could not run, after this many attempts. */
struct sandbox_outcome outcome_of_fault(const char *reason, int attempts);
/* Makes the message say that the result is the compiler's. */
void result_blame_compiler(struct json *result);

/* Whether version lies in an npm-style range such as "*", "3.x", "^3.10" or ">=18 <22". */
bool version_in_range(const char *version, const char *range);
