#include "weir/base/ansi.h"

#include <string.h>

#include "weir/base/text.h"

enum { ESCAPE = 0x1b, TAB_WIDTH = 8, SGR_PARAMETER_LIMIT = 32 };

static const struct {
    enum ansi_attribute attribute;
    int on, off;
} sgr_attributes[] = {
    { ANSI_BOLD, 1, 22 },      { ANSI_DIM, 2, 22 },     { ANSI_ITALIC, 3, 23 },
    { ANSI_UNDERLINE, 4, 24 }, { ANSI_REVERSE, 7, 27 }, { ANSI_STRIKE, 9, 29 },
};

struct sgr {
    int values[SGR_PARAMETER_LIMIT];
    bool is_part[SGR_PARAMETER_LIMIT]; /* Follows a colon, so it belongs to the one before. */
    size_t count;
};

static bool sgr_parse(struct sgr *sgr, const char *bytes, size_t size)
{
    *sgr = (struct sgr){ .count = 1 };
    for (size_t at = 0; at < size; at++) {
        int *value = &sgr->values[sgr->count - 1];
        if (bytes[at] >= '0' && bytes[at] <= '9')
            *value = MIN_OF(*value * 10 + (bytes[at] - '0'), 9999);
        else if ((bytes[at] == ';' || bytes[at] == ':') && sgr->count < SGR_PARAMETER_LIMIT)
            sgr->is_part[sgr->count++] = bytes[at] == ':';
        else
            return false;
    }
    return true;
}

/* Reads 5;N or 2;R;G;B, which follow 38, 48 and 58, and returns how many values that took. */
static size_t sgr_read_color(const int *values, size_t count, size_t parts,
                             struct ansi_color *color)
{
    if (count >= 2 && values[0] == 5) {
        *color = (struct ansi_color){ ANSI_INDEXED, values[1] & 255 };
        return 2;
    }
    if (count < 4 || values[0] != 2)
        return count;
    /* The form with colons may name a colour space first. */
    const int *rgb = values + (parts > 4 ? 2 : 1);
    *color = (struct ansi_color){ ANSI_RGB,
                                  (rgb[0] & 255) << 16 | (rgb[1] & 255) << 8 | (rgb[2] & 255) };
    return 4;
}

static void style_apply_code(struct ansi_style *style, int code)
{
    if (code == 0)
        *style = (struct ansi_style){ 0 };
    for (size_t i = 0; i < COUNT_OF(sgr_attributes); i++) {
        if (code == sgr_attributes[i].on)
            style->attributes |= sgr_attributes[i].attribute;
        if (code == sgr_attributes[i].off)
            style->attributes &= ~(unsigned)sgr_attributes[i].attribute;
    }
    int group = code / 10, index = code % 10;
    if (group != 3 && group != 4 && group != 9 && group != 10)
        return;
    struct ansi_color *color = group % 3 == 0 ? &style->foreground : &style->background;
    if (index < 8)
        *color = (struct ansi_color){ ANSI_INDEXED, index + (group >= 9 ? 8 : 0) };
    else
        *color = (struct ansi_color){ 0 };
}

static void style_apply(struct ansi_style *style, const char *parameters, size_t size)
{
    struct sgr sgr;
    if (!sgr_parse(&sgr, parameters, size))
        return;
    for (size_t at = 0; at < sgr.count;) {
        int code = sgr.values[at++];
        size_t parts = 0, used = 0;
        while (at + parts < sgr.count && sgr.is_part[at + parts])
            parts++;
        if (code == 38 || code == 48 || code == 58) {
            struct ansi_color underline, *color = code == 38   ? &style->foreground
                                                  : code == 48 ? &style->background
                                                               : &underline;
            used = sgr_read_color(sgr.values + at, parts ? parts : sgr.count - at, parts, color);
        } else {
            bool ends_underline = code == 4 && parts && sgr.values[at] == 0;
            style_apply_code(style, ends_underline ? 24 : code);
        }
        at += MAX_OF(parts, used);
    }
}

static size_t skip_range(const char *bytes, size_t size, size_t at, char low, char high)
{
    while (at < size && bytes[at] >= low && bytes[at] <= high)
        at++;
    return at;
}

