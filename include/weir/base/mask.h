/* Cuts secrets out of text before it is stored or shown. A reversible cut leaves a marker that
 * names the secret; text that merely looks like a marker is escaped, so it cannot be forged. */
#pragma once

#include "weir/base/json.h"

#define MASK_SHORTEST_SECRET 6

/* Whether the name alone makes a variable a secret. */
bool variable_name_is_secret(const char *name);
/* Whether a header, a variable or a setting of this name holds a credential. */
bool key_names_credential(const char *key);

/* A zeroed mask is empty and changes nothing. */
struct mask {
    VECTOR_OF(struct mask_pattern);
};

/* Covers the value as it is, trimmed, and as JSON and addresses escape it. A value that is too
 * short is ignored. */
void mask_add(struct mask *mask, const char *name, const char *value);
void mask_free(struct mask *mask);

enum mask_mode {
    MASK_HIDE,    /* Secrets become ***. */
    MASK_CUT,     /* Secrets become markers. */
    MASK_RESTORE, /* Markers become secrets; that of an unknown secret stays. */
};

/* Appends the changed bytes to out. Returns whether anything changed. */
bool mask_apply(const struct mask *mask, enum mask_mode mode, struct buffer *out, const char *bytes,
                size_t size);
/* A changed copy, keys and numbers included, for the caller to free. NULL stays NULL. */
struct json *mask_apply_json(const struct mask *mask, enum mask_mode mode,
                             const struct json *value);
/* Whether mask_apply would change anything. */
bool mask_touches(const struct mask *mask, enum mask_mode mode, const char *bytes, size_t size);
/* A copy, for the caller to free, with *** for the start of a secret before an ELLIPSIS and for
 * the end of one after it. Whole secrets stay. NULL stays NULL, and mask may be NULL. */
char *mask_hide_remnants(const struct mask *mask, const char *text);
void error_hide_remnants(struct error *error, const struct mask *mask);
/* A changed copy for the caller to free. NULL stays NULL. */
char *text_masked(const struct mask *mask, enum mask_mode mode, const char *text);

/* For bytes that come in pieces: start with { .mask = mask, .mode = mode }. Only an ending that
 * may be the start of a secret is held back. */
struct mask_stream {
    const struct mask *mask;
    enum mask_mode mode;
    bool has_changed;
    struct buffer held, ready;
};
/* Returns what is now safe to pass on and sets *size; valid until the next call. */
const char *mask_stream_add(struct mask_stream *stream, const char *bytes, size_t *size);
/* The same for what was held back, at the end of the input. */
const char *mask_stream_flush(struct mask_stream *stream, size_t *size);
void mask_stream_free(struct mask_stream *stream);

/* For readers, who have no secrets: appends stored bytes with *** for each marker. */
void mask_show(struct buffer *out, const char *bytes, size_t size);
/* The same for every text in a value. A copy for the caller to free; NULL stays NULL. */
struct json *mask_show_json(const struct json *value);
/* How many bytes at the end may be an unfinished marker, for those who show a file in pieces. */
size_t mask_unfinished_size(const char *bytes, size_t size);
/* A quick look: false means that no marker starts among the bytes. */
bool mask_may_have_marker(const char *bytes, size_t size);
