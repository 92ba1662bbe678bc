/* A run's log as lines, read from any place in either direction, in time and memory that do not
 * depend on its size. Lines are ordered by where they start, so a half-written line keeps its place
 * and grows. A line of more than some 16 KB reads as several. */
#pragma once

#include "weir/base/ansi.h"
#include "weir/model/task.h"

/* Between lines. It stays valid as the log grows; a zeroed one is the start. */
struct log_place {
    uint64_t frame;
    uint32_t byte;
    uint64_t distance; /* About how many bytes of the log lie before the frame. */
};

/* A zeroed line is ready for use, and can be used for many reads. */
struct log_line {
    struct log_place place; /* log_read_next from here gives this line. */
    int64_t time_ms;
    struct task_id task;
    enum log_stream stream;
    bool is_complete;         /* It ended in a newline. */
    bool may_grow;            /* Not yet, and the rest may still be written. */
    struct ansi_line content; /* Filtered, with secrets as ***. */
};

enum log_read {
    LOG_LINE,
    LOG_END,
    LOG_BUSY, /* Much was passed over without a result. The place has moved; call again. */
};

struct run_log;

struct run_log *run_log_open(const char *run_id);
void run_log_close(struct run_log *log);
/* From now on reads give only the lines of tasks that accept takes; NULL takes all. */
void run_log_filter(struct run_log *log, bool (*accept)(void *context, struct task_id task),
                    void *context);
/* Takes in what was written since, and returns the end. Its distance is the log's size. */
struct log_place run_log_refresh(struct run_log *log);

/* Each reads the line after, or before, *place and moves *place over it. */
enum log_read log_read_next(struct run_log *log, struct log_place *place, struct log_line *line);
enum log_read log_read_previous(struct run_log *log, struct log_place *place,
                                struct log_line *line);
/* After log_read_next: moves *place over whole lines that were written together with line and need
 * no filtering, and returns them. *size may be 0. Valid until the next read. */
const char *log_read_plain_lines(struct run_log *log, struct log_place *place,
                                 const struct log_line *line, size_t *size);
/* Reads on, or back, to the nearest line that holds text. Case counts if text has a capital. */
enum log_read log_search(struct run_log *log, struct log_place *place, const char *text,
                         bool backwards, struct log_line *line);

bool log_line_is_from(const struct log_line *line, struct task_id task, enum log_stream stream);
/* Below, at or above 0. */
int log_place_compare(struct log_place a, struct log_place b);
void log_line_free(struct log_line *line);
