/* Where ChatDev's files rely on how Python reads and prints: YAML 1.1, str() and re. */
#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <strings.h>

#include "weir/expr/template.h"

#include "translation.h"

#define DIGITS "0123456789"

bool chatdev_boolean(const struct tree *value, bool fallback)
{
    static const char *const words[] = { "false", "true", "no", "yes", "off", "on" };
    for (size_t i = 0; tree_text(value) && value->is_plain && i < COUNT_OF(words); i++)
        if (!strcasecmp(value->text, words[i]))
            return i % 2;
    return fallback;
}

/* Such as 4_000, 0x1F, 017 or 1.50. NULL if the text is no number. */
static struct json *number_read(const char *text)
{
    char *digits = text_replaced(text, "_", ""), *end;
    struct json *number = NULL;
    double real;
    errno = 0;
    long long whole = strtoll(digits, &end, 0);
    if (*text != '_' && end != digits && !*end && !errno)
        number = json_new_integer(whole);
    else if (*text != '_' && strchr(digits, '.') && text_to_double(digits, &real))
        number = json_new_double(real);
    free(digits);
    return number;
}

struct tree *chatdev_typed(struct arena *arena, const struct tree *value)
{
    if (chatdev_boolean(value, false) == chatdev_boolean(value, true))
        return tree_new_plain(arena, value->pos, chatdev_boolean(value, false) ? "true" : "false");
    struct json *number = tree_text(value) && value->is_plain ? number_read(value->text) : NULL;
    if (number)
        return tree_new_plain(arena, value->pos, json_digits(json_in_arena(arena, number)));
    if (value->type == TREE_SCALAR)
        return tree_copy_in(arena, value);
    struct tree *copy = (value->type == TREE_MAP ? tree_new_map : tree_new_list)(arena, value->pos);
    TREE_EACH (member, value) {
        if (value->type == TREE_MAP)
            tree_add(copy, member->key, chatdev_typed(arena, member));
        else
            tree_append(copy, chatdev_typed(arena, member));
    }
    return copy;
}

const char *chatdev_printed(struct arena *arena, const struct tree *value)
{
    const struct tree *typed = chatdev_typed(arena, value);
    if (tree_text(typed) && tree_json_type(typed) != JSON_BOOLEAN)
        return typed->text;
    struct json *names = json_new_object();
    json_set(names, "value", tree_to_json(typed));
    struct expr_scope scope = expr_scope_of_object(names);
    struct buffer text = { 0 };
    template_render(template_parse(arena, "{% spelling python %}{{ value }}", value->pos, NULL),
                    &scope, &text, NULL);
    json_free(names);
    return arena_adopt(arena, buffer_take(&text), free);
}

/* Writes the escape that starts here as PCRE2 spells it, and returns its size. */
static size_t escape_write(struct buffer *out, const char *at)
{
    size_t size = at[1] == 'u' ? 4 : at[1] == 'U' ? 8 : 0, found = 0;
    while (found < size && isxdigit((unsigned char)at[2 + found]))
        found++;
    if (size && found == size) {
        buffer_format(out, "\\x{%.*s}", (int)size, at + 2);
        return 2 + size;
    }
    buffer_format(out, "\\%c", at[1] == 'Z' ? 'z' : at[1]);
    return 2;
}

const char *chatdev_pattern(struct arena *arena, const char *pattern)
{
    struct buffer out = { 0 };
    for (const char *at = pattern; *at;) {
        if (*at == '\\' && at[1]) {
            at += escape_write(&out, at);
            continue;
        }
        /* Python lets a count leave out its minimum. */
        bool lacks_minimum = text_starts_with(at, "{,") && at[2 + strspn(at + 2, DIGITS)] == '}';
        buffer_add_byte(&out, *at++);
        buffer_add_text(&out, lacks_minimum ? "0" : "");
    }
    return arena_adopt(arena, buffer_take(&out), free);
}
