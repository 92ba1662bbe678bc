/* Random edits of any text. Some may be refused, but undoing must give back every byte. */
#include "../unit/format/kinds.h"
#include "../unit/format/random_edits.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct arena arena = { 0 };
    const char *text = arena_copy(&arena, bytes, size);
    struct document *document = document_from_text(text, NULL, 0, &test_options);
    uint64_t seed = size;
    for (int i = 0; i < 6; i++)
        edit_randomly(&arena, document, &seed, NULL);
    while (document_undo(document))
        continue;
    if (!text_equal(buffer_text(document_text(document)), text))
        abort();
    document_free(document);
    arena_clear(&arena);
    return 0;
}
