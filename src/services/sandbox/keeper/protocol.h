/* What weir and the keeper say to each other. The keeper is a small program, built into weir, that
 * is the first process inside bubblewrap and runs one stage at a time there. */
#pragma once

#include <stdint.h>

/* The keeper's argument when its bubblewrap serves one stage, and needs no namespaces within. */
#define KEEPER_SINGLE_USE "once"
#define CODE_FOLDER "/code"
/* What a compiler leaves in the working folder. */
#define BINARY_NAME "main"
#define INSIDE_ID 65534
/* Of /tmp, and of any file. */
#define SCRATCH_BYTES 67108864

/* Descriptor 0 brings requests; 1 and 2 carry the stage's output, and the keeper's complaints. */
enum {
    FD_KEEPER = 3,  /* In: the keeper itself, for bubblewrap. */
    FD_REPORTS = 4, /* Out: whole struct keeper_report. */
    FD_BINARY = 5,  /* Out: what the compiler made. */
};

/* The words, the program and its input follow. */
struct keeper_request {
    int64_t words_size; /* The program's path, then the command; each ends in a NUL. */
    int64_t program_size, input_size;
    int64_t cpu_seconds, memory_bytes, processes;
    int32_t caps_data_only; /* Rather than all addresses. */
    int32_t compiles;
};

enum keeper_news {
    KEEPER_STARTED, /* The confinement and the limits stand. */
    KEEPER_NO_EXEC, /* But the command could not be started; code is the errno. */
    KEEPER_ENDED,   /* Nothing of the stage runs, and all its output has been sent. */
};

struct keeper_report {
    int32_t news;
    int32_t code; /* 128 + signal if a signal ended it. */
    int64_t cpu_ms, peak_bytes;
};
