/* Drawing into an area: text, lines and frames. */
#include <string.h>

#include "measure.h"
#include "weir/draw/grid.h"

/* NULL outside the clip. */
static struct cell *area_cell(struct area area, int x, int y)
{
    struct point point = { area.x + x, area.y + y };
    return rect_contains(area.clip, point) ? grid_cell(area.grid, point.x, point.y) : NULL;
}

static void cell_blank(struct cell *cell)
{
    memset(cell->codepoints, 0, sizeof cell->codepoints);
    cell->codepoints[0] = ' ';
    cell->width = 1;
    cell->sides = 0;
}

/* Writing over half of a wide character takes its other half too. */
static void cell_write(struct cell *cell, int32_t codepoint, int width, struct style style)
{
    if (cell->width != 1)
        cell_blank(cell->width ? cell + 1 : cell - 1);
    cell_blank(cell);
    cell->codepoints[0] = codepoint;
    cell->width = width;
    if (style.ground)
        cell->style.ground = style.ground;
    cell->style.role = style.role;
    cell->style.attributes = style.attributes;
    cell->style.foreground = style.foreground;
    cell->style.background = style.background;
}

static void cell_add_mark(struct cell *cell, int32_t mark)
{
    for (int i = 1; i < CELL_CODEPOINTS; i++) {
        if (!cell->codepoints[i]) {
            cell->codepoints[i] = mark;
            return;
        }
    }
}

void area_fill(struct area area, enum role ground)
{
    for (int y = area.clip.y; y < area.clip.y + area.clip.height; y++) {
        for (int x = area.clip.x; x < area.clip.x + area.clip.width; x++) {
            struct cell *cell = grid_cell(area.grid, x, y);
            cell_write(cell, ' ', 1, STYLE(ROLE_TEXT));
            cell->style.ground = ground;
        }
    }
}

void area_set_ground(struct area area, enum role ground)
{
    for (int y = area.clip.y; y < area.clip.y + area.clip.height; y++)
        for (int x = area.clip.x; x < area.clip.x + area.clip.width; x++)
            grid_cell(area.grid, x, y)->style.ground = ground;
}

/* Returns the cell that now holds the character, or NULL if the clip cut it. */
static struct cell *area_put(struct area area, int x, int y, struct shown shown, struct style style)
{
    struct cell *left = area_cell(area, x, y);
    struct cell *right = shown.width == 2 ? area_cell(area, x + 1, y) : NULL;
    if (right)
        cell_write(right, ' ', 1, style);
    if (!left)
        return NULL;
    if (shown.width == 2 && !right) {
        cell_write(left, ' ', 1, style);
        return NULL;
    }
    cell_write(left, shown.codepoint, shown.width, style);
    if (right) {
        right->codepoints[0] = 0;
        right->width = 0;
    }
    return left;
}

int area_bytes(struct area area, int x, int y, const char *bytes, size_t size, struct style style)
{
    struct cell *last = NULL;
    for (size_t at = 0; at < size;) {
        struct shown shown;
        at += shown_next(bytes + at, size - at, &shown);
        if (shown.width)
            last = area_put(area, x, y, shown, style);
        else if (last && shown.codepoint)
            cell_add_mark(last, shown.codepoint);
        x += shown.width;
    }
    return x;
}

int area_text(struct area area, int x, int y, const char *text, struct style style)
{
    return text ? area_bytes(area, x, y, text, strlen(text), style) : x;
}

int area_format(struct area area, int x, int y, struct style style, const char *format, ...)
{
    struct buffer text = { 0 };
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    x = area_bytes(area, x, y, text.bytes, text.size, style);
    buffer_free(&text);
    return x;
}

int area_text_fitted(struct area area, int x, int y, int width, const char *text,
                     struct style style)
{
    if (!text || width <= 0)
        return x;
    size_t size = strlen(text);
    if (bytes_fitting(text, size, width) == size)
        return area_bytes(area, x, y, text, size, style);
    x = area_bytes(area, x, y, text, bytes_fitting(text, size, width - 1), style);
    return area_put_glyph(area, x, y, GLYPH_ELLIPSIS, style);
}

int area_put_glyph(struct area area, int x, int y, enum glyph glyph, struct style style)
{
    return area_text(area, x, y, area_glyph(area, glyph), style);
}

static void cell_set_line(struct cell *cell, enum glyph_set set, unsigned sides,
                          enum line_weight weight, struct style style)
{
    cell_write(cell, glyph_line(set, weight, sides), 1, style);
    cell->sides = sides;
}

static void area_set_line(struct area area, int x, int y, unsigned sides, enum line_weight weight,
                          struct style style)
{
    struct cell *cell = area_cell(area, x, y);
    if (cell)
        cell_set_line(cell, area.grid->glyphs, sides, weight, style);
}

void area_line_piece(struct area area, int x, int y, unsigned sides, enum line_weight weight,
                     struct style style)
{
    struct cell *cell = area_cell(area, x, y);
    if (cell)
        cell_set_line(cell, area.grid->glyphs, sides | cell->sides, weight, style);
}

static void area_meet_line(struct area area, int x, int y, enum side side)
{
    struct area whole = grid_area(area.grid);
    const struct cell *cell = area_cell(whole, area.x + x, area.y + y);
    if (cell && cell->sides)
        area_line_piece(whole, area.x + x, area.y + y, side, LINE_LIGHT, cell->style);
}

void area_rule_across(struct area area, int x, int y, int width, struct style style)
{
    for (int i = 0; i < width; i++)
        area_line_piece(area, x + i, y, SIDE_LEFT | SIDE_RIGHT, LINE_LIGHT, style);
    if (area_cell(area, x, y) && width > 0) {
        area_meet_line(area, x - 1, y, SIDE_RIGHT);
        area_meet_line(area, x + width, y, SIDE_LEFT);
    }
}

void area_rule_down(struct area area, int x, int y, int height, struct style style)
{
    for (int i = 0; i < height; i++)
        area_line_piece(area, x, y + i, SIDE_UP | SIDE_DOWN, LINE_LIGHT, style);
    if (area_cell(area, x, y) && height > 0) {
        area_meet_line(area, x, y - 1, SIDE_DOWN);
        area_meet_line(area, x, y + height, SIDE_UP);
    }
}

void area_frame(struct area area, enum line_weight weight, struct style style)
{
    int right = area.width - 1, bottom = area.height - 1;
    for (int x = 1; x < right; x++) {
        area_set_line(area, x, 0, SIDE_LEFT | SIDE_RIGHT, weight, style);
        area_set_line(area, x, bottom, SIDE_LEFT | SIDE_RIGHT, weight, style);
    }
    for (int y = 1; y < bottom; y++) {
        area_set_line(area, 0, y, SIDE_UP | SIDE_DOWN, weight, style);
        area_set_line(area, right, y, SIDE_UP | SIDE_DOWN, weight, style);
    }
    area_set_line(area, 0, 0, SIDE_RIGHT | SIDE_DOWN, weight, style);
    area_set_line(area, right, 0, SIDE_LEFT | SIDE_DOWN, weight, style);
    area_set_line(area, 0, bottom, SIDE_RIGHT | SIDE_UP, weight, style);
    area_set_line(area, right, bottom, SIDE_LEFT | SIDE_UP, weight, style);
}

int area_progress(struct area area, int x, int y, int width, double fraction, struct style style)
{
    int filled = (int)(CLAMP(fraction, 0.0, 1.0) * width);
    for (int i = 0; i < width; i++)
        x = area_put_glyph(area, x, y, i < filled ? GLYPH_BAR_FULL : GLYPH_BAR_EMPTY, style);
    return x;
}
