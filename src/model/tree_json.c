/* Trees to JSON and back, by YAML 1.2's core schema. */
#include "weir/model/tree.h"

#include <errno.h>
#include <string.h>

#include "weir/base/text.h"

static const char decimal[] = "0123456789";

/* 0x1F and 0o17. */
static bool read_prefixed_integer(const char *text, int64_t *value)
{
    if (text[0] != '0' || (text[1] != 'x' && text[1] != 'o') || !text[2])
        return false;
    bool is_hex = text[1] == 'x';
    if (text[2 + strspn(text + 2, is_hex ? "0123456789abcdefABCDEF" : "01234567")])
        return false;
    errno = 0;
    *value = strtoll(text + 2, NULL, is_hex ? 16 : 8);
    return errno == 0;
}

struct number_parts {
    const char *whole, *fraction, *exponent; /* fraction is NULL without a point. */
    size_t whole_size, fraction_size;
};

static bool split_number(const char *text, struct number_parts *parts)
{
    *parts = (struct number_parts){ .whole = text + (*text == '-' || *text == '+') };
    parts->whole_size = strspn(parts->whole, decimal);
    const char *rest = parts->whole + parts->whole_size;
    if (*rest == '.') {
        parts->fraction = rest + 1;
        parts->fraction_size = strspn(parts->fraction, decimal);
        rest = parts->fraction + parts->fraction_size;
    }
    if (parts->whole_size + parts->fraction_size == 0)
        return false;
    parts->exponent = rest;
    if (*rest != 'e' && *rest != 'E')
        return !*rest;
    rest += rest[1] == '-' || rest[1] == '+' ? 2 : 1;
    return *rest && !rest[strspn(rest, decimal)];
}

/* Keeps the digits, and adds or drops only what JSON's grammar asks for. */
static struct json *number_to_json(const char *text)
{
    int64_t value;
    struct number_parts parts;
    if (read_prefixed_integer(text, &value))
        return json_new_integer(value);
    split_number(text, &parts);
    while (parts.whole_size > 1 && *parts.whole == '0') {
        parts.whole++;
        parts.whole_size--;
    }
    struct buffer digits = { 0 };
    if (*text == '-')
        buffer_add_byte(&digits, '-');
    buffer_add(&digits, parts.whole_size ? parts.whole : "0", MAX_OF(parts.whole_size, 1));
    if (parts.fraction) {
        buffer_add_byte(&digits, '.');
        buffer_add(&digits, parts.fraction_size ? parts.fraction : "0",
                   MAX_OF(parts.fraction_size, 1));
    }
    buffer_add_text(&digits, parts.exponent);
    struct json *number = json_new_number(digits.bytes);
    buffer_free(&digits);
    return number;
}

enum json_type plain_json_type(const char *text)
{
    static const char *const nulls[] = { "", "~", "null", "Null", "NULL", NULL };
    static const char *const booleans[] = {
        "true", "false", "True", "False", "TRUE", "FALSE", NULL
    };
    if (strchr("~nN", *text))
        return text_index_in(text, nulls) >= 0 ? JSON_NULL : JSON_TEXT;
    if (strchr("tfTF", *text))
        return text_index_in(text, booleans) >= 0 ? JSON_BOOLEAN : JSON_TEXT;
    int64_t value;
    struct number_parts parts;
    return split_number(text, &parts) || read_prefixed_integer(text, &value) ? JSON_NUMBER
                                                                             : JSON_TEXT;
}

enum json_type tree_json_type(const struct tree *tree)
{
    if (!tree)
        return JSON_ABSENT;
    if (tree->type != TREE_SCALAR)
        return tree->type == TREE_MAP ? JSON_OBJECT : JSON_ARRAY;
    return tree->is_plain && !tree->is_text ? plain_json_type(tree->text) : JSON_TEXT;
}

struct json *tree_to_json(const struct tree *tree)
{
    struct json *container = NULL;
    switch (tree_json_type(tree)) {
    case JSON_ABSENT:
        break;
    case JSON_NULL:
        return json_new_null();
    case JSON_BOOLEAN:
        return json_new_boolean(*tree->text == 't' || *tree->text == 'T');
    case JSON_NUMBER:
        return number_to_json(tree->text);
    case JSON_TEXT:
        return json_new_text(tree->text);
    case JSON_ARRAY:
        container = json_new_array();
        TREE_EACH (member, tree)
            json_append(container, tree_to_json(member));
        break;
    case JSON_OBJECT:
        container = json_new_object();
        TREE_EACH (member, tree)
            json_add(container, member->key, tree_to_json(member));
        break;
    }
    return container;
}

struct tree *tree_from_json(struct arena *arena, struct source_pos pos, const struct json *value)
{
    struct tree *container = NULL;
    switch (json_type(value)) {
    case JSON_ABSENT:
    case JSON_NULL:
        return tree_new_plain(arena, pos, "null");
    case JSON_BOOLEAN:
        return tree_new_plain(arena, pos, json_boolean(value, false) ? "true" : "false");
    case JSON_NUMBER:
        return tree_new_plain(arena, pos, json_digits(value));
    case JSON_TEXT:
        return tree_new_text(arena, pos, json_text(value, ""));
    case JSON_ARRAY:
        container = tree_new_list(arena, pos);
        JSON_EACH (member, value)
            tree_append(container, tree_from_json(arena, pos, member));
        break;
    case JSON_OBJECT:
        container = tree_new_map(arena, pos);
        JSON_EACH (member, value)
            tree_add(container, arena_text(arena, json_key(member)),
                     tree_from_json(arena, pos, member));
        break;
    }
    return container;
}
