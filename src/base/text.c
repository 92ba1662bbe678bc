#include "weir/base/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <utf8proc.h>

#define WHITE_SPACE " \t\n\r\f\v"

char *text_copy(const char *text)
{
    return text ? memory_require(strdup(text)) : NULL;
}

char *text_copy_bytes(const void *bytes, size_t size)
{
    char *copy = memory_resize(NULL, size + 1, 1);
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *text_vformat(const char *format, va_list arguments)
{
    struct buffer text = { 0 };
    buffer_vformat(&text, format, arguments);
    return buffer_take(&text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_assign(char **kept, const char *text)
{
    char *copy = text_copy(text);
    free(*kept);
    *kept = copy;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t size = strlen(text), suffix_size = strlen(suffix);
    return size >= suffix_size && strcmp(text + size - suffix_size, suffix) == 0;
}

bool text_is_blank(const char *text)
{
    return !text || !text[strspn(text, WHITE_SPACE)];
}

const char *text_unless_blank(const char *text, const char *fallback)
{
    return text_is_blank(text) ? fallback : text;
}

char *text_trimmed(const char *text)
{
    text += strspn(text, WHITE_SPACE);
    size_t size = strlen(text);
    while (size && strchr(WHITE_SPACE, text[size - 1]))
        size--;
    return text_copy_bytes(text, size);
}

char *text_replaced(const char *text, const char *old_part, const char *new_part)
{
    struct buffer out = { 0 };
    for (const char *found; *old_part && (found = strstr(text, old_part));) {
        buffer_add(&out, text, (size_t)(found - text));
        buffer_add_text(&out, new_part);
        text = found + strlen(old_part);
    }
    buffer_add_text(&out, text);
    return buffer_take(&out);
}

static void add_lower(struct buffer *out, int32_t codepoint)
{
    buffer_add_codepoint(out, utf8proc_tolower(codepoint));
}

/* Folding first spells out the small letters that have no single capital, such as ß. */
static void add_upper(struct buffer *out, int32_t codepoint)
{
    int32_t letters[4] = { codepoint };
    ssize_t count = 1;
    if (utf8proc_category(codepoint) == UTF8PROC_CATEGORY_LL)
        count =
            utf8proc_decompose_char(codepoint, letters, COUNT_OF(letters), UTF8PROC_CASEFOLD, NULL);
    for (ssize_t i = 0; i < count; i++)
        buffer_add_codepoint(out, utf8proc_toupper(letters[i]));
}

static char *text_mapped(const char *text, void (*add)(struct buffer *out, int32_t codepoint))
{
    struct buffer out = { 0 };
    for (size_t at = 0, size = strlen(text); at < size;) {
        int32_t codepoint;
        at += utf8_next(text + at, size - at, &codepoint);
        add(&out, codepoint);
    }
    return buffer_take(&out);
}

char *text_lowercase(const char *text)
{
    return text_mapped(text, add_lower);
}

char *text_uppercase(const char *text)
{
    return text_mapped(text, add_upper);
}

int text_index_in(const char *text, const char *const *list)
{
    for (int i = 0; list && list[i]; i++)
        if (text_equal(text, list[i]))
            return i;
    return -1;
}

void text_write_choices(struct buffer *out, const char *const *choices)
{
    for (size_t i = 0; choices[i]; i++)
        buffer_format(out, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
}

size_t text_name_size(const char *text)
{
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
}

char *text_as_variable_name(const char *text)
{
    char *name = text_copy(text);
    for (unsigned char *at = (unsigned char *)name; *at; at++)
        *at = *at < 128 && isalnum(*at) ? (unsigned char)toupper(*at) : '_';
    return name;
}

bool text_to_integer(const char *text, int64_t *value)
{
    char *end;
    errno = 0;
    long long number = strtoll(text, &end, 10);
    if (errno || end == text || *end || isspace((unsigned char)*text))
        return false;
    *value = number;
    return true;
}

bool text_to_double(const char *text, double *value)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || text[strspn(text, "+-.0123456789eE")] || *end || !isfinite(number))
        return false;
    *value = number;
    return true;
}

void text_write_shortened(struct buffer *out, const char *bytes, size_t size, size_t count)
{
    size_t kept = utf8_prefix_size(bytes, size, count);
    utf8_repair(out, bytes, kept);
    buffer_add_text(out, kept < size ? ELLIPSIS : "");
}

void url_write_escaped_byte(struct buffer *out, unsigned char byte, const char *keep)
{
    if (byte && byte < 128 && (isalnum(byte) || strchr("-._~", byte) || strchr(keep, byte)))
        buffer_add_byte(out, (char)byte);
    else
        buffer_format(out, "%%%02X", byte);
}

void url_write_escaped(struct buffer *out, const char *text, const char *keep)
{
    for (; *text; text++)
        url_write_escaped_byte(out, (unsigned char)*text, keep);
}
