/* Whatever parses must print as JSON that reads back equal. */
#include <string.h>

#include "weir/base/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    json_free(json_parse((const char *)bytes, size, NULL));
    struct json *value = json_parse_reply((const char *)bytes, size, NULL);
    if (!value)
        return 0;
    char *printed = json_print(value, JSON_INDENTED);
    struct json *again = json_parse(printed, strlen(printed), NULL);
    if (!json_equal(value, again))
        abort();
    json_free(again);
    json_free(value);
    free(printed);
    return 0;
}
