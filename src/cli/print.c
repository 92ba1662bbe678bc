#include "print.h"

#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "weir/base/ansi.h"
#include "weir/base/text.h"
#include "weir/client/config.h"
#include "weir/draw/grid.h"

static bool config_wants_ascii(void)
{
    struct arena arena = { 0 };
    struct problems ignored = { 0 };
    bool wants_ascii = user_config_load(&arena, &ignored)->ascii;
    problems_free(&ignored);
    arena_clear(&arena);
    return wants_ascii;
}

struct printer printer_for(FILE *stream)
{
    bool is_terminal = isatty(fileno(stream));
    bool is_unicode = grid_prepare_locale() && is_terminal && !config_wants_ascii();
    return (struct printer){
        .stream = stream,
        .is_terminal = is_terminal,
        .has_color =
            is_terminal && text_is_blank(getenv("NO_COLOR")) && !text_equal(getenv("TERM"), "dumb"),
        .glyphs = is_unicode ? GLYPHS_UNICODE : GLYPHS_ASCII,
    };
}

static void print_bytes(struct printer *printer, enum ink ink, const char *bytes, size_t size)
{
    static const char *const codes[] = {
        [INK_BOLD] = "\x1b[1m",   [INK_DIM] = "\x1b[2m",     [INK_RED] = "\x1b[31m",
        [INK_GREEN] = "\x1b[32m", [INK_YELLOW] = "\x1b[33m", [INK_CYAN] = "\x1b[36m",
    };
    bool is_styled = printer->has_color && ink != INK_PLAIN && size;
    if (is_styled)
        buffer_add_text(&printer->text, codes[ink]);
    ansi_reveal(&printer->text, bytes, size);
    if (is_styled)
        buffer_add_text(&printer->text, "\x1b[0m");
}

void print(struct printer *printer, enum ink ink, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    print_bytes(printer, ink, text.bytes, text.size);
    buffer_free(&text);
}

void print_indented(struct printer *printer, enum ink ink, const char *indent, const char *text)
{
    while (*text) {
        size_t size = strcspn(text, "\n");
        print(printer, INK_DIM, "%s", indent);
        print_bytes(printer, ink, text, size);
        buffer_add_byte(&printer->text, '\n');
        text += size + (text[size] == '\n');
    }
}

/* The first line of the text, as it will show. */
static char *cell_text(const char *text)
{
    struct buffer line = { 0 };
    ansi_reveal(&line, text, strcspn(text, "\n"));
    for (size_t i = 0; i < line.size; i++)
        line.bytes[i] = line.bytes[i] == '\t' ? ' ' : line.bytes[i];
    return buffer_take(&line);
}

void print_cell(struct printer *printer, enum ink ink, const char *text, int width)
{
    char *line = cell_text(text);
    size_t size = strlen(line);
    bool is_cut = width && text_width(line) > width;
    if (is_cut)
        size = bytes_fitting(line, size, width - 1);
    print(printer, ink, "%.*s%s", (int)size, line,
          is_cut ? glyph_text(printer->glyphs, GLYPH_ELLIPSIS) : "");
    buffer_add_repeated(&printer->text, ' ', MAX_OF(width - bytes_width(line, size) - is_cut, 0));
    free(line);
}

void print_erase_line(struct printer *printer)
{
    buffer_add_text(&printer->text, "\r\x1b[K");
}

int printer_columns(const struct printer *printer)
{
    struct winsize size;
    if (!printer->is_terminal)
        return 0;
    return ioctl(fileno(printer->stream), TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : 80;
}

void printer_flush(struct printer *printer)
{
    fwrite(buffer_text(&printer->text), 1, printer->text.size, printer->stream);
    fflush(printer->stream);
    buffer_free(&printer->text);
}

void say(const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    struct printer printer = { .stream = stderr };
    print(&printer, INK_PLAIN, "%s\n", buffer_text(&text));
    printer_flush(&printer);
    buffer_free(&text);
}

/* JSON leaves DEL and the controls above it unescaped, and a terminal acts on those too. */
static void json_escape_controls(struct buffer *out, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        size_t plain = strcspn((const char *)at, "\x7f\xc2");
        buffer_add(out, at, plain);
        at += plain;
        if (!*at)
            return;
        if (*at == 0x7f || at[1] < 0xa0)
            buffer_format(out, "\\u%04x", *at == 0x7f ? *at : *++at);
        else
            buffer_add_byte(out, (char)*at);
    }
}

