#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frame.h"
#include "layout.h"
#include "weir/os/files.h"

enum { WINDOW_SIZE = 64 * 1024 };

struct log_reader {
    char *path;
    int fd;
    uint64_t size; /* Up to the end of the last whole frame. */
    uint64_t window_offset;
    size_t window_size;
    char window[WINDOW_SIZE];
};

struct log_reader *log_reader_new(const char *run_folder)
{
    struct log_reader *reader = NEW(struct log_reader);
    reader->path = path_join(run_folder, LOG_FILE);
    reader->fd = -1;
    log_reader_refresh(reader);
    return reader;
}

void log_reader_free(struct log_reader *reader)
{
    if (!reader)
        return;
    if (reader->fd >= 0)
        close(reader->fd);
    free(reader->path);
    free(reader);
}

/* The file only grows, so the window is never stale. It is moved the way the reader is going. */
static const char *reader_look(struct log_reader *reader, uint64_t offset, size_t size)
{
    if (offset + size > reader->size)
        return NULL;
    if (offset < reader->window_offset ||
        offset + size > reader->window_offset + reader->window_size) {
        uint64_t reach = offset + FRAME_LARGEST_SIZE + FRAME_OVERHEAD;
        bool goes_back = offset < reader->window_offset;
        reader->window_offset = goes_back ? reach - MIN_OF(reach, WINDOW_SIZE) : offset;
        ssize_t got = pread(reader->fd, reader->window, WINDOW_SIZE, (off_t)reader->window_offset);
        reader->window_size = MAX_OF(got, 0);
        if (offset + size > reader->window_offset + reader->window_size)
            return NULL;
    }
    return reader->window + (offset - reader->window_offset);
}

static bool reader_copy(struct log_reader *reader, uint64_t offset, void *to, size_t size)
{
    const char *bytes = reader_look(reader, offset, size);
    if (bytes)
        memcpy(to, bytes, size);
    return bytes;
}

static bool reader_frame_at(struct log_reader *reader, uint64_t offset, struct log_frame *frame)
{
    struct frame_head head;
    frame_tail tail;
    if (!reader_copy(reader, offset, &head, sizeof head) || head.magic != FRAME_MAGIC ||
        head.offset != offset || !head.size || head.size > FRAME_LARGEST_SIZE ||
        head.stream > LOG_NOTE || !reader_look(reader, offset, FRAME_OVERHEAD + head.size) ||
        !reader_copy(reader, offset + sizeof head + head.size, &tail, sizeof tail) ||
        tail != head.size)
        return false;
    *frame = (struct log_frame){
        .offset = offset,
        .end = offset + FRAME_OVERHEAD + head.size,
        .time_ms = head.time_ms,
        .task = head.task,
        .stream = head.stream,
        .continues = head.continues,
        .size = head.size,
    };
    return true;
}

bool log_reader_next(struct log_reader *reader, uint64_t offset, struct log_frame *frame)
{
    for (; offset + FRAME_OVERHEAD < reader->size; offset++) {
        if (reader_frame_at(reader, offset, frame))
            return true;
    }
    return false;
}

bool log_reader_previous(struct log_reader *reader, uint64_t offset, struct log_frame *frame)
{
    for (uint64_t end = MIN_OF(offset, reader->size); end > FRAME_OVERHEAD; end--) {
        frame_tail size;
        if (reader_copy(reader, end - sizeof size, &size, sizeof size) && size &&
            size <= MIN_OF(FRAME_LARGEST_SIZE, end - FRAME_OVERHEAD) &&
            reader_frame_at(reader, end - FRAME_OVERHEAD - size, frame) && frame->end == end)
            return true;
    }
    return false;
}

uint64_t log_reader_refresh(struct log_reader *reader)
{
    struct stat status;
    if (reader->fd < 0)
        reader->fd = open(reader->path, O_RDONLY | O_CLOEXEC);
    if (reader->fd < 0 || fstat(reader->fd, &status) != 0 ||
        (uint64_t)status.st_size == reader->size)
        return reader->size;
    /* The last frame may be half written. */
    struct log_frame last;
    reader->size = status.st_size;
    reader->size = log_reader_previous(reader, reader->size, &last) ? last.end : 0;
    return reader->size;
}

const char *log_reader_bytes(struct log_reader *reader, const struct log_frame *frame)
{
    return reader_look(reader, frame->offset + sizeof(struct frame_head), frame->size);
}
