/* Comparison and arithmetic, with Python's results. Whole numbers are exact or an error. */
#include <math.h>
#include <string.h>

#include "value.h"
#include "weir/base/map.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int compare_numbers(struct evaluation *evaluation, struct value a, struct value b)
{
    if (value_is_integer(a) && value_is_integer(b))
        return ORDER(a.integer, b.integer);
    double left = value_to_double(a), right = value_to_double(b);
    if (left != right || (a.type == VALUE_REAL && b.type == VALUE_REAL) || fabs(left) < 0x1p53 ||
        (isinf(left) && a.type != b.type))
        return ORDER(left, right);
    /* Doubles cannot tell these apart, but all their digits can. */
    struct json *whole[2];
    for (size_t i = 0; i < 2; i++) {
        struct value number = i == 0 ? a : b;
        whole[i] = number.type == VALUE_REAL
                       ? json_new_number(arena_format(evaluation->scratch, "%.0f", number.real))
                       : value_to_json(evaluation, number);
        json_in_arena(evaluation->scratch, whole[i]);
    }
    return whole[0] && whole[1] && !evaluation->failed ? json_compare_numbers(whole[0], whole[1])
                                                       : 0;
}

static int compare_texts(struct evaluation *evaluation, struct value a, struct value b)
{
    int order = memcmp(a.bytes, b.bytes, MIN_OF(a.size, b.size));
    evaluation_spend(evaluation, MIN_OF(a.size, b.size) / 256);
    return order != 0 ? order : ORDER(a.size, b.size);
}

static bool objects_equal(struct evaluation *evaluation, struct value a, struct value b)
{
    struct map values = { 0 };
    bool is_equal = true;
    for (size_t i = 0; i < b.size; i++)
        map_put(&values, value_terminated(evaluation, b.items[2 * i]), &b.items[2 * i + 1]);
    for (size_t i = 0; i < a.size && is_equal; i++) {
        const struct value *other = map_get(&values, value_terminated(evaluation, a.items[2 * i]));
        is_equal = other && value_equal(evaluation, a.items[2 * i + 1], *other);
    }
    map_free(&values, NULL);
    return is_equal;
}

/* How many items two opened lists have in common at their start. */
static size_t common_length(struct evaluation *evaluation, struct value a, struct value b)
{
    size_t same = 0;
    while (same < a.size && same < b.size && value_equal(evaluation, a.items[same], b.items[same]))
        same++;
    return same;
}

bool value_equal(struct evaluation *evaluation, struct value a, struct value b)
{
    if (!evaluation_spend(evaluation, 1))
        return false;
    if (value_is_number(a) && value_is_number(b))
        return compare_numbers(evaluation, a, b) == 0;
    if (a.type != b.type)
        return false;
    if (a.type == VALUE_TEXT)
        return a.size == b.size && compare_texts(evaluation, a, b) == 0;
    if (a.type != VALUE_LIST && a.type != VALUE_OBJECT)
        return true;
    if (value_length(evaluation, a) != value_length(evaluation, b))
        return false;
    a = value_open(evaluation, a);
    b = value_open(evaluation, b);
    return a.type == VALUE_OBJECT ? objects_equal(evaluation, a, b)
                                  : common_length(evaluation, a, b) == a.size;
}

static const char *conversion_hint(struct value a, struct value b)
{
    bool is_mixed = (a.type == VALUE_TEXT && value_is_number(b)) ||
                    (b.type == VALUE_TEXT && value_is_number(a));
    return is_mixed ? "; | int or | float makes a number of text" : "";
}

int value_compare(struct evaluation *evaluation, struct value a, struct value b)
{
    if (!evaluation_spend(evaluation, 1))
        return 0;
    if (value_is_number(a) && value_is_number(b))
        return compare_numbers(evaluation, a, b);
    if (a.type == VALUE_TEXT && b.type == VALUE_TEXT)
        return compare_texts(evaluation, a, b);
    if (a.type != VALUE_LIST || b.type != VALUE_LIST) {
        evaluation_fail(evaluation, "cannot compare %s with %s%s", value_type_name(a),
                        value_type_name(b), conversion_hint(a, b));
        return 0;
    }
    a = value_open(evaluation, a);
    b = value_open(evaluation, b);
    size_t same = common_length(evaluation, a, b);
    return same < a.size && same < b.size ? value_compare(evaluation, a.items[same], b.items[same])
                                          : ORDER(a.size, b.size);
}

