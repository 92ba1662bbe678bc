/* Filters for any value, numbers and objects, and the functions. */
#include <math.h>
#include <string.h>

#include "builtin.h"

#define MAX_ROUND_DIGITS 300

static struct value fall_back(struct evaluation *evaluation UNUSED, const struct value *values)
{
    bool is_replaced = value_is_true(values[2]) ? !value_is_true(values[0]) : !is_given(values[0]);
    if (!is_replaced)
        return values[0];
    return is_given(values[1]) || values[1].absence ? values[1] : value_word("");
}

static struct value length(struct evaluation *evaluation, const struct value *values)
{
    return value_integer((int64_t)value_length(evaluation, values[0]));
}

/* The conversion that the table asks for is all there is to do. */
static struct value converted(struct evaluation *evaluation UNUSED, const struct value *values)
{
    return values[0];
}

static const char *trimmed(struct evaluation *evaluation, struct value text)
{
    return value_terminated(evaluation,
                            text_stripped(evaluation, (struct value[]){ text, MISSING }));
}

/* Missing unless the value is a number, or text that spells one. */
static struct value as_number(struct evaluation *evaluation, struct value value)
{
    if (value.type != VALUE_TEXT)
        return value_is_number(value) ? value : MISSING;
    const char *text = trimmed(evaluation, value);
    int64_t integer;
    double real;
    if (text[strspn(text, "0123456789+-.eE")] != '\0')
        return MISSING;
    if (text_to_integer(text, &integer))
        return value_integer(integer);
    struct json *number = json_new_number(text);
    if (number)
        return value_from_json(json_in_arena(evaluation->scratch, number));
    return text_to_double(text, &real) && isfinite(real) ? value_real(evaluation, real) : MISSING;
}

static struct value integer_in_base(struct evaluation *evaluation, struct value text, int64_t base)
{
    const char *digits = trimmed(evaluation, text);
    char *end;
    if (base < 2 || base > 36)
        return evaluation_fail(evaluation, "the base must be from 2 to 36");
    long long integer = strtoll(digits, &end, (int)base);
    bool is_read = end > digits && !*end && integer > INT64_MIN && integer < INT64_MAX;
    return is_read ? value_integer(integer) : MISSING;
}

static struct value to_integer(struct evaluation *evaluation, const struct value *values)
{
    int64_t base = integer_or(values[2], 10);
    struct value number = values[0].type == VALUE_TEXT && base != 10
                              ? integer_in_base(evaluation, values[0], base)
                              : as_number(evaluation, values[0]);
    if (!is_given(number) || (number.type == VALUE_REAL && !isfinite(number.real)))
        return is_given(values[1]) ? values[1] : value_integer(0);
    if (number.type != VALUE_REAL)
        return number.type == VALUE_BIG ? number : value_integer(number.integer);
    const char *digits = arena_format(evaluation->scratch, "%.0f", trunc(number.real));
    return value_from_json(json_in_arena(evaluation->scratch, json_new_number(digits)));
}

static struct value to_real(struct evaluation *evaluation, const struct value *values)
{
    struct value number = as_number(evaluation, values[0]);
    if (is_given(number))
        return value_real(evaluation, value_to_double(number));
    return is_given(values[1]) ? values[1] : value_real(evaluation, 0);
}

static struct value to_boolean(struct evaluation *evaluation, const struct value *values)
{
    static const char *const words[] = { "true", "yes", "on", "1", NULL };
    if (values[0].type != VALUE_TEXT)
        return value_boolean(value_is_true(values[0]));
    return value_boolean(
        text_index_in(trimmed(evaluation, text_lowered(evaluation, values)), words) >= 0);
}

static struct value to_json(struct evaluation *evaluation, const struct value *values)
{
    struct buffer out = { 0 };
    int64_t indent = integer_or(values[1], -1);
    value_print_portable(evaluation, &out, values[0], (int)CLAMP(indent, -1, 64));
    struct value text = value_take_text(evaluation, &out);
    text.is_escaped = true;
    return text;
}

