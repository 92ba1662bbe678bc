#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "json_cell.h"

static size_t skip_digits(const char *bytes, size_t size, size_t at)
{
    while (at < size && bytes[at] >= '0' && bytes[at] <= '9')
        at++;
    return at;
}

size_t json_number_size(const char *bytes, size_t size)
{
    size_t start = size && bytes[0] == '-';
    size_t end = skip_digits(bytes, size, start);
    if (end == start || (bytes[start] == '0' && end > start + 1))
        return 0;
    if (end < size && bytes[end] == '.') {
        start = end + 1;
        end = skip_digits(bytes, size, start);
    }
    if (end > start && end < size && (bytes[end] == 'e' || bytes[end] == 'E')) {
        start = end + 1;
        start += start < size && (bytes[start] == '+' || bytes[start] == '-');
        end = skip_digits(bytes, size, start);
    }
    return end > start ? end : 0;
}

struct json *json_new_number(const char *digits)
{
    size_t size = strlen(digits);
    if (!size || json_number_size(digits, size) != size)
        return NULL;
    return json_of(memory_require(cJSON_CreateRaw(digits)));
}

struct json *json_new_integer(int64_t value)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    return json_new_number(digits);
}

struct json *json_new_double(double value)
{
    if (!isfinite(value))
        return json_new_null();
    char digits[40];
    if (value == trunc(value) && fabs(value) < 1e16) {
        snprintf(digits, sizeof digits, "%.1f", value);
        return json_new_number(digits);
    }
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, value);
        if (strtod(digits, NULL) == value)
            break;
    }
    return json_new_number(digits);
}

const char *json_digits(const struct json *value)
{
    return json_type(value) == JSON_NUMBER ? cell_of(value)->valuestring : NULL;
}

bool json_is_integer(const struct json *value)
{
    return json_digits(value) && !strpbrk(json_digits(value), ".eE");
}

double json_double(const struct json *value, double fallback)
{
    return json_digits(value) ? strtod(json_digits(value), NULL) : fallback;
}

int64_t json_integer(const struct json *value, int64_t fallback)
{
    if (!json_digits(value))
        return fallback;
    if (json_is_integer(value))
        return strtoll(json_digits(value), NULL, 10);
    double number = json_double(value, 0);
    return number >= 0x1p63 ? INT64_MAX : number <= -0x1p63 ? INT64_MIN : (int64_t)number;
}

int json_compare_numbers(const struct json *a, const struct json *b)
{
    double left = json_double(a, 0), right = json_double(b, 0);
    if (left != right || fabs(left) < 0x1p53 || (!json_is_integer(a) && !json_is_integer(b)))
        return (left > right) - (left < right);
    /* Equal as doubles, and too large for that to be the last word. */
    if (isinf(left) && json_is_integer(a) != json_is_integer(b))
        return (left > 0) == json_is_integer(b) ? 1 : -1;
    char whole[320];
    snprintf(whole, sizeof whole, "%.0f", left);
    const char *a_digits = json_is_integer(a) ? json_digits(a) : whole;
    const char *b_digits = json_is_integer(b) ? json_digits(b) : whole;
    size_t a_size = strlen(a_digits), b_size = strlen(b_digits);
    int order = a_size == b_size ? strcmp(a_digits, b_digits) : a_size > b_size ? 1 : -1;
    return left < 0 ? -order : order;
}
