/* Tokens, read one at a time as the parsers ask for them. */
#include <ctype.h>
#include <string.h>
#include <utf8proc.h>

#include "parser.h"
#include "weir/expr/template.h"

#define MAX_NESTING 64

void parser_open(struct parser *parser, struct arena *arena, struct source *source,
                 const char *text, struct source_pos pos, struct error *error)
{
    *source = (struct source){ .text = arena_text(arena, text), .pos = pos };
    *parser = (struct parser){
        .arena = arena, .source = source, .text = source->text, .error = error, .placed = pos
    };
}

bool parser_close(struct parser *parser)
{
    size_t count = parser->references.count;
    if (count > 0) {
        parser->source->references.count = count;
        parser->source->references.items = arena_copy(parser->arena, parser->references.items,
                                                      count * sizeof(struct expr_reference));
    }
    VECTOR_FREE(&parser->references);
    VECTOR_FREE(&parser->locals);
    return !parser->failed;
}

void parser_fail(struct parser *parser, size_t offset, const char *format, ...)
{
    parser->token.type = TOKEN_END;
    if (parser->failed)
        return;
    parser->failed = true;
    struct buffer message = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&message, format, arguments);
    va_end(arguments);
    error_at(parser->error, ERROR_INVALID, source_place(parser->source, offset), "%s",
             buffer_text(&message));
    buffer_free(&message);
}

void parser_fail_expecting(struct parser *parser, const char *what)
{
    struct token token = parser->token;
    const char *found = parser->text + token.start;
    int size = (int)utf8_prefix_size(found, token.end - token.start, 30);
    if (token.type == TOKEN_END)
        parser_fail(parser, parser->previous_end, "expected %s, but the %s ends here", what,
                    parser->in_template ? "template" : "expression");
    else if (parser_is(parser, "="))
        parser_fail(parser, token.start, "expected %s, not =; to compare, write ==", what);
    else
        parser_fail(parser, token.start, "expected %s, not %.*s", what, size, found);
}

void parser_enter(struct parser *parser)
{
    if (++parser->nesting > MAX_NESTING)
        parser_fail(parser, parser->token.start, "this is nested more than %d deep", MAX_NESTING);
}

static bool is_letter(int32_t codepoint)
{
    utf8proc_category_t category = utf8proc_category(codepoint);
    return codepoint == '_' ||
           (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MC);
}

size_t name_size(const char *text)
{
    size_t size = 0;
    while (text[size]) {
        int32_t codepoint;
        size_t step = utf8_next(text + size, strnlen(text + size, 4), &codepoint);
        if (!is_letter(codepoint) && (size == 0 || codepoint < '0' || codepoint > '9'))
            break;
        size += step;
    }
    return size;
}

static size_t digits_size(const char *text)
{
    size_t size = 0;
    while (isdigit((unsigned char)text[size]) ||
           (size > 0 && text[size] == '_' && isdigit((unsigned char)text[size + 1])))
        size++;
    return size;
}

static size_t number_size(const char *text, bool is_index)
{
    size_t size = digits_size(text);
    if (is_index)
        return size;
    if (text[size] == '.' && digits_size(text + size + 1) > 0)
        size += 1 + digits_size(text + size + 1);
    if (text[size] == 'e' || text[size] == 'E') {
        size_t mark = text[size + 1] == '+' || text[size + 1] == '-' ? 2 : 1;
        size_t exponent = digits_size(text + size + mark);
        size += exponent > 0 ? mark + exponent : 0;
    }
    return size;
}

/* 0 if the quote is never closed. */
static size_t quoted_size(const char *text)
{
    for (size_t size = 1; text[size]; size++) {
        if (text[size] == text[0])
            return size + 1;
        if (text[size] == '\\' && text[size + 1])
            size++;
    }
    return 0;
}

static size_t tag_end_size(const struct parser *parser, const char *text)
{
    if (!parser->in_template || parser->open_braces > 0)
        return 0;
    size_t sign = *text == '-' || *text == '+' ? 1 : 0;
    return text_starts_with(text + sign, "}}") || text_starts_with(text + sign, "%}") ? sign + 2
                                                                                      : 0;
}

