/* A run's log on a stream, as it grows. Half a line shows at once, and is finished in place. */
#pragma once

#include "print.h"
#include "weir/client/log.h"
#include "weir/client/view.h"

struct log_selection {
    const struct node *node; /* Or NULL for all, each line under its node's name. */
    struct log_place start;
    bool from_end; /* Start last_lines before the end. */
    int64_t last_lines;
    bool has_color, has_times, as_json;
    bool may_skip; /* Leave out the middle of a flood, and say so. */
};

struct log_printer;

struct log_printer *log_printer_new(struct printer *out, const struct run_view *view,
                                    const struct log_selection *selection);
/* Takes NULL. */
void log_printer_free(struct log_printer *printer);
/* Fixes how far the next prints go. Refresh the view after it, so that it knows every task. */
void log_printer_look(struct log_printer *printer);
/* Prints a bounded amount, and returns whether more is left. With whole_lines, unfinished lines are
 * kept for later. */
bool log_printer_print(struct log_printer *printer, bool whole_lines);
bool log_printer_is_mid_line(const struct log_printer *printer);
/* Moves to the start of a line, so that something else can be printed. */
void log_printer_end_line(struct log_printer *printer);
