#include "weir/base/buffer.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "weir/base/vector.h"

char *buffer_reserve(struct buffer *buffer, size_t size)
{
    size_t needed = MAX_OF(buffer->size + size + 1, 32);
    buffer->bytes = vector_reserve(buffer->bytes, &buffer->capacity, needed, 1);
    buffer->bytes[buffer->size] = '\0';
    return buffer->bytes + buffer->size;
}

void buffer_commit(struct buffer *buffer, size_t size)
{
    buffer->size += size;
    buffer->bytes[buffer->size] = '\0';
}

void buffer_add(struct buffer *buffer, const void *bytes, size_t size)
{
    char *room = buffer_reserve(buffer, size);
    if (size)
        memcpy(room, bytes, size);
    buffer_commit(buffer, size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, text, strlen(text));
}

void buffer_add_byte(struct buffer *buffer, char byte)
{
    *buffer_reserve(buffer, 1) = byte;
    buffer_commit(buffer, 1);
}

void buffer_add_repeated(struct buffer *buffer, char byte, size_t count)
{
    memset(buffer_reserve(buffer, count), byte, count);
    buffer_commit(buffer, count);
}

void buffer_add_codepoint(struct buffer *buffer, int32_t codepoint)
{
    uint8_t *room = (uint8_t *)buffer_reserve(buffer, 4);
    int32_t valid = utf8proc_codepoint_valid(codepoint) ? codepoint : 0xFFFD;
    buffer_commit(buffer, (size_t)utf8proc_encode_char(valid, room));
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *room = buffer_reserve(buffer, 64);
    size_t room_size = buffer->capacity - buffer->size;
    int written = vsnprintf(room, room_size, format, arguments);
    size_t size = (size_t)MAX_OF(written, 0);
    if (size >= room_size)
        vsnprintf(buffer_reserve(buffer, size), size + 1, format, again);
    va_end(again);
    buffer_commit(buffer, size);
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

void buffer_splice(struct buffer *buffer, size_t offset, size_t removed, const void *bytes,
                   size_t size)
{
    buffer_reserve(buffer, size);
    char *place = buffer->bytes + offset;
    memmove(place + size, place + removed, buffer->size - offset - removed + 1);
    if (size)
        memcpy(place, bytes, size);
    buffer->size = buffer->size - removed + size;
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->bytes[size] = '\0';
    }
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->bytes ? buffer->bytes : "";
}

char *buffer_take(struct buffer *buffer)
{
    buffer_reserve(buffer, 0);
    char *bytes = buffer->bytes;
    *buffer = (struct buffer){ 0 };
    return bytes;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){ 0 };
}
