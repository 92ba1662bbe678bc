/* The terminal: its modes and size, and showing a grid on it. Input is read as bytes from stdin. */
#pragma once

#include "theme.h"
#include "weir/draw/grid.h"

struct terminal;

/* Takes the terminal over; a crash restores it. Catch SIGWINCH and SIGTSTP first, or the library
 * will. */
struct terminal *terminal_open(bool wants_mouse, struct error *error);
/* Restores it. Takes NULL. */
void terminal_close(struct terminal *terminal);

/* Hands the terminal back for a while, as for another program. */
void terminal_release(struct terminal *terminal);
/* Takes it back if need be, finds its size, and has the next terminal_show draw every cell. */
void terminal_reset(struct terminal *terminal);

struct point terminal_size(const struct terminal *terminal);
bool terminal_has_colour(const struct terminal *terminal);
/* Sends only the cells that changed. A NULL cursor is hidden. */
void terminal_show(struct terminal *terminal, const struct grid *grid, const struct theme *theme,
                   const struct point *cursor);
/* Writes a control sequence that changes no cell. */
void terminal_send(const char *sequence);
