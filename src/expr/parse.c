/* Operators, from the loosest binding to the tightest, in Jinja's order. */
#include <string.h>

#include "parser.h"

/* Evaluation recurses over a term, so a chain of operators is bounded as well as nesting. */
#define MAX_HEIGHT 1000

const char *operation_symbol(enum operation operation)
{
    static const char *const symbols[] = { "==", "!=", "<", "<=", ">",  ">=", "in", "+",
                                           "-",  "~",  "*", "/",  "//", "%",  "**" };
    return symbols[operation];
}

struct term *term_new(struct parser *parser, enum term_type type, size_t start,
                      const struct term *const *parts, size_t count)
{
    struct term *term = ARENA_NEW(parser->arena, struct term);
    *term = (struct term){ .type = type, .start = start, .focus = start, .count = count };
    term->end = MAX_OF(start, parser->previous_end);
    if (count > 0)
        term->parts = arena_copy(parser->arena, parts, count * sizeof *parts);
    for (size_t i = 0; i < count; i++)
        if (parts[i])
            term->height = MAX_OF(term->height, parts[i]->height + 1);
    if (term->height > MAX_HEIGHT)
        parser_fail(parser, start, "this chains more than %d operations", MAX_HEIGHT);
    return term;
}

static struct term *term_pair(struct parser *parser, enum term_type type, size_t start,
                              const struct term *left, const struct term *right)
{
    return term_new(parser, type, start, (const struct term *[]){ left, right }, 2);
}

static const struct term *parse_signed(struct parser *parser)
{
    size_t start = parser->token.start;
    bool is_negative = parser_is(parser, "-");
    if (!is_negative && !parser_is(parser, "+"))
        return parse_access(parser);
    parser_next(parser);
    if (parser->token.type == TOKEN_NUMBER)
        return parse_number(parser, start, is_negative);
    parser_enter(parser);
    const struct term *operand = parse_signed(parser);
    parser->nesting--;
    operand = term_new(parser, TERM_NEGATE, start, &operand, 1);
    return is_negative ? operand : term_new(parser, TERM_NEGATE, start, &operand, 1);
}

static bool accept_operation(struct parser *parser, enum operation first, enum operation last,
                             enum operation *operation)
{
    for (*operation = first; *operation <= last; (*operation)++)
        if (parser_accept(parser, operation_symbol(*operation)))
            return true;
    return false;
}

static const struct term *parse_arithmetic(struct parser *parser, size_t level)
{
    static const struct {
        enum operation first, last;
    } levels[] = {
        { OPERATION_ADD, OPERATION_SUBTRACT },
        { OPERATION_CONCATENATE, OPERATION_CONCATENATE },
        { OPERATION_MULTIPLY, OPERATION_REMAINDER },
        { OPERATION_POWER, OPERATION_POWER },
    };
    if (level == COUNT_OF(levels))
        return parse_filters(parser, parse_signed(parser));
    size_t start = parser->token.start;
    const struct term *left = parse_arithmetic(parser, level + 1);
    for (;;) {
        size_t focus = parser->token.start;
        enum operation operation;
        if (!accept_operation(parser, levels[level].first, levels[level].last, &operation))
            return left;
        const struct term *right = parse_arithmetic(parser, level + 1);
        struct term *term = term_pair(parser, TERM_BINARY, start, left, right);
        term->operation = operation;
        term->focus = focus;
        left = term;
    }
}

static void parser_note_comparison(struct parser *parser, const struct term *term)
{
    const struct term *left = term->parts[0], *right = term->parts[1];
    if (term->operation > OPERATION_UNEQUAL || !right->literal || !parser->references.count)
        return;
    struct expr_reference *last = &parser->references.items[parser->references.count - 1];
    if (last->count && last->keys[0].start == left->start &&
        last->keys[last->count - 1].end == left->end)
        last->compared_with = right->literal;
}

/* One link of a chain of comparisons, or NULL. *operand moves on to its right side. */
static const struct term *parse_comparison_link(struct parser *parser, const struct term **operand)
{
    const struct term *left = *operand, *link;
    size_t focus = parser->token.start;
    bool is_negated = parser_accept(parser, "not");
    enum operation operation;
    if (parser_accept(parser, "matches")) {
        *operand = parse_arithmetic(parser, 0);
        link = term_matches(parser, focus, left, *operand);
    } else if (accept_operation(parser, is_negated ? OPERATION_IN : OPERATION_EQUAL, OPERATION_IN,
                                &operation)) {
        *operand = parse_arithmetic(parser, 0);
        struct term *term = term_pair(parser, TERM_BINARY, left->start, left, *operand);
        term->operation = operation;
        term->focus = focus;
        parser_note_comparison(parser, term);
        link = term;
    } else {
        if (is_negated)
            parser_fail_expecting(parser, "\"in\" or \"matches\" after \"not\"");
        return NULL;
    }
    return is_negated ? term_new(parser, TERM_NOT, left->start, &link, 1) : link;
}

static const struct term *parse_comparison(struct parser *parser)
{
    size_t start = parser->token.start;
    const struct term *operand = parse_arithmetic(parser, 0), *whole = NULL;
    for (;;) {
        const struct term *link = parse_comparison_link(parser, &operand);
        if (!link)
            return whole ? whole : operand;
        whole = whole ? term_pair(parser, TERM_AND, start, whole, link) : link;
    }
}

static const struct term *parse_negation(struct parser *parser)
{
    size_t start = parser->token.start;
    if (!parser_accept(parser, "not"))
        return parse_comparison(parser);
    parser_enter(parser);
    const struct term *operand = parse_negation(parser);
    parser->nesting--;
    return term_new(parser, TERM_NOT, start, &operand, 1);
}

static const struct term *parse_conjunction(struct parser *parser)
{
    size_t start = parser->token.start;
    const struct term *left = parse_negation(parser);
    while (parser_accept(parser, "and"))
        left = term_pair(parser, TERM_AND, start, left, parse_negation(parser));
    return left;
}

const struct term *parse_disjunction(struct parser *parser)
{
    size_t start = parser->token.start;
    const struct term *left = parse_conjunction(parser);
    while (parser_accept(parser, "or"))
        left = term_pair(parser, TERM_OR, start, left, parse_conjunction(parser));
    return left;
}

const struct term *parse_expression(struct parser *parser)
{
    size_t start = parser->token.start;
    parser_enter(parser);
    const struct term *value = parse_disjunction(parser);
    while (parser_accept(parser, "if")) {
        const struct term *parts[3] = { value, parse_disjunction(parser) };
        if (parser_accept(parser, "else"))
            parts[2] = parse_expression(parser);
        value = term_new(parser, TERM_CHOICE, start, parts, 3);
    }
    parser->nesting--;
    return value;
}

const struct expr *expr_parse(struct arena *arena, const char *text, struct source_pos pos,
                              struct error *error)
{
    struct expr *expr = ARENA_NEW(arena, struct expr);
    struct parser parser;
    size_t first = strspn(text, WHITE_SPACE);
    parser_open(&parser, arena, &expr->source, text, pos, error);
    if (text_starts_with(text + first, "{{") || text_starts_with(text + first, "${{"))
        parser_fail(&parser, first, "this is an expression already; write it without {{ }}");
    parser_seek(&parser, 0);
    expr->root = parse_expression(&parser);
    if (parser.token.type != TOKEN_END)
        parser_fail_expecting(&parser, "an operator or the end of the expression");
    return parser_close(&parser) ? expr : NULL;
}
