/* CSV and TSV as RFC 4180 has them and as spreadsheets save them: any of four separators, any line
 * ending, empty rows, and a title above the header. */
#include <string.h>

#include "dataset_stream.h"
#include "weir/base/dataset.h"
#include "weir/base/map.h"

enum { SAMPLE_SIZE = 50, LONGEST_TITLE = 10, EMPTY_CELL_COST = 64 };

static const char separators[] = ",;\t|";

static bool ends_cell(int byte, char separator)
{
    return byte == separator || byte == '\n' || byte == '\r' || byte == EOF;
}

/* Reads from an opening quote to the end of the cell. False if the quotes do not enclose it. */
static bool read_quoted(struct dataset_stream *stream, char separator, struct buffer *cell)
{
    stream_next(stream);
    for (int byte; (byte = stream_next(stream)) != EOF && cell->size < ROW_SIZE_LIMIT;) {
        if (byte == '"' && stream_peek(stream) != '"') {
            while (stream_peek(stream) == ' ')
                stream_next(stream);
            return ends_cell(stream_peek(stream), separator);
        }
        if (byte == '"' || (byte == '\r' && stream_peek(stream) == '\n'))
            byte = stream_next(stream);
        buffer_add_byte(cell, (char)byte);
    }
    return false;
}

static bool read_cell(struct dataset_stream *stream, char separator, struct buffer *cell,
                      struct error *error)
{
    while (stream_peek(stream) == ' ' && cell->size < ROW_SIZE_LIMIT)
        buffer_add_byte(cell, (char)stream_next(stream));
    if (stream_peek(stream) == '"') {
        /* Plain TSV has no quoting, so there a cell may just begin with a quote. */
        long start = separator == '\t' ? ftell(stream->file) : 0;
        int line = stream->line;
        size_t indent = cell->size;
        if (read_quoted(stream, separator, cell)) {
            buffer_splice(cell, 0, indent, "", 0);
            return true;
        }
        if (separator != '\t')
            return error_at(error, ERROR_INVALID,
                            (struct source_pos){ stream->name, line, .column = 1 },
                            "a quoted cell does not end at its closing quote; write a quote inside "
                            "a cell as \"\"");
        fseek(stream->file, start, SEEK_SET);
        stream->line = line;
        buffer_truncate(cell, indent);
    }
    while (!ends_cell(stream_peek(stream), separator) && cell->size < ROW_SIZE_LIMIT)
        buffer_add_byte(cell, (char)stream_next(stream));
    return true;
}

static bool read_cells(struct dataset_stream *stream, char separator, struct text_list *cells,
                       struct error *error)
{
    stream->row_line = stream->line;
    size_t size = 0;
    int ender;
    do {
        struct buffer cell = { 0 };
        bool is_read = read_cell(stream, separator, &cell, error);
        bool is_text = utf8_valid_size(cell.bytes, cell.size) == cell.size;
        size += MAX_OF(cell.size, EMPTY_CELL_COST);
        text_list_give(cells, buffer_take(&cell));
        if (!is_read)
            return false;
        if (size >= ROW_SIZE_LIMIT)
            return stream_refuse_size(stream, error);
        if (!is_text)
            return error_at(error, ERROR_INVALID, stream_row_pos(stream),
                            "this row is not UTF-8; save the file as CSV UTF-8");
    } while ((ender = stream_next(stream)) == separator);
    if (ender == '\r' && stream_peek(stream) == '\n')
        stream_next(stream);
    return true;
}

/* The number of cells up to the last that holds something. */
static size_t used_width(const struct text_list *cells)
{
    size_t width = cells->count;
    while (width && text_is_blank(cells->items[width - 1]))
        width--;
    return width;
}

/* Reads the next row that is not empty. False at the end, or with error filled. */
static bool read_record(struct dataset_stream *stream, char separator, struct text_list *cells,
                        struct error *error)
{
    for (int first; (first = stream_peek(stream)) != EOF;) {
        text_list_free(cells);
        if (!read_cells(stream, separator, cells, error))
            return false;
        /* A lone "" is how a one-column table spells an empty cell. */
        if (used_width(cells) || (first == '"' && cells->count == 1))
            return true;
    }
    return false;
}

/* How the start of the file reads with one separator. */
struct reading {
    char separator;
    bool has_columns; /* Several; else the first row is the header of the only one. */
    size_t title_rows;
};

struct row_shape {
    size_t count, width;
    bool has_code;
};

static struct row_shape shape_of(const struct text_list *cells)
{
    struct row_shape shape = { .count = cells->count, .width = used_width(cells) };
    VECTOR_EACH (cell, cells)
        shape.has_code |= strpbrk(*cell, "\"'=({;\n") != NULL;
    return shape;
}

/* A first row is the header if most rows fit it. To find one below a title takes more evidence, or
 * a single column of programs with commas in them would pass for a table. */
