/* The first byte is the size of each read; the rest is what the terminal sends. */
#include "../../src/tui/widgets/editor.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct input_decoder decoder = { 0 };
    struct editor editor = { .is_multiline = true };
    struct input_event event;
    for (size_t at = 1; at < size; at += bytes[0] + 1U) {
        input_decoder_feed(&decoder, (const char *)bytes + at, MIN_OF(bytes[0] + 1U, size - at));
        while (input_decoder_next(&decoder, bytes[at] & 1, &event))
            editor_handle(&editor, &event);
    }
    if (utf8_valid_size(editor_text(&editor), editor.text.size) != editor.text.size)
        abort();
    editor_free(&editor);
    input_decoder_free(&decoder);
    return 0;
}
