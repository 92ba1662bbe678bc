/* Finding lines and comments around byte offsets of a YAML text. */
#pragma once

#include "weir/base/buffer.h"

/* NUL past the end. */
char lines_byte(const struct buffer *text, size_t offset);
/* Past the byte order mark on the first line. */
size_t line_start(const struct buffer *text, size_t offset);
/* At the line break, and after it. */
size_t line_end(const struct buffer *text, size_t offset);
size_t line_after(const struct buffer *text, size_t offset);
int line_column(const struct buffer *text, size_t offset);
/* Whether only blanks come before offset on its line; and at most a comment after it. */
bool line_begins_at(const struct buffer *text, size_t offset);
bool line_ends_at(const struct buffer *text, size_t offset);
bool lines_are_same(const struct buffer *text, size_t start, size_t end);

size_t skip_blanks(const struct buffer *text, size_t offset);
size_t skip_blanks_back(const struct buffer *text, size_t offset);
/* Blanks, line breaks and comments. */
size_t skip_to_token(const struct buffer *text, size_t offset);
/* The dash of the block list's item that comes next, past the list's anchor or tag. */
size_t skip_to_dash(const struct buffer *text, size_t offset);

/* The start of the comment lines right above the one at offset, but not before floor. */
size_t lines_with_comments_above(const struct buffer *text, size_t offset, size_t floor);
/* The end of the line at offset and of the comment lines right below that are indented deeper. */
size_t lines_with_comments_below(const struct buffer *text, size_t offset, int indent);
