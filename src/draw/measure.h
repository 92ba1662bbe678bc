/* What a character of user text becomes on the grid. */
#pragma once

#include "weir/base/memory.h"

struct shown {
    int32_t codepoint; /* 0 if it is dropped. */
    int width;
};

/* Reads one character and returns its size. */
size_t shown_next(const char *bytes, size_t size, struct shown *shown);
