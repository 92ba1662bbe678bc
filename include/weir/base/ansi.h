/* The filter between anyone's text and a terminal. Colours and styles (SGR) are kept as spans, a
 * carriage return redraws its line, tabs become spaces, invalid UTF-8 becomes U+FFFD, and every
 * other control character or sequence is dropped. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/base/vector.h"

enum ansi_attribute {
    ANSI_BOLD = 1,
    ANSI_DIM = 2,
    ANSI_ITALIC = 4,
    ANSI_UNDERLINE = 8,
    ANSI_REVERSE = 16,
    ANSI_STRIKE = 32,
};

enum ansi_color_type { ANSI_DEFAULT, ANSI_INDEXED, ANSI_RGB };

struct ansi_color {
    enum ansi_color_type type;
    uint32_t value; /* 0 to 255, or 0xRRGGBB. */
};

/* A zeroed style is plain. */
struct ansi_style {
    struct ansi_color foreground, background;
    unsigned attributes;
};

struct ansi_span {
    size_t start, size; /* Bytes of the line's text. */
    struct ansi_style style;
};

/* A zeroed line is empty. The spans cover the text, in order. */
struct ansi_line {
    struct buffer text;
    VECTOR(struct ansi_span) spans;
    struct ansi_style style; /* In force at the end; the next parse starts with it. */
};

/* Replaces the line's content with the bytes of one line; newlines among them are dropped. */
void ansi_line_parse(struct ansi_line *line, const char *bytes, size_t size);
/* The size of the whole lines at bytes that, following that line, the filter leaves as they are. */
size_t ansi_plain_lines_size(const struct ansi_line *before, const char *bytes, size_t size);
/* Appends the text from that byte on; with color, its styles too, ending plain. */
void ansi_line_write(struct buffer *out, const struct ansi_line *line, size_t from, bool color);
void ansi_line_free(struct ansi_line *line);

/* Appends any number of lines, filtered, with their newlines and tabs. */
void ansi_filter(struct buffer *out, const char *bytes, size_t size, bool color);
/* For text that someone must judge, such as a command to approve: appends it with nothing hidden.
 * Control and direction characters, other than newline and tab, are spelled out as in \x1b. */
void ansi_reveal(struct buffer *out, const char *bytes, size_t size);
