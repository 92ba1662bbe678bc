/* However a stream is cut into pieces, it gives the same events. */
#include <string.h>

#include "../../src/services/event_stream.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void collect(void *events, const char *data, size_t size)
{
    buffer_format(events, "%zu:", size);
    buffer_add(events, data, size);
}

static struct buffer events_of(const char *bytes, size_t size, size_t step)
{
    struct event_stream stream = { 0 };
    struct buffer events = { 0 };
    for (size_t at = 0; at < size; at += step)
        event_stream_add(&stream, bytes + at, MIN_OF(step, size - at), collect, &events);
    event_stream_free(&stream);
    return events;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct buffer whole = events_of((const char *)bytes, size, size);
    struct buffer cut = events_of((const char *)bytes, size, 1 + size % 7);
    if (whole.size != cut.size || memcmp(buffer_text(&whole), buffer_text(&cut), cut.size) != 0)
        abort();
    buffer_free(&whole);
    buffer_free(&cut);
    return 0;
}
