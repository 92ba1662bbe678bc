#include "../../src/nodes/fenced_code.h"
#include "weir/model/shell_words.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = text_copy_bytes(data, size);
    struct text_list programs = { 0 }, files = { 0 };
    shell_list_uses(text, &programs, &files);
    free(fenced_code_extract(text));
    text_list_free(&programs);
    text_list_free(&files);
    free(text);
    return 0;
}
