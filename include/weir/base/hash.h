/* SHA-256 as lower-case hex, and base64. */
#pragma once

#include "weir/base/buffer.h"

struct hash {
    char hex[65];
};

struct hash hash_bytes(const void *bytes, size_t size);

/* For input that comes in pieces. hasher_finish frees the hasher. */
struct hasher *hasher_new(void);
void hasher_add(struct hasher *hasher, const void *bytes, size_t size);
struct hash hasher_finish(struct hasher *hasher);

void base64_write(struct buffer *out, const void *bytes, size_t size);
/* Appends the decoded bytes; false if text is not base64. */
bool base64_read(struct buffer *out, const char *text, size_t size);
