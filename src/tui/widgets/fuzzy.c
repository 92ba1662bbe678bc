#include "fuzzy.h"

#include <ctype.h>
#include <string.h>

#include "weir/base/text.h"

enum {
    SCORE_MATCH = 1000,
    SCORE_WORD_START = 30,
    SCORE_ADJACENT = 40,
    SCORE_PREFIX = 500,
    SCORE_WHOLE = 1000,
};

static bool same_letter(char a, char b)
{
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Where matching begins: the pattern in one piece is better than its letters scattered earlier. */
static const char *match_start(const char *pattern, const char *text)
{
    const char *piece = strcasestr(text, pattern);
    return piece ? piece : text;
}

int fuzzy_score(const char *pattern, const char *text)
{
    if (!pattern || !*pattern)
        return 1;
    const char *wanted = pattern, *last = NULL;
    int score = SCORE_MATCH;
    for (const char *at = match_start(pattern, text); *at && *wanted; at++) {
        if (!same_letter(*at, *wanted))
            continue;
        score += at == text || !isalnum((unsigned char)at[-1]) ? SCORE_WORD_START : 0;
        score += last && last + 1 == at ? SCORE_ADJACENT : 0;
        last = at;
        wanted++;
    }
    if (*wanted)
        return 0;
    if (strncasecmp(pattern, text, strlen(pattern)) == 0)
        score += text[strlen(pattern)] ? SCORE_PREFIX : SCORE_WHOLE;
    return score;
}

int fuzzy_draw(struct area area, int x, int width, const char *pattern, const char *text,
               struct style style)
{
    int end = area_text_fitted(area, x, 0, width, text, style);
    if (!pattern || !fuzzy_score(pattern, text))
        return end;
    size_t size = strlen(text), shown = bytes_fitting(text, size, width);
    if (shown < size)
        shown = bytes_fitting(text, size, width - 1);
    for (size_t at = (size_t)(match_start(pattern, text) - text); at < shown && *pattern;) {
        int32_t codepoint;
        size_t length = utf8_next(text + at, size - at, &codepoint);
        if (strncasecmp(text + at, pattern, length) == 0) {
            area_bytes(area, x + bytes_width(text, at), 0, text + at, length, STYLE(ROLE_MATCH));
            pattern += length;
        }
        at += length;
    }
    return end;
}