static struct value from_json(struct evaluation *evaluation, const struct value *values)
{
    struct error error = { 0 };
    if (!evaluation_reserve(evaluation, values[0].size, 10))
        return MISSING;
    struct json *json = json_parse(values[0].bytes, values[0].size, &error);
    if (json)
        return value_from_json(json_in_arena(evaluation->scratch, json));
    evaluation_fail(evaluation, "the text is not JSON: %s", error.message);
    error_clear(&error);
    return MISSING;
}

static struct value absolute(struct evaluation *evaluation, const struct value *values)
{
    if (values[0].type == VALUE_REAL)
        return value_real(evaluation, fabs(values[0].real));
    return value_operate(evaluation, OPERATION_MULTIPLY, values[0],
                         value_integer(value_to_double(values[0]) < 0 ? -1 : 1));
}

/* To tens, hundreds and so on, exactly; a half goes to the even side. */
static struct value round_whole(struct evaluation *evaluation, struct value number, int digits)
{
    if (digits >= 0)
        return number.type == VALUE_BIG ? number : value_integer(number.integer);
    struct value unit =
        value_operate(evaluation, OPERATION_POWER, value_integer(10), value_integer(-digits));
    int64_t units = value_operate(evaluation, OPERATION_FLOOR_DIVIDE, number, unit).integer;
    int64_t rest = value_operate(evaluation, OPERATION_REMAINDER, number, unit).integer;
    units += 2 * rest > unit.integer || (2 * rest == unit.integer && units % 2 != 0);
    return value_operate(evaluation, OPERATION_MULTIPLY, value_integer(units), unit);
}

static struct value round_number(struct evaluation *evaluation, const struct value *values)
{
    static const char *const methods[] = { "common", "ceil", "floor", NULL };
    int method = text_index_in(value_terminated(evaluation, text_or(values[2], "common")), methods);
    int64_t wanted = integer_or(values[1], 0);
    int digits = (int)CLAMP(wanted, -MAX_ROUND_DIGITS, MAX_ROUND_DIGITS);
    double real = value_to_double(values[0]), scale = pow(10, abs(digits));
    double scaled = digits < 0 ? real / scale : real * scale;
    if (method < 0)
        return evaluation_fail(evaluation, "the method must be common, ceil or floor");
    if (method == 0 && values[0].type != VALUE_REAL)
        return round_whole(evaluation, values[0], digits);
    /* printf rounds the exact binary value, which scaling would disturb. */
    if (method == 0 && digits >= 0)
        return value_real(evaluation,
                          strtod(arena_format(evaluation->scratch, "%.*f", digits, real), NULL));
    scaled = method == 0 ? nearbyint(scaled) : method == 1 ? ceil(scaled) : floor(scaled);
    /* Adding zero makes -0.0 plain 0.0. */
    return value_real(evaluation, (digits < 0 ? scaled * scale : scaled / scale) + 0.0);
}

static struct value object_keys(struct evaluation *evaluation, const struct value *values)
{
    return value_members(evaluation, values[0]);
}

static struct value object_values(struct evaluation *evaluation, const struct value *values)
{
    struct values list = { 0 };
    for (size_t i = 0; i < values[0].size; i++)
        values_add(evaluation, &list, values[0].items[2 * i + 1]);
    return value_take_list(evaluation, &list);
}

struct value object_items(struct evaluation *evaluation, const struct value *values)
{
    struct values list = { 0 };
    for (size_t i = 0; i < values[0].size; i++)
        values_add(evaluation, &list, value_list(evaluation, values[0].items + 2 * i, 2));
    return value_take_list(evaluation, &list);
}

static struct value get(struct evaluation *evaluation, const struct value *values)
{
    struct value found = value_get(evaluation, values[0], values[1]);
    return is_given(found) ? found : is_given(values[2]) ? values[2] : value_null();
}

