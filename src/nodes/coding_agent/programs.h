/* The coding agents that weir drives: how each is started, and how its output is read. */
#pragma once

#include "weir/model/task.h"

#define PROGRAM_FIELDS                                                                             \
    { .key = "binary_path",                                                                        \
      .type = FIELD_TEXT,                                                                          \
      .is_advanced = true,                                                                         \
      .help = "The program, if it is not the usual one on PATH." },                                \
        { .key = "extra_args",                                                                     \
          .type = FIELD_TEMPLATE,                                                                  \
          .shape = FIELD_LIST,                                                                     \
          .is_argument = true,                                                                     \
          .help = "Further arguments, such as the permissions to grant." },                        \
        { .key = "use_subscription",                                                               \
          .type = FIELD_BOOLEAN,                                                                   \
          .is_advanced = true,                                                                     \
          .help = "claude-code: use its own login, and hide ANTHROPIC_API_KEY from it." },         \
        { .key = "thinking_budget",                                                                \
          .type = FIELD_INTEGER,                                                                   \
          .minimum = -1,                                                                           \
          .is_advanced = true,                                                                     \
          .help = "gemini-cli: the most tokens to think with." },                                  \
    {                                                                                              \
        .key = "auto_commits", .type = FIELD_BOOLEAN, .is_advanced = true,                         \
        .help = "aider: false leaves its changes uncommitted."                                     \
    }

/* What a program has reported so far. */
struct transcript {
    struct task *task;        /* For the log. */
    struct task_result usage; /* Only its tokens and cost count. */
    char *answer, *error;
};

struct coding_program {
    const char *name, *binary;
    const char *key_variables[3]; /* NULL-ended. */
    /* Adds the arguments that follow the program. The prompt goes to stdin. */
    void (*add_arguments)(struct text_list *argv, const struct json *config);
    /* Takes one JSON object of its output. NULL if it prints plain text. */
    void (*read)(struct transcript *transcript, const struct json *event);
    bool reports_cost;
};

extern const char *const coding_program_names[];
/* NULL if there is none. */
const struct coding_program *coding_program_find(const char *name);
