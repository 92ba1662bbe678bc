/* What the kinds that start a process have in common. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/model/field.h"

#define ENV_FIELD                                                                                  \
    {                                                                                              \
        .key = "env", .type = FIELD_TEMPLATE, .shape = FIELD_MAP,                                  \
        .help = "Further environment variables: the way to hand values to code."                   \
    }
#define CWD_FIELD                                                                                  \
    {                                                                                              \
        .key = "cwd", .type = FIELD_TEMPLATE, .is_advanced = true,                                 \
        .help = "The folder to run in, from the workflow's."                                       \
    }
#define TIMEOUT_FIELD(default_or_null)                                                             \
    {                                                                                              \
        .key = "timeout_seconds", .type = FIELD_DURATION, .default_text = (default_or_null),       \
        .help = "End it and fail after this long; 0 for no limit."                                 \
    }
#define INTERPRETER_FIELD                                                                          \
    {                                                                                              \
        .key = "interpreter", .type = FIELD_TEXT,                                                  \
        .help = "By default .venv beside the workflow, else the active environment, else python3." \
    }

/* Appends the first line that is neither blank nor a comment, and " …" if more follow. */
void code_describe(struct buffer *out, const char *code);