static struct value combine(struct evaluation *evaluation, const struct value *values)
{
    size_t first = 2 * values[0].size, count = first + 2 * values[1].size;
    struct value *pairs = evaluation_values(evaluation, count);
    for (size_t i = 0; pairs && i < count; i++)
        pairs[i] = i < first ? values[0].items[i] : values[1].items[i - first];
    return value_object(evaluation, pairs, count / 2);
}

static struct value omit(struct evaluation *evaluation, const struct value *values)
{
    struct value *pairs = evaluation_values(evaluation, 2 * values[0].size);
    size_t kept = 0;
    for (size_t i = 0; pairs && i < values[0].size; i++)
        if (!value_equal(evaluation, values[0].items[2 * i], values[1]))
            memcpy(pairs + 2 * kept++, values[0].items + 2 * i, 2 * sizeof *pairs);
    return value_object(evaluation, pairs, kept);
}

const struct builtin value_filters[] = {
    { { "default", "default_value, boolean",
        "The value, or default_value if it is missing (with boolean: if it is false). Also d." },
      "??a",
      fall_back,
      .alias = "d" },
    { { "length", "", "The number of characters, items or keys." }, "a", length, .alias = "count" },
    { { "string", "", "As text." }, "t", .call = converted },
    { { "list", "", "A list of the items, keys or characters." }, "l", .call = converted },
    { { "int", "default, base", "As a whole number; 0, or default, if it is none." },
      "aai",
      .call = to_integer },
    { { "float", "default", "As a number with a fraction; 0.0, or default, if it is none." },
      "aa",
      .call = to_real },
    { { "bool", "", "As a boolean; of texts, only true, yes, on and 1 are true." },
      "a",
      .call = to_boolean },
    { { "tojson", "indent", "As JSON in ASCII, with sorted keys." },
      "ai",
      to_json,
      .alias = "to_json" },
    { { "fromjson", "", "The value that a JSON text holds." },
      "t",
      from_json,
      .alias = "from_json" },
    { { "abs", "", "Without its sign." }, "n", .call = absolute },
    { { "round", "precision, method", "Rounded; method is common, ceil or floor." },
      "nit",
      .call = round_number },
    { { "keys", "", "A list of an object's keys." }, "o", .call = object_keys },
    { { "values", "", "A list of an object's values." }, "o", .call = object_values },
    { { "items", "", "A list of an object's [key, value] pairs." }, "o", .call = object_items },
    { { "get", "key, default", "The value at key; else default, or null." },
      "aaa",
      get,
      .required = 1 },
    { { "combine", "other", "An object with the keys of other added or replaced." },
      "oo",
      combine,
      .required = 1 },
    { { "omit", "key", "An object without that key." }, "ot", omit, .required = 1 },
    { .call = NULL },
};

#define LONGEST_RANGE 10000000

static struct value range(struct evaluation *evaluation, const struct value *values)
{
    int64_t start = is_given(values[1]) ? values[0].integer : 0;
    int64_t stop = integer_or(values[1], values[0].integer), step = integer_or(values[2], 1);
    if (step == 0)
        return evaluation_fail(evaluation, "the step of a range cannot be 0");
    /* Unsigned, since the distance between two 64-bit numbers may not fit in one. */
    uint64_t distance =
        step > 0 ? (uint64_t)stop - (uint64_t)start : (uint64_t)start - (uint64_t)stop;
    uint64_t stride = step > 0 ? (uint64_t)step : -(uint64_t)step;
    size_t count = (step > 0 ? start < stop : start > stop) ? (distance - 1) / stride + 1 : 0;
    if (count > LONGEST_RANGE)
        return evaluation_fail(evaluation, "this range is over the limit of 10 million items");
    struct value *items = evaluation_values(evaluation, count);
    for (size_t i = 0; items && i < count; i++)
        items[i] = value_integer((int64_t)((uint64_t)start + i * (uint64_t)step));
    return value_list(evaluation, items, count);
}

const struct builtin builtin_functions[] = {
    { { "range", "stop, or start, stop, step", "A list of whole numbers." }, "iii", .call = range },
    { { "matches", "text, pattern", "As the test." }, "tp", pattern_matches, .required = 1 },
    { .call = NULL },
};
