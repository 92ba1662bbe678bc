/* printf-style formatting, as Python's % does it. */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "value.h"

#define MAX_WIDTH 1000

struct conversion {
    bool is_left, pads_zeros;
    char sign; /* Put before a number that is not negative, if set. */
    int width, precision;
    char letter;
};

static int read_count(const char **at)
{
    int count = 0;
    for (; isdigit((unsigned char)**at); (*at)++)
        count = MIN_OF(count * 10 + (**at - '0'), MAX_WIDTH);
    return count;
}

/* Reads what follows a percent sign. */
static struct conversion read_conversion(const char **at)
{
    struct conversion conversion = { .precision = -1 };
    for (; **at && strchr("-0+ ", **at); (*at)++) {
        conversion.is_left |= **at == '-';
        conversion.pads_zeros |= **at == '0';
        if (**at == '+' || **at == ' ')
            conversion.sign = **at;
    }
    conversion.width = read_count(at);
    if (**at == '.') {
        (*at)++;
        conversion.precision = read_count(at);
    }
    conversion.letter = **at;
    *at += **at ? 1 : 0;
    return conversion;
}

static void add_magnitude(struct buffer *out, struct conversion conversion, struct value number)
{
    double real = fabs(value_to_double(number));
    uint64_t whole = number.integer < 0 ? -(uint64_t)number.integer : (uint64_t)number.integer;
    int precision = conversion.precision < 0 ? 6 : conversion.precision;
    if (conversion.letter == 'f')
        buffer_format(out, "%.*f", precision, real);
    else if (conversion.letter == 'e')
        buffer_format(out, "%.*e", precision, real);
    else if (conversion.letter == 'g')
        buffer_format(out, "%.*g", precision, real);
    else if (conversion.letter == 'x')
        buffer_format(out, "%" PRIx64, whole);
    else if (conversion.letter == 'X')
        buffer_format(out, "%" PRIX64, whole);
    else if (conversion.letter == 'o')
        buffer_format(out, "%" PRIo64, whole);
    else if (number.type == VALUE_BIG)
        buffer_add_text(out, json_digits(number.json) + (number.real < 0));
    else if (number.type == VALUE_REAL)
        buffer_format(out, "%.0f", trunc(real));
    else
        buffer_format(out, "%" PRIu64, whole);
}

static void add_number(struct buffer *out, struct conversion conversion, struct value number)
{
    double real = value_to_double(number);
    bool is_negative = strchr("di", conversion.letter) ? real <= -1 : signbit(real);
    if (is_negative || conversion.sign)
        buffer_add_byte(out, is_negative ? '-' : conversion.sign);
    size_t sign_size = out->size;
    add_magnitude(out, conversion, number);
    while (conversion.pads_zeros && !conversion.is_left && out->size < (size_t)conversion.width)
        buffer_splice(out, sign_size, 0, "0", 1);
}

static void add_converted(struct evaluation *evaluation, struct buffer *out,
                          struct conversion conversion, struct value value)
{
    struct buffer field = { 0 };
    if (conversion.letter == 's') {
        value_print(evaluation, &field, value);
        if (conversion.precision >= 0)
            buffer_truncate(&field, utf8_prefix_size(buffer_text(&field), field.size,
                                                     (size_t)conversion.precision));
    } else if (!conversion.letter || !strchr("difegxXo", conversion.letter)) {
        evaluation_fail(evaluation, "a format may use %%s, %%d, %%f, %%e, %%g, %%x, %%o and %%%%");
    } else if (strchr("xXo", conversion.letter) ? value_is_integer(value)
                                                : value_is_number(value)) {
        add_number(&field, conversion, value);
    } else {
        evaluation_fail(evaluation, "%%%c cannot format %s", conversion.letter,
                        value_type_name(value));
    }
    size_t length = utf8_length(buffer_text(&field), field.size);
    size_t padding = (size_t)conversion.width - MIN_OF(length, (size_t)conversion.width);
    buffer_add_repeated(out, ' ', conversion.is_left ? 0 : padding);
    buffer_add(out, buffer_text(&field), field.size);
    buffer_add_repeated(out, ' ', conversion.is_left ? padding : 0);
    buffer_free(&field);
}

struct value value_format(struct evaluation *evaluation, struct value format,
                          const struct value *values, size_t count)
{
    struct buffer out = { 0 };
    size_t used = 0;
    const char *at = value_terminated(evaluation, format);
    while (*at && evaluation_allows_text(evaluation, out.size)) {
        if (*at != '%' || at[1] == '%') {
            buffer_add_byte(&out, *at);
            at += *at == '%' ? 2 : 1;
            continue;
        }
        at++;
        struct conversion conversion = read_conversion(&at);
        if (used++ < count)
            add_converted(evaluation, &out, conversion, values[used - 1]);
    }
    if (used != count)
        evaluation_fail(evaluation, "the format has places for %zu values, and was given %zu", used,
                        count);
    return value_take_text(evaluation, &out);
}
