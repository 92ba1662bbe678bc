/* PCRE2 patterns over UTF-8 text; invalid bytes in a subject match nothing. */
#pragma once

#include "weir/base/error.h"

struct regex;

enum regex_flag { REGEX_IGNORE_CASE = 1, REGEX_MULTILINE = 2, REGEX_DOT_ALL = 4 };

struct regex *regex_new(const char *pattern, unsigned flags, struct error *error);
void regex_free(struct regex *regex);

/* Looks for a match at or after *offset and moves *offset on, so that a loop visits each match.
 * False means no match, or, with error filled, that the pattern took too much work. */
bool regex_next(struct regex *regex, const char *subject, size_t size, size_t *offset,
                struct error *error);
/* Where a group of the last match lies; 0 is the whole match. False if it took no part. */
bool regex_group(const struct regex *regex, int group, size_t *start, size_t *end);
/* The number of a named group, or -1. */
int regex_group_named(const struct regex *regex, const char *name);
int regex_group_count(const struct regex *regex);
