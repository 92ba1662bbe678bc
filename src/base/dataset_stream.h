/* The bytes of a dataset, one at a time, with the place they come from. */
#pragma once

#include <stdio.h>

#include "weir/base/json.h"
#include "weir/base/text.h"

#define ROW_SIZE_LIMIT (64 * MEGABYTE)

struct dataset_stream {
    FILE *file;
    char *name;
    int line;     /* Of the next byte. */
    int row_line; /* On which the last row began. */
};

static inline int stream_peek(struct dataset_stream *stream)
{
    return ungetc(getc_unlocked(stream->file), stream->file);
}

static inline int stream_next(struct dataset_stream *stream)
{
    int byte = getc_unlocked(stream->file);
    stream->line += byte == '\n' || (byte == '\r' && stream_peek(stream) != '\n');
    return byte;
}

static inline struct source_pos stream_row_pos(const struct dataset_stream *stream)
{
    return (struct source_pos){ stream->name, stream->row_line, .column = 1 };
}

static inline bool stream_refuse_size(const struct dataset_stream *stream, struct error *error)
{
    return error_at(error, ERROR_LIMIT, stream_row_pos(stream),
                    "this row is larger than the limit of 64 MB; is a quote left open?");
}

struct table {
    char separator;
    struct text_list columns;
};

/* Finds the separator and the header, and leaves the stream at the first row. expected is the
 * separator that the file's name suggests. */
bool table_open(struct table *table, struct dataset_stream *stream, char expected,
                struct error *error);
struct json *table_next_row(struct table *table, struct dataset_stream *stream,
                            struct error *error);
