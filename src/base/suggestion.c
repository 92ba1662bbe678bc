#include <ctype.h>
#include <string.h>

#include "weir/base/text.h"

enum { LONGEST_COMPARED = 63 };

static bool letters_match(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b) ||
           (strchr("-_ ", a) && strchr("-_ ", b));
}

/* Insertions, deletions, changes and swaps of neighbours each count one. */
static size_t edit_distance(const char *a, size_t a_size, const char *b, size_t b_size)
{
    uint8_t table[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    for (size_t i = 0; i <= a_size; i++) {
        for (size_t j = 0; j <= b_size; j++) {
            int best = (int)(i + j);
            if (i && j) {
                best = MIN_OF(table[i - 1][j], table[i][j - 1]) + 1;
                best = MIN_OF(best, table[i - 1][j - 1] + !letters_match(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = MIN_OF(best, table[i - 2][j - 2] + 1);
            table[i][j] = (uint8_t)best;
        }
    }
    return table[a_size][b_size];
}

void suggestion_offer(struct suggestion *suggestion, const char *candidate)
{
    const char *wanted = suggestion->wanted;
    size_t wanted_size = strlen(wanted), size = strlen(candidate);
    size_t shorter = MIN_OF(wanted_size, size), longer = MAX_OF(wanted_size, size);
    size_t allowed = (longer + 1) / 3;
    size_t distance = SIZE_MAX;
    if (longer <= LONGEST_COMPARED && longer - shorter <= allowed)
        distance = edit_distance(wanted, wanted_size, candidate, size);
    if (distance > allowed) {
        /* "timeout" for "timeout_seconds" is a fair guess, though worse than any slip. */
        if (shorter < 3 || !(strcasestr(wanted, candidate) || strcasestr(candidate, wanted)))
            return;
        distance = LONGEST_COMPARED + longer - shorter;
    }
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void suggestion_write_hint(struct buffer *out, const struct suggestion *suggestion)
{
    if (suggestion->best)
        buffer_format(out, "; did you mean \"%s\"?", suggestion->best);
}

char *suggestion_describe(const char *what, const struct suggestion *suggestion)
{
    struct buffer message = { 0 };
    buffer_format(&message, "%s \"%s\"", what, suggestion->wanted);
    suggestion_write_hint(&message, suggestion);
    return buffer_take(&message);
}
