/* Reading an answer on the terminal. Only what is typed after the question shows can answer it:
 * what was typed ahead is thrown away, and a paste never presses Enter. */
#pragma once

#include <termios.h>

#include "print.h"

/* Whether someone is there to ask: stdin and stderr are the terminal, and we are its foreground. */
bool terminal_can_ask(void);

enum ask_mode {
    ASK_CHOICE, /* A line; pastes are dropped. */
    ASK_TEXT,   /* A line; pastes go in, newlines and all. */
    ASK_KEY,    /* One key. */
};

enum ask_event { ASK_TYPING, ASK_ENTERED, ASK_INTERRUPTED, ASK_CLOSED };

/* A zeroed one is not asking. */
struct asker {
    bool is_asking, is_in_paste;
    enum ask_mode mode;
    struct termios saved;
    struct buffer typed, escape;
};

void asker_begin(struct asker *asker, enum ask_mode mode);
/* Call when stdin is readable. */
enum ask_event asker_read(struct asker *asker);
/* Adds the label and the end of what was typed, in less than one row. */
void asker_draw(const struct asker *asker, struct printer *printer, const char *label);
/* Restores the terminal and forgets what was typed. */
void asker_end(struct asker *asker);

/* Asks on stderr until a word of the NULL-ended list, or its first letter, is typed, and returns
 * its place. -1 if the user enters nothing or gives up. */
int ask_choice(const char *label, const char *const *words);
/* The place of the word that the text starts with, as ask_choice takes it, or -1. *rest follows. */
int choice_match(const char *text, const char *const *words, const char **rest);
