/* Each thing a user can do is declared once. Keys, rebinding, the palette, help, the bottom line
 * and the manual are all derived from these tables. */
#pragma once

#include "weir/base/text.h"

struct action {
    const char *name;         /* Unique; for the palette and the config file. */
    const char *alias;        /* Another name that the palette accepts, or NULL. */
    const char *default_keys; /* Separated by spaces, such as "d Delete"; NULL for none. */
    const char *help;
    const char *hint; /* A word for the bottom line; NULL keeps the action off it. */
    /* NULL: always. A disabled action leaves its key to the next one that has it. */
    bool (*is_enabled)(void *context);
    /* One of these two. run_variant lets several rows, such as four arrows, share a handler. */
    void (*run)(void *context);
    void (*run_variant)(void *context, int variant);
    int variant;

    /* For a command that takes arguments in the palette; without any, it is run as above. */
    const char *usage; /* Such as "FROM TO". */
    void (*run_command)(void *context, const char *arguments);
    /* Optional: adds what could follow the arguments typed so far. */
    void (*complete)(void *context, const struct text_list *typed, struct text_list *candidates);
};

struct action_group {
    const char *title;
    const struct action *actions;
    size_t count;
};

#define ACTION_GROUP(its_title, table)                                                             \
    {                                                                                              \
        .title = (its_title), .actions = (table), .count = COUNT_OF(table)                         \
    }

/* Takes the next word off *arguments, for the caller to free; NULL if there is none. A word with
 * spaces is written in double or single quotes. *arguments is left at the start of the rest. */
char *arguments_take(const char **arguments);
/* Appends the word so that arguments_take reads it back. */
void arguments_quote(struct buffer *out, const char *word);
