#include "wire.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "weir/base/hash.h"

#define FRAME_MARK '\x1e'
#define SAME_WORD '*'

struct buffer *frame_add(struct frame *frame, const void *bytes, size_t size)
{
    struct buffer word = { 0 };
    if (size)
        buffer_add(&word, bytes, size);
    VECTOR_PUSH(&frame->words, word);
    return &frame->words.items[frame->words.count - 1];
}

struct buffer *frame_add_text(struct frame *frame, const char *text)
{
    return frame_add(frame, text, strlen(text));
}

void frame_add_number(struct frame *frame, int64_t number)
{
    buffer_format(frame_add_text(frame, ""), "%" PRId64, number);
}

const struct buffer *frame_word(const struct frame *frame, size_t index)
{
    static const struct buffer empty = { 0 };
    return index < frame->words.count ? &frame->words.items[index] : &empty;
}

const char *frame_text(const struct frame *frame, size_t index)
{
    return buffer_text(frame_word(frame, index));
}

int64_t frame_number(const struct frame *frame, size_t index)
{
    return strtoll(frame_text(frame, index), NULL, 10);
}

int frame_output_stream(const struct frame *frame)
{
    return frame_number(frame, 0) == STDOUT_FILENO ? STDOUT_FILENO : STDERR_FILENO;
}

static bool frame_begins_errand(const struct frame *frame)
{
    return frame->type == FRAME_PROCESS || frame->type == FRAME_SANDBOX;
}

bool frame_ends_errand(const struct frame *frame)
{
    return frame->type == FRAME_EXIT || frame->type == FRAME_RESULT || frame->type == FRAME_FAULT;
}

void frame_free(struct frame *frame)
{
    VECTOR_EACH (word, &frame->words)
        buffer_free(word);
    VECTOR_FREE(&frame->words);
}

static void wire_remember(struct wire *wire, const struct frame *frame)
{
    if (!frame_begins_errand(frame))
        return;
    frame_free(&wire->request);
    VECTOR_EACH (word, &frame->words)
        frame_add(&wire->request, word->bytes, word->size);
}

void wire_send(struct wire *wire, struct frame *frame)
{
    buffer_format(&wire->unsent, "%c%c", FRAME_MARK, frame->type);
    for (size_t i = 0; i < frame->words.count; i++) {
        const struct buffer *word = frame_word(frame, i), *before = frame_word(&wire->request, i);
        buffer_add_byte(&wire->unsent, ' ');
        if (frame_begins_errand(frame) && word->size == before->size &&
            memcmp(buffer_text(word), buffer_text(before), word->size) == 0)
            buffer_add_byte(&wire->unsent, SAME_WORD);
        else
            base64_write(&wire->unsent, buffer_text(word), word->size);
    }
    buffer_add_byte(&wire->unsent, '\n');
    wire_remember(wire, frame);
    frame_free(frame);
}

void wire_receive(struct wire *wire, const char *bytes, size_t size)
{
    if (wire->line_start)
        buffer_splice(&wire->unread, 0, wire->line_start, "", 0);
    wire->scanned -= wire->line_start;
    wire->line_start = 0;
    buffer_add(&wire->unread, bytes, size);
}

static bool wire_read_line(struct wire *wire, const char *line, const char *end,
                           struct frame *frame)
{
    const char *mark = memchr(line, FRAME_MARK, (size_t)(end - line));
    if (!mark || mark + 1 == end)
        return false;
    *frame = (struct frame){ .type = (enum frame_type)mark[1] };
    for (const char *space = mark + 2, *next; space < end; space = next) {
        const char *text = space + 1;
        next = memchr(text, ' ', (size_t)(end - text));
        next = next ? next : end;
        const struct buffer *before = frame_word(&wire->request, frame->words.count);
        if (*text == SAME_WORD) {
            frame_add(frame, before->bytes, before->size);
        } else if (!base64_read(frame_add_text(frame, ""), text, (size_t)(next - text))) {
            frame_free(frame);
            return false;
        }
    }
    wire_remember(wire, frame);
    return true;
}

bool wire_next(struct wire *wire, struct frame *frame)
{
    const char *bytes = buffer_text(&wire->unread), *end;
    while ((end = memchr(bytes + wire->scanned, '\n', wire->unread.size - wire->scanned))) {
        const char *line = bytes + wire->line_start;
        wire->line_start = wire->scanned = (size_t)(end - bytes) + 1;
        if (wire_read_line(wire, line, end, frame))
            return true;
    }
    wire->scanned = wire->unread.size;
    return false;
}

void wire_free(struct wire *wire)
{
    buffer_free(&wire->unsent);
    buffer_free(&wire->unread);
    frame_free(&wire->request);
}
