#include "weir/base/error.h"

#include <errno.h>
#include <string.h>

#include "weir/base/text.h"

static void error_fill(struct error *error, enum error_code code, struct source_pos pos,
                       const char *format, va_list arguments) PRINTF_LIKE(4, 0);

static void error_fill(struct error *error, enum error_code code, struct source_pos pos,
                       const char *format, va_list arguments)
{
    if (!error || error->code)
        return;
    pos.file = text_copy(pos.file);
    *error = (struct error){ code, pos, text_vformat(format, arguments) };
}

bool error_at(struct error *error, enum error_code code, struct source_pos pos, const char *format,
              ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_fill(error, code, pos, format, arguments);
    va_end(arguments);
    return false;
}

bool error_set(struct error *error, enum error_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_fill(error, code, NOWHERE, format, arguments);
    va_end(arguments);
    return false;
}

static enum error_code error_code_of_errno(int number)
{
    switch (number) {
    case ENOENT:
        return ERROR_NOT_FOUND;
    case EEXIST:
        return ERROR_CONFLICT;
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
    case EROFS:
    case EIO:
        return ERROR_DISK;
    default:
        return ERROR_SYSTEM;
    }
}

bool error_from_errno(struct error *error, const char *format, ...)
{
    int number = errno;
    struct buffer subject = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&subject, format, arguments);
    va_end(arguments);
    error_set(error, error_code_of_errno(number), "%s: %s", buffer_text(&subject),
              strerror(number));
    buffer_free(&subject);
    errno = number;
    return false;
}

bool error_unknown_name(struct error *error, const char *noun, const struct suggestion *nearest)
{
    char *message = suggestion_describe("named", nearest);
    error_set(error, ERROR_NOT_FOUND, "no %s %s", noun, message);
    free(message);
    return false;
}

bool error_place(struct error *error, struct source_pos pos)
{
    if (error && error->code && !error->pos.line) {
        pos.file = text_copy(pos.file);
        free((char *)error->pos.file);
        error->pos = pos;
    }
    return false;
}

char *error_describe(const struct error *error)
{
    struct source_pos pos = error->pos;
    struct buffer text = { 0 };
    if (pos.file)
        buffer_format(&text, "%s:", pos.file);
    if (pos.line)
        buffer_format(&text, "%d:%d:", pos.line, MAX_OF(pos.column, 1));
    buffer_format(&text, "%s%s%s", text.size ? " " : "",
                  error->code == ERROR_WARNING ? "warning: " : "",
                  error->message ? error->message : "unknown error");
    return buffer_take(&text);
}

void error_clear(struct error *error)
{
    free((char *)error->pos.file);
    free(error->message);
    *error = (struct error){ 0 };
}

struct source_pos source_pos_at(const char *file, const char *text, size_t offset)
{
    struct source_pos pos = { .file = file, .line = 1 };
    const char *line = text + utf8_bom_size(text, offset), *end = text + offset;
    for (const char *newline; (newline = memchr(line, '\n', (size_t)(end - line))); pos.line++)
        line = newline + 1;
    pos.column = (int)utf8_length(line, (size_t)(end - line)) + 1;
    return pos;
}

struct source_pos source_pos_after(struct source_pos pos, int margin, const char *text, size_t size)
{
    for (size_t i = 0; i < size && pos.line > 0; i++) {
        if (pos.has_escapes && text[i] && strchr("\n\r\t\"\\", text[i])) {
            pos.column += 2;
        } else if (text[i] == '\n') {
            pos.line++;
            pos.column = margin;
        } else {
            pos.column += (text[i] & 0xC0) != 0x80;
        }
    }
    return pos;
}

void problems_add(struct problems *problems, enum error_code code, struct source_pos pos,
                  const char *format, ...)
{
    struct error error = { 0 };
    va_list arguments;
    va_start(arguments, format);
    error_fill(&error, code, pos, format, arguments);
    va_end(arguments);
    problems_take(problems, &error);
}

void problems_take(struct problems *problems, struct error *error)
{
    if (error->code)
        VECTOR_PUSH(problems, *error);
    *error = (struct error){ 0 };
}

void problems_add_unknown(struct problems *problems, enum error_code code, struct source_pos pos,
                          const char *what, const struct suggestion *nearest)
{
    char *message = suggestion_describe(what, nearest);
    problems_add(problems, code, pos, "%s", message);
    free(message);
}

void problems_copy(struct problems *to, const struct problems *from, size_t first)
{
    for (size_t i = first; i < from->count; i++)
        problems_add(to, from->items[i].code, from->items[i].pos, "%s", from->items[i].message);
}

size_t problems_error_count(const struct problems *problems)
{
    size_t count = 0;
    VECTOR_EACH (problem, problems)
        count += problem->code != ERROR_WARNING;
    return count;
}

static int compare_problems(const void *left, const void *right)
{
    const struct error *a = left, *b = right;
    int order = strcmp(a->pos.file ? a->pos.file : "", b->pos.file ? b->pos.file : "");
    if (!order)
        order = a->pos.line - b->pos.line;
    if (!order)
        order = a->pos.column - b->pos.column;
    return order ? order : strcmp(a->message, b->message);
}

void problems_sort(struct problems *problems)
{
    if (!problems->count)
        return;
    qsort(problems->items, problems->count, sizeof(struct error), compare_problems);
    size_t kept = 1;
    for (size_t i = 1; i < problems->count; i++) {
        if (compare_problems(&problems->items[i], &problems->items[kept - 1]) == 0)
            error_clear(&problems->items[i]);
        else
            problems->items[kept++] = problems->items[i];
    }
    problems->count = kept;
}

void problems_free(struct problems *problems)
{
    VECTOR_EACH (problem, problems)
        error_clear(problem);
    VECTOR_FREE(problems);
}
