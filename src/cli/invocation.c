#include <ctype.h>
#include <string.h>

#include "command.h"
#include "weir/base/duration.h"

static const struct command_option *option_find_long(const struct command *command,
                                                     const char *name, struct error *error)
{
    struct suggestion suggestion = { .wanted = name };
    OPTION_EACH (option, command) {
        if (text_equal(option->name, name))
            return option;
        suggestion_offer(&suggestion, option->name);
    }
    if (suggestion.best)
        error_set(error, ERROR_INVALID, "unknown option --%s; did you mean --%s?", name,
                  suggestion.best);
    error_set(error, ERROR_INVALID, "unknown option --%s", name);
    return NULL;
}

static const struct command_option *option_find_short(const struct command *command, char letter,
                                                      struct error *error)
{
    OPTION_EACH (option, command) {
        if (option->letter == letter)
            return option;
    }
    error_set(error, ERROR_INVALID, "unknown option -%c", letter);
    return NULL;
}

static bool option_read_number(const struct command_option *option, const char *value,
                               int64_t *number)
{
    if (option->type == ARGUMENT_DURATION)
        return duration_parse(value, number);
    return text_to_integer(value, number) && *number >= 0 && *number <= INT32_MAX;
}

static bool choice_check(const char *dashes, const char *name, const char *const *choices,
                         const char *value, struct error *error)
{
    if (!choices || text_index_in(value, choices) >= 0)
        return true;
    struct buffer list = { 0 };
    text_write_choices(&list, choices);
    error_set(error, ERROR_INVALID, "%s%s must be %s, not \"%s\"", dashes, name, list.bytes, value);
    buffer_free(&list);
    return false;
}

static bool option_check_value(const struct command_option *option, const char *value,
                               struct error *error)
{
    int64_t number;
    bool is_numeric = option->type == ARGUMENT_COUNT || option->type == ARGUMENT_DURATION;
    if (is_numeric && !option_read_number(option, value, &number))
        return error_set(error, ERROR_INVALID, "--%s takes %s, not \"%s\"", option->name,
                         option->type == ARGUMENT_COUNT ? "a whole number"
                                                        : "a duration such as 30s, 2h or 7d",
                         value);
    return choice_check("--", option->name, option->choices, value, error);
}

struct parser {
    struct invocation *invocation;
    char *const *next;
    struct error *error;
};

/* attached is the value that came in the same argument, or NULL. */
static bool parser_take_option(struct parser *parser, const struct command_option *option,
                               const char *attached)
{
    if (!option->value_name && attached)
        return error_set(parser->error, ERROR_INVALID, "--%s takes no value", option->name);
    if (option->value_name && !attached && !*parser->next)
        return error_set(parser->error, ERROR_INVALID, "--%s needs a value: %s", option->name,
                         option->value_name);
    if (option->value_name && !option->repeats && invocation_has(parser->invocation, option->name))
        return error_set(parser->error, ERROR_INVALID, "--%s is given twice", option->name);
    const char *value = !option->value_name ? "" : attached ? attached : *parser->next++;
    VECTOR_PUSH(&parser->invocation->options, (struct given_option){ option, value });
    return !option->value_name || option_check_value(option, value, parser->error);
}

static bool parser_take_long(struct parser *parser, const char *argument)
{
    size_t size = strcspn(argument, "=");
    char *name = text_copy_bytes(argument, size);
    const struct command_option *option =
        option_find_long(parser->invocation->command, name, parser->error);
    free(name);
    return option &&
           parser_take_option(parser, option, argument[size] ? argument + size + 1 : NULL);
}

static bool parser_take_letters(struct parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const struct command_option *option =
            option_find_short(parser->invocation->command, *letters, parser->error);
        if (!option)
            return false;
        if (option->value_name)
            return parser_take_option(parser, option, letters[1] ? letters + 1 : NULL);
        parser_take_option(parser, option, NULL);
    }
    return true;
}

static bool invocation_check_whole(const struct invocation *invocation, struct error *error)
{
    size_t count = invocation->operands.count, least = 0, most = 0;
    OPERAND_EACH (operand, invocation->command) {
        if (!operand->is_optional && ++least > count)
            return error_set(error, ERROR_INVALID, "%s is missing", operand->name);
        if (most < count && !choice_check("", operand->name, operand->choices,
                                          invocation->operands.items[most], error))
            return false;
        most = operand->repeats ? SIZE_MAX : most + 1;
    }
    if (count > most)
        return error_set(error, ERROR_INVALID, "unexpected argument \"%s\"",
                         invocation->operands.items[most]);
    OPTION_EACH (option, invocation->command) {
        if (option->is_required && !invocation_has(invocation, option->name))
            return error_set(error, ERROR_INVALID, "--%s is missing", option->name);
    }
    return true;
}

/* It goes on after a mistake, so that --help and --json count wherever they stand. */
bool invocation_parse(struct invocation *invocation, char *const *arguments, struct error *error)
{
    struct parser parser = { invocation, arguments, error };
    bool ok = true, takes_options = true;
    while (*parser.next) {
        const char *argument = *parser.next++;
        bool is_option = takes_options && argument[0] == '-' &&
                         (argument[1] == '-' || isalpha((unsigned char)argument[1]));
        if (!is_option)
            VECTOR_PUSH(&invocation->operands, argument);
        else if (text_equal(argument, "--"))
            takes_options = false;
        else if (text_equal(argument, "--help") || text_equal(argument, "-h"))
            invocation->wants_help = true;
        else if (argument[1] == '-')
            ok &= parser_take_long(&parser, argument + 2);
        else
            ok &= parser_take_letters(&parser, argument + 1);
    }
    return ok && invocation_check_whole(invocation, error);
}

void invocation_free(struct invocation *invocation)
{
    VECTOR_FREE(&invocation->operands);
    VECTOR_FREE(&invocation->options);
}

const char *invocation_operand(const struct invocation *invocation, size_t index)
{
    return index < invocation->operands.count ? invocation->operands.items[index] : NULL;
}

static const struct given_option *invocation_find(const struct invocation *invocation,
                                                  const char *option)
{
    VECTOR_EACH (given, &invocation->options) {
        if (text_equal(given->option->name, option))
            return given;
    }
    return NULL;
}

const char *invocation_text(const struct invocation *invocation, const char *option)
{
    const struct given_option *given = invocation_find(invocation, option);
    return given ? given->value : NULL;
}

bool invocation_has(const struct invocation *invocation, const char *option)
{
    return invocation_find(invocation, option);
}

int64_t invocation_number(const struct invocation *invocation, const char *option, int64_t fallback)
{
    const struct given_option *given = invocation_find(invocation, option);
    int64_t number;
    return given && option_read_number(given->option, given->value, &number) ? number : fallback;
}

void invocation_list(const struct invocation *invocation, const char *option,
                     struct text_list *values)
{
    VECTOR_EACH (given, &invocation->options) {
        if (text_equal(given->option->name, option))
            text_list_add(values, given->value);
    }
}
