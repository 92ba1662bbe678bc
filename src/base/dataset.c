#include "weir/base/dataset.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "dataset_stream.h"

enum dataset_shape {
    SHAPE_TABLE,
    SHAPE_JSON_LINES,
    SHAPE_JSON_ARRAY,
    SHAPE_ENDED,
};

struct dataset {
    struct dataset_stream stream;
    enum dataset_shape shape;
    struct table table;
    struct buffer value;
    bool has_rows;
};

static const struct {
    const char *ending;
    enum dataset_format format;
} endings[] = {
    { ".csv", DATASET_CSV },          { ".tsv", DATASET_TSV },           { ".tab", DATASET_TSV },
    { ".jsonl", DATASET_JSON_LINES }, { ".ndjson", DATASET_JSON_LINES }, { ".json", DATASET_JSON },
};

enum dataset_format dataset_format_of(const char *name)
{
    const char *ending = strrchr(name, '.');
    for (size_t i = 0; ending && i < COUNT_OF(endings); i++)
        if (strcasecmp(ending, endings[i].ending) == 0)
            return endings[i].format;
    return DATASET_UNKNOWN;
}

static int skip_space(struct dataset_stream *stream)
{
    while (isspace(stream_peek(stream)))
        stream_next(stream);
    return stream_peek(stream);
}

/* Steps over a byte order mark, and refuses what is plainly not UTF-8 text. */
static bool check_encoding(struct dataset_stream *stream, struct error *error)
{
    char start[4] = { 0 };
    size_t size = fread(start, 1, sizeof start, stream->file);
    if (ferror(stream->file) || fseek(stream->file, (long)utf8_bom_size(start, size), SEEK_SET))
        return error_from_errno(error, "cannot read %s", stream->name);
    if (memcmp(start, "PK\3\4", 4) == 0 || memcmp(start, "PAR1", 4) == 0)
        return error_set(
            error, ERROR_UNSUPPORTED,
            "%s is a spreadsheet, archive or Parquet file; save it as CSV or JSON Lines",
            stream->name);
    if (memchr(start, 0, size) || (unsigned char)start[0] >= 0xFE)
        return error_set(error, ERROR_INVALID, "%s is UTF-16 or binary; save it as UTF-8",
                         stream->name);
    return true;
}

static bool find_shape(struct dataset *dataset, struct error *error)
{
    struct dataset_stream *stream = &dataset->stream;
    enum dataset_format format = dataset_format_of(stream->name);
    long start = ftell(stream->file);
    int first = skip_space(stream);
    if (format == DATASET_UNKNOWN && (first == '[' || first == '{'))
        format = DATASET_JSON;
    if (format == DATASET_JSON && first == '[') {
        stream_next(stream);
        dataset->shape = SHAPE_JSON_ARRAY;
    } else if (format == DATASET_JSON || format == DATASET_JSON_LINES) {
        dataset->shape = SHAPE_JSON_LINES;
    } else {
        fseek(stream->file, start, SEEK_SET);
        stream->line = 1;
        return table_open(&dataset->table, stream, format == DATASET_TSV ? '\t' : ',', error);
    }
    return true;
}

struct dataset *dataset_open(const char *path, const char *name, struct error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        error_from_errno(error, "cannot read %s", name);
        return NULL;
    }
    struct dataset *dataset = NEW(struct dataset);
    dataset->stream = (struct dataset_stream){ .file = file, .name = text_copy(name), .line = 1 };
    if (check_encoding(&dataset->stream, error) && find_shape(dataset, error))
        return dataset;
    dataset_close(dataset);
    return NULL;
}

void dataset_close(struct dataset *dataset)
{
    if (!dataset)
        return;
    fclose(dataset->stream.file);
    free(dataset->stream.name);
    text_list_free(&dataset->table.columns);
    buffer_free(&dataset->value);
    free(dataset);
}

/* Copies one value's text, going by quotes and brackets alone; the parser judges the rest. */
static bool cut_value(struct dataset *dataset, struct error *error)
{
    struct dataset_stream *stream = &dataset->stream;
    const char *enders = dataset->shape == SHAPE_JSON_ARRAY ? ",]" : "\r\n";
    bool in_text = false, is_escaped = false;
    int depth = 0;
    buffer_truncate(&dataset->value, 0);
    for (int byte; (byte = stream_peek(stream)) != EOF;) {
        if (in_text ? byte == '\n' : depth <= 0 && byte && strchr(enders, byte))
            break;
        if (dataset->value.size == ROW_SIZE_LIMIT)
            return stream_refuse_size(stream, error);
        buffer_add_byte(&dataset->value, (char)stream_next(stream));
        if (!in_text)
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
        in_text ^= byte == '"' && !is_escaped;
        is_escaped = in_text && byte == '\\' && !is_escaped;
    }
    return true;
}

static struct json *read_value(struct dataset *dataset, struct error *error)
{
    struct dataset_stream *stream = &dataset->stream;
    stream->row_line = stream->line;
    if (!cut_value(dataset, error))
        return NULL;
    struct error fault = { 0 };
    struct json *row = json_parse(dataset->value.bytes, dataset->value.size, &fault);
    struct source_pos pos = { stream->name, stream->row_line + fault.pos.line - 1,
                              .column = fault.pos.column };
    if (!row)
        error_at(error, fault.code, pos, "%s", fault.message);
    error_clear(&fault);
    return row;
}

static struct json *next_array_item(struct dataset *dataset, struct error *error)
{
    struct dataset_stream *stream = &dataset->stream;
    int byte = skip_space(stream);
    stream->row_line = stream->line;
    if (byte == ']') {
        stream_next(stream);
        dataset->shape = SHAPE_ENDED;
        if (skip_space(stream) != EOF)
            error_at(error, ERROR_INVALID,
                     (struct source_pos){ stream->name, stream->line, .column = 1 },
                     "more text follows the list; name a JSON Lines file .jsonl");
        return NULL;
    }
    if (byte == EOF || (dataset->has_rows && stream_next(stream) != ',')) {
        error_at(error, ERROR_INVALID, stream_row_pos(stream), "the list is never closed");
        return NULL;
    }
    dataset->has_rows = true;
    skip_space(stream);
    return read_value(dataset, error);
}

struct json *dataset_next(struct dataset *dataset, struct error *error)
{
    struct dataset_stream *stream = &dataset->stream;
    struct json *row = NULL;
    if (dataset->shape == SHAPE_TABLE)
        row = table_next_row(&dataset->table, stream, error);
    else if (dataset->shape == SHAPE_JSON_ARRAY)
        row = next_array_item(dataset, error);
    else if (dataset->shape == SHAPE_JSON_LINES && skip_space(stream) != EOF)
        row = read_value(dataset, error);
    if (!row && ferror(stream->file))
        error_from_errno(error, "cannot read %s", stream->name);
    return row;
}

int dataset_line(const struct dataset *dataset)
{
    return dataset->stream.row_line;
}

const struct text_list *dataset_columns(const struct dataset *dataset)
{
    return &dataset->table.columns;
}
