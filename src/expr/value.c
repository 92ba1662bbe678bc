/* Making values, and converting between them and JSON. */
#include <math.h>
#include <string.h>

#include "value.h"
#include "weir/base/map.h"

#define MAX_HEIGHT 64
#define JSON_VALUE_SIZE 96

struct value value_null(void)
{
    return (struct value){ .type = VALUE_NULL };
}

struct value value_boolean(bool boolean)
{
    return (struct value){ .type = VALUE_BOOLEAN, .integer = boolean };
}

struct value value_integer(int64_t integer)
{
    return (struct value){ .type = VALUE_INTEGER, .integer = integer };
}

struct value value_real(struct evaluation *evaluation, double real)
{
    if (!isfinite(real))
        return evaluation_fail(evaluation, "the result is not a finite number");
    return (struct value){ .type = VALUE_REAL, .real = real };
}

struct value value_text(const char *bytes, size_t size)
{
    return (struct value){ .type = VALUE_TEXT, .bytes = bytes ? bytes : "", .size = size };
}

struct value value_word(const char *text)
{
    return value_text(text, strlen(text));
}

static struct value value_from_number(const struct json *json)
{
    int64_t integer;
    if (!json_is_integer(json))
        return (struct value){ .type = VALUE_REAL, .json = json, .real = json_double(json, 0) };
    if (text_to_integer(json_digits(json), &integer))
        return value_integer(integer);
    return (struct value){ .type = VALUE_BIG, .json = json, .real = json_double(json, 0) };
}

struct value value_from_json(const struct json *json)
{
    switch (json_type(json)) {
    case JSON_NULL:
        return value_null();
    case JSON_BOOLEAN:
        return value_boolean(json_boolean(json, false));
    case JSON_NUMBER:
        return value_from_number(json);
    case JSON_TEXT:
        return value_word(json_text(json, ""));
    case JSON_ARRAY:
        return (struct value){ .type = VALUE_LIST, .json = json };
    case JSON_OBJECT:
        return (struct value){ .type = VALUE_OBJECT, .json = json };
    default:
        return MISSING;
    }
}

static struct value value_container(struct evaluation *evaluation, enum value_type type,
                                    const struct value *items, size_t count)
{
    struct value value = { .type = type, .items = items, .size = evaluation->failed ? 0 : count };
    for (size_t i = 0; i < value.size * (type == VALUE_OBJECT ? 2 : 1); i++)
        value.height = MAX_OF(value.height, items[i].height);
    if (++value.height > MAX_HEIGHT)
        return evaluation_fail(evaluation, "this value is nested more than %d deep", MAX_HEIGHT);
    return value;
}

struct value value_list(struct evaluation *evaluation, const struct value *items, size_t count)
{
    return value_container(evaluation, VALUE_LIST, items, count);
}

struct value value_object(struct evaluation *evaluation, struct value *pairs, size_t count)
{
    struct map places = { 0 };
    size_t kept = 0;
    for (size_t i = 0; i < count && !evaluation->failed; i++) {
        struct value key = value_printed(evaluation, pairs[2 * i]), value = pairs[2 * i + 1];
        const char *name = value_terminated(evaluation, key);
        struct value *pair = map_get(&places, name);
        if (!pair) {
            pair = &pairs[2 * kept++];
            map_put(&places, name, pair);
        }
        pair[0] = key;
        pair[1] = value;
    }
    map_free(&places, NULL);
    return value_container(evaluation, VALUE_OBJECT, pairs, kept);
}

struct value value_take_text(struct evaluation *evaluation, struct buffer *buffer)
{
    size_t size = buffer->size;
    if (!evaluation_allows_text(evaluation, size) ||
        !evaluation_reserve(evaluation, 1, buffer->capacity)) {
        buffer_free(buffer);
        return value_word("");
    }
    return value_text(arena_adopt(evaluation->scratch, buffer_take(buffer), free), size);
}

void values_add(struct evaluation *evaluation, struct values *values, struct value value)
{
    if (evaluation_reserve(evaluation, 1, sizeof value))
        VECTOR_PUSH(values, value);
}

struct value value_take_list(struct evaluation *evaluation, struct values *values)
{
    return value_list(evaluation, arena_adopt(evaluation->scratch, values->items, free),
                      values->count);
}

