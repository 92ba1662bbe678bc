/* Putting values into a shell script so that they stay data. Each value is read from a variable,
 * quoted as its place requires, so the shell never parses it. What is left to judge is whether the
 * script hands it to something that does: eval, arithmetic, another interpreter. */
#pragma once

#include "weir/base/arena.h"
#include "weir/base/text.h"

/* Stands in a script for the next value. */
#define SCRIPT_MARK '\001'

struct script_value {
    const char *variable;
    bool is_list; /* Its items were joined by spaces, so alone and unquoted it means many words. */
    bool is_spread;        /* Set if so: the variable must then be an array. */
    bool is_single_quoted; /* Set if it stands within plain single quotes. */
};

/* Appends the script with each mark replaced. Returns NULL, or else why no guarantee can be given,
 * in the arena, with *culprit the index of a value that this concerns. */
const char *script_embed(struct arena *arena, struct buffer *out, const char *script,
                         struct script_value *values, size_t *culprit);

/* One word of a simple command. */
struct script_word {
    const char *text; /* Without quotes; each value and expansion in it is a mark. */
    bool has_value, has_expansion;
};

struct script_command {
    VECTOR(struct script_word) words;
    bool reads_script_data; /* Its stdin is a pipe or a redirection. */
};

/* What the commands of one script reveal together. */
struct script_verdict {
    struct arena *arena;
    const char *refusal;
    bool stores_value;             /* A value may end up in a shell variable or a substitution. */
    const char *if_stored;         /* The refusal that applies then. */
    struct text_list written, run; /* The names of files that it writes, and that it runs. */
};

void script_judge_command(struct script_verdict *verdict, const struct script_command *command);
/* Says that code is evaluated at a place that holds a value, or else perhaps a shell variable. */
void script_note_code(struct script_verdict *verdict, bool has_value, const char *reason);
