#include "weir/base/duration.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "weir/base/text.h"

enum { SECOND = 1000, MINUTE = 60 * SECOND, HOUR = 60 * MINUTE, DAY = 24 * HOUR };

static const struct {
    const char *name;
    int ms;
} units[] = { { "ms", 1 }, { "s", SECOND }, { "m", MINUTE }, { "h", HOUR }, { "d", DAY } };

/* Reads a number and its unit, and returns what follows, or NULL. */
static const char *read_part(const char *text, double *total_ms)
{
    char *end;
    double number = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789."))
        return NULL;
    end += strspn(end, " ");
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t size = strlen(units[i].name);
        if (strncasecmp(end, units[i].name, size) == 0) {
            *total_ms += number * units[i].ms;
            return end + size + strspn(end + size, " ");
        }
    }
    return NULL;
}

bool duration_parse(const char *text, int64_t *duration_ms)
{
    double total_ms = 0;
    if (text_to_double(text, &total_ms)) {
        total_ms *= SECOND;
    } else {
        do
            text = read_part(text, &total_ms);
        while (text && *text);
    }
    if (!text || total_ms < 0 || total_ms > 1e15)
        return false;
    *duration_ms = total_ms > 0 ? MAX_OF(llround(total_ms), 1) : 0;
    return true;
}

struct duration_text duration_describe(int64_t duration_ms)
{
    struct duration_text out;
    int64_t ms = MAX_OF(duration_ms, 0);
    size_t size = sizeof out.text;
    if (ms < 100)
        snprintf(out.text, size, "%dms", (int)ms);
    else if (ms < 9950)
        snprintf(out.text, size, "%.1fs", (double)ms / SECOND);
    else if (ms < MINUTE)
        snprintf(out.text, size, "%ds", MAX_OF((int)ms / SECOND, 10));
    else if (ms < HOUR)
        snprintf(out.text, size, "%dm%02ds", (int)ms / MINUTE, (int)ms % MINUTE / SECOND);
    else if (ms < DAY)
        snprintf(out.text, size, "%dh%02dm", (int)ms / HOUR, (int)ms % HOUR / MINUTE);
    else if (ms % DAY < HOUR)
        snprintf(out.text, size, "%" PRId64 "d", ms / DAY);
    else
        snprintf(out.text, size, "%" PRId64 "d%dh", ms / DAY, (int)(ms % DAY) / HOUR);
    return out;
}
