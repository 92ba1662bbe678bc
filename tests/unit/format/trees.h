/* Comparing trees with JSON, and making awkward random values. */
#pragma once

#include "../unit.h"
#include "weir/base/text.h"
#include "weir/model/tree.h"

static inline void assert_json(const struct json *value, const char *expected)
{
    char *printed = value ? json_print(value, JSON_COMPACT) : text_copy("(absent)");
    assert_string_equal(printed, expected);
    free(printed);
}

static inline void assert_tree(const struct tree *tree, const char *expected)
{
    struct json *value = tree_to_json(tree);
    assert_json(value, expected);
    json_free(value);
}

/* Every problem on a line of its own, for the caller to free. */
static inline char *describe_problems(const struct problems *problems)
{
    struct buffer text = { 0 };
    VECTOR_EACH (problem, problems) {
        char *line = error_describe(problem);
        buffer_format(&text, "%s\n", line);
        free(line);
    }
    return buffer_take(&text);
}

static inline const char *random_text(struct arena *arena, uint64_t *seed)
{
    static const char *const parts[] = {
        "a",    "make check", " ",  "\n", "\n",     "\t",       "#",      ": ", "- ", "-x",
        "'",    "\"",         "\\", ",",  "[",      "}",        "*",      "&",  "!",  "|",
        "true", "010",        "~",  "no", "1e3",    "---",      "...",    "<<", "?",  "%",
        "\r",   "\x1b",       "é",  "😀",  "\u2028", "\xc2\x85", "\uFEFF",
    };
    struct buffer text = { 0 };
    for (uint32_t count = random_below(seed, 6); count; count--)
        buffer_add_text(&text, parts[random_below(seed, COUNT_OF(parts))]);
    return arena_adopt(arena, buffer_take(&text), free);
}

/* For the caller to free. */
static inline struct json *random_json(struct arena *arena, uint64_t *seed, int depth)
{
    uint32_t choice = random_below(seed, depth ? 9 : 6);
    if (choice < 4)
        return json_new_text(random_text(arena, seed));
    if (choice < 6)
        return choice == 4 ? json_new_integer(random_below(seed, 9)) : json_new_boolean(true);
    struct json *container = choice == 6 ? json_new_array() : json_new_object();
    for (uint32_t count = random_below(seed, 4); count; count--) {
        struct json *member = random_json(arena, seed, depth - 1);
        if (choice == 6)
            json_append(container, member);
        else
            json_set(container, random_below(seed, 2) ? "k" : random_text(arena, seed), member);
    }
    return container;
}
