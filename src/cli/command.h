/* A command is declared once. Parsing, help, suggestions, the manual and the completions all walk
 * the declaration. To add one, write its file and list it in commands.h. */
#pragma once

#include "weir/base/json.h"
#include "weir/base/text.h"
#include "weir/cli/cli.h"

enum exit_code {
    EXIT_OK,
    EXIT_FAILED,
    EXIT_REFUSED,
    EXIT_WAITING,
    EXIT_REJECTED,
    EXIT_STOPPED,
    EXIT_DETACHED = 130,
};

/* The parser checks choices, and an option's counts and durations; the rest guides completion. */
enum argument_type {
    ARGUMENT_TEXT,
    ARGUMENT_FILE,
    ARGUMENT_RUN,
    ARGUMENT_ASKING_RUN, /* One with an open prompt. */
    ARGUMENT_NODE,
    ARGUMENT_COUNT, /* A whole number, from 0. */
    ARGUMENT_DURATION,
};

struct operand {
    const char *name; /* Such as "FILE". */
    enum argument_type type;
    const char *const *choices; /* NULL-ended, or NULL. */
    bool is_optional, repeats;
};

struct command_option {
    const char *name; /* Without the dashes. */
    char letter;
    const char *value_name; /* NULL for a flag. */
    enum argument_type type;
    const char *const *choices; /* NULL-ended, or NULL. */
    bool repeats, is_required;
    const char *help;
};

#define JSON_OPTION .name = "json", .help = "Print the result as JSON"

struct invocation;
struct run_view;

typedef int run_action_fn(const struct invocation *invocation, struct run_view *view);

enum command_group { GROUP_WORKFLOWS, GROUP_WATCHING, GROUP_STEERING, GROUP_OTHER };

struct command {
    const char *name;
    enum command_group group;
    const char *summary;                  /* One short line, without a full stop. */
    const char *description;              /* Paragraphs, which help wraps; may be NULL. */
    const char *examples;                 /* One command a line; may be NULL. */
    struct operand operands[4];           /* Up to the first without a name. */
    const struct command_option *options; /* Up to the first without a name; may be NULL. */
    /* One of these returns the exit code; run_on gets the run that the first operand names. */
    int (*run)(const struct invocation *invocation);
    run_action_fn *run_on;
};

/* NULL-ended. */
extern const struct command *const commands[];

/* NULL if there is none. */
const struct command *command_find(const char *name);

#define OPERAND_EACH(each, command) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */               \
    for (const struct operand *each = (command)->operands; (each)->name; (each)++)
#define OPTION_EACH(each, command) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */                \
    for (const struct command_option *each = (command)->options; (each) && (each)->name; (each)++)

struct given_option {
    const struct command_option *option;
    const char *value; /* Empty for a flag. */
};

/* A command line that fits its command. The texts are argv's. */
struct invocation {
    const struct command *command;
    VECTOR(const char *) operands;
    VECTOR(struct given_option) options; /* In the order given. */
    bool wants_help;
    screen_fn *screen;
};

/* arguments is NULL-ended and follows the command's name. Free the invocation even on failure. */
bool invocation_parse(struct invocation *invocation, char *const *arguments, struct error *error);
void invocation_free(struct invocation *invocation);

/* Each gives NULL, false or fallback for what was not given. */
const char *invocation_operand(const struct invocation *invocation, size_t index);
const char *invocation_text(const struct invocation *invocation, const char *option);
bool invocation_has(const struct invocation *invocation, const char *option);
/* A count, or a duration in milliseconds. */
int64_t invocation_number(const struct invocation *invocation, const char *option,
                          int64_t fallback);
/* Adds each value of an option that repeats. */
void invocation_list(const struct invocation *invocation, const char *option,
                     struct text_list *values);

/* Opens the run that the first operand names and hands it to act; refuses if it cannot. */
int command_on_run(const struct invocation *invocation, run_action_fn *act);

/* Both say why on stderr, and with --json on stdout too, and return EXIT_REFUSED. The first clears
 * the error. */
int command_refuse(const struct invocation *invocation, struct error *error);
int command_refuse_problems(const struct invocation *invocation, const struct problems *problems);