static size_t symbol_size(struct parser *parser, size_t offset)
{
    static const char *const pairs[] = { "==", "!=", "<=", ">=", "//", "**" };
    static const struct {
        const char *written, *meant;
    } slips[] = { { "&&", "and" }, { "||", "or" }, { "===", "==" }, { "!==", "!=" },
                  { "<>", "!=" },  { "=<", "<=" }, { "=>", ">=" },  { "=~", "matches" } };
    const char *text = parser->text + offset;
    for (size_t i = 0; i < COUNT_OF(slips); i++)
        if (text_starts_with(text, slips[i].written))
            parser_fail(parser, offset, "write \"%s\" in place of \"%s\"", slips[i].meant,
                        slips[i].written);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (text_starts_with(text, pairs[i]))
            return 2;
    if (*text == '!')
        parser_fail(parser, offset, "write \"not\" in place of \"!\"");
    else if (*text == '$')
        parser_fail(parser, offset, "a variable is written ${NAME}");
    else if (!strchr("+-*/%~<>=|.,:()[]{}", *text))
        parser_fail(parser, offset, "\"%.*s\" has no meaning here; text goes in plain quotes",
                    (int)utf8_prefix_size(text, strnlen(text, 4), 1), text);
    parser->open_braces += (*text == '{') - (*text == '}' && parser->open_braces > 0);
    return 1;
}

void parser_seek(struct parser *parser, size_t offset)
{
    if (parser->failed)
        return;
    bool follows_dot = parser_is(parser, ".");
    parser->previous_end = offset;
    offset += strspn(parser->text + offset, WHITE_SPACE);
    const char *text = parser->text + offset;
    enum token_type type = TOKEN_SYMBOL;
    size_t size = 0;
    if (!*text) {
        type = TOKEN_END;
    } else if (tag_end_size(parser, text) > 0) {
        type = TOKEN_TAG_END;
        size = tag_end_size(parser, text);
    } else if (name_size(text) > 0) {
        type = TOKEN_NAME;
        size = name_size(text);
    } else if (isdigit((unsigned char)*text)) {
        type = TOKEN_NUMBER;
        size = number_size(text, follows_dot);
    } else if (variable_size(text) > 0) {
        type = TOKEN_VARIABLE;
        size = variable_size(text);
    } else if (*text == '"' || *text == '\'') {
        type = TOKEN_TEXT;
        size = quoted_size(text);
        if (size == 0)
            parser_fail(parser, offset, "this quote is never closed");
    } else {
        size = symbol_size(parser, offset);
    }
    if (!parser->failed)
        parser->token = (struct token){ type, offset, offset + size };
}

void parser_next(struct parser *parser)
{
    parser_seek(parser, parser->token.end);
}

bool parser_is(const struct parser *parser, const char *text)
{
    struct token token = parser->token;
    return (token.type == TOKEN_NAME || token.type == TOKEN_SYMBOL) &&
           parser->text[token.start] == *text && token.end - token.start == strlen(text) &&
           text_starts_with(parser->text + token.start, text);
}

bool parser_accept(struct parser *parser, const char *text)
{
    if (!parser_is(parser, text))
        return false;
    parser_next(parser);
    return true;
}

void parser_expect(struct parser *parser, const char *text)
{
    if (!parser_accept(parser, text))
        parser_fail_expecting(parser, arena_format(parser->arena, "\"%s\"", text));
}

const char *parser_peek(const struct parser *parser)
{
    const char *after = parser->text + parser->token.end;
    return after + strspn(after, WHITE_SPACE);
}

const char *parser_name(struct parser *parser, const char *what)
{
    struct token token = parser->token;
    if (token.type != TOKEN_NAME) {
        parser_fail_expecting(parser, what);
        return "";
    }
    parser_next(parser);
    return arena_copy(parser->arena, parser->text + token.start, token.end - token.start);
}
