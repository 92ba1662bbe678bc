#include "weir/client/log.h"

#include <string.h>

#include "weir/base/text.h"
#include "weir/store/log.h"

/* How much of the file one call may pass over: a few milliseconds' work. */
#define READ_BUDGET ((uint64_t)2 * MEGABYTE)

struct run_log {
    struct log_reader *reader;
    bool (*accept)(void *context, struct task_id task);
    void *context;
    struct buffer raw;
    struct log_place after_last; /* Where the last line that was read forwards left off. */
};

struct run_log *run_log_open(const char *run_id)
{
    struct run_log *log = NEW(struct run_log);
    char *folder = home_run_folder(run_id);
    log->reader = log_reader_new(folder);
    free(folder);
    return log;
}

void run_log_close(struct run_log *log)
{
    if (!log)
        return;
    log_reader_free(log->reader);
    buffer_free(&log->raw);
    free(log);
}

void run_log_filter(struct run_log *log, bool (*accept)(void *context, struct task_id task),
                    void *context)
{
    log->accept = accept;
    log->context = context;
}

static struct log_place frame_place(const struct log_frame *frame, size_t byte)
{
    if (byte < frame->size)
        return (struct log_place){ frame->offset, (uint32_t)byte, frame->distance };
    return (struct log_place){ frame->end, 0, frame->end_distance };
}

struct log_place run_log_refresh(struct run_log *log)
{
    struct log_frame last = log_reader_refresh(log->reader);
    return frame_place(&last, last.size);
}

/* NULL for a frame that the filter leaves out. */
static const char *log_frame_bytes(struct run_log *log, const struct log_frame *frame)
{
    if (log->accept && !log->accept(log->context, frame->task))
        return NULL;
    return log_reader_bytes(log->reader, frame);
}

bool log_line_is_from(const struct log_line *line, struct task_id task, enum log_stream stream)
{
    return line->stream == stream && memcmp(&line->task, &task, sizeof task) == 0;
}

/* Gathers the rest of a line that its first frame did not end. */
static void log_gather_rest(struct run_log *log, struct log_frame frame, struct log_line *line)
{
    uint64_t last_offset = frame.offset;
    while (!line->is_complete && frame.end - last_offset <= LOG_LINE_REACH) {
        line->may_grow = !log_reader_next(log->reader, frame.end, &frame);
        if (line->may_grow)
            return;
        if (!log_line_is_from(line, frame.task, frame.stream))
            continue;
        const char *bytes = frame.continues ? log_reader_bytes(log->reader, &frame) : NULL;
        if (!bytes)
            return;
        const char *newline = memchr(bytes, '\n', frame.size);
        buffer_add(&log->raw, bytes, newline ? (size_t)(newline - bytes) : frame.size);
        line->is_complete = newline;
        last_offset = frame.offset;
    }
}

/* The size without a last character whose other bytes are still to come. */
static size_t size_of_whole_characters(const char *bytes, size_t size)
{
    for (size_t back = 1; back <= MIN_OF(size, 3); back++) {
        unsigned char byte = bytes[size - back];
        size_t needed = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
        if ((byte & 0xc0) != 0x80)
            return needed > back ? size - back : size;
    }
    return size;
}

/* Reads the line that starts in the frame at start, and returns the place after it. */
static struct log_place log_take_line(struct run_log *log, const struct log_frame *frame,
                                      const char *bytes, uint32_t start, struct log_line *line)
{
    const char *newline = memchr(bytes + start, '\n', frame->size - start);
    uint32_t end = newline ? (uint32_t)(newline - bytes) : frame->size;
    line->place = frame_place(frame, start);
    line->time_ms = frame->time_ms;
    line->task = frame->task;
    line->stream = frame->stream;
    line->is_complete = newline;
    line->may_grow = false;
    if (newline) {
        ansi_line_parse(&line->content, bytes + start, end - start);
    } else {
        struct buffer *raw = &log->raw;
        buffer_truncate(raw, 0);
        buffer_add(raw, bytes + start, end - start);
        log_gather_rest(log, *frame, line);
        ansi_line_parse(&line->content, raw->bytes,
                        line->is_complete ? raw->size
                                          : size_of_whole_characters(raw->bytes, raw->size));
    }
    return frame_place(frame, end + 1);
}

