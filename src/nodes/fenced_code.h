/* Code as models write it. */
#pragma once

#include "weir/base/memory.h"

/* The first fenced block of a text, else all of it, without its common indent and blank ends, and
 * with a final newline. For the caller to free; NULL if nothing is left. */
char *fenced_code_extract(const char *text);
