/* Filters, tests, methods and functions. Names and arguments are settled here, so that a mistake
 * is found before anything runs. */
#include <string.h>

#include "builtin.h"
#include "parser.h"

struct pending_call {
    const struct builtin *builtin;
    size_t start, focus;
    const struct term *parts[1 + MAX_ARGUMENTS]; /* The subject, then the arguments. */
};

static const struct builtin *parse_builtin_name(struct parser *parser, enum builtin_group group)
{
    size_t focus = parser->token.start;
    const char *name = parser_name(parser, "a name");
    const struct builtin *builtin = builtin_find(group, name);
    if (!builtin) {
        char *message = builtin_describe_unknown(group, name);
        parser_fail(parser, focus, "%s", message);
        free(message);
    }
    return builtin;
}

/* The place of a name in a list such as "old, new, count", or MAX_ARGUMENTS. */
static size_t parameter_index(const char *parameters, const char *name)
{
    for (size_t index = 0; *parameters; index++) {
        size_t size = strcspn(parameters, ",");
        if (size == strlen(name) && text_starts_with(parameters, name))
            return index;
        parameters += size + strspn(parameters + size, ", ");
    }
    return MAX_ARGUMENTS;
}

static void fail_usage(struct parser *parser, size_t offset, const struct builtin *builtin,
                       const char *problem)
{
    parser_fail(parser, offset, "%s; the form is %s(%s)", problem, builtin->help.name,
                builtin->help.parameters);
}

/* Reads up to the closing parenthesis. Arguments without a name fill the parts from next on. */
static void parse_arguments(struct parser *parser, struct pending_call *call, size_t next)
{
    while (!parser->failed && !parser_is(parser, ")")) {
        size_t start = parser->token.start, part = next;
        const char *after = parser_peek(parser);
        if (parser->token.type == TOKEN_NAME && after[0] == '=' && after[1] != '=') {
            const char *name = parser_name(parser, "a name");
            part = 1 + parameter_index(call->builtin->help.parameters, name);
            if (part > MAX_ARGUMENTS)
                fail_usage(parser, start, call->builtin,
                           arena_format(parser->arena, "no argument is named \"%s\"", name));
            parser_next(parser);
        } else {
            next++;
        }
        if (part >= strlen(call->builtin->accepts) || call->parts[part]) {
            fail_usage(parser, start, call->builtin, "this is one argument too many");
            return;
        }
        call->parts[part] = parse_expression(parser);
        if (!parser_accept(parser, ","))
            break;
    }
    parser_expect(parser, ")");
}

static void check_pattern(struct parser *parser, const struct term *pattern)
{
    const char *text = pattern ? json_text(pattern->literal, NULL) : NULL;
    struct error error = { 0 };
    if (text)
        regex_free(pattern_compile(text, &error));
    if (text && error.code != ERROR_NONE)
        parser_fail(parser, pattern->start, "%s", error.message);
    error_clear(&error);
}

static const struct term *finish_call(struct parser *parser, const struct pending_call *call)
{
    const struct builtin *builtin = call->builtin;
    if (!builtin)
        return term_literal(parser, call->start, json_new_null());
    size_t count = strlen(builtin->accepts);
    for (size_t i = 0; i < count; i++) {
        if (!call->parts[i] && i <= builtin->required)
            fail_usage(parser, call->focus, builtin, "an argument is missing");
        if (builtin->accepts[i] == 'p')
            check_pattern(parser, call->parts[i]);
    }
    struct term *term = term_new(parser, TERM_CALL, call->start, call->parts, count);
    term->builtin = builtin;
    term->name = builtin->help.name;
    term->focus = call->focus;
    return term;
}

static struct pending_call begin_call(struct parser *parser, enum builtin_group group,
                                      const struct term *subject)
{
    size_t focus = parser->token.start;
    return (struct pending_call){ .builtin = parse_builtin_name(parser, group),
                                  .start = subject ? subject->start : focus,
                                  .focus = focus,
                                  .parts = { subject } };
}

static const struct term *parse_call(struct parser *parser, enum builtin_group group,
                                     const struct term *subject)
{
    struct pending_call call = begin_call(parser, group, subject);
    if (parser_accept(parser, "("))
        parse_arguments(parser, &call, subject ? 1 : 0);
    return finish_call(parser, &call);
}

const struct term *parse_method(struct parser *parser, const struct term *subject)
{
    return parse_call(parser, BUILTIN_METHOD, subject);
}

const struct term *parse_function(struct parser *parser)
{
    return parse_call(parser, BUILTIN_FUNCTION, NULL);
}

const struct term *term_matches(struct parser *parser, size_t focus, const struct term *subject,
                                const struct term *pattern)
{
    struct pending_call call = {
        builtin_find(BUILTIN_TEST, "matches"), subject->start, focus, { subject, pattern }
    };
    return finish_call(parser, &call);
}

static const struct term *parse_test(struct parser *parser, const struct term *subject)
{
    bool is_negated = parser_accept(parser, "not");
    struct pending_call call = begin_call(parser, BUILTIN_TEST, subject);
    if (parser_accept(parser, "("))
        parse_arguments(parser, &call, 1);
    else if (call.builtin && call.builtin->required > 0)
        call.parts[1] = parse_access(parser);
    const struct term *test = finish_call(parser, &call);
    return is_negated ? term_new(parser, TERM_NOT, subject->start, &test, 1) : test;
}

const struct term *parse_filters(struct parser *parser, const struct term *subject)
{
    for (;;) {
        if (parser_accept(parser, "|"))
            subject = parse_call(parser, BUILTIN_FILTER, subject);
        else if (parser_accept(parser, "is"))
            subject = parse_test(parser, subject);
        else
            return subject;
    }
}
