#include "event_stream.h"

#include "weir/base/text.h"

static void stream_end_line(struct event_stream *stream, event_fn *take, void *context)
{
    const char *line = buffer_text(&stream->line);
    size_t size = stream->line.size;
    size_t mark_size = stream->has_started ? 0 : utf8_bom_size(line, size);
    stream->has_started = true;
    line += mark_size;
    size -= mark_size;
    if (size == 0) {
        if (stream->has_data)
            take(context, buffer_text(&stream->data), stream->data.size);
        stream->has_data = false;
        buffer_truncate(&stream->data, 0);
    } else if (text_starts_with(line, "data") && (size == 4 || line[4] == ':')) {
        size_t start = size == 4 ? 4 : line[5] == ' ' ? 6 : 5;
        if (stream->has_data)
            buffer_add_byte(&stream->data, '\n');
        buffer_add(&stream->data, line + start, size - start);
        stream->has_data = true;
    }
    buffer_truncate(&stream->line, 0);
}

void event_stream_add(struct event_stream *stream, const char *bytes, size_t size, event_fn *take,
                      void *context)
{
    for (size_t i = 0; i < size; i++) {
        if (bytes[i] != '\r' && bytes[i] != '\n')
            buffer_add_byte(&stream->line, bytes[i]);
        else if (bytes[i] == '\r' || !stream->follows_return)
            stream_end_line(stream, take, context);
        stream->follows_return = bytes[i] == '\r';
    }
}

void event_stream_free(struct event_stream *stream)
{
    buffer_free(&stream->line);
    buffer_free(&stream->data);
    *stream = (struct event_stream){ 0 };
}
