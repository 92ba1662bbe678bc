/* What may follow `is`. */
#include <string.h>

#include "builtin.h"

/* Defines a test that looks only at its subject, `value`. */
#define SUBJECT_TEST(name, condition)                                                              \
    static struct value name(struct evaluation *evaluation UNUSED, const struct value *values)     \
    {                                                                                              \
        struct value value = values[0];                                                            \
        return value_boolean(condition);                                                           \
    }

SUBJECT_TEST(is_defined, value.type != VALUE_MISSING)
SUBJECT_TEST(is_undefined, value.type == VALUE_MISSING)
SUBJECT_TEST(is_none, value.type == VALUE_NULL)
SUBJECT_TEST(is_boolean, value.type == VALUE_BOOLEAN)
SUBJECT_TEST(is_true, value.type == VALUE_BOOLEAN && value.integer)
SUBJECT_TEST(is_false, value.type == VALUE_BOOLEAN && !value.integer)
SUBJECT_TEST(is_number, value_is_number(value))
SUBJECT_TEST(is_integer, value.type == VALUE_INTEGER || value.type == VALUE_BIG)
SUBJECT_TEST(is_float, value.type == VALUE_REAL)
SUBJECT_TEST(is_string, value.type == VALUE_TEXT)
SUBJECT_TEST(is_list, value.type == VALUE_LIST)
SUBJECT_TEST(is_mapping, value.type == VALUE_OBJECT)
SUBJECT_TEST(is_iterable, value.type >= VALUE_TEXT)

#define OPERATION_TEST(name, operation)                                                            \
    static struct value name(struct evaluation *evaluation, const struct value *values)            \
    {                                                                                              \
        return value_operate(evaluation, operation, values[0], values[1]);                         \
    }

OPERATION_TEST(is_equal, OPERATION_EQUAL)
OPERATION_TEST(is_unequal, OPERATION_UNEQUAL)
OPERATION_TEST(is_less, OPERATION_LESS)
OPERATION_TEST(is_at_most, OPERATION_AT_MOST)
OPERATION_TEST(is_greater, OPERATION_GREATER)
OPERATION_TEST(is_at_least, OPERATION_AT_LEAST)
OPERATION_TEST(is_in, OPERATION_IN)

static struct value leaves_remainder(struct evaluation *evaluation, struct value number,
                                     struct value divisor, int64_t remainder)
{
    struct value left = value_operate(evaluation, OPERATION_REMAINDER, number, divisor);
    return value_boolean(value_equal(evaluation, left, value_integer(remainder)));
}

static struct value is_even(struct evaluation *evaluation, const struct value *values)
{
    return leaves_remainder(evaluation, values[0], value_integer(2), 0);
}

static struct value is_odd(struct evaluation *evaluation, const struct value *values)
{
    return leaves_remainder(evaluation, values[0], value_integer(2), 1);
}

static struct value is_divisible(struct evaluation *evaluation, const struct value *values)
{
    return leaves_remainder(evaluation, values[0], values[1], 0);
}

static struct value is_only_case(struct evaluation *evaluation, const struct value *values,
                                 builtin_fn *to_this, builtin_fn *to_other)
{
    return value_boolean(value_equal(evaluation, values[0], to_this(evaluation, values)) &&
                         !value_equal(evaluation, values[0], to_other(evaluation, values)));
}

static struct value is_lower(struct evaluation *evaluation, const struct value *values)
{
    return is_only_case(evaluation, values, text_lowered, text_raised);
}

static struct value is_upper(struct evaluation *evaluation, const struct value *values)
{
    return is_only_case(evaluation, values, text_raised, text_lowered);
}

/* parts is a text, or a list of texts of which any will do. */
static struct value has_at_edge(struct evaluation *evaluation, struct value text,
                                struct value parts, bool at_end)
{
    struct value list = parts.type == VALUE_LIST ? value_open(evaluation, parts)
                                                 : value_list(evaluation, &parts, 1);
    for (size_t i = 0; i < list.size; i++) {
        struct value part = value_printed(evaluation, list.items[i]);
        if (part.size <= text.size &&
            memcmp(text.bytes + (at_end ? text.size - part.size : 0), part.bytes, part.size) == 0)
            return value_boolean(true);
    }
    return value_boolean(false);
}

static struct value starts_with(struct evaluation *evaluation, const struct value *values)
{
    return has_at_edge(evaluation, values[0], values[1], false);
}

static struct value ends_with(struct evaluation *evaluation, const struct value *values)
{
    return has_at_edge(evaluation, values[0], values[1], true);
}

const struct builtin builtin_tests[] = {
    { { "defined", "", "Is not missing." }, "?", .call = is_defined },
    { { "undefined", "", "Is missing." }, "?", .call = is_undefined },
    { { "none", "", "Is null." }, "?", is_none, .alias = "null" },
    { { "boolean", "", "Is true or false." }, "?", .call = is_boolean },
    { { "true", "", "Is exactly true." }, "?", .call = is_true },
    { { "false", "", "Is exactly false." }, "?", .call = is_false },
    { { "number", "", "Is a number, or a boolean." }, "?", .call = is_number },
    { { "integer", "", "Is a whole number." }, "?", .call = is_integer },
    { { "float", "", "Is a number with a point or exponent." }, "?", .call = is_float },
    { { "string", "", "Is text." }, "?", .call = is_string },
    { { "list", "", "Is a list." }, "?", .call = is_list },
    { { "mapping", "", "Is an object." }, "?", .call = is_mapping },
    { { "iterable", "", "Is text, a list or an object." }, "?", is_iterable, .alias = "sequence" },
    { { "even", "", "Is an even number." }, "n", .call = is_even },
    { { "odd", "", "Is an odd number." }, "n", .call = is_odd },
    { { "divisibleby", "num", "Leaves no remainder." }, "nn", is_divisible, .required = 1 },
    { { "lower", "", "Has only lower-case letters." }, "t", .call = is_lower },
    { { "upper", "", "Has only upper-case letters." }, "t", .call = is_upper },
    { { "startswith", "prefix", "Starts with the text." }, "ta", starts_with, .required = 1 },
    { { "endswith", "suffix", "Ends with the text." }, "ta", ends_with, .required = 1 },
    { { "matches", "pattern", "Holds a match of the pattern." },
      "tp",
      pattern_matches,
      1,
      "search" },
    { { "in", "seq", "As the in operator." }, "aa", is_in, .required = 1 },
    { { "equalto", "other", "As ==." }, "aa", is_equal, 1, "eq" },
    { { "ne", "other", "As !=." }, "aa", is_unequal, .required = 1 },
    { { "lt", "other", "As <." }, "aa", is_less, 1, "lessthan" },
    { { "le", "other", "As <=." }, "aa", is_at_most, .required = 1 },
    { { "gt", "other", "As >." }, "aa", is_greater, 1, "greaterthan" },
    { { "ge", "other", "As >=." }, "aa", is_at_least, .required = 1 },
    { .call = NULL },
};
