/* Runs as JSON, for --json and for MCP. Each result is the caller's to free. An output or data over
 * 1 MB is null, and "output_file" or "data_file" names a file that holds it. */
#pragma once

#include "weir/client/view.h"

/* The object that `weir status --json` prints; NULL on failure. */
struct json *run_report(const struct run_view *view, struct error *error);
struct json *report_header(const struct run_header *header);
struct json *report_prompt(const struct prompt_view *prompt);
/* Of a row from run_view_read_items; NULL on failure. */
struct json *report_item(const struct run_view *view, const struct item_row *row,
                         struct error *error);
/* As in 2027-01-31T09:30:00.000Z; null for 0. */
struct json *report_time(int64_t time_ms);
