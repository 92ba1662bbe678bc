/* Talking to the person who follows a run on a terminal: its prompts, one at a time, and what
 * Ctrl-C should do. Input only ends the loop's turn; it takes effect in dialog_update. */
#pragma once

#include "log_printer.h"

struct dialog;

/* logs may be NULL. */
struct dialog *dialog_new(struct loop *loop, struct run_view *view, struct printer *out,
                          struct log_printer *logs);
/* Acts on what was entered, says what has been decided, and opens the next question. */
void dialog_update(struct dialog *dialog);
/* The line that is being typed. */
void dialog_draw(const struct dialog *dialog);

/* These take NULL. */
bool dialog_is_asking(const struct dialog *dialog);
bool dialog_has_detached(const struct dialog *dialog);
void dialog_free(struct dialog *dialog);
