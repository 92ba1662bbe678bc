/* cmocka with the headers it needs, and seeded randomness for property tests. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "weir/base/memory.h"

#define TEST(name) static void name(void **state UNUSED)

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_text = (text);                                                           \
        if (!whole_text || !strstr(whole_text, part))                                              \
            fail_msg("\"%s\" is not in \"%s\"", part, whole_text ? whole_text : "(null)");         \
    } while (0)

/* A number below limit; the same seed gives the same series everywhere. */
static inline uint32_t random_below(uint64_t *seed, uint32_t limit)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % limit;
}
