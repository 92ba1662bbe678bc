#include "measure.h"

#include <langinfo.h>
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "weir/base/text.h"
#include "weir/draw/grid.h"

#define REPLACEMENT 0xFFFD

bool grid_prepare_locale(void)
{
    if (setlocale(LC_CTYPE, "") && text_equal(nl_langinfo(CODESET), "UTF-8"))
        return true;
    setlocale(LC_CTYPE, "C.UTF-8");
    return false;
}

/* Terminals disagree on how these change the width or order of their neighbours. */
static bool is_dropped(int32_t codepoint)
{
    static const int32_t ranges[][2] = {
        { 0x00AD, 0x00AD },   { 0x061C, 0x061C },   { 0x200B, 0x200F }, { 0x2028, 0x202E },
        { 0x2060, 0x206F },   { 0x20E3, 0x20E3 },   { 0xFE00, 0xFE0F }, { 0xFEFF, 0xFEFF },
        { 0x1F3FB, 0x1F3FF }, { 0xE0000, 0xE0FFF },
    };
    for (size_t i = 0; i < COUNT_OF(ranges) && codepoint >= ranges[i][0]; i++)
        if (codepoint <= ranges[i][1])
            return true;
    return false;
}

static struct shown shown_of(int32_t codepoint)
{
    if (codepoint >= ' ' && codepoint < 0x7F)
        return (struct shown){ codepoint, 1 };
    if (codepoint == '\t' || codepoint == '\n' || codepoint == '\r')
        return (struct shown){ ' ', 1 };
    if (is_dropped(codepoint))
        return (struct shown){ 0, 0 };
    int width = codepoint < 0xA0 ? -1 : wcwidth(codepoint);
    return width < 0 ? (struct shown){ REPLACEMENT, 1 } : (struct shown){ codepoint, width };
}

size_t shown_next(const char *bytes, size_t size, struct shown *shown)
{
    int32_t codepoint = (unsigned char)*bytes;
    size_t used = codepoint < 0x80 ? 1 : utf8_next(bytes, size, &codepoint);
    *shown = shown_of(codepoint);
    return used;
}

int codepoint_width(int32_t codepoint)
{
    return shown_of(codepoint).width;
}

int bytes_width(const char *bytes, size_t size)
{
    int width = 0;
    for (size_t at = 0; at < size;) {
        struct shown shown;
        at += shown_next(bytes + at, size - at, &shown);
        width += shown.width;
    }
    return width;
}

int text_width(const char *text)
{
    return text ? bytes_width(text, strlen(text)) : 0;
}

size_t bytes_fitting(const char *bytes, size_t size, int width)
{
    size_t at = 0;
    while (at < size) {
        struct shown shown;
        size_t used = shown_next(bytes + at, size - at, &shown);
        width -= shown.width;
        if (width < 0)
            break;
        at += used;
    }
    return at;
}

size_t bytes_wrap(const char *bytes, size_t size, int width, size_t *next)
{
    const char *line_end = size ? memchr(bytes, '\n', size) : NULL;
    size_t line_size = line_end ? (size_t)(line_end - bytes) : size;
    size_t fitting = bytes_fitting(bytes, line_size, width);
    if (fitting == line_size) {
        *next = line_size + (line_end != NULL);
        return line_size;
    }
    for (size_t end = fitting; end > 0; end--) {
        if (bytes[end] == ' ') {
            *next = end + 1;
            return end;
        }
    }
    for (size_t end = fitting; end > fitting / 2; end--)
        if (bytes[end - 1] == '/' || bytes[end - 1] == ',')
            return *next = end;
    return *next = fitting ? fitting : utf8_prefix_size(bytes, size, 1);
}
