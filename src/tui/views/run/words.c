#include "words.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#include "weir/base/ansi.h"
#include "weir/base/duration.h"
#include "weir/client/view.h"
#include "weir/os/clock.h"

#define MINUTE_MS 60000
#define LONGEST_FIRST_LINE 1000

static const enum node_status like_node[] = {
    [RUN_RUNNING] = NODE_RUNNING,     [RUN_WAITING] = NODE_WAITING,     [RUN_PAUSED] = NODE_WAITING,
    [RUN_INTERRUPTED] = NODE_UNKNOWN, [RUN_SUCCEEDED] = NODE_SUCCEEDED, [RUN_FAILED] = NODE_FAILED,
    [RUN_REJECTED] = NODE_REJECTED,   [RUN_CANCELLED] = NODE_CANCELLED,
};

const char *run_status_symbol(enum glyph_set set, enum run_status status)
{
    return status == RUN_PAUSED ? glyph_text(set, GLYPH_PAUSE)
                                : status_symbol(set, like_node[status]);
}

enum role run_status_role(enum run_status status)
{
    return status_role(like_node[status]);
}

static struct tm local_time(int64_t time_ms)
{
    struct tm local = { 0 };
    localtime_r(&(time_t){ time_ms / 1000 }, &local);
    return local;
}

const char *words_time(struct arena *arena, int64_t time_ms)
{
    struct tm local = local_time(time_ms);
    return arena_format(arena, "%02d:%02d:%02d", local.tm_hour, local.tm_min, local.tm_sec);
}

const char *words_date(struct arena *arena, int64_t time_ms)
{
    struct tm then = local_time(time_ms), now = local_time(clock_wall_ms());
    char text[32];
    if (then.tm_year != now.tm_year)
        strftime(text, sizeof text, "%Y-%m-%d", &then);
    else
        strftime(text, sizeof text, then.tm_yday == now.tm_yday ? "%H:%M" : "%b %d %H:%M", &then);
    return arena_text(arena, text);
}

const char *words_elapsed(struct arena *arena, int64_t duration_ms, bool is_resting)
{
    if (is_resting && duration_ms < MINUTE_MS)
        return "<1m";
    if (is_resting && duration_ms < 60 * MINUTE_MS)
        return arena_format(arena, "%dm", (int)(duration_ms / MINUTE_MS));
    if (duration_ms < MINUTE_MS)
        return arena_format(arena, "%ds", (int)(MAX_OF(duration_ms, 0) / 1000));
    return arena_text(arena, duration_describe(duration_ms).text);
}

const char *words_amount(struct arena *arena, double amount)
{
    const char *unit = amount >= 999500 ? "M" : amount >= 1000 ? "k" : "";
    amount /= amount >= 999500 ? 1e6 : amount >= 1000 ? 1e3 : 1;
    return arena_format(arena, "%.*f%s", amount < 10 && amount != (int)amount, amount, unit);
}

const char *words_cost(struct arena *arena, double usd)
{
    return arena_format(arena, "$%.*f", cost_decimals(usd), usd);
}

const char *words_first_line(struct arena *arena, const char *text)
{
    if (!text)
        return "";
    struct buffer line = { 0 };
    text += strspn(text, " \t\r\n");
    size_t size = strcspn(text, "\n");
    ansi_filter(&line, text, MIN_OF(size, LONGEST_FIRST_LINE), false);
    return arena_adopt(arena, buffer_take(&line), free);
}

const char *words_find(const char *text, const char *wanted)
{
    bool has_capital = false;
    for (const char *at = wanted; *at; at++)
        has_capital |= isupper((unsigned char)*at);
    if (!text)
        return NULL;
    return has_capital ? strstr(text, wanted) : strcasestr(text, wanted);
}
