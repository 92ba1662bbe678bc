/* How runs, times and amounts are put on the screen. A returned text lives in the arena. */
#pragma once

#include "weir/base/arena.h"
#include "weir/draw/paint.h"

/* A run looks like a node in the nearest state. */
const char *run_status_symbol(enum glyph_set set, enum run_status status);
enum role run_status_role(enum run_status status);

/* "10:02:11" */
const char *words_time(struct arena *arena, int64_t time_ms);
/* "10:02" today, else "Jan 02 10:02". Unlike an age, it does not go stale. */
const char *words_date(struct arena *arena, int64_t time_ms);
/* A time that is still growing: in seconds, or only in minutes if the screen is to rest. */
const char *words_elapsed(struct arena *arena, int64_t duration_ms, bool is_resting);
/* "870", "1.2k", "3.4M" */
const char *words_amount(struct arena *arena, double amount);
const char *words_cost(struct arena *arena, double usd);
/* The first line that is not blank, without colours. Takes NULL. */
const char *words_first_line(struct arena *arena, const char *text);
/* Where wanted is in text, or NULL. Case counts only if wanted has a capital. Takes NULL text. */
const char *words_find(const char *text, const char *wanted);
