/* Gathers an output of any size: a small one in memory, a large one in a file of the run, with its
 * secrets cut out. */
#pragma once

#include "executor.h"

/* Start with { .executor = executor }. */
struct capture {
    struct executor *executor;
    struct buffer memory;
    struct mask_stream cut;
    struct buffer unwritten; /* Cut, and less than a block. */
    char *path;              /* NULL until it spills. */
    int fd;
    uint64_t file_size;
    struct error error; /* Once filled, the rest is dropped. */
};

void capture_add(struct capture *capture, const char *bytes, size_t size);
/* Ends the capture. Adds it to result's outputs, or makes result a failure. */
void capture_finish(struct capture *capture, struct task_result *result);
