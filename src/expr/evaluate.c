/* Terms to values. */
#include "builtin.h"

static struct value missing_because(struct evaluation *evaluation, const struct term *term)
{
    struct absence *absence = ARENA_NEW(evaluation->scratch, struct absence);
    absence->term = term;
    return (struct value){ .type = VALUE_MISSING, .absence = absence };
}

/* A part that was left out is missing. */
static void evaluate_parts(struct evaluation *evaluation, const struct term *term,
                           struct value *values)
{
    for (size_t i = 0; i < term->count; i++) {
        if (!term->parts[i])
            values[i] = MISSING;
        else if (term->builtin && term->builtin->accepts[i] == '?')
            values[i] = evaluate(evaluation, term->parts[i]);
        else
            values[i] = evaluate_present(evaluation, term->parts[i]);
    }
    evaluation->focus = term->focus;
}

static struct value evaluate_container(struct evaluation *evaluation, const struct term *term)
{
    struct value *items = evaluation_values(evaluation, term->count);
    if (!items)
        return MISSING;
    evaluate_parts(evaluation, term, items);
    return term->type == TERM_LIST ? value_list(evaluation, items, term->count)
                                   : value_object(evaluation, items, term->count / 2);
}

static bool term_orders(const struct term *term)
{
    return term->type == TERM_BINARY && term->operation >= OPERATION_LESS &&
           term->operation <= OPERATION_AT_LEAST;
}

static struct value refuse_null(struct evaluation *evaluation, const struct term *operand)
{
    return evaluation_fail(evaluation, "%.*s is null, so it cannot be compared",
                           (int)(operand->end - operand->start),
                           evaluation->source->text + operand->start);
}

/* A term whose parts are all evaluated first. */
static struct value evaluate_operation(struct evaluation *evaluation, const struct term *term)
{
    struct value values[1 + MAX_ARGUMENTS] = { 0 };
    evaluate_parts(evaluation, term, values);
    if (evaluation->failed)
        return MISSING;
    if (term_orders(term) && (values[0].type == VALUE_NULL || values[1].type == VALUE_NULL))
        return refuse_null(evaluation, term->parts[values[0].type != VALUE_NULL]);
    if (term->type == TERM_BINARY)
        return value_operate(evaluation, term->operation, values[0], values[1]);
    if (term->type == TERM_SLICE)
        return value_slice(evaluation, values[0], values + 1);
    if (term->type == TERM_NEGATE && !value_is_number(values[0]))
        return evaluation_fail(evaluation, "%s has no sign", value_type_name(values[0]));
    if (term->type == TERM_NEGATE)
        return value_operate(evaluation, OPERATION_MULTIPLY, values[0], value_integer(-1));
    struct value result = builtin_call(evaluation, term->builtin, values);
    return result.type == VALUE_MISSING && !result.absence ? missing_because(evaluation, term)
                                                           : result;
}

static struct value evaluate_variable(struct evaluation *evaluation, const struct term *term)
{
    struct error error = { 0 };
    const char *text = variable_value(evaluation->scope, term->name, &error);
    evaluation->focus = term->focus;
    if (!text)
        return evaluation_fail_with(evaluation, &error);
    if (term->is_quoted)
        return value_word(text);
    /* Outside quotes, a number or a boolean reads as if it were written there. */
    if (text_equal(text, "true") || text_equal(text, "false"))
        return value_boolean(text_equal(text, "true"));
    struct json *number = json_new_number(text);
    return number ? value_from_json(json_in_arena(evaluation->scratch, number)) : value_word(text);
}

static struct value evaluate_term(struct evaluation *evaluation, const struct term *term)
{
    switch (term->type) {
    case TERM_LITERAL:
        return value_from_json(term->literal);
    case TERM_VARIABLE:
        return evaluate_variable(evaluation, term);
    case TERM_NAME:
    case TERM_INDEX:
        return evaluate_access(evaluation, term);
    case TERM_LIST:
    case TERM_OBJECT:
        return evaluate_container(evaluation, term);
    case TERM_NOT:
        return value_boolean(!value_is_true(evaluate(evaluation, term->parts[0])));
    case TERM_AND:
    case TERM_OR: {
        struct value left = evaluate(evaluation, term->parts[0]);
        return value_is_true(left) == (term->type == TERM_OR)
                   ? left
                   : evaluate(evaluation, term->parts[1]);
    }
    case TERM_CHOICE: {
        const struct term *chosen =
            term->parts[value_is_true(evaluate(evaluation, term->parts[1])) ? 0 : 2];
        return chosen ? evaluate(evaluation, chosen) : missing_because(evaluation, term);
    }
    default:
        return evaluate_operation(evaluation, term);
    }
}

struct value evaluate(struct evaluation *evaluation, const struct term *term)
{
    if (!evaluation_spend(evaluation, 1))
        return MISSING;
    struct value value = evaluate_term(evaluation, term);
    return evaluation->failed ? MISSING : value;
}

struct value evaluate_present(struct evaluation *evaluation, const struct term *term)
{
    return value_require(evaluation, evaluate(evaluation, term));
}

struct json *evaluate_to_json(const struct source *source, const struct term *term,
                              const struct expr_scope *scope, struct error *error)
{
    struct arena scratch = { 0 };
    struct evaluation evaluation = {
        .source = source, .scope = scope, .error = error, .scratch = &scratch
    };
    struct value value = evaluate_present(&evaluation, term);
    struct json *json = value.json ? json_copy(value.json) : value_to_json(&evaluation, value);
    if (evaluation_end(&evaluation))
        return json;
    json_free(json);
    return NULL;
}

struct json *expr_evaluate(const struct expr *expr, const struct expr_scope *scope,
                           struct error *error)
{
    return evaluate_to_json(&expr->source, expr->root, scope, error);
}

bool expr_test(const struct expr *expr, const struct expr_scope *scope, bool *result,
               struct json *operands, struct error *error)
{
    struct arena scratch = { 0 };
    struct evaluation evaluation = { .source = &expr->source,
                                     .scope = scope,
                                     .error = error,
                                     .scratch = &scratch,
                                     .operands = operands };
    *result = value_is_true(evaluate(&evaluation, expr->root));
    return evaluation_end(&evaluation);
}