static struct value contains(struct evaluation *evaluation, struct value whole, struct value part)
{
    if (whole.type == VALUE_TEXT && part.type == VALUE_TEXT)
        return value_boolean(evaluation_spend(evaluation, whole.size / 256) &&
                             value_find_text(whole, part, 0) != SIZE_MAX);
    if (whole.type == VALUE_OBJECT)
        return value_boolean(value_get(evaluation, whole, part).type != VALUE_MISSING);
    if (whole.type != VALUE_LIST)
        return evaluation_fail(evaluation, "cannot look for %s in %s", value_type_name(part),
                               value_type_name(whole));
    for (size_t i = 0; i < whole.size; i++)
        if (value_equal(evaluation, whole.items[i], part))
            return value_boolean(true);
    JSON_EACH (item, whole.json)
        if (value_equal(evaluation, value_from_json(item), part))
            return value_boolean(true);
    return value_boolean(false);
}

static struct value fail_overflow(struct evaluation *evaluation)
{
    return evaluation_fail(evaluation, "whole numbers past 64 bits can be compared and printed, "
                                       "but not calculated with; | float gives an approximation");
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *result)
{
    for (*result = 1; exponent > 0; exponent /= 2) {
        if (exponent % 2 == 1 && __builtin_mul_overflow(*result, base, result))
            return true;
        if (exponent > 1 && __builtin_mul_overflow(base, base, &base))
            return true;
    }
    return false;
}

/* The quotient rounds down, and the remainder takes the sign of the divisor. */
static struct value calculate_whole(struct evaluation *evaluation, enum operation operation,
                                    int64_t a, int64_t b)
{
    int64_t result;
    bool overflows = false;
    if (operation == OPERATION_ADD) {
        overflows = __builtin_add_overflow(a, b, &result);
    } else if (operation == OPERATION_SUBTRACT) {
        overflows = __builtin_sub_overflow(a, b, &result);
    } else if (operation == OPERATION_MULTIPLY) {
        overflows = __builtin_mul_overflow(a, b, &result);
    } else if (operation == OPERATION_POWER) {
        overflows = power_overflows(a, b, &result);
    } else if (b == -1) {
        overflows = __builtin_mul_overflow(a, operation == OPERATION_REMAINDER ? 0 : -1, &result);
    } else {
        bool is_short = a % b != 0 && (a < 0) != (b < 0);
        result = operation == OPERATION_REMAINDER ? a % b + (is_short ? b : 0) : a / b - is_short;
    }
    return overflows ? fail_overflow(evaluation) : value_integer(result);
}

static double calculate_real(enum operation operation, double a, double b)
{
    switch (operation) {
    case OPERATION_ADD:
        return a + b;
    case OPERATION_SUBTRACT:
        return a - b;
    case OPERATION_MULTIPLY:
        return a * b;
    case OPERATION_DIVIDE:
        return a / b;
    case OPERATION_POWER:
        return pow(a, b);
    default:
        break;
    }
    double remainder = fmod(a, b);
    if (remainder != 0 && (remainder < 0) != (b < 0))
        remainder += b;
    if (operation == OPERATION_REMAINDER)
        return remainder == 0 ? copysign(0, b) : remainder;
    return copysign(round((a - remainder) / b), a / b);
}

static struct value calculate(struct evaluation *evaluation, enum operation operation,
                              struct value a, struct value b)
{
    if (operation >= OPERATION_DIVIDE && operation <= OPERATION_REMAINDER && !value_is_true(b))
        return evaluation_fail(evaluation, "division by zero");
    if (a.type == VALUE_REAL || b.type == VALUE_REAL || operation == OPERATION_DIVIDE ||
        (operation == OPERATION_POWER && value_to_double(b) < 0))
        return value_real(evaluation,
                          calculate_real(operation, value_to_double(a), value_to_double(b)));
    if (a.type == VALUE_BIG || b.type == VALUE_BIG)
        return fail_overflow(evaluation);
    return calculate_whole(evaluation, operation, a.integer, b.integer);
}

