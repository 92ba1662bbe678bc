#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "frame.h"
#include "layout.h"
#include "parts.h"
#include "weir/os/clock.h"
#include "weir/os/fifo.h"
#include "weir/os/files.h"

enum { OPEN_LINE_COUNT = 2048, STREAM_COUNT = 3, BATCH_SIZE = 128 * 1024 };
enum { SMALLEST_LINKED_SIZE = 1024, FIRST_VERSION_WITH_LINKS = 2 };

/* The line that a stream has begun and not ended. */
struct open_line {
    struct task_id task;
    uint32_t size; /* 0: none. */
    uint64_t last_offset;
};

struct log_writer {
    int fd;
    uint64_t size, linked_size;
    struct buffer batch;
    int loss; /* The errno of a failed write that the log does not tell of yet. */
    /* Tasks that run together have neighbouring numbers, so they seldom share a slot; if they do,
     * a line is only broken in two. */
    struct open_line open_lines[OPEN_LINE_COUNT][STREAM_COUNT];
};

static uint64_t log_linked_size(const char *run_folder)
{
    struct log_reader *reader = log_reader_new(run_folder);
    struct log_frame last = log_reader_refresh(reader);
    log_reader_free(reader);
    return last.end_distance - last.end;
}

static struct log_writer *log_writer_new(const char *run_folder)
{
    char *path = path_join(run_folder, LOG_FILE);
    int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    free(path);
    if (fd < 0)
        return NULL;
    struct log_writer *writer = NEW(struct log_writer);
    writer->fd = fd;
    writer->size = lseek(fd, 0, SEEK_END);
    writer->linked_size = writer->size ? log_linked_size(run_folder) : 0;
    return writer;
}

void log_writer_free(struct log_writer *writer)
{
    if (!writer)
        return;
    close(writer->fd);
    buffer_free(&writer->batch);
    free(writer);
}

/* How many of the bytes go into one frame: if not all, then whole lines, or whole characters. */
static size_t frame_cut(const char *bytes, size_t size)
{
    if (size <= FRAME_LARGEST_SIZE)
        return size;
    const char *newline = memrchr(bytes, '\n', FRAME_LARGEST_SIZE);
    if (newline)
        return newline + 1 - bytes;
    size = FRAME_LARGEST_SIZE;
    while (size > FRAME_LARGEST_SIZE - 3 && (bytes[size] & 0xc0) == 0x80)
        size--;
    return size;
}

static struct open_line *writer_line(struct log_writer *writer, struct task_id task, int stream)
{
    size_t slot = ((uint32_t)task.visit * 257 + (uint32_t)task.item) % OPEN_LINE_COUNT;
    return &writer->open_lines[slot][stream];
}

static void writer_add_frame(struct log_writer *writer, struct frame_head head, const char *bytes,
                             struct frame_link link)
{
    struct open_line *line = writer_line(writer, head.task, head.stream);
    head.offset = writer->size + writer->batch.size;
    head.continues = line->size && line->size < FRAME_LARGEST_SIZE &&
                     memcmp(&line->task, &head.task, sizeof head.task) == 0 &&
                     head.offset - line->last_offset <= LOG_LINE_REACH;

    const char *newline = memrchr(bytes, '\n', head.size);
    uint32_t open_size = newline ? (uint32_t)(bytes + head.size - newline - 1)
                                 : head.size + (head.continues ? line->size : 0);
    *line = (struct open_line){ head.task, open_size, head.offset };

    bool is_linked = link.name[0];
    size_t link_size = is_linked || writer->linked_size ? sizeof link : 0;
    size_t own_size = is_linked ? 0 : head.size;
    frame_tail tail = link_size + own_size;
    head.magic = link_size ? FRAME_MAGIC_WITH_LINK : FRAME_MAGIC;
    link.linked_before = writer->linked_size;
    writer->linked_size += head.size - own_size;
    buffer_add(&writer->batch, &head, sizeof head);
    buffer_add(&writer->batch, &link, link_size);
    buffer_add(&writer->batch, bytes, own_size);
    buffer_add(&writer->batch, &tail, sizeof tail);
}

static bool writer_flush(struct log_writer *writer)
{
    bool ok = fd_write_all(writer->fd, writer->batch.bytes, writer->batch.size);
    int cause = errno;
    /* Readers pass over a torn frame, so the next one simply follows it. */
    writer->size =
        ok ? writer->size + writer->batch.size : (uint64_t)lseek(writer->fd, 0, SEEK_END);
    writer->loss = ok ? 0 : cause;
    if (!ok)
        memset(writer->open_lines, 0, sizeof writer->open_lines);
    buffer_truncate(&writer->batch, 0);
    errno = cause;
    return ok;
}

static void writer_tell_loss(struct log_writer *writer, struct frame_head head)
{
    char *note = text_format("some of the log was lost here: %s\n", strerror(writer->loss));
    head.stream = LOG_NOTE;
    head.size = strlen(note);
    writer_add_frame(writer, head, note, (struct frame_link){ 0 });
    free(note);
}

static bool store_add_frames(struct store *store, struct task_id task, enum log_stream stream,
                             const char *bytes, size_t size, struct frame_link link)
{
    if (!size)
        return true;
    if (!store->log && !(store->log = log_writer_new(store->folder)))
        return false;
    struct frame_head head = { .stream = stream, .time_ms = clock_wall_ms(), .task = task };
    if (store->log->loss)
        writer_tell_loss(store->log, head);
    for (size_t at = 0; at < size;) {
        head.size = frame_cut(bytes + at, size - at);
        writer_add_frame(store->log, head, bytes + at, link);
        at += head.size;
        link.offset += head.size;
        if ((at == size || store->log->batch.size >= BATCH_SIZE) && !writer_flush(store->log))
            return false;
    }
    bell_ring(store->bell_path);
    return true;
}

bool store_log(struct store *store, struct task_id task, enum log_stream stream, const char *bytes,
               size_t size)
{
    return store_add_frames(store, task, stream, bytes, size, (struct frame_link){ 0 });
}

static bool store_keep_for_log(const struct store *store, const char *path)
{
    char *kept = text_format("%s/" LINKED_LOG_PREFIX "%s", store->folder, path_name(path));
    bool is_kept = access(kept, F_OK) == 0 || link(path, kept) == 0;
    free(kept);
    return is_kept;
}

bool store_log_written(struct store *store, struct task_id task, enum log_stream stream,
                       const char *bytes, size_t size, const char *path, uint64_t offset)
{
    struct frame_link link = { .offset = offset };
    if (size >= SMALLEST_LINKED_SIZE && store->version >= FIRST_VERSION_WITH_LINKS &&
        store_keep_for_log(store, path))
        snprintf(link.name, sizeof link.name, "%s", path_name(path));
    return store_add_frames(store, task, stream, bytes, size, link);
}

void store_end_log_lines(struct store *store, int32_t visit, int32_t item)
{
    for (int stream = 0; store->log && stream < STREAM_COUNT; stream++) {
        const struct open_line *line =
            writer_line(store->log, (struct task_id){ .visit = visit, .item = item }, stream);
        if (line->size && line->task.visit == visit && line->task.item == item)
            store_log(store, line->task, stream, "\n", 1);
    }
}
