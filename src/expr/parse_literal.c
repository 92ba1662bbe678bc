/* Numbers, quoted texts and variables. */
#include <string.h>

#include "parser.h"
#include "weir/expr/template.h"

struct term *term_literal(struct parser *parser, size_t start, struct json *value)
{
    struct term *term = term_new(parser, TERM_LITERAL, start, NULL, 0);
    term->literal = json_in_arena(parser->arena, value);
    return term;
}

const struct term *parse_number(struct parser *parser, size_t start, bool is_negative)
{
    struct buffer digits = { 0 };
    buffer_add_text(&digits, is_negative ? "-" : "");
    for (size_t i = parser->token.start; i < parser->token.end; i++)
        if (parser->text[i] != '_')
            buffer_add_byte(&digits, parser->text[i]);
    struct json *number = json_new_number(buffer_text(&digits));
    if (!number)
        parser_fail(parser, start, "a number cannot start with 0; if %s is text, put it in quotes",
                    buffer_text(&digits));
    buffer_free(&digits);
    parser_next(parser);
    return term_literal(parser, start, number ? number : json_new_null());
}

static struct term *term_variable(struct parser *parser, size_t start, size_t size)
{
    struct term *term = term_new(parser, TERM_VARIABLE, start, NULL, 0);
    term->name = arena_copy(parser->arena, parser->text + start + 2, size - 3);
    term->end = start + size;
    return term;
}

const struct term *parse_variable(struct parser *parser)
{
    struct token token = parser->token;
    parser_next(parser);
    return term_variable(parser, token.start, token.end - token.start);
}

/* Reads the escape at offset and returns its size. As in Python, an unknown one keeps its
 * backslash, so that patterns such as "\d+" can be written plainly. */
static size_t read_escape(struct parser *parser, size_t offset, struct buffer *out)
{
    static const char letters[] = "ntrbfv\\'\"", meanings[] = "\n\t\r\b\f\v\\'\"";
    const char *text = parser->text + offset;
    const char *letter = strchr(letters, text[1]);
    size_t width = text[1] == 'x' ? 2 : text[1] == 'u' ? 4 : text[1] == 'U' ? 8 : 0;
    if (letter) {
        buffer_add_byte(out, meanings[letter - letters]);
        return 2;
    }
    if (width == 0 || strspn(text + 2, "0123456789abcdefABCDEF") < width) {
        buffer_add_byte(out, '\\');
        return 1;
    }
    char digits[9] = { 0 };
    memcpy(digits, text + 2, width);
    long codepoint = strtol(digits, NULL, 16);
    if (codepoint == 0 || codepoint > 0x10FFFF || (codepoint >= 0xD800 && codepoint <= 0xDFFF))
        parser_fail(parser, offset, "\\%c%s is not a character that text can hold", text[1],
                    digits);
    else
        buffer_add_codepoint(out, (int32_t)codepoint);
    return 2 + width;
}

static const struct term *append_part(struct parser *parser, size_t start, const struct term *whole,
                                      const struct term *part)
{
    if (!whole)
        return part;
    struct term *joined =
        term_new(parser, TERM_BINARY, start, (const struct term *[]){ whole, part }, 2);
    joined->operation = OPERATION_CONCATENATE;
    return joined;
}

static const struct term *append_run(struct parser *parser, size_t start, const struct term *whole,
                                     struct buffer *run)
{
    struct json *text = json_new_bytes(buffer_text(run), run->size);
    buffer_free(run);
    return append_part(parser, start, whole, term_literal(parser, start, text));
}

const struct term *parse_text(struct parser *parser)
{
    size_t start = parser->token.start;
    const struct term *whole = NULL;
    struct buffer run = { 0 };
    while (parser->token.type == TOKEN_TEXT) {
        struct token token = parser->token;
        parser_next(parser);
        for (size_t at = token.start + 1; at < token.end - 1;) {
            size_t variable = variable_size(parser->text + at);
            if (variable > 0) {
                whole = append_run(parser, start, whole, &run);
                struct term *part = term_variable(parser, at, variable);
                part->is_quoted = true;
                whole = append_part(parser, start, whole, part);
                at += variable;
            } else if (parser->text[at] == '\\') {
                at += read_escape(parser, at, &run);
            } else if (text_starts_with(parser->text + at, "$${")) {
                buffer_add_text(&run, "${");
                at += 3;
            } else {
                buffer_add_byte(&run, parser->text[at++]);
            }
        }
    }
    return append_run(parser, start, whole, &run);
}
