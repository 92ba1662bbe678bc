/* Values with the keys and indexes that follow them, and the references that those make. */
#include "parser.h"

struct term_list {
    VECTOR_OF(const struct term *);
};

/* Items up to closer; for an object, keys and values in turn. Takes over those read so far. */
static const struct term *parse_items(struct parser *parser, enum term_type type, size_t start,
                                      const char *closer, struct term_list *items)
{
    while (!parser->failed && !parser_is(parser, closer)) {
        const struct term *item = parse_expression(parser);
        VECTOR_PUSH(items, item);
        if (type == TERM_OBJECT) {
            parser_expect(parser, ":");
            item = parse_expression(parser);
            VECTOR_PUSH(items, item);
        }
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, closer);
    const struct term *term = term_new(parser, type, start, items->items, items->count);
    VECTOR_FREE(items);
    return term;
}

/* A tuple reads as a list. */
static const struct term *parse_parenthesized(struct parser *parser, size_t start)
{
    struct term_list items = { 0 };
    if (!parser_is(parser, ")")) {
        const struct term *first = parse_expression(parser);
        if (!parser_accept(parser, ",")) {
            parser_expect(parser, ")");
            struct term *wider = arena_copy(parser->arena, first, sizeof *first);
            wider->start = start;
            wider->end = MAX_OF(start, parser->previous_end);
            return wider;
        }
        VECTOR_PUSH(&items, first);
    }
    return parse_items(parser, TERM_LIST, start, ")", &items);
}

static const struct term *parse_word(struct parser *parser)
{
    static const char *const keywords[] = { "and", "or", "not", "in", "is", "if", "else" };
    size_t start = parser->token.start;
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (parser_is(parser, keywords[i]))
            parser_fail_expecting(parser, "a value");
    if (parser_accept(parser, "true") || parser_accept(parser, "True"))
        return term_literal(parser, start, json_new_boolean(true));
    if (parser_accept(parser, "false") || parser_accept(parser, "False"))
        return term_literal(parser, start, json_new_boolean(false));
    if (parser_accept(parser, "none") || parser_accept(parser, "None") ||
        parser_accept(parser, "null"))
        return term_literal(parser, start, json_new_null());
    if (parser->token.type == TOKEN_NAME && *parser_peek(parser) == '(')
        return parse_function(parser);
    const char *name = parser_name(parser, "a value");
    struct term *term = term_new(parser, TERM_NAME, start, NULL, 0);
    term->name = name;
    return term;
}

static const struct term *parse_primary(struct parser *parser)
{
    size_t start = parser->token.start;
    struct term_list items = { 0 };
    if (parser->token.type == TOKEN_NUMBER)
        return parse_number(parser, start, false);
    if (parser->token.type == TOKEN_TEXT)
        return parse_text(parser);
    if (parser->token.type == TOKEN_VARIABLE)
        return parse_variable(parser);
    if (parser_accept(parser, "("))
        return parse_parenthesized(parser, start);
    if (parser_accept(parser, "["))
        return parse_items(parser, TERM_LIST, start, "]", &items);
    if (parser_accept(parser, "{"))
        return parse_items(parser, TERM_OBJECT, start, "}", &items);
    return parse_word(parser);
}

static const struct term *parse_dotted(struct parser *parser, const struct term *container)
{
    size_t focus = parser->token.start;
    const struct term *parts[2] = { container };
    if (parser->token.type == TOKEN_NAME && *parser_peek(parser) == '(')
        return parse_method(parser, container);
    if (parser->token.type == TOKEN_NUMBER)
        parts[1] = parse_number(parser, focus, false);
    else
        parts[1] = term_literal(parser, focus, json_new_text(parser_name(parser, "a key")));
    struct term *term = term_new(parser, TERM_INDEX, container->start, parts, 2);
    term->focus = focus;
    return term;
}

static const struct term *parse_bracketed(struct parser *parser, const struct term *container)
{
    size_t focus = parser->token.start, count = 1;
    const struct term *parts[4] = { container };
    do {
        bool is_omitted = parser_is(parser, ":") || (count > 1 && parser_is(parser, "]"));
        parts[count++] = is_omitted ? NULL : parse_expression(parser);
    } while (count < COUNT_OF(parts) && parser_accept(parser, ":"));
    if (!parts[1] && count == 2)
        return container;
    parser_expect(parser, "]");
    bool is_slice = count > 2;
    struct term *term = term_new(parser, is_slice ? TERM_SLICE : TERM_INDEX, container->start,
                                 parts, is_slice ? 4 : 2);
    term->focus = focus;
    return term;
}

/* Places are asked for in nearly rising order, so each goes on from the one before. */
static struct source_pos place_of(struct parser *parser, size_t offset)
{
    size_t from = parser->placed_offset;
    parser->placed_offset = MAX_OF(from, offset);
    parser->placed = source_pos_after(parser->placed, parser->source->pos.column,
                                      parser->text + from, parser->placed_offset - from);
    return parser->placed;
}

static bool is_local(struct parser *parser, const char *name)
{
    parser->loop_uses += text_equal(name, "loop");
    VECTOR_EACH (local, &parser->locals)
        if (text_equal(*local, name))
            return true;
    return false;
}

const struct term *parse_access(struct parser *parser)
{
    bool starts_with_name = parser->token.type == TOKEN_NAME;
    const struct term *term = parse_primary(parser);
    VECTOR(struct expr_key) keys = { 0 };
    size_t slot = parser->references.count;
    bool is_growing = starts_with_name && term->type == TERM_NAME && !is_local(parser, term->name);
    if (is_growing) {
        VECTOR_PUSH(&keys, (struct expr_key){ term->name, term->start, term->end,
                                              place_of(parser, term->start) });
        VECTOR_PUSH(&parser->references, (struct expr_reference){ 0 });
    }
    while (parser_is(parser, ".") || parser_is(parser, "[")) {
        size_t start = parser->token.start;
        bool is_dotted = parser_is(parser, ".");
        parser_next(parser);
        term = is_dotted ? parse_dotted(parser, term) : parse_bracketed(parser, term);
        const char *key =
            term->type == TERM_INDEX ? json_text(term->parts[1]->literal, NULL) : NULL;
        is_growing = is_growing && key;
        if (is_growing)
            VECTOR_PUSH(&keys,
                        (struct expr_key){ key, start, term->end, place_of(parser, term->focus) });
    }
    if (keys.count > 0)
        parser->references.items[slot] = (struct expr_reference){
            .keys = arena_copy(parser->arena, keys.items, keys.count * sizeof *keys.items),
            .count = keys.count,
        };
    VECTOR_FREE(&keys);
    return term;
}
