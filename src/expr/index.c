/* Parts of a value: by key, by index, by slice. */
#include <string.h>

#include "value.h"

size_t value_find_text(struct value text, struct value part, size_t from)
{
    const char *found = memmem(text.bytes + from, text.size - from, part.bytes, part.size);
    return found ? (size_t)(found - text.bytes) : SIZE_MAX;
}

static bool key_is(struct value key, const char *bytes, size_t size)
{
    return key.size == size && memcmp(key.bytes, bytes, size) == 0;
}

static struct value json_member(const struct json *object, struct value key)
{
    char *name = text_copy_bytes(key.bytes, key.size);
    const struct json *member = strlen(name) == key.size ? json_get(object, name) : NULL;
    free(name);
    return value_from_json(member);
}

static struct value object_get(struct evaluation *evaluation, struct value object, struct value key)
{
    struct value found = MISSING;
    size_t passed = 0;
    /* JSON has only text keys, so a whole number stands for its digits. */
    if (key.type == VALUE_INTEGER)
        key = value_printed(evaluation, key);
    if (key.type != VALUE_TEXT)
        return MISSING;
    if (object.json)
        return json_member(object.json, key);
    for (; passed < object.size && found.type == VALUE_MISSING; passed++)
        if (key_is(key, object.items[2 * passed].bytes, object.items[2 * passed].size))
            found = object.items[2 * passed + 1];
    evaluation_spend(evaluation, passed / 8);
    return found;
}

struct value value_get(struct evaluation *evaluation, struct value container, struct value key)
{
    if (container.type == VALUE_OBJECT)
        return object_get(evaluation, container, key);
    if ((container.type != VALUE_LIST && container.type != VALUE_TEXT) || !value_is_integer(key))
        return MISSING;
    int64_t index = key.integer;
    if (index < 0)
        index += (int64_t)value_length(evaluation, container);
    if (index < 0)
        return MISSING;
    if (container.type == VALUE_TEXT) {
        size_t start = utf8_prefix_size(container.bytes, container.size, (size_t)index);
        size_t size = utf8_prefix_size(container.bytes + start, container.size - start, 1);
        evaluation_spend(evaluation, start / 8);
        return size > 0 ? value_text(container.bytes + start, size) : MISSING;
    }
    if (container.json)
        return value_from_json(json_at(container.json, (size_t)index));
    return (size_t)index < container.size ? container.items[index] : MISSING;
}

static int64_t slice_bound(struct value bound, int64_t length, int64_t step, bool is_start)
{
    int64_t low = step < 0 ? -1 : 0, high = step < 0 ? length - 1 : length;
    if (!value_is_integer(bound))
        return is_start == (step > 0) ? low : high;
    int64_t index = bound.integer < 0 ? bound.integer + length : bound.integer;
    return CLAMP(index, low, high);
}

static struct value text_range(struct value text, int64_t start, int64_t stop)
{
    size_t skipped = utf8_prefix_size(text.bytes, text.size, (size_t)start);
    size_t count = (size_t)MAX_OF(stop - start, 0);
    return value_text(text.bytes + skipped,
                      utf8_prefix_size(text.bytes + skipped, text.size - skipped, count));
}

struct value value_slice(struct evaluation *evaluation, struct value whole,
                         const struct value *bounds)
{
    if (whole.type != VALUE_LIST && whole.type != VALUE_TEXT)
        return evaluation_fail(evaluation, "%s cannot be sliced", value_type_name(whole));
    for (size_t i = 0; i < 3; i++)
        if (bounds[i].type > VALUE_INTEGER)
            return evaluation_fail(evaluation, "the bounds of a slice must be whole numbers");
    int64_t length = (int64_t)value_length(evaluation, whole);
    int64_t step = value_is_integer(bounds[2]) ? bounds[2].integer : 1;
    if (step == 0)
        return evaluation_fail(evaluation, "the step of a slice cannot be 0");
    step = CLAMP(step, -length - 1, length + 1);
    int64_t start = slice_bound(bounds[0], length, step, true);
    int64_t stop = slice_bound(bounds[1], length, step, false);
    if (whole.type == VALUE_TEXT && step == 1)
        return text_range(whole, start, stop);

    struct value members = value_members(evaluation, whole);
    struct values items = { 0 };
    struct buffer text = { 0 };
    for (int64_t i = start; !evaluation->failed && (step > 0 ? i < stop : i > stop); i += step) {
        if (whole.type == VALUE_TEXT)
            value_print(evaluation, &text, members.items[i]);
        else
            values_add(evaluation, &items, members.items[i]);
    }
    return whole.type == VALUE_TEXT ? value_take_text(evaluation, &text)
                                    : value_take_list(evaluation, &items);
}