static bool is_header(const struct row_shape *rows, size_t count, size_t top)
{
    size_t below = count - top - 1, fitting = 0;
    for (size_t i = top + 1; i < count; i++)
        fitting += rows[i].count > 1 && rows[i].width <= rows[top].width;
    if (rows[top].width < 2)
        return false;
    return top ? !rows[top].has_code && fitting && 4 * fitting >= 3 * below : 2 * fitting >= below;
}

static struct reading try_separator(struct dataset_stream stream, char separator)
{
    struct row_shape rows[SAMPLE_SIZE];
    struct text_list cells = { 0 };
    long start = ftell(stream.file);
    size_t count = 0;
    for (; count < SAMPLE_SIZE && read_record(&stream, separator, &cells, NULL); count++)
        rows[count] = shape_of(&cells);
    text_list_free(&cells);
    fseek(stream.file, start, SEEK_SET);
    for (size_t top = 0; top < MIN_OF(count, LONGEST_TITLE); top++)
        if (is_header(rows, count, top))
            return (struct reading){ separator, true, top };
    return (struct reading){ .separator = separator };
}

static struct reading find_reading(struct dataset_stream *stream, char expected)
{
    struct reading best = try_separator(*stream, expected);
    for (const char *separator = separators; *separator; separator++) {
        if (*separator == expected || (best.has_columns && !best.title_rows))
            continue;
        struct reading other = try_separator(*stream, *separator);
        if (other.has_columns && (!best.has_columns || other.title_rows < best.title_rows))
            best = other;
    }
    return best;
}

/* Excel reads and writes a first line such as "sep=;". */
static char read_separator_line(struct dataset_stream *stream)
{
    long start = ftell(stream->file);
    char line[8] = { 0 };
    if (fgets(line, sizeof line, stream->file) && text_starts_with(line, "sep=") && line[4] &&
        line[5] && text_is_blank(line + 5)) {
        stream->line++;
        return line[4];
    }
    fseek(stream->file, start, SEEK_SET);
    return 0;
}

/* It would pass for a title, and the one that closes it for a row. */
static bool starts_with_fence(const struct dataset_stream *stream)
{
    long start = ftell(stream->file);
    char line[4];
    bool is_fence = fgets(line, sizeof line, stream->file) && text_equal(line, "```");
    fseek(stream->file, start, SEEK_SET);
    return is_fence;
}

static bool name_columns(struct table *table, const struct text_list *cells,
                         const struct dataset_stream *stream, struct error *error)
{
    struct map seen = { 0 };
    bool are_distinct = true;
    for (size_t i = 0, width = used_width(cells); are_distinct && i < width; i++) {
        char *name = text_trimmed(cells->items[i]);
        text_list_give(&table->columns, name);
        if (map_put(&seen, name, name))
            are_distinct = error_at(error, ERROR_INVALID, stream_row_pos(stream),
                                    "the header has two columns named \"%s\"", name);
    }
    map_free(&seen, NULL);
    return are_distinct;
}

bool table_open(struct table *table, struct dataset_stream *stream, char expected,
                struct error *error)
{
    if (starts_with_fence(stream))
        return error_at(error, ERROR_INVALID, (struct source_pos){ stream->name, 1, .column = 1 },
                        "remove the Markdown fence around the table");
    char stated = read_separator_line(stream);
    struct reading reading =
        stated ? try_separator(*stream, stated) : find_reading(stream, expected);
    table->separator = reading.separator;
    struct text_list cells = { 0 };
    bool has_header = true;
    for (size_t i = 0; has_header && i <= reading.title_rows; i++)
        has_header = read_record(stream, table->separator, &cells, error);
    bool is_open = has_header ? name_columns(table, &cells, stream, error)
                              : error_set(error, ERROR_INVALID, "%s is empty", stream->name);
    text_list_free(&cells);
    return is_open;
}

struct json *table_next_row(struct table *table, struct dataset_stream *stream, struct error *error)
{
    struct text_list cells = { 0 };
    struct json *row = NULL;
    bool is_read = read_record(stream, table->separator, &cells, error);
    if (is_read && used_width(&cells) > table->columns.count) {
        error_at(error, ERROR_INVALID, stream_row_pos(stream),
                 "this row has %zu cells, but the header has %zu; put quotes around a cell that "
                 "holds %s",
                 used_width(&cells), table->columns.count,
                 table->separator == '\t' ? "a tab" : (char[]){ '"', table->separator, '"', 0 });
    } else if (is_read) {
        row = json_new_object();
        for (size_t i = 0; i < table->columns.count; i++)
            json_add(row, table->columns.items[i],
                     json_new_text(i < cells.count ? cells.items[i] : ""));
    }
    text_list_free(&cells);
    return row;
}

void dataset_write_cell(struct buffer *out, const char *text, char separator)
{
    if (!strpbrk(text, (char[]){ separator, '"', '\r', '\n', 0 })) {
        buffer_add_text(out, text);
        return;
    }
    char *doubled = text_replaced(text, "\"", "\"\"");
    buffer_format(out, "\"%s\"", doubled);
    free(doubled);
}
