/* Text, tags and blocks. */
#include <string.h>

#include "parser.h"

#define MAX_TARGETS 8
/* Names are looked up by a walk, which this keeps short. */
#define MAX_LOCALS 1000

struct reader {
    struct parser parser;
    size_t offset;    /* Where the next text starts. */
    size_t tag_start; /* Of the {% that was opened last. */
};

/* A list of statements that is being added to. */
struct sequence {
    const struct statement *first;
    struct statement *last;
};

static const struct statement *parse_block(struct reader *reader);

/* The first {{, {% or {#, or NULL. A $${ is an escape and opens nothing. */
static const char *find_tag(const char *text)
{
    for (const char *at = strchr(text, '{'); at; at = strchr(at + 1, '{')) {
        bool is_escaped = at - text >= 2 && at[-1] == '$' && at[-2] == '$';
        if (at[1] && strchr("{%#", at[1]) && !is_escaped)
            return at;
    }
    return NULL;
}

bool template_is_plain(const char *text)
{
    for (const char *at = strchr(text, '{'); at; at = strchr(at + 1, '{'))
        if (at[1] && strchr("{%#", at[1]))
            return false;
    return true;
}

static struct statement *statement_add(struct reader *reader, struct sequence *sequence,
                                       enum statement_type type, size_t start)
{
    struct statement *statement = ARENA_NEW(reader->parser.arena, struct statement);
    *statement = (struct statement){ .type = type, .start = start };
    if (sequence->last)
        sequence->last->next = statement;
    else
        sequence->first = statement;
    sequence->last = statement;
    return statement;
}

/* Adds the text up to end, where a tag opens or the source ends. */
static void add_text(struct reader *reader, struct sequence *sequence, size_t end)
{
    const char *text = reader->parser.text;
    if (text[end] && text[end + 2] == '-')
        while (end > reader->offset && strchr(WHITE_SPACE, text[end - 1]))
            end--;
    if (end <= reader->offset)
        return;
    struct statement *statement = statement_add(reader, sequence, STATEMENT_TEXT, reader->offset);
    statement->end = end;
    statement->text = arena_copy(reader->parser.arena, text + reader->offset, end - reader->offset);
}

/* Goes on after the tag that ends at end. */
static void leave_tag(struct reader *reader, size_t end)
{
    const char *text = reader->parser.text;
    reader->offset = end + (text[end - 3] == '-' ? strspn(text + end, WHITE_SPACE) : 0);
}

static size_t opener_size(const char *tag)
{
    return tag[2] == '-' || tag[2] == '+' ? 3 : 2;
}

/* Returns where the tag ends. */
static size_t close_tag(struct reader *reader, const char *closer)
{
    struct parser *parser = &reader->parser;
    struct token token = parser->token;
    if (token.type == TOKEN_TAG_END && text_starts_with(parser->text + token.end - 2, closer))
        leave_tag(reader, token.end);
    else
        parser_fail_expecting(parser, closer);
    return token.end;
}

/* Steps over the tag that parse_block stopped in, which must be this one. */
static void close_block(struct reader *reader, const struct statement *opener, const char *word)
{
    struct parser *parser = &reader->parser;
    if (parser->token.type == TOKEN_END)
        parser_fail(parser, opener->start, "this %s has no {%% %s %%}", word + strlen("end"), word);
    parser_expect(parser, word);
    close_tag(reader, "%}");
}

static const struct statement *parse_else(struct reader *reader)
{
    if (!parser_accept(&reader->parser, "else"))
        return NULL;
    if (parser_is(&reader->parser, "if"))
        parser_fail(&reader->parser, reader->tag_start, "write \"elif\" in place of \"else if\"");
    close_tag(reader, "%}");
    return parse_block(reader);
}

static void parse_if(struct reader *reader, struct statement *first)
{
    struct parser *parser = &reader->parser;
    struct statement *branch = first;
    for (;;) {
        branch->condition = parse_expression(parser);
        branch->end = close_tag(reader, "%}");
        branch->body = parse_block(reader);
        if (!parser_accept(parser, "elif"))
            break;
        struct sequence rest = { 0 };
        branch->otherwise = statement_add(reader, &rest, STATEMENT_IF, reader->tag_start);
        branch = rest.last;
    }
    branch->otherwise = parse_else(reader);
    close_block(reader, first, "endif");
}

static void parse_targets(struct parser *parser, struct statement *statement)
{
    const char **names = ARENA_ARRAY(parser->arena, const char *, MAX_TARGETS);
    bool is_parenthesized = parser_accept(parser, "(");
    do
        names[statement->name_count++] = parser_name(parser, "a name");
    while (statement->name_count < MAX_TARGETS && parser_accept(parser, ","));
    if (is_parenthesized)
        parser_expect(parser, ")");
    statement->names = names;
}

static void bind_targets(struct parser *parser, const struct statement *statement)
{
    for (size_t i = 0; i < statement->name_count; i++)
        VECTOR_PUSH(&parser->locals, statement->names[i]);
    if (parser->locals.count > MAX_LOCALS)
        parser_fail(parser, statement->start, "a template may set at most %d names", MAX_LOCALS);
}

static void parse_for(struct reader *reader, struct statement *statement)
{
    struct parser *parser = &reader->parser;
    size_t outer_locals = parser->locals.count;
    parse_targets(parser, statement);
    parser_expect(parser, "in");
    statement->value = parse_disjunction(parser);
    bind_targets(parser, statement);
    if (parser_accept(parser, "if"))
        statement->condition = parse_expression(parser);
    statement->end = close_tag(reader, "%}");

    size_t earlier_uses = parser->loop_uses;
    VECTOR_PUSH(&parser->locals, "loop");
    statement->body = parse_block(reader);
    statement->uses_loop = parser->loop_uses > earlier_uses;
    parser->locals.count = outer_locals;
    statement->otherwise = parse_else(reader);
    parser->locals.count = outer_locals;
    close_block(reader, statement, "endfor");
}

