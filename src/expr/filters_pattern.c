/* Filters that take a PCRE2 pattern. */
#include <ctype.h>

#include "builtin.h"

struct regex *pattern_compile(const char *pattern, struct error *error)
{
    /* In quotes \b is a backspace, which nobody means in a pattern. */
    char *meant = text_replaced(pattern, "\b", "\\b");
    struct regex *regex = regex_new(meant, 0, error);
    free(meant);
    return regex;
}

struct search {
    struct evaluation *evaluation;
    struct regex *regex;
    struct value text;
    size_t offset;
};

/* The last pattern stays compiled, for loops. */
static struct search search_begin(struct evaluation *evaluation, const struct value *values)
{
    const char *pattern = value_terminated(evaluation, values[1]);
    struct error error = { 0 };
    if (!text_equal(evaluation->pattern, pattern)) {
        regex_free(evaluation->regex);
        text_assign(&evaluation->pattern, pattern);
        evaluation->regex = pattern_compile(pattern, &error);
    }
    if (!evaluation->regex)
        evaluation_fail_with(evaluation, &error);
    return (struct search){ evaluation, evaluation->regex, values[0], 0 };
}

static bool search_next(struct search *search)
{
    struct error error = { 0 };
    if (!evaluation_spend(search->evaluation, 4))
        return false;
    if (regex_next(search->regex, search->text.bytes, search->text.size, &search->offset, &error))
        return true;
    if (error.code != ERROR_NONE)
        evaluation_fail_with(search->evaluation, &error);
    return false;
}

/* Null if the group took no part. */
static struct value search_group(const struct search *search, int64_t group)
{
    size_t start, end;
    if (group < 0 || group > regex_group_count(search->regex))
        return evaluation_fail(search->evaluation, "the pattern has no such group");
    if (!regex_group(search->regex, (int)group, &start, &end))
        return value_null();
    return value_text(search->text.bytes + start, MAX_OF(start, end) - start);
}

/* group is a number or a name; left out, it is the first group, or else the whole match. */
static struct value search_result(const struct search *search, struct value group)
{
    if (group.type == VALUE_TEXT)
        return search_group(
            search, regex_group_named(search->regex, value_terminated(search->evaluation, group)));
    return search_group(search, value_is_integer(group)
                                    ? group.integer
                                    : MIN_OF(regex_group_count(search->regex), 1));
}

struct value pattern_matches(struct evaluation *evaluation, const struct value *values)
{
    struct search search = search_begin(evaluation, values);
    return value_boolean(search_next(&search));
}

static struct value find_first(struct evaluation *evaluation, const struct value *values)
{
    struct search search = search_begin(evaluation, values);
    return search_next(&search) ? search_result(&search, values[2]) : MISSING;
}

static struct value find_all(struct evaluation *evaluation, const struct value *values)
{
    struct search search = search_begin(evaluation, values);
    struct values found = { 0 };
    while (search_next(&search))
        values_add(evaluation, &found, search_result(&search, values[2]));
    return value_take_list(evaluation, &found);
}

static void add_replacement(const struct search *search, struct buffer *out, struct value text)
{
    for (size_t i = 0; i < text.size && evaluation_allows_text(search->evaluation, out->size);
         i++) {
        if (text.bytes[i] != '\\' || i + 1 == text.size ||
            !isdigit((unsigned char)text.bytes[i + 1])) {
            buffer_add_byte(out, text.bytes[i]);
            continue;
        }
        struct value group = search_group(search, text.bytes[++i] - '0');
        if (group.type == VALUE_TEXT)
            buffer_add(out, group.bytes, group.size);
    }
}

static struct value replace_all(struct evaluation *evaluation, const struct value *values)
{
    struct search search = search_begin(evaluation, values);
    struct buffer out = { 0 };
    size_t copied = 0, start, end;
    while (search_next(&search) && regex_group(search.regex, 0, &start, &end)) {
        buffer_add(&out, search.text.bytes + copied, MAX_OF(start, copied) - copied);
        add_replacement(&search, &out, values[2]);
        copied = MAX_OF(end, copied);
    }
    buffer_add(&out, search.text.bytes + copied, search.text.size - copied);
    return value_take_text(evaluation, &out);
}

const struct builtin pattern_filters[] = {
    { { "matches", "pattern", "True if the pattern is found in the text." },
      "tp",
      pattern_matches,
      .required = 1 },
    { { "regex_search", "pattern, group",
        "The first match, or its first group if it has one; missing without a match." },
      "tpa",
      find_first,
      .required = 1 },
    { { "regex_findall", "pattern, group",
        "A list of every match, each as regex_search gives it." },
      "tpa",
      find_all,
      .required = 1 },
    { { "regex_replace", "pattern, new", "Replaces every match; \\1 in new is the first group." },
      "tpt",
      replace_all,
      .required = 2 },
    { .call = NULL },
};
