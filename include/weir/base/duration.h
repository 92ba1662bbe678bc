/* Durations as people write and read them. */
#pragma once

#include "weir/base/memory.h"

/* Reads "500ms", "30s", "5m", "2h", "7d", "1h30m" or plain seconds. Never negative. */
bool duration_parse(const char *text, int64_t *duration_ms);

struct duration_text {
    char text[32];
};
/* Rounded for reading: "12ms", "0.4s", "41s", "3m05s", "2h10m", "3d4h". */
struct duration_text duration_describe(int64_t duration_ms);
