/* Staying with a run until something has happened. */
#pragma once

#include "log_printer.h"

enum follow_until {
    UNTIL_TAKEN_UP, /* Its executor has read every request, or has had a second to. */
    UNTIL_AT_REST,  /* It has ended, or cannot move without a person. */
    UNTIL_CLEAR,    /* The same, and if it has ended, its executor has gone too. */
    UNTIL_STOPPED,  /* As UNTIL_AT_REST, but through its prompts. */
};

struct follow_options {
    enum follow_until until;
    struct printer *out;              /* For all of the following. */
    const struct log_selection *logs; /* NULL: none. */
    bool shows_progress;              /* On the terminal's last line. */
    bool asks;                        /* Prompts, and at Ctrl-C whether to cancel or detach. */
};

enum follow_end { FOLLOW_ARRIVED, FOLLOW_DETACHED, FOLLOW_FAILED };

enum follow_end follow_run(struct run_view *view, const struct follow_options *options,
                           struct error *error);