static void parse_set(struct reader *reader, struct statement *statement)
{
    struct parser *parser = &reader->parser;
    parse_targets(parser, statement);
    if (parser_accept(parser, "="))
        statement->value = parse_expression(parser);
    statement->end = close_tag(reader, "%}");
    if (!statement->value) {
        size_t outer_locals = parser->locals.count;
        statement->body = parse_block(reader);
        parser->locals.count = outer_locals;
        close_block(reader, statement, "endset");
    }
    bind_targets(parser, statement);
}

static void parse_spelling(struct reader *reader, struct statement *statement)
{
    statement->is_python = parser_accept(&reader->parser, "python");
    if (!statement->is_python && !parser_accept(&reader->parser, "json"))
        parser_fail_expecting(&reader->parser, "\"python\" or \"json\"");
    statement->end = close_tag(reader, "%}");
}

/* The size of the {% endraw %} that text starts with, or 0. */
static size_t raw_end_size(const char *text)
{
    const char *at = text + opener_size(text);
    at += strspn(at, WHITE_SPACE);
    if (!text_starts_with(at, "endraw"))
        return 0;
    at += strlen("endraw");
    at += strspn(at, WHITE_SPACE);
    at += *at == '-' || *at == '+';
    return text_starts_with(at, "%}") ? (size_t)(at + 2 - text) : 0;
}

static void parse_raw(struct reader *reader, struct sequence *sequence)
{
    const char *text = reader->parser.text;
    close_tag(reader, "%}");
    const char *at = strchr(text + reader->offset, '{');
    while (at && (at[1] != '%' || raw_end_size(at) == 0))
        at = strchr(at + 1, '{');
    if (!at) {
        parser_fail(&reader->parser, reader->tag_start, "this raw has no {%% endraw %%}");
        return;
    }
    add_text(reader, sequence, (size_t)(at - text));
    leave_tag(reader, (size_t)(at - text) + raw_end_size(at));
}

static void skip_comment(struct reader *reader, size_t start)
{
    const char *text = reader->parser.text;
    const char *at = strchr(text + start + 2, '#');
    while (at && at[1] != '}')
        at = strchr(at + 1, '#');
    if (at)
        leave_tag(reader, (size_t)(at - text) + 2);
    else
        parser_fail(&reader->parser, start,
                    "this {# starts a comment that has no #}; for the characters themselves, put "
                    "{%% raw %%} and {%% endraw %%} around them");
}

/* False, reading nothing, at a word that continues or ends an enclosing block. */
static bool parse_tag(struct reader *reader, struct sequence *sequence)
{
    static const char *const closers[] = { "elif", "else", "endif", "endfor", "endset", "endraw" };
    static const struct {
        const char *word;
        enum statement_type type;
        void (*parse)(struct reader *reader, struct statement *statement);
    } openers[] = { { "if", STATEMENT_IF, parse_if },
                    { "for", STATEMENT_FOR, parse_for },
                    { "set", STATEMENT_SET, parse_set },
                    { "spelling", STATEMENT_SPELLING, parse_spelling } };
    struct parser *parser = &reader->parser;
    for (size_t i = 0; i < COUNT_OF(closers); i++)
        if (parser_is(parser, closers[i]))
            return false;
    for (size_t i = 0; i < COUNT_OF(openers); i++) {
        if (parser_accept(parser, openers[i].word)) {
            openers[i].parse(reader,
                             statement_add(reader, sequence, openers[i].type, reader->tag_start));
            return true;
        }
    }
    if (parser_accept(parser, "raw"))
        parse_raw(reader, sequence);
    else
        parser_fail_expecting(parser, "if, elif, else, for, set or raw, or the end of one");
    return true;
}

/* Reads up to the end of the source, or into a tag that belongs to an enclosing block. */
static const struct statement *parse_block(struct reader *reader)
{
    struct parser *parser = &reader->parser;
    struct sequence sequence = { 0 };
    parser_enter(parser);
    while (!parser->failed) {
        const char *rest = parser->text + reader->offset, *tag = find_tag(rest);
        size_t start = tag ? (size_t)(tag - parser->text) : reader->offset + strlen(rest);
        add_text(reader, &sequence, start);
        if (!tag) {
            parser_seek(parser, start);
            break;
        }
        if (tag[1] == '#') {
            skip_comment(reader, start);
            continue;
        }
        parser_seek(parser, start + opener_size(tag));
        if (tag[1] == '{') {
            struct statement *print = statement_add(reader, &sequence, STATEMENT_PRINT, start);
            print->value = parse_expression(parser);
            print->end = close_tag(reader, "}}");
            continue;
        }
        reader->tag_start = start;
        if (!parse_tag(reader, &sequence))
            break;
    }
    parser->nesting--;
    return sequence.first;
}

const struct template *template_parse(struct arena *arena, const char *text, struct source_pos pos,
                                      struct error *error)
{
    struct template *template = ARENA_NEW(arena, struct template);
    struct reader reader = { 0 };
    parser_open(&reader.parser, arena, &template->source, text, pos, error);
    reader.parser.in_template = true;
    template->statements = parse_block(&reader);
    if (reader.parser.token.type != TOKEN_END)
        parser_fail(&reader.parser, reader.tag_start, "this %s belongs to no open block",
                    parser_name(&reader.parser, "a name"));
    return parser_close(&reader.parser) ? template : NULL;
}
