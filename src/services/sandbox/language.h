/* The languages that run here, and what the keeper is asked for one stage of a job. */
#pragma once

#include "backend.h"

#define INSIDE_PATH "/usr/bin:/usr/local/bin"

struct language {
    const char *const *names;
    const char *program, *package; /* What must be installed, and its Debian package. */
    const char *source_path;
    const char *compile, *run; /* Words parted by spaces. compile may be NULL. */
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

/* Appends the whole request. program is the source, or what the compile stage made of it. */
void stage_write_request(struct buffer *out, const struct stage *stage,
                         const struct sandbox_job *job, const char *program, size_t size);
