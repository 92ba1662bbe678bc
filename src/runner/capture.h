/* Gathers an output of any size: a small one in memory, a large one in a file of the run, with its
 * secrets cut out. */
#pragma once

#include "executor.h"

/* Borrowed from the caller or the mask, until the next capture_add. */
struct written {
    const char *bytes;
    size_t size;
};

/* Start with { .executor = executor }. */
struct capture {
    struct executor *executor;
    struct buffer memory;
    struct mask_stream cut;
    char *path; /* NULL until it spills. */
    int fd;
    uint64_t file_size;
    struct error error; /* Once filled, the rest is dropped. */
};

/* Once it has a file, returns what this call appended to it. */
struct written capture_add(struct capture *capture, const char *bytes, size_t size);
/* Ends the capture. Adds it to result's outputs, or makes result a failure. */
void capture_finish(struct capture *capture, struct task_result *result);
