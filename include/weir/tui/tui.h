/* The full-screen program. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/base/error.h"

/* Runs until the user quits, and restores the terminal. With path it opens that workflow in the
 * designer, blank if the file does not exist yet; with run_id it shows that run; with neither, the
 * start screen. False if it could not start. */
bool tui_run(const char *path, const char *run_id, struct error *error);

/* Appends every action with its default keys, as Markdown tables. */
void tui_write_keys(struct buffer *out);
