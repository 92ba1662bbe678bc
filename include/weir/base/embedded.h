/* Files built into the program: themes/, examples/, the Python files under src/, and the sandbox's
 * first process, "keeper". */
#pragma once

#include "weir/base/memory.h"

struct embedded_file {
    const char *path;  /* From the project's root, such as "themes/default.theme". */
    const char *bytes; /* Followed by a NUL. */
    size_t size;
    bool executable;
};

/* Ends with an entry whose path is NULL. */
extern const struct embedded_file embedded_files[];

/* NULL if there is none. */
const struct embedded_file *embedded_find(const char *path);
