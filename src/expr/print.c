/* Values as text, in JSON's spelling or Python's. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

#include "value.h"

enum spelling { SPELLING_JSON, SPELLING_PYTHON, SPELLING_PORTABLE };

struct printer {
    struct evaluation *evaluation;
    struct buffer *out;
    enum spelling spelling;
    int indent; /* Below 0: all on one line. */
    size_t start;
};

static void print_value(const struct printer *printer, struct value value, int depth);

/* The shortest digits that read back exactly, laid out as Python does. */
static void print_real(struct buffer *out, double real)
{
    char text[32];
    int precision = 0;
    do
        snprintf(text, sizeof text, "%.*e", precision, real);
    while (strtod(text, NULL) != real && ++precision < 17);
    int exponent = isfinite(real) ? (int)strtol(strchr(text, 'e') + 1, NULL, 10) : 16;
    if (exponent < -4 || exponent >= 16)
        buffer_add_text(out, text);
    else
        buffer_format(out, "%.*f", MAX_OF(precision - exponent, 1), real);
}

static bool is_printable(int32_t codepoint)
{
    utf8proc_category_t category = utf8proc_category(codepoint);
    return codepoint == ' ' ||
           (category != UTF8PROC_CATEGORY_CN && category < UTF8PROC_CATEGORY_ZS);
}

static void print_python_character(struct buffer *out, int32_t codepoint)
{
    if (is_printable(codepoint))
        buffer_add_codepoint(out, codepoint);
    else if (codepoint < 0x100)
        buffer_format(out, "\\x%02x", (unsigned)codepoint);
    else if (codepoint < 0x10000)
        buffer_format(out, "\\u%04x", (unsigned)codepoint);
    else
        buffer_format(out, "\\U%08x", (unsigned)codepoint);
}

static void print_portable_character(struct buffer *out, int32_t codepoint)
{
    unsigned code = (unsigned)codepoint;
    if (code == '\b' || code == '\f')
        buffer_add_text(out, code == '\b' ? "\\b" : "\\f");
    else if (code >= ' ' && code < 0x7F && !strchr("<>&'", codepoint))
        buffer_add_byte(out, (char)code);
    else if (code < 0x10000)
        buffer_format(out, "\\u%04x", code);
    else
        buffer_format(out, "\\u%04x\\u%04x", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
}

static void print_quoted(const struct printer *printer, struct value text)
{
    struct buffer *out = printer->out;
    if (printer->spelling == SPELLING_JSON) {
        json_write_text(out, text.bytes, text.size);
        return;
    }
    bool is_python = printer->spelling == SPELLING_PYTHON;
    bool prefers_double =
        memchr(text.bytes, '\'', text.size) && !memchr(text.bytes, '"', text.size);
    char quote = is_python && !prefers_double ? '\'' : '"';
    buffer_add_byte(out, quote);
    for (size_t at = 0; at < text.size;) {
        int32_t codepoint;
        at += utf8_next(text.bytes + at, text.size - at, &codepoint);
        if (codepoint == quote || codepoint == '\\')
            buffer_format(out, "\\%c", codepoint);
        else if (codepoint == '\n' || codepoint == '\r' || codepoint == '\t')
            buffer_add_text(out, codepoint == '\n' ? "\\n" : codepoint == '\r' ? "\\r" : "\\t");
        else if (is_python)
            print_python_character(out, codepoint);
        else
            print_portable_character(out, codepoint);
    }
    buffer_add_byte(out, quote);
}

static int compare_keys(const void *a, const void *b)
{
    const struct value *left = a, *right = b;
    int order = memcmp(left->bytes, right->bytes, MIN_OF(left->size, right->size));
    return order != 0 ? order : (left->size > right->size) - (left->size < right->size);
}

static struct value with_sorted_keys(struct evaluation *evaluation, struct value object)
{
    struct value *pairs = evaluation_values(evaluation, 2 * object.size);
    if (pairs && object.size > 0) {
        memcpy(pairs, object.items, 2 * object.size * sizeof *pairs);
        qsort(pairs, object.size, 2 * sizeof *pairs, compare_keys);
        object.items = pairs;
    }
    return object;
}

static void print_line_break(const struct printer *printer, int depth)
{
    if (printer->indent < 0)
        return;
    buffer_add_byte(printer->out, '\n');
    buffer_add_repeated(printer->out, ' ', (size_t)printer->indent * (size_t)depth);
}

static void print_container(const struct printer *printer, struct value value, int depth)
{
    struct evaluation *evaluation = printer->evaluation;
    bool is_object = value.type == VALUE_OBJECT;
    value = value_open(evaluation, value);
    if (is_object && printer->spelling == SPELLING_PORTABLE)
        value = with_sorted_keys(evaluation, value);
    buffer_add_byte(printer->out, is_object ? '{' : '[');
    for (size_t i = 0; i < value.size; i++) {
        if (!evaluation_allows_text(evaluation, printer->out->size - printer->start))
            return;
        if (i > 0)
            buffer_add_text(printer->out, printer->indent < 0 ? ", " : ",");
        print_line_break(printer, depth + 1);
        if (is_object) {
            print_quoted(printer, value.items[2 * i]);
            buffer_add_text(printer->out, ": ");
        }
        print_value(printer, value.items[is_object ? 2 * i + 1 : i], depth + 1);
    }
    if (value.size > 0)
        print_line_break(printer, depth);
    buffer_add_byte(printer->out, is_object ? '}' : ']');
}

static void print_value(const struct printer *printer, struct value value, int depth)
{
    static const char *const words[2][3] = { { "false", "true", "null" },
                                             { "False", "True", "None" } };
    bool keeps_digits =
        value.type == VALUE_BIG || (value.type == VALUE_REAL && value.json &&
                                    (printer->spelling == SPELLING_JSON || !isfinite(value.real)));
    if (value.type == VALUE_TEXT)
        print_quoted(printer, value);
    else if (value.type == VALUE_LIST || value.type == VALUE_OBJECT)
        print_container(printer, value, depth);
    else if (value.type == VALUE_INTEGER)
        buffer_format(printer->out, "%" PRId64, value.integer);
    else if (keeps_digits)
        buffer_add_text(printer->out, json_digits(value.json));
    else if (value.type == VALUE_REAL)
        print_real(printer->out, value.real);
    else
        buffer_add_text(printer->out, words[printer->spelling == SPELLING_PYTHON]
                                           [value.type == VALUE_BOOLEAN ? value.integer : 2]);
}

void value_print(struct evaluation *evaluation, struct buffer *out, struct value value)
{
    struct printer printer = { evaluation, out,
                               evaluation->spells_python ? SPELLING_PYTHON : SPELLING_JSON, -1,
                               out->size };
    if (evaluation->failed)
        return;
    if (value.type == VALUE_TEXT)
        buffer_add(out, value.bytes, value.size);
    else
        print_value(&printer, value, 0);
}

struct value value_printed(struct evaluation *evaluation, struct value value)
{
    if (value.type == VALUE_TEXT)
        return value;
    struct buffer text = { 0 };
    value_print(evaluation, &text, value);
    return value_take_text(evaluation, &text);
}

void value_print_portable(struct evaluation *evaluation, struct buffer *out, struct value value,
                          int indent)
{
    struct printer printer = { evaluation, out, SPELLING_PORTABLE, indent, out->size };
    print_value(&printer, value, 0);
}
