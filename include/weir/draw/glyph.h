/* The symbols that weir draws, each one cell wide, in Unicode and in ASCII. */
#pragma once

#include "weir/base/memory.h"

enum glyph_set { GLYPHS_UNICODE, GLYPHS_ASCII };

#define GLYPHS(X)                                                                                  \
    X(GLYPH_ARROW_UP, "▲", "^")                                                                    \
    X(GLYPH_ARROW_RIGHT, "▶", ">")                                                                 \
    X(GLYPH_ARROW_DOWN, "▼", "v")                                                                  \
    X(GLYPH_ARROW_LEFT, "◀", "<")                                                                  \
    X(GLYPH_ELLIPSIS, "…", "~")                                                                    \
    X(GLYPH_SEPARATOR, "·", "-")                                                                   \
    X(GLYPH_TIMES, "×", "x")                                                                       \
    X(GLYPH_GATE, "◆", "#")                                                                        \
    X(GLYPH_FAN_OUT, "≡", "=")                                                                     \
    X(GLYPH_LOOP, "↺", "@")                                                                        \
    X(GLYPH_END, "■", "]")                                                                         \
    X(GLYPH_DOT, "●", "*")                                                                         \
    X(GLYPH_RING, "○", "o")                                                                        \
    X(GLYPH_CHECK, "✓", "+")                                                                       \
    X(GLYPH_CROSS, "✗", "X")                                                                       \
    X(GLYPH_BARRED, "⊘", "/")                                                                      \
    X(GLYPH_DASH, "–", "-")                                                                        \
    X(GLYPH_QUESTION, "?", "?")                                                                    \
    X(GLYPH_PAUSE, "‖", "\"")                                                                      \
    X(GLYPH_FOLDED, "▸", ">")                                                                      \
    X(GLYPH_UNFOLDED, "▾", "v")                                                                    \
    X(GLYPH_BAR_FULL, "█", "#")                                                                    \
    X(GLYPH_BAR_EMPTY, "░", ".")                                                                   \
    X(GLYPH_BAR_MEDIUM, "▒", "=")                                                                  \
    X(GLYPH_VERTICAL, "│", "|")                                                                    \
    X(GLYPH_HORIZONTAL, "─", "-")

#define GLYPH_CONSTANT(constant, unicode, ascii) constant,
enum glyph { GLYPHS(GLYPH_CONSTANT) GLYPH_COUNT };

const char *glyph_text(enum glyph_set set, enum glyph glyph);

/* The sides of its cell that a piece of line reaches. */
enum side { SIDE_UP = 1, SIDE_RIGHT = 2, SIDE_DOWN = 4, SIDE_LEFT = 8 };
enum line_weight { LINE_LIGHT, LINE_DASHED, LINE_HEAVY, LINE_DOUBLE, LINE_DOTTED };

/* A code point; sides is not 0. */
int32_t glyph_line(enum glyph_set set, enum line_weight weight, unsigned sides);
