#include "help.h"

#include <string.h>

#include "weir/draw/grid.h"

enum { HELP_WIDTH = 80, OPTION_COLUMN = 28 };

static void write_spelling(struct buffer *out, const struct command_option *option)
{
    buffer_format(out, "--%s", option->name);
    if (option->value_name)
        buffer_format(out, " %s", option->value_name);
}

void help_write_usage(struct buffer *out, const struct command *command)
{
    buffer_format(out, "weir %s", command->name);
    OPERAND_EACH (operand, command) {
        buffer_format(out, operand->is_optional ? " [%s]%s" : " %s%s", operand->name,
                      operand->repeats ? "..." : "");
    }
    bool has_optional = false;
    OPTION_EACH (option, command) {
        has_optional |= !option->is_required;
        if (option->is_required) {
            buffer_add_byte(out, ' ');
            write_spelling(out, option);
        }
    }
    if (has_optional)
        buffer_add_text(out, " [OPTIONS]");
}

void help_write_option(struct buffer *out, const struct command_option *option)
{
    if (option->letter)
        buffer_format(out, "-%c, ", option->letter);
    write_spelling(out, option);
}

void help_write_meaning(struct buffer *out, const struct command_option *option)
{
    buffer_add_text(out, option->help);
    for (const char *const *choice = option->choices; choice && *choice; choice++)
        buffer_format(out, "%s%s", choice == option->choices ? ": " : ", ", *choice);
    if (option->repeats)
        buffer_add_text(out, " (may be repeated)");
}

/* The cursor is at the indent already. */
static void print_wrapped(struct printer *printer, const char *text, int indent)
{
    for (size_t left = strlen(text), next; left; text += next, left -= next) {
        size_t size = bytes_wrap(text, left, HELP_WIDTH - indent, &next);
        print(printer, INK_PLAIN, "%.*s\n%*s", (int)size, text, next < left ? indent : 0, "");
    }
}

static void print_option(struct printer *printer, const struct command_option *option)
{
    struct buffer label = { 0 }, help = { 0 };
    buffer_add_text(&label, option->letter ? "  " : "      ");
    help_write_option(&label, option);
    print(printer, INK_CYAN, "%s", label.bytes);
    if (label.size + 2 > OPTION_COLUMN)
        print(printer, INK_PLAIN, "\n%*s", OPTION_COLUMN, "");
    else
        print(printer, INK_PLAIN, "%*s", OPTION_COLUMN - (int)label.size, "");
    help_write_meaning(&help, option);
    print_wrapped(printer, help.bytes, OPTION_COLUMN);
    buffer_free(&help);
    buffer_free(&label);
}

void help_print_command(const struct command *command)
{
    struct printer printer = printer_for(stdout);
    struct buffer usage = { 0 };
    help_write_usage(&usage, command);
    print(&printer, INK_PLAIN, "%s.\n\n", command->summary);
    print(&printer, INK_BOLD, "Usage: ");
    print_wrapped(&printer, usage.bytes, (int)strlen("Usage: "));
    if (command->description) {
        print(&printer, INK_PLAIN, "\n");
        print_wrapped(&printer, command->description, 0);
    }
    if (command->options)
        print(&printer, INK_BOLD, "\nOptions:\n");
    OPTION_EACH (option, command)
        print_option(&printer, option);
    if (command->examples) {
        print(&printer, INK_BOLD, "\nExamples:\n");
        print_indented(&printer, INK_PLAIN, "  ", command->examples);
    }
    printer_flush(&printer);
    buffer_free(&usage);
}

void help_print_overview(void)
{
    static const char *const groups[] = {
        [GROUP_WORKFLOWS] = "Workflows",
        [GROUP_WATCHING] = "Watching runs",
        [GROUP_STEERING] = "Steering runs",
        [GROUP_OTHER] = "More",
    };
    struct printer printer = printer_for(stdout);
    print(&printer, INK_PLAIN,
          "Draw workflows in the terminal, run them, and approve their gates.\n\n");
    print(&printer, INK_BOLD, "Usage: ");
    print(&printer, INK_PLAIN,
          "weir [FILE]         open the designer; without FILE, the start screen\n"
          "       weir COMMAND ...    see `weir COMMAND --help`\n"
          "       weir --version\n");
    for (size_t group = 0; group < COUNT_OF(groups); group++) {
        print(&printer, INK_BOLD, "\n%s:\n", groups[group]);
        for (const struct command *const *command = commands; *command; command++) {
            if ((*command)->group != group)
                continue;
            print(&printer, INK_CYAN, "  %-12s", (*command)->name);
            print(&printer, INK_PLAIN, "%s\n", (*command)->summary);
        }
    }
    print(&printer, INK_PLAIN,
          "\nRUN is a run's id, a unique start of one, or `last`.\n"
          "Exit codes: 0 succeeded, 1 failed, 2 refused, 3 waiting for a person,\n"
          "4 rejected or cancelled, 5 paused or interrupted.\n");
    printer_flush(&printer);
}