/* Passes over printable ASCII and bytes equal to `also`, by blocks, since logs are mostly that. */
static size_t skip_printable(const char *bytes, size_t size, size_t at, signed char also)
{
    typedef signed char block __attribute__((vector_size(16)));
    for (block next; size - at >= sizeof next; at += sizeof next) {
        uint64_t halves[2];
        memcpy(&next, bytes + at, sizeof next);
        block is_plain = ((next >= ' ') & (next <= '~')) | (next == also);
        memcpy(halves, &is_plain, sizeof halves);
        if ((halves[0] & halves[1]) != UINT64_MAX)
            break;
    }
    while (at < size && ((bytes[at] >= ' ' && bytes[at] <= '~') || bytes[at] == also))
        at++;
    return at;
}

/* Returns the size of the escape sequence at bytes, and applies it if it sets the style. */
static size_t escape_read(const char *bytes, size_t size, struct ansi_style *style)
{
    if (size < 2)
        return size;
    if (bytes[1] && strchr("]PX^_", bytes[1])) {
        /* A string, up to a bell or to the escape that starts its terminator. */
        size_t end = 2;
        while (end < size && bytes[end] != '\a' && bytes[end] != ESCAPE)
            end++;
        return end;
    }
    bool is_control = bytes[1] == '[';
    size_t end =
        is_control ? skip_range(bytes, size, 2, ' ', '?') : skip_range(bytes, size, 1, ' ', '/');
    if (end == size || bytes[end] < '0' || bytes[end] > '~')
        return end;
    if (is_control && bytes[end] == 'm')
        style_apply(style, bytes + 2, end - 2);
    return end + 1;
}

/* Controls, and the marks that make a terminal reorder or break text. */
static bool is_hidden(int32_t codepoint)
{
    return codepoint < ' ' || (codepoint >= 0x7f && codepoint <= 0x9f) ||
           (codepoint >= 0x2028 && codepoint <= 0x202e) ||
           (codepoint >= 0x2066 && codepoint <= 0x2069);
}

static bool style_equal(const struct ansi_style *a, const struct ansi_style *b)
{
    return a->attributes == b->attributes && a->foreground.type == b->foreground.type &&
           a->foreground.value == b->foreground.value && a->background.type == b->background.type &&
           a->background.value == b->background.value;
}

struct line_parser {
    struct ansi_line *line;
    size_t column;
    bool has_returned; /* The next text replaces the line. */
};

/* Returns the line's text, ready for size more bytes in the current style. */
static struct buffer *parser_extend(struct line_parser *parser, size_t size, size_t columns)
{
    struct ansi_line *line = parser->line;
    if (parser->has_returned) {
        buffer_truncate(&line->text, 0);
        line->spans.count = parser->column = 0;
        parser->has_returned = false;
    }
    size_t count = line->spans.count;
    if (count && style_equal(&line->spans.items[count - 1].style, &line->style))
        line->spans.items[count - 1].size += size;
    else
        VECTOR_PUSH(&line->spans, (struct ansi_span){ line->text.size, size, line->style });
    parser->column += columns;
    return &line->text;
}

static size_t parser_read_character(struct line_parser *parser, const char *bytes, size_t size)
{
    int32_t codepoint;
    size_t used = utf8_next(bytes, size, &codepoint);
    if (codepoint == 0xfffd)
        buffer_add_codepoint(parser_extend(parser, 3, 1), codepoint);
    else if (!is_hidden(codepoint))
        buffer_add(parser_extend(parser, used, 1), bytes, used);
    return used;
}

static void line_parse(struct ansi_line *line, const char *bytes, size_t size, bool keeps_tabs)
{
    struct line_parser parser = { .line = line };
    buffer_truncate(&line->text, 0);
    line->spans.count = 0;
    for (size_t at = 0; at < size;) {
        size_t plain = skip_printable(bytes, size, at, ' ') - at;
        if (plain) {
            buffer_add(parser_extend(&parser, plain, plain), bytes + at, plain);
            at += plain;
        } else if (bytes[at] == ESCAPE) {
            at += escape_read(bytes + at, size - at, &line->style);
        } else if (bytes[at] == '\t') {
            size_t column = parser.has_returned ? 0 : parser.column;
            size_t count = keeps_tabs ? 1 : TAB_WIDTH - column % TAB_WIDTH;
            buffer_add_repeated(parser_extend(&parser, count, count), keeps_tabs ? '\t' : ' ',
                                count);
            at++;
        } else if (bytes[at] & 0x80) {
            at += parser_read_character(&parser, bytes + at, size - at);
        } else {
            parser.has_returned |= bytes[at++] == '\r';
        }
    }
}

