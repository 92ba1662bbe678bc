#include "lines.h"

#include <string.h>

#include "weir/base/text.h"

static bool is_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

char lines_byte(const struct buffer *text, size_t offset)
{
    return offset < text->size ? text->bytes[offset] : '\0';
}

size_t line_start(const struct buffer *text, size_t offset)
{
    size_t first = utf8_bom_size(buffer_text(text), text->size);
    while (offset > first && !is_break(text->bytes[offset - 1]))
        offset--;
    return offset;
}

size_t line_end(const struct buffer *text, size_t offset)
{
    return offset + strcspn(buffer_text(text) + offset, "\r\n");
}

size_t line_after(const struct buffer *text, size_t offset)
{
    offset = line_end(text, offset);
    offset += lines_byte(text, offset) == '\r';
    return offset + (lines_byte(text, offset) == '\n');
}

int line_column(const struct buffer *text, size_t offset)
{
    return (int)(offset - line_start(text, offset));
}

bool line_begins_at(const struct buffer *text, size_t offset)
{
    offset = skip_blanks_back(text, offset);
    return offset == utf8_bom_size(buffer_text(text), text->size) ||
           is_break(text->bytes[offset - 1]);
}

bool line_ends_at(const struct buffer *text, size_t offset)
{
    return strchr("#\r\n", lines_byte(text, skip_blanks(text, offset)));
}

bool lines_are_same(const struct buffer *text, size_t start, size_t end)
{
    while (start < end && !is_break(text->bytes[start]))
        start++;
    return start >= end;
}

size_t skip_blanks(const struct buffer *text, size_t offset)
{
    return offset + strspn(buffer_text(text) + offset, " \t");
}

size_t skip_blanks_back(const struct buffer *text, size_t offset)
{
    while (offset > 0 && (text->bytes[offset - 1] == ' ' || text->bytes[offset - 1] == '\t'))
        offset--;
    return offset;
}

size_t skip_to_token(const struct buffer *text, size_t offset)
{
    while (offset < text->size && line_ends_at(text, offset))
        offset = line_after(text, offset);
    return skip_blanks(text, offset);
}

size_t skip_to_dash(const struct buffer *text, size_t offset)
{
    offset = skip_to_token(text, offset);
    while (lines_byte(text, offset) == '&' || lines_byte(text, offset) == '!')
        offset = skip_to_token(text, offset + strcspn(text->bytes + offset, " \t\r\n"));
    return offset;
}

size_t lines_with_comments_above(const struct buffer *text, size_t offset, size_t floor)
{
    size_t start = line_start(text, offset);
    while (start > floor && is_break(text->bytes[start - 1])) {
        bool is_crlf =
            start > 1 && text->bytes[start - 2] == '\r' && text->bytes[start - 1] == '\n';
        size_t above = line_start(text, start - 1 - is_crlf);
        size_t first = skip_blanks(text, above);
        if (text->bytes[first] != '#' || (int)(first - above) != line_column(text, offset))
            break;
        start = above;
    }
    return start;
}

size_t lines_with_comments_below(const struct buffer *text, size_t offset, int indent)
{
    size_t end = line_after(text, offset);
    while (lines_byte(text, skip_blanks(text, end)) == '#' &&
           (int)(skip_blanks(text, end) - end) > indent)
        end = line_after(text, end);
    return end;
}