enum log_read log_read_next(struct run_log *log, struct log_place *place, struct log_line *line)
{
    bool follows_last = log_place_compare(*place, log->after_last) == 0;
    struct log_frame frame;
    for (uint64_t first = place->distance; log_reader_next(log->reader, place->frame, &frame);) {
        const char *bytes = log_frame_bytes(log, &frame);
        uint32_t start = frame.offset == place->frame ? place->byte : 0;
        if (bytes && !start && frame.continues) {
            const char *newline = memchr(bytes, '\n', frame.size);
            start = newline ? (uint32_t)(newline + 1 - bytes) : frame.size;
        }
        if (bytes && start < frame.size) {
            /* A colour lasts until it is changed, but never passes to another task's line. */
            if (!follows_last || !log_line_is_from(line, frame.task, frame.stream))
                line->content.style = (struct ansi_style){ 0 };
            log->after_last = *place = log_take_line(log, &frame, bytes, start, line);
            return LOG_LINE;
        }
        *place = frame_place(&frame, frame.size);
        if (place->distance - first > READ_BUDGET)
            return LOG_BUSY;
    }
    return LOG_END;
}

const char *log_read_plain_lines(struct run_log *log, struct log_place *place,
                                 const struct log_line *line, size_t *size)
{
    struct log_frame frame;
    *size = 0;
    const char *bytes = place->byte && log_reader_next(log->reader, place->frame, &frame)
                            ? log_reader_bytes(log->reader, &frame)
                            : NULL;
    if (!bytes)
        return "";
    bytes += place->byte;
    *size = ansi_plain_lines_size(&line->content, bytes, frame.size - place->byte);
    log->after_last = *place = frame_place(&frame, place->byte + *size);
    return bytes;
}

/* The frame that holds the byte before the place, and how much of it lies before the place. */
static bool log_frame_before(struct run_log *log, struct log_place place, struct log_frame *frame,
                             uint32_t *size)
{
    if (place.byte ? !log_reader_next(log->reader, place.frame, frame)
                   : !log_reader_previous(log->reader, place.frame, frame))
        return false;
    *size = place.byte ? MIN_OF(place.byte, frame->size) : frame->size;
    return true;
}

enum log_read log_read_previous(struct run_log *log, struct log_place *place, struct log_line *line)
{
    struct log_frame frame;
    uint32_t size;
    for (uint64_t first = place->distance; log_frame_before(log, *place, &frame, &size);) {
        const char *bytes = log_frame_bytes(log, &frame);
        const char *newline = bytes ? memrchr(bytes, '\n', size - 1) : NULL;
        *place = frame_place(&frame, newline ? (size_t)(newline + 1 - bytes) : 0);
        if (bytes && (newline || !frame.continues)) {
            line->content.style = (struct ansi_style){ 0 };
            log_take_line(log, &frame, bytes, place->byte, line);
            return LOG_LINE;
        }
        if (place->distance + READ_BUDGET < first)
            return LOG_BUSY;
    }
    return LOG_END;
}

enum log_read log_search(struct run_log *log, struct log_place *place, const char *text,
                         bool backwards, struct log_line *line)
{
    char *lowercase = text_lowercase(text);
    bool ignores_case = text_equal(lowercase, text);
    free(lowercase);
    for (uint64_t first = place->distance;;) {
        enum log_read outcome =
            backwards ? log_read_previous(log, place, line) : log_read_next(log, place, line);
        const char *content = buffer_text(&line->content.text);
        if (outcome != LOG_LINE ||
            (ignores_case ? strcasestr(content, text) : strstr(content, text)))
            return outcome;
        if (MAX_OF(first, place->distance) - MIN_OF(first, place->distance) > READ_BUDGET / 8)
            return LOG_BUSY;
    }
}

int log_place_compare(struct log_place a, struct log_place b)
{
    if (a.frame != b.frame)
        return a.frame < b.frame ? -1 : 1;
    return (a.byte > b.byte) - (a.byte < b.byte);
}

void log_line_free(struct log_line *line)
{
    ansi_line_free(&line->content);
}
