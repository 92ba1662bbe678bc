/* Whatever a step prints, no control character but newline and tab is left. */
#include "weir/base/ansi.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct buffer coloured = { 0 }, plain = { 0 };
    ansi_filter(&coloured, (const char *)bytes, size, true);
    ansi_filter(&plain, coloured.bytes, coloured.size, false);
    ansi_reveal(&plain, (const char *)bytes, size);
    for (size_t i = 0; i < plain.size; i++) {
        unsigned char byte = plain.bytes[i];
        if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7f)
            abort();
    }
    buffer_free(&plain);
    buffer_free(&coloured);
    return 0;
}
