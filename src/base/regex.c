#include "weir/base/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "weir/base/text.h"

struct regex {
    pcre2_code *code;
    pcre2_match_data *match;
};

static bool regex_fail(struct error *error, enum error_code code, const char *subject, int failure)
{
    PCRE2_UCHAR reason[256];
    pcre2_get_error_message(failure, reason, sizeof reason);
    return error_set(error, code, "%s: %s", subject, (const char *)reason);
}

struct regex *regex_new(const char *pattern, unsigned flags, struct error *error)
{
    uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_MATCH_INVALID_UTF |
                       (flags & REGEX_IGNORE_CASE ? PCRE2_CASELESS : 0) |
                       (flags & REGEX_MULTILINE ? PCRE2_MULTILINE : 0) |
                       (flags & REGEX_DOT_ALL ? PCRE2_DOTALL : 0);
    int failure;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)pattern, PCRE2_ZERO_TERMINATED, options, &failure, &offset, NULL);
    if (!code) {
        regex_fail(error, ERROR_INVALID, "bad regular expression", failure);
        return NULL;
    }
    struct regex *regex = NEW(struct regex);
    regex->code = code;
    regex->match = memory_require(pcre2_match_data_create_from_pattern(code, NULL));
    return regex;
}

void regex_free(struct regex *regex)
{
    if (!regex)
        return;
    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
    free(regex);
}

bool regex_next(struct regex *regex, const char *subject, size_t size, size_t *offset,
                struct error *error)
{
    if (*offset > size)
        return false;
    /* Compiled code is many times faster, and the interpreter checks the rest of the subject's
     * UTF-8 on every call, which would make a loop over matches quadratic. */
    if (size > 4096)
        pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    PCRE2_SPTR text = (PCRE2_SPTR)subject;
    int outcome = pcre2_match(regex->code, text, size, *offset, 0, regex->match, NULL);
    if (outcome == PCRE2_ERROR_JIT_STACKLIMIT)
        outcome = pcre2_match(regex->code, text, size, *offset, PCRE2_NO_JIT, regex->match, NULL);
    if (outcome == PCRE2_ERROR_NOMATCH)
        return false;
    if (outcome < 0)
        return regex_fail(error, ERROR_LIMIT, "the regular expression gave up", outcome);
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(regex->match);
    *offset = span[1];
    if (span[0] == span[1])
        *offset += span[1] < size ? utf8_prefix_size(subject + span[1], size - span[1], 1) : 1;
    return true;
}

bool regex_group(const struct regex *regex, int group, size_t *start, size_t *end)
{
    if (group < 0 || group > regex_group_count(regex))
        return false;
    const PCRE2_SIZE *span = pcre2_get_ovector_pointer(regex->match) + 2 * group;
    *start = span[0];
    *end = span[1];
    return span[0] != PCRE2_UNSET;
}

int regex_group_named(const struct regex *regex, const char *name)
{
    int group = pcre2_substring_number_from_name(regex->code, (PCRE2_SPTR)name);
    return MAX_OF(group, -1);
}

int regex_group_count(const struct regex *regex)
{
    return (int)pcre2_get_ovector_count(regex->match) - 1;
}
