/* What travels over edges. A payload is immutable, counted and binary-safe; a large one stays in
 * its file until something reads it. */
#pragma once

#include "weir/base/mask.h"

/* The most that is ever read into memory. */
#define PAYLOAD_READ_LIMIT (64 * MEGABYTE)

struct payload;

struct payload *payload_from_bytes(const void *bytes, size_t size);
struct payload *payload_from_text(const char *text);
/* For a text that weir has put together from shortened parts: see mask_hide_remnants. */
struct payload *payload_from_shortened(const struct buffer *text, const struct mask *mask);
struct payload *payload_from_file(const char *path, uint64_t size);
/* Both take NULL. */
struct payload *payload_retain(struct payload *payload);
void payload_release(struct payload *payload);

uint64_t payload_size(const struct payload *payload);
/* NULL for a payload that lives in memory. */
const char *payload_path(const struct payload *payload);
/* The bytes, followed by a NUL, valid as long as the payload. Reads the file on first use; NULL
 * if that fails or it is over 64 MB. */
const char *payload_bytes(struct payload *payload, size_t *size, struct error *error);
/* As payload_bytes, with a size that leaves out the trailing newlines. */
const char *payload_trimmed(struct payload *payload, size_t *size, struct error *error);
/* Appends at most limit bytes from the start, or from the end, of a payload of any size. */
void payload_write_head(struct buffer *out, const struct payload *payload, size_t limit);
void payload_write_tail(struct buffer *out, const struct payload *payload, size_t limit);
/* For the caller to free; NULL unless the payload is JSON. Takes NULL. error is filled only if it
 * may be JSON but is past a limit. */
struct json *payload_parse(struct payload *payload, struct error *error);

enum message_role { ROLE_USER, ROLE_ASSISTANT };

const char *message_role_name(enum message_role role);

struct message {
    struct payload *body; /* One count belongs to the list that holds the message. */
    const char *source;   /* The sender's id, in the workflow's arena, or "TASK". */
    enum message_role role;
    bool keep, fixed_role;
    bool is_dynamic; /* Came over a dynamic edge, so it is split into units. */
};

struct message_list {
    VECTOR_OF(struct message);
};

/* Retains the body. */
void message_list_add(struct message_list *list, struct message message);
/* Adds a message with this text and role. */
void message_list_add_text(struct message_list *list, const char *text, enum message_role role);
/* Appends each message under a line that names its source and role. */
bool message_list_write_labelled(struct buffer *out, const struct message_list *list,
                                 struct error *error);
void message_list_free(struct message_list *list);
