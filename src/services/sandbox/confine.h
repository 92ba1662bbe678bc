/* The languages that run here, and the bubblewrap command that confines one stage of a job. */
#pragma once

#include "backend.h"
#include "weir/os/process.h"

/* The stage's descriptors beyond the usual three. */
enum {
    FD_PROGRAM = 3, /* In: the source, or the compiled program. */
    FD_STARTED = 4, /* Out: a byte once the confinement stands. */
    FD_BINARY = 5,  /* Out: what the compiler made. */
};

struct language {
    const char *const *names;
    const char *program, *package; /* What must be installed, and its Debian package. */
    const char *file_name;
    const char *compile, *run; /* Shell words; the source is "$0". compile may be NULL. */
    const char *print_version; /* A program in the language. */
    bool reserves_addresses;   /* Far more than it uses, so only its data can be capped. */
};

/* NULL, with error filled, if it is unknown or not installed. */
const struct language *language_find(const char *name, struct error *error);

struct stage {
    const struct language *language;
    bool compiles;
    struct sandbox_limits limits; /* With the memory filled in. */
};

struct stage stage_of(const struct sandbox_job *job, const struct language *language,
                      bool compiles);

/* Starts it. options gives the callbacks; the rest is filled in here. */
struct process *stage_spawn(const struct stage *stage, const struct sandbox_run *run,
                            struct process_options options, struct error *error);
