#include "../../src/services/remote/wire.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    enum { PIECE_SIZE = 7 };
    struct wire wire = { 0 };
    for (size_t at = 0; at < size; at += PIECE_SIZE) {
        wire_receive(&wire, (const char *)bytes + at, MIN_OF(size - at, PIECE_SIZE));
        for (struct frame frame; wire_next(&wire, &frame); frame_free(&frame))
            frame_number(&frame, 0);
    }
    wire_free(&wire);
    return 0;
}
