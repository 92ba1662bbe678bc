/* A growable run of bytes, followed by a NUL once anything was added. A zeroed buffer is empty. */
#pragma once

#include <stdarg.h>

#include "weir/base/memory.h"

struct buffer {
    char *bytes;
    size_t size, capacity;
};

void buffer_add(struct buffer *buffer, const void *bytes, size_t size);
void buffer_add_text(struct buffer *buffer, const char *text);
void buffer_add_byte(struct buffer *buffer, char byte);
void buffer_add_repeated(struct buffer *buffer, char byte, size_t count);
void buffer_add_codepoint(struct buffer *buffer, int32_t codepoint);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
/* Returns room for size more bytes; buffer_commit then says how many were written. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_commit(struct buffer *buffer, size_t size);
/* Replaces removed bytes at offset with the given ones, which must lie outside the buffer. */
void buffer_splice(struct buffer *buffer, size_t offset, size_t removed, const void *bytes,
                   size_t size);
void buffer_truncate(struct buffer *buffer, size_t size);
/* Never NULL. Valid until the buffer changes. */
const char *buffer_text(const struct buffer *buffer);
/* Hands the bytes to the caller, who frees them, and leaves the buffer empty. Never NULL. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
