/* Prints a page of the manual with each list between "<!-- generated:NAME -->" and "<!-- end -->"
 * written afresh from the program's own tables. */
#include <stdio.h>
#include <string.h>

#include "../src/cli/help.h"
#include "weir/expr/expr.h"
#include "weir/model/schema.h"
#include "weir/nodes/registry.h"
#include "weir/os/files.h"
#include "weir/tui/tui.h"

#define OPENING "<!-- generated:"
#define CLOSING "<!-- end -->"

/* Ends a table's cell. Outside code, Markdown would take < for a tag and * for emphasis. */
static void write_cell(struct buffer *out, const char *text)
{
    bool is_code = false;
    for (; *text; text++) {
        is_code ^= *text == '`';
        if (*text == '|' || (!is_code && strchr("<*", *text)))
            buffer_add_byte(out, '\\');
        buffer_add_byte(out, *text == '\n' ? ' ' : *text);
    }
    buffer_add_text(out, " |");
}

static void write_field_value(struct buffer *out, const struct field *field)
{
    buffer_add_text(out, field->shape == FIELD_LIST  ? "list, each "
                         : field->shape == FIELD_MAP ? "map, each "
                                                     : "");
    if (field->type != FIELD_CHOICE)
        buffer_add_text(out, field->type == FIELD_TEMPLATE ? "a template"
                             : field->type == FIELD_CODE   ? "code"
                                                           : field_type_name(field));
    for (size_t i = 0; field->type == FIELD_CHOICE && field->choices[i]; i++)
        buffer_format(out, "%s`%s`",
                      !i                      ? ""
                      : field->choices[i + 1] ? ", "
                                              : " or ",
                      field->choices[i]);
    if (field->required)
        buffer_add_text(out, "; required");
    if (field->default_text && *field->default_text)
        buffer_format(out, "; default `%s`", field->default_text);
}

static void write_field_rows(struct buffer *out, struct field_table table, const char *prefix)
{
    for (const struct field *field = table.fields; field < table.fields + table.count; field++) {
        struct buffer value = { 0 };
        write_field_value(&value, field);
        buffer_format(out, "| `%s%s`", prefix, field->key);
        if (field->alias)
            buffer_format(out, " or `%s`", field->alias);
        buffer_add_text(out, " | ");
        write_cell(out, value.bytes);
        buffer_add_byte(out, ' ');
        write_cell(out, field->help);
        buffer_add_byte(out, '\n');
        buffer_free(&value);
        char *inner = text_format("%s%s%s.", prefix, field->key,
                                  field->shape == FIELD_LIST  ? "[]"
                                  : field->shape == FIELD_MAP ? ".NAME"
                                                              : "");
        if (field->field_count)
            write_field_rows(out, FIELDS_OF(field), inner);
        free(inner);
    }
}

static void write_fields(struct buffer *out, struct field_table table)
{
    buffer_add_text(out, "| Key | Value | Meaning |\n|---|---|---|\n");
    write_field_rows(out, table, "");
}

static void write_command(struct buffer *out, const struct command *command)
{
    buffer_format(out, "### %s\n\n```\n", command->name);
    help_write_usage(out, command);
    buffer_format(out, "\n```\n\n%s.%s%s\n", command->summary, command->description ? " " : "",
                  command->description ? command->description : "");
    if (command->options)
        buffer_add_text(out, "\n| Option | Meaning |\n|---|---|\n");
    OPTION_EACH (option, command) {
        struct buffer spelling = { 0 }, meaning = { 0 };
        buffer_add_byte(&spelling, '`');
        help_write_option(&spelling, option);
        buffer_add_byte(&spelling, '`');
        help_write_meaning(&meaning, option);
        buffer_add_text(out, "| ");
        write_cell(out, spelling.bytes);
        buffer_add_byte(out, ' ');
        write_cell(out, meaning.bytes);
        buffer_add_byte(out, '\n');
        buffer_free(&spelling);
        buffer_free(&meaning);
    }
}

static void write_commands(struct buffer *out)
{
    for (const struct command *const *command = commands; *command; command++) {
        buffer_add_text(out, command == commands ? "" : "\n");
        write_command(out, *command);
    }
}

static void write_expr_help(struct buffer *out, const char *title,
                            const struct expr_help *(*help_at)(size_t index))
{
    buffer_format(out, "| %s | Meaning |\n|---|---|\n", title);
    const struct expr_help *help;
    for (size_t i = 0; (help = help_at(i)); i++) {
        char *usage =
            text_format(*help->parameters ? "`%s(%s)`" : "`%s%s`", help->name, help->parameters);
        buffer_add_text(out, "| ");
        write_cell(out, usage);
        buffer_add_byte(out, ' ');
        write_cell(out, help->summary);
        buffer_add_byte(out, '\n');
        free(usage);
    }
}

static void write_kinds(struct buffer *out)
{
    buffer_add_text(out, "| Type | Does |\n|---|---|\n");
    for (size_t i = 0; i < node_registry.count; i++)
        buffer_format(out, "| `%s` | %s |\n", node_registry.kinds[i]->name,
                      node_registry.kinds[i]->summary);
}

static bool write_list(struct buffer *out, const char *name)
{
    const struct node_kind *kind =
        text_starts_with(name, "kind:") ? kind_find(&node_registry, name + strlen("kind:")) : NULL;
    if (kind)
        write_fields(out, FIELDS_OF(kind));
    else if (text_equal(name, "workflow-fields"))
        write_fields(out, workflow_fields);
    else if (text_equal(name, "node-fields"))
        write_fields(out, node_fields);
    else if (text_equal(name, "edge-fields"))
        write_fields(out, edge_fields);
    else if (text_equal(name, "kinds"))
        write_kinds(out);
    else if (text_equal(name, "commands"))
        write_commands(out);
    else if (text_equal(name, "keys"))
        tui_write_keys(out);
    else if (text_equal(name, "filters"))
        write_expr_help(out, "Filter", expr_filter_help);
    else if (text_equal(name, "tests"))
        write_expr_help(out, "Test", expr_test_help);
    else
        return false;
    return true;
}

static bool write_page(struct buffer *out, const char *page, struct error *error)
{
    for (const char *opening; !error->code && (opening = strstr(page, "\n" OPENING));) {
        const char *name_start = opening + strlen("\n" OPENING);
        char *name = text_copy_bytes(name_start, strcspn(name_start, " \n"));
        const char *closing = strstr(opening, CLOSING);
        buffer_format(out, "%.*s%s -->\n", (int)(name_start - page), page, name);
        if (!closing || !write_list(out, name))
            error_set(error, ERROR_INVALID, "the list \"%s\" is unknown or has no end", name);
        page = closing ? closing : "";
        free(name);
    }
    buffer_add_text(out, page);
    return !error->code;
}

int main(int count, char **arguments)
{
    struct buffer page = { 0 }, out = { 0 };
    struct error error = { 0 };
    bool is_written = count == 2 && file_read(arguments[1], MEGABYTE, &page, &error) &&
                      write_page(&out, buffer_text(&page), &error);
    if (is_written)
        fputs(out.bytes, stdout);
    else
        fprintf(stderr, "%s\n", error.code ? error.message : "Usage: reference PAGE.md");
    buffer_free(&page);
    buffer_free(&out);
    error_clear(&error);
    return !is_written;
}
