#include "text_rows.h"

#include <ctype.h>
#include <string.h>

#include "weir/base/text.h"

#define TAB_WIDTH 4

static size_t character_size(const char *text, int32_t *codepoint)
{
    *codepoint = (unsigned char)*text;
    return *codepoint < 0x80 ? 1 : utf8_next(text, strnlen(text, 4), codepoint);
}

static bool is_mark_at(const char *text)
{
    int32_t codepoint;
    character_size(text, &codepoint);
    return codepoint >= 0x80 && codepoint_width(codepoint) == 0;
}

size_t text_next_character(const char *text, size_t offset)
{
    int32_t codepoint;
    while (text[offset]) {
        offset += character_size(text + offset, &codepoint);
        if (codepoint == '\n' || !is_mark_at(text + offset))
            break;
    }
    return offset;
}

size_t text_previous_character(const char *text, size_t offset)
{
    while (offset && ((text[--offset] & 0xc0) == 0x80 ||
                      (is_mark_at(text + offset) && offset && text[offset - 1] != '\n')))
        continue;
    return offset;
}

/* Moves past the character at *offset, which begins in column x, and returns the next column. */
static int column_after(const char *text, size_t *offset, int x)
{
    size_t start = *offset;
    *offset = text_next_character(text, start);
    if (text[start] == '\t')
        return x + TAB_WIDTH - x % TAB_WIDTH;
    return x + (*offset - start == 1 ? 1 : bytes_width(text + start, *offset - start));
}

size_t text_row_next(const char *text, size_t start, int width)
{
    size_t at = start, after_space = 0;
    for (int x = 0; text[at] && text[at] != '\n';) {
        size_t character = at;
        x = column_after(text, &at, x);
        if (width && x > width && character > start)
            return after_space ? after_space : character;
        if (text[character] == ' ')
            after_space = at;
    }
    return text[at] ? at + 1 : NO_NEXT_ROW;
}

struct point text_cell_of(const char *text, size_t offset, int width)
{
    struct point cell = { 0 };
    size_t at = 0;
    for (size_t next; (next = text_row_next(text, at, width)) <= offset; at = next)
        cell.y++;
    while (at < offset)
        cell.x = column_after(text, &at, cell.x);
    return cell;
}

size_t text_offset_at(const char *text, struct point cell, int width)
{
    size_t at = 0, end = text_row_next(text, 0, width);
    for (int y = 0; y < cell.y && end != NO_NEXT_ROW; y++)
        end = text_row_next(text, at = end, width);
    for (int x = 0; text[at];) {
        size_t next = at;
        x = column_after(text, &next, x);
        if (x > cell.x || next == end)
            break;
        at = next;
    }
    return at;
}

int text_row_draw(struct area row, int scroll_x, const char *text, size_t start, size_t end)
{
    int x = 0;
    for (size_t at = start; at < end && text[at] && text[at] != '\n';) {
        size_t character = at;
        int next_x = column_after(text, &at, x);
        if (next_x > scroll_x && x - scroll_x < row.width)
            area_bytes(row, x - scroll_x, 0, text + character, at - character, STYLE(ROLE_TEXT));
        x = next_x;
    }
    return x;
}

bool is_word_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || (unsigned char)byte >= 0x80;
}
