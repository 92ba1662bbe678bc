/* NUL-ended UTF-8 text. A returned char * is the caller's to free. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/base/vector.h"

/* NULL stays NULL. */
char *text_copy(const char *text);
char *text_copy_bytes(const void *bytes, size_t size);
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
char *text_vformat(const char *format, va_list arguments) PRINTF_LIKE(1, 0);
/* Frees *kept and puts a copy of text there. text may be NULL, or a part of *kept. */
void text_assign(char **kept, const char *text);
/* NULL equals only NULL. */
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
/* True for NULL, and for nothing but ASCII white space. */
bool text_is_blank(const char *text);
const char *text_unless_blank(const char *text, const char *fallback);
char *text_trimmed(const char *text);
char *text_replaced(const char *text, const char *old_part, const char *new_part);
char *text_lowercase(const char *text);
char *text_uppercase(const char *text);
/* The place of text in a NULL-ended list, or -1. */
int text_index_in(const char *text, const char *const *list);
/* Appends a NULL-ended list as "a, b or c". */
void text_write_choices(struct buffer *out, const char *const *choices);
/* How many ASCII letters, digits and underscores text starts with. */
size_t text_name_size(const char *text);
/* In the manner of an environment variable: capitals and digits, and "_" for any other byte. */
char *text_as_variable_name(const char *text);
/* The whole text must be the number. */
bool text_to_integer(const char *text, int64_t *value);
bool text_to_double(const char *text, double *value);
/* Percent-encodes all but unreserved characters and those in keep. */
void url_write_escaped(struct buffer *out, const char *text, const char *keep);
void url_write_escaped_byte(struct buffer *out, unsigned char byte, const char *keep);

/* Whoever drops a part of a text leaves this at the cut: mask_hide_remnants looks for it. */
#define ELLIPSIS "…"
/* Appends the first count characters, repaired, and ELLIPSIS if there are more. */
void text_write_shortened(struct buffer *out, const char *bytes, size_t size, size_t count);

/* Reads one character and returns its size, at least 1. An invalid byte reads as U+FFFD. */
size_t utf8_next(const char *bytes, size_t size, int32_t *codepoint);
/* The size of the longest prefix that is valid UTF-8 without NUL. */
size_t utf8_valid_size(const char *bytes, size_t size);
size_t utf8_length(const char *bytes, size_t size);
/* The size in bytes of the first count characters. */
size_t utf8_prefix_size(const char *bytes, size_t size, size_t count);
/* Appends the bytes with U+FFFD in place of each invalid byte and NUL. */
void utf8_repair(struct buffer *out, const char *bytes, size_t size);
/* 3 if the bytes start with a byte order mark, else 0. */
size_t utf8_bom_size(const char *bytes, size_t size);

/* Finds the candidate that a mistyped name most likely meant: start with { .wanted = name }. */
struct suggestion {
    const char *wanted;
    const char *best; /* Borrowed from a candidate; NULL while none is close enough. */
    size_t distance;
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);
/* Appends the end of a message, `; did you mean "fetch"?`, if a candidate was close enough. */
void suggestion_write_hint(struct buffer *out, const struct suggestion *suggestion);
/* A whole message: `WHAT "fech"`, and the hint. */
char *suggestion_describe(const char *what, const struct suggestion *suggestion);

/* Owns its texts. Once anything was added, items is NULL-ended and can serve as argv. */
struct text_list {
    VECTOR_OF(char *);
};
void text_list_add(struct text_list *list, const char *text);
/* Takes text over. */
void text_list_give(struct text_list *list, char *text);
bool text_list_has(const struct text_list *list, const char *text);
/* Sorts by bytes and drops repeats. */
void text_list_sort_unique(struct text_list *list);
/* Adds the parts between separators, empty ones included. */
void text_list_split(struct text_list *list, const char *text, char separator);
char *text_list_join(const struct text_list *list, const char *separator);
void text_list_free(struct text_list *list);
