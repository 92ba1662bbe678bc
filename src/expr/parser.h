/* The state that the lexer and the two parsers share. After a failure the token stays TOKEN_END
 * and every function still returns a term, so callers check `failed` only once, at the end. */
#pragma once

#include "source.h"

enum token_type {
    TOKEN_END,
    TOKEN_TAG_END, /* }} or %}, with any - or + before it. */
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_TEXT,
    TOKEN_VARIABLE,
    TOKEN_SYMBOL,
};

struct token {
    enum token_type type;
    size_t start, end;
};

struct parser {
    struct arena *arena;
    struct source *source;
    const char *text;
    struct token token;
    size_t previous_end;
    int open_braces, nesting;
    bool in_template, failed;
    struct error *error;
    VECTOR(struct expr_reference) references;
    VECTOR(const char *) locals; /* Bound by for and set, innermost last. */
    size_t loop_uses;            /* How often `loop` was named. */
    size_t placed_offset;        /* The last place worked out, to go on from. */
    struct source_pos placed;
};

/* Copies text into source. */
void parser_open(struct parser *parser, struct arena *arena, struct source *source,
                 const char *text, struct source_pos pos, struct error *error);
/* Stores the references in the source. False if anything failed. */
bool parser_close(struct parser *parser);
void parser_fail(struct parser *parser, size_t offset, const char *format, ...) PRINTF_LIKE(3, 4);
/* Fails with "expected WHAT", naming the token. */
void parser_fail_expecting(struct parser *parser, const char *what);
/* Each parser_enter, which fails past the nesting limit, pairs with parser->nesting--. */
void parser_enter(struct parser *parser);

/* Reads the token at or after offset; parser_next reads the one after the current. */
void parser_seek(struct parser *parser, size_t offset);
void parser_next(struct parser *parser);
/* Whether the token is this symbol or word; accept and expect also step over it. */
bool parser_is(const struct parser *parser, const char *text);
bool parser_accept(struct parser *parser, const char *text);
void parser_expect(struct parser *parser, const char *text);
/* The first character after the token and any white space. */
const char *parser_peek(const struct parser *parser);
/* Steps over a name and returns it; "" on failure. */
const char *parser_name(struct parser *parser, const char *what);

/* A term from start to the end of the previous token. Copies parts. */
struct term *term_new(struct parser *parser, enum term_type type, size_t start,
                      const struct term *const *parts, size_t count);
/* Takes value over. */
struct term *term_literal(struct parser *parser, size_t start, struct json *value);

const struct term *parse_expression(struct parser *parser);
/* Stops before an `if`, which in a for tag starts a filter. */
const struct term *parse_disjunction(struct parser *parser);
/* A value with its keys, indexes and method calls. */
const struct term *parse_access(struct parser *parser);
/* The filters and tests that follow subject. */
const struct term *parse_filters(struct parser *parser, const struct term *subject);
/* Each is called at the name. */
const struct term *parse_method(struct parser *parser, const struct term *subject);
const struct term *parse_function(struct parser *parser);
/* `subject matches pattern`, with the word at focus. */
const struct term *term_matches(struct parser *parser, size_t focus, const struct term *subject,
                                const struct term *pattern);
/* Each is called at its token. */
const struct term *parse_number(struct parser *parser, size_t start, bool is_negative);
const struct term *parse_text(struct parser *parser);
const struct term *parse_variable(struct parser *parser);
