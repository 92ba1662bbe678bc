/* Time and randomness. */
#pragma once

#include "weir/base/memory.h"

/* Since the Unix epoch; for what is stored or shown. */
int64_t clock_wall_ms(void);
int64_t clock_wall_us(void);
/* Never goes back; for measuring. */
int64_t clock_steady_ms(void);
int64_t clock_steady_us(void);

void random_fill(void *bytes, size_t size);
