#include "../../src/tui/theme.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = text_copy_bytes(bytes, size);
    struct error error = { 0 };
    theme_parse(&(struct theme){ 0 }, text, "fuzz.theme", &error);
    error_clear(&error);
    free(text);
    return 0;
}
