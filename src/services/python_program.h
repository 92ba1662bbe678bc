/* Starts the Python modules that are built into weir. They travel on stdin, so they need no file,
 * here or on a cluster. */
#pragma once

#include "weir/base/text.h"

/* Starts each line that those modules answer with; anything else on stdout is a wrapper's noise. */
#define PYTHON_REPLY_MARK '\x1e'

/* Adds the command, and appends what it must read first. modules is NULL-ended; the last one's
 * main() is called, with folder importable. */
void python_program_build(const char *interpreter, const char *folder, const char *const *modules,
                          struct text_list *argv, struct buffer *input);
const char *python_module_source(const char *module);
