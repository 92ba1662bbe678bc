/* Streams the rows of a CSV, TSV, JSON Lines or JSON array file, as people save them. A table's
 * row is an object of texts keyed by the header; a JSON row is whatever value stands there. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"

struct dataset;

/* name is what messages call the file, and its ending says the format; the contents decide when it
 * is none of .csv, .tsv, .tab, .jsonl, .ndjson and .json. NULL on failure. */
struct dataset *dataset_open(const char *path, const char *name, struct error *error);
/* Takes NULL. */
void dataset_close(struct dataset *dataset);

/* The next row, for the caller to free. NULL at the end, or with error filled and placed. */
struct json *dataset_next(struct dataset *dataset, struct error *error);
/* The line on which the last row began. */
int dataset_line(const struct dataset *dataset);
/* A table's header; empty for JSON. */
const struct text_list *dataset_columns(const struct dataset *dataset);
