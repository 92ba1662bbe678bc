/* The command line. */
#pragma once

#include "weir/base/error.h"

/* Opens the full screen on a workflow, on a run, or on neither. False if it could not start. */
typedef bool screen_fn(const char *path, const char *run_id, struct error *error);

/* arguments is NULL-ended and follows the program's name. Returns the exit code. */
int cli_main(char *const *arguments, screen_fn *screen);