void print_json_value(struct printer *printer, struct json *value, enum json_style style)
{
    char *text = json_print(value, style);
    json_free(value);
    json_escape_controls(&printer->text, text);
    free(text);
}

void print_json(struct json *value)
{
    struct printer printer = { .stream = stdout };
    print_json_value(&printer, value, isatty(STDOUT_FILENO) ? JSON_INDENTED : JSON_SPACED);
    buffer_add_byte(&printer.text, '\n');
    printer_flush(&printer);
}

void print_problems(FILE *stream, const struct problems *problems)
{
    struct printer printer = printer_for(stream);
    VECTOR_EACH (problem, problems) {
        const struct source_pos *pos = &problem->pos;
        print(&printer, INK_BOLD, "%s:", pos->file ? pos->file : "weir");
        if (pos->file && pos->line)
            print(&printer, INK_BOLD, "%d:%d:", pos->line, MAX_OF(pos->column, 1));
        if (problem->code == ERROR_WARNING)
            print(&printer, INK_YELLOW, " warning:");
        print(&printer, INK_PLAIN, " %s\n", problem->message);
    }
    printer_flush(&printer);
}

struct json *problems_to_json(const struct problems *problems)
{
    struct json *list = json_new_array();
    VECTOR_EACH (problem, problems) {
        struct json *entry = json_append(list, json_new_object());
        bool has_line = problem->pos.line;
        json_set_text(entry, "file", problem->pos.file);
        json_set(entry, "line", has_line ? json_new_integer(problem->pos.line) : NULL);
        json_set(entry, "column", has_line ? json_new_integer(problem->pos.column) : NULL);
        json_set_text(entry, "severity", problem->code == ERROR_WARNING ? "warning" : "error");
        json_set_text(entry, "message", problem->message);
    }
    return list;
}

void table_add(struct table *table, enum ink ink, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    VECTOR_PUSH(&table->cells, (struct table_cell){ ink, cell_text(buffer_text(&text)) });
    buffer_free(&text);
}

void table_add_headings(struct table *table, const char *const *headings)
{
    for (table->column_count = 0; headings[table->column_count]; table->column_count++)
        table_add(table, INK_DIM, "%s", headings[table->column_count]);
}

enum { COLUMN_GAP = 2, WIDEST_COLUMN = 40, NARROWEST_LAST_COLUMN = 20 };

static void table_print_row(const struct table *table, struct printer *printer,
                            const struct table_cell *row, const int *widths, int room)
{
    int padding = 0;
    for (size_t column = 0; column < table->column_count; column++) {
        const struct table_cell *cell = &row[column];
        bool is_last = column + 1 == table->column_count;
        int width = text_width(cell->text);
        int limit = is_last ? MAX_OF(room, NARROWEST_LAST_COLUMN) : widths[column];
        if (width) {
            buffer_add_repeated(&printer->text, ' ', padding);
            padding = 0;
            if (printer->is_terminal && width > limit)
                print_cell(printer, cell->ink, cell->text, limit);
            else
                print_bytes(printer, cell->ink, cell->text, strlen(cell->text));
        }
        int gap = widths[column] ? COLUMN_GAP : 0;
        padding += MAX_OF(widths[column] - width, 0) + gap;
        room -= widths[column] + gap;
    }
    buffer_add_byte(&printer->text, '\n');
}

void table_print(struct table *table, struct printer *printer, const char *indent)
{
    int *widths = NEW_ARRAY(int, table->column_count);
    for (size_t i = 0; i < table->cells.count; i++) {
        int *width = &widths[i % table->column_count];
        int cell_width = text_width(table->cells.items[i].text);
        *width = CLAMP(cell_width, *width, WIDEST_COLUMN);
    }
    int room = printer_columns(printer) - text_width(indent) - 1;
    for (size_t i = 0; i < table->cells.count; i += table->column_count) {
        buffer_add_text(&printer->text, indent);
        table_print_row(table, printer, table->cells.items + i, widths, room);
    }
    VECTOR_EACH (cell, &table->cells)
        free(cell->text);
    VECTOR_FREE(&table->cells);
    free(widths);
}
