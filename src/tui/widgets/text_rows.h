/* Where the characters of a text lie when it is shown in rows. Lines wrap at a width, after a space
 * where there is one; a width of 0 wraps nothing. Offsets are in bytes. */
#pragma once

#include "weir/draw/grid.h"

#define NO_NEXT_ROW SIZE_MAX

/* A letter, a digit, "_" or any part of a character beyond ASCII. */
bool is_word_byte(char byte);
/* Both step over a character together with its combining marks, and stop at the ends. */
size_t text_next_character(const char *text, size_t offset);
size_t text_previous_character(const char *text, size_t offset);

/* Where the row after the one at start begins. */
size_t text_row_next(const char *text, size_t start, int width);
struct point text_cell_of(const char *text, size_t offset, int width);
/* The nearest place to a cell. */
size_t text_offset_at(const char *text, struct point cell, int width);
/* Draws from start up to end or a line break, and returns the row's whole width. */
int text_row_draw(struct area row, int scroll_x, const char *text, size_t start, size_t end);
