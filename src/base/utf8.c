#include <string.h>
#include <utf8proc.h>

#include "weir/base/text.h"

size_t utf8_next(const char *bytes, size_t size, int32_t *codepoint)
{
    utf8proc_ssize_t used = utf8proc_iterate((const uint8_t *)bytes, MIN_OF(size, 4), codepoint);
    if (used > 0)
        return (size_t)used;
    *codepoint = 0xFFFD;
    return 1;
}

/* How many bytes at the start are ASCII other than NUL. Most text is, so it goes by the word. */
static size_t ascii_size(const char *bytes, size_t size)
{
    const uint64_t ones = UINT64_MAX / 0xFF;
    size_t at = 0;
    for (uint64_t word; size - at >= sizeof word; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        if ((word | (word - ones)) & ones << 7)
            break;
    }
    while (at < size && (signed char)bytes[at] > 0)
        at++;
    return at;
}

size_t utf8_valid_size(const char *bytes, size_t size)
{
    size_t at = 0;
    while (at < size && (at += ascii_size(bytes + at, size - at)) < size) {
        int32_t codepoint;
        size_t used = utf8_next(bytes + at, size - at, &codepoint);
        if (used == 1)
            break;
        at += used;
    }
    return at;
}

size_t utf8_length(const char *bytes, size_t size)
{
    size_t length = ascii_size(bytes, size);
    int32_t codepoint;
    for (size_t at = length; at < size; length++)
        at += utf8_next(bytes + at, size - at, &codepoint);
    return length;
}

size_t utf8_prefix_size(const char *bytes, size_t size, size_t count)
{
    size_t at = 0;
    int32_t codepoint;
    for (; at < size && count; count--)
        at += utf8_next(bytes + at, size - at, &codepoint);
    return at;
}

void utf8_repair(struct buffer *out, const char *bytes, size_t size)
{
    for (;;) {
        size_t valid = utf8_valid_size(bytes, size);
        buffer_add(out, bytes, valid);
        if (valid == size)
            return;
        buffer_add_codepoint(out, 0xFFFD);
        bytes += valid + 1;
        size -= valid + 1;
    }
}

size_t utf8_bom_size(const char *bytes, size_t size)
{
    return size >= 3 && bytes[0] == '\xEF' && bytes[1] == '\xBB' && bytes[2] == '\xBF' ? 3 : 0;
}
