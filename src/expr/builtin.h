/* Filters, tests, methods and functions: one table row and one function each. */
#pragma once

#include "value.h"

#define MAX_ARGUMENTS 6

/* values holds the subject, then the arguments; one that was left out is missing. */
typedef struct value builtin_fn(struct evaluation *evaluation, const struct value *values);

struct builtin {
    struct expr_help help;
    /* What the subject and each argument is made into before the call:
     *   ?  anything, even missing   a  anything present   n  a number   i  a whole number
     *   t  text, by printing it     p  a pattern, as t    l  an opened list of its members
     *   o  an opened object
     * For an optional argument other than ? and a, null counts as left out. */
    const char *accepts;
    builtin_fn *call;
    size_t required; /* Arguments. */
    const char *alias;
};

/* Each ends with a row that has no name. */
extern const struct builtin text_filters[], list_filters[], value_filters[], pattern_filters[];
extern const struct builtin builtin_tests[], builtin_functions[];

enum builtin_group { BUILTIN_FILTER, BUILTIN_TEST, BUILTIN_METHOD, BUILTIN_FUNCTION };

/* NULL if there is none. */
const struct builtin *builtin_find(enum builtin_group group, const char *name);
/* The message for a name that was not found, for the caller to free. */
char *builtin_describe_unknown(enum builtin_group group, const char *name);
/* values has room for the subject and MAX_ARGUMENTS, and is changed. */
struct value builtin_call(struct evaluation *evaluation, const struct builtin *builtin,
                          struct value *values);

bool is_given(struct value argument);
int64_t integer_or(struct value argument, int64_t fallback);
struct value text_or(struct value argument, const char *fallback);

/* Shared between tables. */
struct value text_lowered(struct evaluation *evaluation, const struct value *values);
struct value text_raised(struct evaluation *evaluation, const struct value *values);
struct value text_stripped(struct evaluation *evaluation, const struct value *values);
struct value object_items(struct evaluation *evaluation, const struct value *values);
struct value pattern_matches(struct evaluation *evaluation, const struct value *values);
void add_url_encoded(struct buffer *out, struct value text, bool in_query);
struct regex *pattern_compile(const char *pattern, struct error *error);
