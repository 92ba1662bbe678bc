/* Text in other encodings than UTF-8. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/base/error.h"

/* Converts the bytes in place. Python's spellings, such as latin-1 and utf_8, are understood, and
 * NULL means UTF-8. On failure the bytes are left alone. */
bool buffer_recode(struct buffer *bytes, const char *from, const char *to, struct error *error);

/* The same for a stream, where whatever cannot be converted is replaced. */
struct recoder;

struct recoder *recoder_new(const char *from, const char *to, struct error *error);
/* Takes NULL. */
void recoder_free(struct recoder *recoder);
/* Returns the converted bytes and sets *size; valid until the next call. A NULL recoder changes
 * nothing. */
const char *recoder_add(struct recoder *recoder, const char *bytes, size_t *size);
