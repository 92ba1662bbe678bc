/* Runs untrusted code: on a Piston server if the job names one, else under bubblewrap, here
 * or on the cluster, and never unconfined. Jobs queue for their place; a server's share adapts to
 * how it copes. */
#pragma once

#include "weir/base/json.h"
#include "weir/services/launcher.h"

struct sandbox;
struct sandbox_run;

enum {
    SANDBOX_EXIT_NONE = -1,  /* Killed, or never run. */
    SANDBOX_EXIT_BLANK = -2, /* There was no code. */
    PISTON_MOST_IN_FLIGHT = 2048,
};

/* The ten keys of a result, in order and NULL-ended. */
extern const char *const sandbox_result_keys[];

struct sandbox_limits {
    int64_t wall_ms, cpu_ms;
    int64_t memory_bytes; /* 0: the sandbox's own. */
};

struct sandbox_outcome {
    struct json *result; /* The ten keys. The callback takes it over. */
    bool could_not_run;  /* The sandbox failed, not the program. */
};

/* Borrowed until the run is over. */
struct sandbox_job {
    const char *url; /* NULL: here. */
    const char *language, *version, *code;
    const char *input;
    size_t input_size;
    const struct json *args; /* A list of text, or NULL. */
    struct sandbox_limits compile, run;
    struct placement placement;
    const struct json *config; /* For the cluster: what sandbox_job_of_config made this of. */
    /* These four are for bubblewrap. */
    int64_t output_bytes, processes;
    int most_at_once;
    struct watchdog *watchdog;

    /* Optional: what the program writes to descriptor 1 or 2, as soon as it is known. */
    void (*on_output)(void *context, int stream, const char *bytes, size_t size);
    /* Exactly once, and never within sandbox_submit. */
    void (*on_done)(void *context, struct sandbox_outcome outcome);
    void *context;
};

/* Where, in what language and under which limits, from a code-sandbox node's typed config. */
struct sandbox_job sandbox_job_of_config(struct arena *arena, const struct json *config);
bool sandbox_check_address(const struct sandbox_job *job, struct error *error);

struct sandbox *sandbox_new(struct loop *loop);
/* Every run must be over or cancelled. */
void sandbox_free(struct sandbox *sandbox);

struct sandbox_run *sandbox_submit(struct sandbox *sandbox, const struct sandbox_job *job);
/* Ends the run at once, without calling back. */
void sandbox_cancel(struct sandbox_run *run);

/* Blocks briefly to learn whether the job's language and version can run; if not, error says how to
 * get there. A server that does not answer gives ERROR_WARNING. */
bool sandbox_check(const struct sandbox_job *job, struct error *error);
