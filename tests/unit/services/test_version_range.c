#include "../unit.h"

#include "../../../src/services/sandbox/backend.h"

TEST(ranges_mean_what_they_mean_to_npm)
{
    static const char *const holding[] = {
        "*",     "3",      "3.x",      "3.11",       "3.11.2",     "v3.11.2", "=3.11.2", "^3.10",
        "~3.11", ">=3.11", ">= 3 < 4", "2.x || 3.x", "3.9 - 3.11", ">3.10",   "<=3.11",
    };
    static const char *const failing[] = {
        "2", "3.1", "3.11.3", "^3.12", "~3.10", ">3.11", "<3.11", "2.x || 4.x", "latest", "^0.3",
    };
    for (size_t i = 0; i < COUNT_OF(holding); i++)
        if (!version_in_range("3.11.2", holding[i]))
            fail_msg("%s should hold 3.11.2", holding[i]);
    for (size_t i = 0; i < COUNT_OF(failing); i++)
        if (version_in_range("3.11.2", failing[i]))
            fail_msg("%s should not hold 3.11.2", failing[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = { cmocka_unit_test(ranges_mean_what_they_mean_to_npm) };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