static struct value concatenate(struct evaluation *evaluation, struct value a, struct value b)
{
    struct buffer text = { 0 };
    value_print(evaluation, &text, a);
    value_print(evaluation, &text, b);
    return value_take_text(evaluation, &text);
}

static void add_all(struct evaluation *evaluation, struct values *items, struct value list)
{
    for (size_t i = 0; i < list.size; i++)
        values_add(evaluation, items, list.items[i]);
}

static struct value repeat(struct evaluation *evaluation, struct value part, int64_t times)
{
    part = value_open(evaluation, part);
    size_t count = part.size == 0 ? 0 : (size_t)CLAMP(times, 0, (int64_t)MAX_TEXT_SIZE + 1);
    struct buffer text = { 0 };
    if (part.type == VALUE_TEXT) {
        size_t size = evaluation_allows_text(evaluation, count * part.size) ? count * part.size : 0;
        char *bytes = buffer_reserve(&text, size);
        memcpy(bytes, part.bytes, MIN_OF(size, part.size));
        for (size_t done = part.size; done < size; done *= 2)
            memcpy(bytes + done, bytes, MIN_OF(done, size - done));
        buffer_commit(&text, size);
        return value_take_text(evaluation, &text);
    }
    struct value *items = evaluation_values(evaluation, count * part.size);
    for (size_t i = 0; items && i < count; i++)
        memcpy(items + i * part.size, part.items, part.size * sizeof *items);
    return value_list(evaluation, items, count * part.size);
}

static bool is_sequence(struct value value)
{
    return value.type == VALUE_TEXT || value.type == VALUE_LIST;
}

static struct value combine(struct evaluation *evaluation, enum operation operation, struct value a,
                            struct value b)
{
    if (value_is_number(a) && value_is_number(b))
        return calculate(evaluation, operation, a, b);
    if (operation == OPERATION_ADD && a.type == VALUE_TEXT && b.type == VALUE_TEXT)
        return concatenate(evaluation, a, b);
    if (operation == OPERATION_ADD && a.type == VALUE_LIST && b.type == VALUE_LIST) {
        struct values items = { 0 };
        add_all(evaluation, &items, value_open(evaluation, a));
        add_all(evaluation, &items, value_open(evaluation, b));
        return value_take_list(evaluation, &items);
    }
    if (operation == OPERATION_MULTIPLY && is_sequence(a) && value_is_integer(b))
        return repeat(evaluation, a, b.integer);
    if (operation == OPERATION_MULTIPLY && is_sequence(b) && value_is_integer(a))
        return repeat(evaluation, b, a.integer);
    if (operation == OPERATION_REMAINDER && a.type == VALUE_TEXT) {
        bool is_tuple = b.type == VALUE_LIST && !b.json;
        return value_format(evaluation, a, is_tuple ? b.items : &b, is_tuple ? b.size : 1);
    }
    return evaluation_fail(evaluation, "cannot apply %s to %s and %s%s",
                           operation_symbol(operation), value_type_name(a), value_type_name(b),
                           conversion_hint(a, b));
}

struct value value_operate(struct evaluation *evaluation, enum operation operation, struct value a,
                           struct value b)
{
    switch (operation) {
    case OPERATION_EQUAL:
        return value_boolean(value_equal(evaluation, a, b));
    case OPERATION_UNEQUAL:
        return value_boolean(!value_equal(evaluation, a, b));
    case OPERATION_LESS:
        return value_boolean(value_compare(evaluation, a, b) < 0);
    case OPERATION_AT_MOST:
        return value_boolean(value_compare(evaluation, a, b) <= 0);
    case OPERATION_GREATER:
        return value_boolean(value_compare(evaluation, a, b) > 0);
    case OPERATION_AT_LEAST:
        return value_boolean(value_compare(evaluation, a, b) >= 0);
    case OPERATION_IN:
        return contains(evaluation, b, a);
    case OPERATION_CONCATENATE:
        return concatenate(evaluation, a, b);
    default:
        return combine(evaluation, operation, a, b);
    }
}
