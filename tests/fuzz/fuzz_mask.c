#include <string.h>

#include "weir/base/mask.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct mask mask = { 0 };
    struct buffer cut = { 0 }, restored = { 0 }, shown = { 0 };
    mask_add(&mask, "A", "aaaaaa");
    mask_add(&mask, "B", "a\"a/ab");
    mask_apply(&mask, MASK_CUT, &cut, (const char *)data, size);
    mask_apply(&mask, MASK_RESTORE, &restored, cut.bytes, cut.size);
    if (restored.size != size || (size && memcmp(restored.bytes, data, size) != 0))
        abort();
    mask_show(&shown, (const char *)data, size - mask_unfinished_size((const char *)data, size));
    buffer_free(&cut);
    buffer_free(&restored);
    buffer_free(&shown);
    mask_free(&mask);
    return 0;
}
