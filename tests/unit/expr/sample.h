/* Evaluates against one sample scope. A failure comes back as "LINE:COLUMN: message". */
#pragma once

#include "../unit.h"
#include "weir/expr/template.h"

#define SAMPLE_POS ((struct source_pos){ NULL, 1, .column = 1 })

struct sample_case {
    const char *source, *expected;
};

static inline const char *sample_variable(void *context UNUSED, const char *name)
{
    if (text_equal(name, "LIMIT") || text_equal(name, "FLAG"))
        return text_equal(name, "LIMIT") ? "10" : "false";
    return text_equal(name, "V") ? "${V} {{ n }}" : NULL;
}

static inline struct expr_scope sample_scope(struct arena *arena)
{
    static const char values[] =
        "{\"n\": 7, \"f\": 2.50, \"s\": \"Héllo wörld\", \"nil\": null, \"l\": [3, 1, 2],"
        " \"big\": 123456789012345678901234567890, \"o\": {\"b\": 1, \"a\": [true, null], "
        "\"size\": 2},"
        " \"u\": [{\"k\": 2, \"n\": \"x\"}, {\"k\": 1, \"n\": \"Y\"}]}";
    struct expr_scope scope =
        expr_scope_of_object(json_in_arena(arena, json_parse(values, sizeof values - 1, NULL)));
    scope.variable = sample_variable;
    return scope;
}

static inline const char *sample_failure(struct arena *arena, struct error *error)
{
    const char *text =
        arena_format(arena, "%d:%d: %s", error->pos.line, error->pos.column, error->message);
    error_clear(error);
    return text;
}

/* The value as compact JSON. */
static inline const char *sample_evaluate(struct arena *arena, const char *source)
{
    struct error error = { 0 };
    struct expr_scope scope = sample_scope(arena);
    const struct expr *expr = expr_parse(arena, source, SAMPLE_POS, &error);
    struct json *value = expr ? expr_evaluate(expr, &scope, &error) : NULL;
    if (!value)
        return sample_failure(arena, &error);
    return arena_adopt(arena, json_print(json_in_arena(arena, value), JSON_COMPACT), free);
}

static inline const char *sample_render(struct arena *arena, const char *source)
{
    struct error error = { 0 };
    struct buffer out = { 0 };
    struct expr_scope scope = sample_scope(arena);
    const struct template *template = template_parse(arena, source, SAMPLE_POS, &error);
    bool is_rendered = template && template_render(template, &scope, &out, &error);
    const char *text = arena_adopt(arena, buffer_take(&out), free);
    return is_rendered ? text : sample_failure(arena, &error);
}

/* An expected text that ends in "..." need only be the start. */
static inline void sample_check(const char *(*run)(struct arena *, const char *),
                                const struct sample_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct arena arena = { 0 };
        const char *actual = run(&arena, cases[i].source), *expected = cases[i].expected;
        bool is_same = text_ends_with(expected, "...")
                           ? strncmp(actual, expected, strlen(expected) - 3) == 0
                           : text_equal(actual, expected);
        if (!is_same)
            fail_msg("%s\n  gave: %s\n  not:  %s", cases[i].source, actual, expected);
        arena_clear(&arena);
    }
}
