#include "weir/draw/glyph.h"

#define GLYPH_TEXTS(constant, unicode, ascii) { unicode, ascii },

const char *glyph_text(enum glyph_set set, enum glyph glyph)
{
    static const char *const texts[][2] = { GLYPHS(GLYPH_TEXTS) };
    return texts[glyph][set];
}

const char *glyph_line(enum glyph_set set, enum line_weight weight, unsigned sides)
{
    static const char *const pieces[][LINE_DOTTED + 1][16] = {
        [GLYPHS_UNICODE] = {
            { " ", "│", "─", "╰", "│", "│", "╭", "├", "─", "╯", "─", "┴", "╮", "┤", "┬", "┼" },
            { " ", "╎", "╌", "╰", "╎", "╎", "╭", "├", "╌", "╯", "╌", "┴", "╮", "┤", "┬", "┼" },
            { " ", "┃", "━", "┗", "┃", "┃", "┏", "┣", "━", "┛", "━", "┻", "┓", "┫", "┳", "╋" },
            { " ", "║", "═", "╚", "║", "║", "╔", "╠", "═", "╝", "═", "╩", "╗", "╣", "╦", "╬" },
            { " ", "┊", "┈", "╰", "┊", "┊", "╭", "├", "┈", "╯", "┈", "┴", "╮", "┤", "┬", "┼" },
        },
        [GLYPHS_ASCII] = {
            { " ", "|", "-", "'", "|", "|", ".", "+", "-", "'", "-", "+", ".", "+", "+", "+" },
            { " ", ":", "~", "'", ":", ":", ".", "+", "~", "'", "~", "+", ".", "+", "+", "+" },
            { " ", "#", "=", "#", "#", "#", "#", "#", "=", "#", "=", "#", "#", "#", "#", "#" },
            { " ", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*", "*" },
            { " ", ";", ",", "'", ";", ";", ".", "+", ",", "'", ",", "+", ".", "+", "+", "+" },
        },
    };
    return pieces[set][weight][sides];
}
