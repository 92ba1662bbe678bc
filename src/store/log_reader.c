#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frame.h"
#include "layout.h"
#include "weir/base/text.h"
#include "weir/os/files.h"

enum { WINDOW_SIZE = 128 * 1024 };

/* A part of a file that only grows, so it is never stale. */
struct window {
    int fd;
    uint64_t offset;
    size_t size;
    char bytes[WINDOW_SIZE];
};

struct log_reader {
    char *folder;
    uint64_t size; /* Up to the end of the last whole frame. */
    struct log_frame last;
    struct window log, linked;
    struct frame_link linked_by; /* Names the file that is open as linked. */
};

/* It is moved the way the reader is going. */
static const char *window_look(struct window *window, uint64_t offset, size_t size)
{
    if (offset < window->offset || offset + size > window->offset + window->size) {
        uint64_t reach = offset + FRAME_LARGEST_BODY + FRAME_OVERHEAD;
        bool goes_back = offset < window->offset;
        window->offset = goes_back ? reach - MIN_OF(reach, WINDOW_SIZE) : offset;
        ssize_t got = pread(window->fd, window->bytes, WINDOW_SIZE, (off_t)window->offset);
        window->size = MAX_OF(got, 0);
        if (offset + size > window->offset + window->size)
            return NULL;
    }
    return window->bytes + (offset - window->offset);
}

static void window_close(struct window *window)
{
    if (window->fd >= 0)
        close(window->fd);
    window->fd = -1;
    window->offset = window->size = 0;
}

static void window_open(struct window *window, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    window_close(window);
    window->fd = open(path, O_RDONLY | O_CLOEXEC);
    free(path);
}

struct log_reader *log_reader_new(const char *run_folder)
{
    struct log_reader *reader = NEW(struct log_reader);
    reader->folder = text_copy(run_folder);
    reader->log.fd = reader->linked.fd = -1;
    log_reader_refresh(reader);
    return reader;
}

void log_reader_free(struct log_reader *reader)
{
    if (!reader)
        return;
    window_close(&reader->log);
    window_close(&reader->linked);
    free(reader->folder);
    free(reader);
}

static const char *reader_look(struct log_reader *reader, uint64_t offset, size_t size)
{
    return offset + size <= reader->size ? window_look(&reader->log, offset, size) : NULL;
}

static bool reader_copy(struct log_reader *reader, uint64_t offset, void *to, size_t size)
{
    const char *bytes = reader_look(reader, offset, size);
    if (bytes)
        memcpy(to, bytes, size);
    return bytes;
}

static bool reader_head_at(struct log_reader *reader, uint64_t offset, struct frame_head *head,
                           struct frame_link *link)
{
    *link = (struct frame_link){ 0 };
    if (!reader_copy(reader, offset, head, sizeof *head) || head->offset != offset || !head->size ||
        head->size > FRAME_LARGEST_SIZE || head->stream > LOG_NOTE)
        return false;
    return head->magic == FRAME_MAGIC ||
           (head->magic == FRAME_MAGIC_WITH_LINK &&
            reader_copy(reader, offset + sizeof *head, link, sizeof *link) &&
            link->offset <= INT64_MAX);
}

static bool reader_frame_at(struct log_reader *reader, uint64_t offset, struct log_frame *frame)
{
    struct frame_head head;
    struct frame_link link;
    if (!reader_head_at(reader, offset, &head, &link))
        return false;
    uint32_t linked_size = link.name[0] ? head.size : 0;
    frame_tail tail, body = (head.magic == FRAME_MAGIC ? 0 : sizeof link) + head.size - linked_size;
    if (!reader_look(reader, offset, FRAME_OVERHEAD + body) ||
        !reader_copy(reader, offset + sizeof head + body, &tail, sizeof tail) || tail != body)
        return false;
    uint64_t end = offset + FRAME_OVERHEAD + body;
    *frame = (struct log_frame){
        .offset = offset,
        .end = end,
        .distance = offset + link.linked_before,
        .end_distance = end + link.linked_before + linked_size,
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
            size <= MIN_OF(FRAME_LARGEST_BODY, end - FRAME_OVERHEAD) &&
            reader_frame_at(reader, end - FRAME_OVERHEAD - size, frame) && frame->end == end)
            return true;
    }
    return false;
}

struct log_frame log_reader_refresh(struct log_reader *reader)
{
    struct stat status;
    if (reader->log.fd < 0)
        window_open(&reader->log, reader->folder, LOG_FILE);
    if (reader->log.fd < 0 || fstat(reader->log.fd, &status) != 0 ||
        (uint64_t)status.st_size == reader->size)
        return reader->last;
    /* The last frame may be half written. */
    reader->size = status.st_size;
    if (!log_reader_previous(reader, reader->size, &reader->last))
        reader->last = (struct log_frame){ 0 };
    reader->size = reader->last.end;
    return reader->last;
}

/* A line that stands for the frame's bytes. It is padded with NULs, which are never shown. */
static const char *window_tell_loss(struct window *window, const struct log_frame *frame)
{
    static const char note[] = "\n[missing: the stored output that held these lines was cut]";
    window->size = 0;
    strncpy(window->bytes, note + !frame->continues, frame->size);
    window->bytes[frame->size - 1] = '\n';
    return window->bytes;
}

const char *log_reader_bytes(struct log_reader *reader, const struct log_frame *frame)
{
    struct frame_head head;
    struct frame_link link;
    if (!reader_head_at(reader, frame->offset, &head, &link))
        return NULL;
    if (!link.name[0])
        return reader_look(reader, frame->end - sizeof(frame_tail) - frame->size, frame->size);
    if (memcmp(link.name, reader->linked_by.name, sizeof link.name) != 0) {
        char *name = text_format(LINKED_LOG_PREFIX "%.*s", (int)sizeof link.name, link.name);
        window_open(&reader->linked, reader->folder, name);
        reader->linked_by = link;
        free(name);
    }
    const char *bytes = window_look(&reader->linked, link.offset, frame->size);
    return bytes ? bytes : window_tell_loss(&reader->linked, frame);
}