void ansi_line_parse(struct ansi_line *line, const char *bytes, size_t size)
{
    line_parse(line, bytes, size, false);
}

size_t ansi_plain_lines_size(const struct ansi_line *before, const char *bytes, size_t size)
{
    if (!style_equal(&before->style, &(struct ansi_style){ 0 }))
        return 0;
    const char *newline = memrchr(bytes, '\n', skip_printable(bytes, size, 0, '\n'));
    return newline ? (size_t)(newline + 1 - bytes) : 0;
}

/* base is 30 for the text and 40 for what is behind it. */
static void color_write(struct buffer *out, struct ansi_color color, unsigned base)
{
    unsigned value = color.value;
    if (color.type == ANSI_RGB)
        buffer_format(out, "%u;2;%u;%u;%u;", base + 8, value >> 16, value >> 8 & 255, value & 255);
    else if (color.type == ANSI_INDEXED && value >= 16)
        buffer_format(out, "%u;5;%u;", base + 8, value);
    else if (color.type == ANSI_INDEXED)
        buffer_format(out, "%u;", value < 8 ? base + value : base + 52 + value);
}

static void style_write(struct buffer *out, const struct ansi_style *style)
{
    buffer_add_text(out, "\x1b[");
    for (size_t i = 0; i < COUNT_OF(sgr_attributes); i++) {
        if (style->attributes & sgr_attributes[i].attribute)
            buffer_format(out, "%d;", sgr_attributes[i].on);
    }
    color_write(out, style->foreground, 30);
    color_write(out, style->background, 40);
    out->bytes[out->size - 1] = 'm';
}

void ansi_line_write(struct buffer *out, const struct ansi_line *line, size_t from, bool color)
{
    VECTOR_EACH (span, &line->spans) {
        size_t start = MAX_OF(span->start, from), end = span->start + span->size;
        if (start >= end)
            continue;
        bool is_styled = color && !style_equal(&span->style, &(struct ansi_style){ 0 });
        if (is_styled)
            style_write(out, &span->style);
        buffer_add(out, line->text.bytes + start, end - start);
        if (is_styled)
            buffer_add_text(out, "\x1b[0m");
    }
}

void ansi_line_free(struct ansi_line *line)
{
    buffer_free(&line->text);
    VECTOR_FREE(&line->spans);
}

void ansi_filter(struct buffer *out, const char *bytes, size_t size, bool color)
{
    struct ansi_line line = { 0 };
    for (size_t at = 0; at < size;) {
        const char *newline = memchr(bytes + at, '\n', size - at);
        size_t end = newline ? (size_t)(newline - bytes) : size;
        line_parse(&line, bytes + at, end - at, true);
        ansi_line_write(out, &line, 0, color);
        if (newline)
            buffer_add_byte(out, '\n');
        at = end + 1;
    }
    ansi_line_free(&line);
}

void ansi_reveal(struct buffer *out, const char *bytes, size_t size)
{
    for (size_t at = 0; at < size;) {
        size_t plain_end = skip_range(bytes, size, at, ' ', '~');
        buffer_add(out, bytes + at, plain_end - at);
        if (plain_end == size)
            return;
        int32_t codepoint;
        at = plain_end + utf8_next(bytes + plain_end, size - plain_end, &codepoint);
        if (codepoint == '\n' || codepoint == '\t' || !is_hidden(codepoint))
            buffer_add_codepoint(out, codepoint);
        else if (codepoint <= 0xff)
            buffer_format(out, "\\x%02x", (unsigned)codepoint);
        else
            buffer_format(out, "\\u%04x", (unsigned)codepoint);
    }
}
