/* Streams the rows of a CSV, TSV, JSON Lines or JSON array file, as people save them. A table's
 * row is an object of texts keyed by the header; a JSON row is whatever value stands there. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"

struct dataset;

enum dataset_format { DATASET_UNKNOWN, DATASET_CSV, DATASET_TSV, DATASET_JSON_LINES, DATASET_JSON };

/* By the name's ending: .csv, .tsv, .tab, .jsonl, .ndjson or .json, in any letter case. */
enum dataset_format dataset_format_of(const char *name);

/* name is what messages call the file, and its ending says the format; the contents decide when
 * that is unknown. NULL on failure. */
struct dataset *dataset_open(const char *path, const char *name, struct error *error);
/* Takes NULL. */
void dataset_close(struct dataset *dataset);

/* The next row, for the caller to free. NULL at the end, or with error filled and placed. */
struct json *dataset_next(struct dataset *dataset, struct error *error);
/* The line on which the last row began. */
int dataset_line(const struct dataset *dataset);
/* A table's header; empty for JSON. */
const struct text_list *dataset_columns(const struct dataset *dataset);

/* Appends a cell of a CSV or TSV line, quoted if it has to be. */
void dataset_write_cell(struct buffer *out, const char *text, char separator);
