#include "builtin.h"

static const struct builtin *const filter_tables[] = { value_filters, text_filters, pattern_filters,
                                                       list_filters, NULL };
static const struct builtin *const test_tables[] = { builtin_tests, NULL };
/* Python's methods of texts and dicts take the arguments of the filter or test of their name. */
static const struct builtin *const method_tables[] = { value_filters, text_filters, builtin_tests,
                                                       NULL };
static const struct builtin *const function_tables[] = { builtin_functions, NULL };

static const struct {
    const char *noun;
    const struct builtin *const *tables;
} groups[] = {
    [BUILTIN_FILTER] = { "filter", filter_tables },
    [BUILTIN_TEST] = { "test", test_tables },
    [BUILTIN_METHOD] = { "method", method_tables },
    [BUILTIN_FUNCTION] = { "function", function_tables },
};

const struct builtin *builtin_find(enum builtin_group group, const char *name)
{
    for (const struct builtin *const *table = groups[group].tables; *table; table++)
        for (const struct builtin *builtin = *table; builtin->help.name; builtin++)
            if (text_equal(builtin->help.name, name) || text_equal(builtin->alias, name))
                return builtin;
    return NULL;
}

static const struct expr_help *group_help(enum builtin_group group, size_t index)
{
    for (const struct builtin *const *table = groups[group].tables; *table; table++)
        for (const struct builtin *builtin = *table; builtin->help.name; builtin++)
            if (index-- == 0)
                return &builtin->help;
    return NULL;
}

const struct expr_help *expr_filter_help(size_t index)
{
    return group_help(BUILTIN_FILTER, index);
}

const struct expr_help *expr_test_help(size_t index)
{
    return group_help(BUILTIN_TEST, index);
}

char *builtin_describe_unknown(enum builtin_group group, const char *name)
{
    const char *noun = groups[group].noun;
    const char *filter = text_equal(name, "len") ? "length" : name;
    if (builtin_find(BUILTIN_FILTER, filter))
        return text_format("no %s named \"%s\"; write VALUE | %s", noun, name, filter);
    if (builtin_find(BUILTIN_TEST, name))
        return text_format("no %s named \"%s\"; write VALUE is %s", noun, name, name);
    struct suggestion suggestion = { .wanted = name };
    for (size_t i = 0; group_help(group, i); i++)
        suggestion_offer(&suggestion, group_help(group, i)->name);
    struct error unknown = { 0 };
    error_unknown_name(&unknown, noun, &suggestion);
    return unknown.message;
}

bool is_given(struct value argument)
{
    return argument.type != VALUE_MISSING;
}

int64_t integer_or(struct value argument, int64_t fallback)
{
    return is_given(argument) ? argument.integer : fallback;
}

struct value text_or(struct value argument, const char *fallback)
{
    return is_given(argument) ? argument : value_word(fallback);
}

static struct value convert(struct evaluation *evaluation, const struct builtin *builtin,
                            char wanted, struct value value)
{
    const char *expected = NULL;
    if (wanted == 't' || wanted == 'p')
        return value_printed(evaluation, value);
    if (wanted == 'l' && value.type >= VALUE_TEXT)
        return value_members(evaluation, value);
    if (wanted == 'o' && value.type == VALUE_OBJECT)
        return value_open(evaluation, value);
    if (wanted == 'l' || wanted == 'o')
        expected = wanted == 'l' ? "a list" : "an object";
    else if (wanted == 'n' && !value_is_number(value))
        expected = "a number";
    else if (wanted == 'i' && !value_is_integer(value))
        expected = "a whole number";
    if (!expected)
        return value;
    return evaluation_fail(evaluation, "%s needs %s, not %s", builtin->help.name, expected,
                           value.type == VALUE_REAL && wanted == 'i' ? "a fraction"
                                                                     : value_type_name(value));
}

struct value builtin_call(struct evaluation *evaluation, const struct builtin *builtin,
                          struct value *values)
{
    for (size_t i = 0; builtin->accepts[i]; i++) {
        char wanted = builtin->accepts[i];
        bool is_optional = i > builtin->required;
        if (wanted == '?' || (is_optional && wanted == 'a'))
            continue;
        if (is_optional && values[i].type <= VALUE_NULL)
            values[i] = MISSING;
        else
            values[i] = convert(evaluation, builtin, wanted, value_require(evaluation, values[i]));
        if (wanted == 't' || wanted == 'l')
            evaluation_spend(evaluation, values[i].size / 8);
    }
    return evaluation_spend(evaluation, 1) ? builtin->call(evaluation, values) : MISSING;
}
