#include "splice.h"

#include <string.h>

#include "weir/base/map.h"
#include "weir/base/text.h"

void splices_swap(struct splices *splices, struct buffer *text)
{
    const char *bytes = buffer_text(text);
    struct buffer result = { 0 };
    size_t copied = 0;
    VECTOR_EACH (splice, splices) {
        buffer_add(&result, bytes + copied, splice->offset - copied);
        struct splice inverse = { result.size, splice->size,
                                  text_copy_bytes(bytes + splice->offset, splice->removed),
                                  splice->removed };
        buffer_add(&result, splice->bytes, splice->size);
        copied = splice->offset + splice->removed;
        free(splice->bytes);
        *splice = inverse;
    }
    buffer_add(&result, bytes + copied, text->size - copied);
    buffer_free(text);
    *text = result;
}

struct splices splices_between(const struct buffer *text, const char *bytes, size_t size)
{
    size_t shorter = MIN_OF(text->size, size), head = 0, tail = 0;
    while (head < shorter && text->bytes[head] == bytes[head])
        head++;
    while (head + tail < shorter && text->bytes[text->size - 1 - tail] == bytes[size - 1 - tail])
        tail++;
    struct splices splices = { 0 };
    size_t removed = text->size - head - tail, added = size - head - tail;
    if (removed || added)
        VECTOR_PUSH(&splices,
                    (struct splice){ head, removed, text_copy_bytes(bytes + head, added), added });
    return splices;
}

void splices_free(struct splices *splices)
{
    VECTOR_EACH (splice, splices)
        free(splice->bytes);
    VECTOR_FREE(splices);
}

/* From these two members on. A merged member follows its anchor, so it may come, go or differ. */
static bool members_gave_by_key(const struct tree *wanted, const struct tree *result)
{
    struct map wanted_by_key = { 0 };
    for (; wanted; wanted = wanted->next)
        map_put(&wanted_by_key, wanted->key, wanted);
    bool is_same = true;
    for (; result && is_same; result = result->next) {
        const struct tree *member = map_remove(&wanted_by_key, result->key);
        is_same = result->span.is_merged || (member && splices_gave(member, result));
    }
    MAP_EACH (entry, &wanted_by_key)
        is_same &= ((const struct tree *)map_value(entry))->span.is_merged;
    map_free(&wanted_by_key, NULL);
    return is_same;
}

bool splices_gave(const struct tree *wanted, const struct tree *result)
{
    if (result->span.is_alias || result->span.is_merged)
        return true;
    if (wanted->type == TREE_SCALAR || wanted->type != result->type)
        return tree_equal(wanted, result);
    const struct tree *a = wanted->first, *b = result->first;
    for (; a && b && text_equal(a->key, b->key); a = a->next, b = b->next)
        if (!splices_gave(a, b))
            return false;
    return (!a && !b) || (wanted->type == TREE_MAP && members_gave_by_key(a, b));
}
