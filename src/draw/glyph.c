#include "weir/draw/glyph.h"

#include <uchar.h>

#define GLYPH_TEXTS(constant, unicode, ascii) { unicode, ascii },

const char *glyph_text(enum glyph_set set, enum glyph glyph)
{
    static const char *const texts[][2] = { GLYPHS(GLYPH_TEXTS) };
    return texts[glyph][set];
}

int32_t glyph_line(enum glyph_set set, enum line_weight weight, unsigned sides)
{
    static const char32_t pieces[][LINE_DOTTED + 1][17] = {
        [GLYPHS_UNICODE] = { [LINE_LIGHT] = U" │─╰││╭├─╯─┴╮┤┬┼", [LINE_DASHED] = U" ╎╌╰╎╎╭├╌╯╌┴╮┤┬┼",
            [LINE_HEAVY] = U" ┃━┗┃┃┏┣━┛━┻┓┫┳╋", [LINE_DOUBLE] = U" ║═╚║║╔╠═╝═╩╗╣╦╬", [LINE_DOTTED] = U" ┊┈╰┊┊╭├┈╯┈┴╮┤┬┼", },
        [GLYPHS_ASCII] = { [LINE_LIGHT] = U" |-'||.+-'-+.+++", [LINE_DASHED] = U" :~'::.+~'~+.+++",
            [LINE_HEAVY] = U" #=#####=#=#####", [LINE_DOUBLE] = U" ***************", [LINE_DOTTED] = U" ;,';;.+,',+.+++", },
    };
    return (int32_t)pieces[set][weight][sides];
}
