/* Every command, in the order of the help. To add one, write its file and add its line. */
#pragma once

#include "command.h"

#define COMMANDS(X)                                                                                \
    X(run)                                                                                         \
    X(batch)                                                                                       \
    X(check)                                                                                       \
    X(graph)                                                                                       \
    X(trust)                                                                                       \
    X(export)                                                                                      \
    X(import)                                                                                      \
    X(runs)                                                                                        \
    X(inbox)                                                                                       \
    X(status)                                                                                      \
    X(logs)                                                                                        \
    X(attach)                                                                                      \
    X(wait)                                                                                        \
    X(why)                                                                                         \
    X(items)                                                                                       \
    X(approve)                                                                                     \
    X(reject)                                                                                      \
    X(answer)                                                                                      \
    X(pause)                                                                                       \
    X(resume)                                                                                      \
    X(rerun)                                                                                       \
    X(cancel)                                                                                      \
    X(completions)                                                                                 \
    X(schema)                                                                                      \
    X(prune)                                                                                       \
    X(mcp)

#define DECLARE_COMMAND(name) extern const struct command name##_command;
COMMANDS(DECLARE_COMMAND)
