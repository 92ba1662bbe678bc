/* What commands write. Whatever text passes through here is safe for a terminal. */
#pragma once

#include <stdio.h>

#include "weir/base/json.h"
#include "weir/draw/glyph.h"

enum ink { INK_PLAIN, INK_BOLD, INK_DIM, INK_RED, INK_GREEN, INK_YELLOW, INK_CYAN };

/* Text on its way to a stream. */
struct printer {
    FILE *stream;
    bool is_terminal, has_color;
    enum glyph_set glyphs;
    struct buffer text;
};

struct printer printer_for(FILE *stream);
/* Control characters in the formatted text, other than newline and tab, are spelled out. */
void print(struct printer *printer, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
/* Each line of the text, with the indent before it and a newline after. */
void print_indented(struct printer *printer, enum ink ink, const char *indent, const char *text);
/* Its first line in exactly width cells, cut or padded; a width of 0 means as it is. */
void print_cell(struct printer *printer, enum ink ink, const char *text, int width);
/* Takes value over. */
void print_json_value(struct printer *printer, struct json *value, enum json_style style);
/* Returns to the start of the terminal's line and empties it. */
void print_erase_line(struct printer *printer);
/* The terminal's width; 0 for any other stream. */
int printer_columns(const struct printer *printer);
/* Writes what has gathered; the printer can be used again, and needs no freeing. */
void printer_flush(struct printer *printer);

/* One line on stderr. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* On stdout, indented for a terminal. Takes value over. */
void print_json(struct json *value);
/* Each as file:line:column: message. */
void print_problems(FILE *stream, const struct problems *problems);
/* A list of {file, line, column, severity, message}. */
struct json *problems_to_json(const struct problems *problems);

/* Rows of cells in aligned columns. On a terminal the last column is cut to fit. */
struct table {
    size_t column_count;
    VECTOR(struct table_cell {
        enum ink ink;
        char *text;
    })
    cells;
};

void table_add(struct table *table, enum ink ink, const char *format, ...) PRINTF_LIKE(3, 4);
/* Adds a row of headings, given as a NULL-ended list, which sets the number of columns. */
void table_add_headings(struct table *table, const char *const *headings);
/* Prints the table and frees it. */
void table_print(struct table *table, struct printer *printer, const char *indent);
