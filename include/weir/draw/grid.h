/* The grid of terminal cells that every view draws into. Drawing goes through an area, which
 * clips it, and no text can put a control character or half a wide character into a cell. */
#pragma once

#include "weir/base/buffer.h"
#include "weir/draw/glyph.h"
#include "weir/draw/style.h"

struct point {
    int x, y;
};

struct rect {
    int x, y, width, height;
};

bool rect_contains(struct rect rect, struct point point);
/* Has no width or no height if they do not meet. */
struct rect rect_intersection(struct rect a, struct rect b);
bool rect_overlaps(struct rect a, struct rect b);
/* An empty rectangle adds nothing. */
struct rect rect_union(struct rect a, struct rect b);
/* Larger on every side; a negative margin shrinks it. */
struct rect rect_grown(struct rect rect, int x_margin, int y_margin);

#define CELL_CODEPOINTS 3

struct cell {
    int32_t codepoints[CELL_CODEPOINTS]; /* A character, then its combining marks or 0. */
    struct style style;
    uint8_t width; /* 1 or 2; 0 for the cell under the right half of a wide character. */
    uint8_t sides; /* Of the line drawn here, if any. */
};

/* A zeroed grid is empty. Cells are in rows, and can be compared with memcmp. */
struct grid {
    int width, height;
    enum glyph_set glyphs;
    struct cell *cells;
};

/* Sets the size and makes every cell a plain space. */
void grid_reset(struct grid *grid, int width, int height);
void grid_free(struct grid *grid);
struct cell *grid_cell(const struct grid *grid, int x, int y);
/* Appends each row as a line of UTF-8, without trailing spaces. */
void grid_write_text(const struct grid *grid, struct buffer *out);

/* A part of a grid with its own origin. Any coordinates and sizes are safe, negative ones too. */
struct area {
    struct grid *grid;
    int x, y; /* Its origin on the grid. */
    int width, height;
    struct rect clip; /* On the grid. */
};

struct area grid_area(struct grid *grid);
struct area area_part(struct area area, int x, int y, int width, int height);
/* Where it lies on the grid, for hit tests. */
struct rect area_rect(struct area area);
const char *area_glyph(struct area area, enum glyph glyph);

/* Blanks the area. What is drawn later without a ground of its own keeps this one. */
void area_fill(struct area area, enum role ground);
/* Changes the ground under what is there already. */
void area_set_ground(struct area area, enum role ground);

/* Each draws one line of text and returns the x after it, where the next piece can start. A tab
 * or line break shows as a space, any other control or invalid character as U+FFFD; joiners,
 * variation selectors and direction marks are dropped. NULL draws nothing. */
int area_bytes(struct area area, int x, int y, const char *bytes, size_t size, struct style style);
int area_text(struct area area, int x, int y, const char *text, struct style style);
int area_format(struct area area, int x, int y, struct style style, const char *format, ...)
    PRINTF_LIKE(5, 6);
/* Takes at most width cells, and ends in an ellipsis if the text is longer. */
int area_text_fitted(struct area area, int x, int y, int width, const char *text,
                     struct style style);
int area_put_glyph(struct area area, int x, int y, enum glyph glyph, struct style style);

/* Lines join the lines that are there already. */
void area_line_piece(struct area area, int x, int y, unsigned sides, enum line_weight weight,
                     struct style style);
/* Both reach one cell past each end, to meet a line that runs across there. */
void area_rule_across(struct area area, int x, int y, int width, struct style style);
void area_rule_down(struct area area, int x, int y, int height, struct style style);
/* A border on the outermost cells of the area, which joins nothing. */
void area_frame(struct area area, enum line_weight weight, struct style style);
/* A bar of this width, filled to a fraction from 0 to 1. */
int area_progress(struct area area, int x, int y, int width, double fraction, struct style style);

/* Widths come from the C library, as the terminal library's do, so call this once before drawing.
 * It sets LC_CTYPE to the user's locale and returns true if that is UTF-8, else to C.UTF-8. */
bool grid_prepare_locale(void);

/* Measures, all by the rules of area_bytes. */
int codepoint_width(int32_t codepoint);
int bytes_width(const char *bytes, size_t size);
int text_width(const char *text);
/* The size of the longest prefix that takes at most width cells. */
size_t bytes_fitting(const char *bytes, size_t size, int width);
/* For wrapping prose: the size of the first line, which ends at a line break, else after the last
 * word that fits, else after a late slash or comma. *next is where the second line starts, above 0
 * unless size is 0. */
size_t bytes_wrap(const char *bytes, size_t size, int width, size_t *next);
