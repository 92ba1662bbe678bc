/* The input as an expression and as a template; what an expression gives must survive being
 * written as a literal. */
#include <string.h>

#include "weir/expr/template.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const char *any_variable(void *context UNUSED, const char *name)
{
    return *name == 'V' ? "é" : NULL;
}

static void check_literal(struct arena *arena, const struct json *value)
{
    struct buffer literal = { 0 };
    expr_write_value(&literal, value);
    const struct expr *expr = expr_parse(arena, buffer_text(&literal), NOWHERE, NULL);
    struct json *again = expr ? expr_evaluate(expr, &(struct expr_scope){ 0 }, NULL) : NULL;
    if (again && !json_equal(value, again))
        abort();
    json_free(again);
    buffer_free(&literal);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char values[] = "{\"n\": 7, \"s\": \"é x\", \"l\": [1, 2.5, null, \"a\", 1e999],"
                                 " \"o\": {\"a\": {\"b\": true}}, \"b\": 99999999999999999999}";
    struct arena arena = { 0 };
    struct buffer out = { 0 };
    struct source_pos pos = { NULL, 1, .column = 1 };
    const char *text = arena_copy(&arena, bytes, size);
    struct expr_scope scope =
        expr_scope_of_object(json_in_arena(&arena, json_parse(values, strlen(values), NULL)));
    scope.variable = any_variable;

    const struct expr *expr = expr_parse(&arena, text, pos, NULL);
    struct json *value = expr ? expr_evaluate(expr, &scope, NULL) : NULL;
    bool result;
    if (value) {
        check_literal(&arena, json_in_arena(&arena, value));
        expr_test(expr, &scope, &result, json_in_arena(&arena, json_new_array()), NULL);
    }
    const struct template *template = template_parse(&arena, text, pos, NULL);
    if (template)
        template_render(template, &scope, &out, NULL);
    buffer_free(&out);
    arena_clear(&arena);
    return 0;
}
