#include "weir/base/hash.h"

#include <nettle/base16.h>
#include <nettle/base64.h>
#include <nettle/sha2.h>

struct hasher {
    struct sha256_ctx context;
};

struct hasher *hasher_new(void)
{
    struct hasher *hasher = NEW(struct hasher);
    sha256_init(&hasher->context);
    return hasher;
}

void hasher_add(struct hasher *hasher, const void *bytes, size_t size)
{
    if (size)
        sha256_update(&hasher->context, size, bytes);
}

struct hash hasher_finish(struct hasher *hasher)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_digest(&hasher->context, sizeof digest, digest);
    free(hasher);
    struct hash hash = { 0 };
    base16_encode_update(hash.hex, sizeof digest, digest);
    return hash;
}

struct hash hash_bytes(const void *bytes, size_t size)
{
    struct hasher *hasher = hasher_new();
    hasher_add(hasher, bytes, size);
    return hasher_finish(hasher);
}

void base64_write(struct buffer *out, const void *bytes, size_t size)
{
    size_t encoded_size = BASE64_ENCODE_RAW_LENGTH(size);
    base64_encode_raw(buffer_reserve(out, encoded_size), size, bytes);
    buffer_commit(out, encoded_size);
}

bool base64_read(struct buffer *out, const char *text, size_t size)
{
    struct base64_decode_ctx context;
    base64_decode_init(&context);
    size_t decoded_size = 0;
    uint8_t *room = (uint8_t *)buffer_reserve(out, BASE64_DECODE_LENGTH(size));
    bool valid = base64_decode_update(&context, &decoded_size, room, size, text) &&
                 base64_decode_final(&context);
    buffer_commit(out, valid ? decoded_size : 0);
    return valid;
}
