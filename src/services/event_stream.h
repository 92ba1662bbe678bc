/* Server-sent events, read from pieces that may be cut anywhere. Only an event's data is kept. */
#pragma once

#include "weir/base/buffer.h"

/* A zeroed stream is ready. */
struct event_stream {
    struct buffer line, data;
    bool has_data, follows_return, has_started;
};

/* data is followed by a NUL. */
typedef void event_fn(void *context, const char *data, size_t size);

void event_stream_add(struct event_stream *stream, const char *bytes, size_t size, event_fn *take,
                      void *context);
void event_stream_free(struct event_stream *stream);
