/* A run's log: one append-only file of frames, each a piece of one stream of one task. It can be
 * read in both directions from any frame. Stored bytes are as written, less the secrets. */
#pragma once

#include "weir/model/task.h"
#include "weir/store/store.h"

/* For the executor. Writes at once, outside any transaction, and tells the watchers. False, with
 * errno set, if the bytes were lost; the log stays readable. */
bool store_log(struct store *store, struct task_id task, enum log_stream stream, const char *bytes,
               size_t size);

/* The same for bytes that the caller has already written, at offset, to a file from store_new_file.
 * The log refers to them there, and keeps them whatever becomes of that path. */
bool store_log_written(struct store *store, struct task_id task, enum log_stream stream,
                       const char *bytes, size_t size, const char *path, uint64_t offset);

/* A line goes on in a later frame only if that starts within this many bytes of its last one. */
#define LOG_LINE_REACH ((uint64_t)256 * 1024)

struct log_frame {
    uint64_t offset, end;            /* In the file; end is the next frame's offset. */
    uint64_t distance, end_distance; /* The same, counting the bytes that lie in other files. */
    int64_t time_ms;
    struct task_id task;
    enum log_stream stream;
    bool continues; /* It starts within a line. A very long line is stored as several. */
    uint32_t size;
};

struct log_reader;

/* A log that does not exist yet reads as empty. */
struct log_reader *log_reader_new(const char *run_folder);
void log_reader_free(struct log_reader *reader);
/* Looks at the file again, and returns its last whole frame; a zeroed one if there is none. */
struct log_frame log_reader_refresh(struct log_reader *reader);
/* The first frame at or after offset, and the last that ends at or before it. Damage is skipped. */
bool log_reader_next(struct log_reader *reader, uint64_t offset, struct log_frame *frame);
bool log_reader_previous(struct log_reader *reader, uint64_t offset, struct log_frame *frame);
/* Valid until the reader's next call. NULL if they cannot be read; a line that says so if they
 * lay in another file and are gone. */
const char *log_reader_bytes(struct log_reader *reader, const struct log_frame *frame);