struct value value_open(struct evaluation *evaluation, struct value value)
{
    bool is_object = value.type == VALUE_OBJECT;
    if (!value.json || (!is_object && value.type != VALUE_LIST))
        return value;
    size_t count = json_count(value.json), filled = 0;
    struct value *items = evaluation_values(evaluation, is_object ? 2 * count : count);
    if (!items)
        return (struct value){ .type = value.type };
    JSON_EACH (member, value.json) {
        if (is_object)
            items[filled++] = value_word(json_key(member));
        items[filled++] = value_from_json(member);
    }
    return (struct value){ .type = value.type, .items = items, .size = count };
}

struct value value_members(struct evaluation *evaluation, struct value value)
{
    struct values members = { 0 };
    value = value_open(evaluation, value);
    if (value.type == VALUE_LIST)
        return value;
    if (value.type == VALUE_OBJECT) {
        for (size_t i = 0; i < value.size; i++)
            values_add(evaluation, &members, value.items[2 * i]);
    } else if (value.type == VALUE_TEXT) {
        for (size_t at = 0, size; at < value.size && !evaluation->failed; at += size) {
            size = utf8_prefix_size(value.bytes + at, value.size - at, 1);
            values_add(evaluation, &members, value_text(value.bytes + at, size));
        }
    } else {
        evaluation_fail(evaluation, "expected a list, not %s", value_type_name(value));
    }
    return value_take_list(evaluation, &members);
}

const char *value_terminated(struct evaluation *evaluation, struct value text)
{
    struct buffer copy = { 0 };
    utf8_repair(&copy, text.bytes, text.size);
    return value_take_text(evaluation, &copy).bytes;
}

static struct json *container_to_json(struct evaluation *evaluation, struct value value)
{
    struct json *json = value.type == VALUE_LIST ? json_new_array() : json_new_object();
    value = value_open(evaluation, value);
    for (size_t i = 0; i < value.size && !evaluation->failed; i++) {
        if (value.type == VALUE_LIST)
            json_append(json, value_to_json(evaluation, value.items[i]));
        else
            json_add(json, value_terminated(evaluation, value.items[2 * i]),
                     value_to_json(evaluation, value.items[2 * i + 1]));
    }
    return json;
}

struct json *value_to_json(struct evaluation *evaluation, struct value value)
{
    if (!evaluation_reserve(evaluation, 1,
                            JSON_VALUE_SIZE + (value.type == VALUE_TEXT ? value.size : 0)))
        return json_new_null();
    switch (value.type) {
    case VALUE_BOOLEAN:
        return json_new_boolean(value.integer);
    case VALUE_INTEGER:
        return json_new_integer(value.integer);
    case VALUE_BIG:
    case VALUE_REAL:
        return value.json ? json_copy(value.json) : json_new_double(value.real);
    case VALUE_TEXT:
        return json_new_bytes(value.bytes, value.size);
    case VALUE_LIST:
    case VALUE_OBJECT:
        return container_to_json(evaluation, value);
    default:
        return json_new_null();
    }
}

const char *value_type_name(struct value value)
{
    static const char *const names[] = { "a missing value", "null",     "a boolean", "a number",
                                         "a number",        "a number", "text",      "a list",
                                         "an object",       "an object" };
    return names[value.type];
}

bool value_is_true(struct value value)
{
    switch (value.type) {
    case VALUE_MISSING:
    case VALUE_NULL:
        return false;
    case VALUE_BOOLEAN:
    case VALUE_INTEGER:
        return value.integer != 0;
    case VALUE_BIG:
    case VALUE_REAL:
        return value.real != 0;
    default:
        return value.json ? json_first(value.json) != NULL : value.size > 0;
    }
}

bool value_is_number(struct value value)
{
    return value.type >= VALUE_BOOLEAN && value.type <= VALUE_REAL;
}

bool value_is_integer(struct value value)
{
    return value.type == VALUE_BOOLEAN || value.type == VALUE_INTEGER;
}

double value_to_double(struct value number)
{
    return value_is_integer(number) ? (double)number.integer : number.real;
}

size_t value_length(struct evaluation *evaluation, struct value value)
{
    size_t length = value.size;
    if (value.type == VALUE_TEXT)
        length = utf8_length(value.bytes, value.size);
    else if (value.type != VALUE_LIST && value.type != VALUE_OBJECT)
        evaluation_fail(evaluation, "%s has no length", value_type_name(value));
    else if (value.json)
        return json_count(value.json);
    else
        return length;
    evaluation_spend(evaluation, length / 8);
    return length;
}
