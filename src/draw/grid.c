#include "weir/draw/grid.h"

#include <string.h>
#include <utf8proc.h>

bool rect_contains(struct rect rect, struct point point)
{
    return point.x >= rect.x && point.x < rect.x + rect.width && point.y >= rect.y &&
           point.y < rect.y + rect.height;
}

struct rect rect_intersection(struct rect a, struct rect b)
{
    int left = MAX_OF(a.x, b.x), right = MIN_OF(a.x + a.width, b.x + b.width);
    int top = MAX_OF(a.y, b.y), bottom = MIN_OF(a.y + a.height, b.y + b.height);
    return (struct rect){ left, top, MAX_OF(right - left, 0), MAX_OF(bottom - top, 0) };
}

bool rect_overlaps(struct rect a, struct rect b)
{
    struct rect common = rect_intersection(a, b);
    return common.width > 0 && common.height > 0;
}

struct rect rect_union(struct rect a, struct rect b)
{
    if (!a.width || !b.width)
        return a.width ? a : b;
    int left = MIN_OF(a.x, b.x), right = MAX_OF(a.x + a.width, b.x + b.width);
    int top = MIN_OF(a.y, b.y), bottom = MAX_OF(a.y + a.height, b.y + b.height);
    return (struct rect){ left, top, right - left, bottom - top };
}

struct rect rect_grown(struct rect rect, int x_margin, int y_margin)
{
    return (struct rect){ rect.x - x_margin, rect.y - y_margin, rect.width + 2 * x_margin,
                          rect.height + 2 * y_margin };
}

void grid_reset(struct grid *grid, int width, int height)
{
    grid->width = MAX_OF(width, 0);
    grid->height = MAX_OF(height, 0);
    size_t count = (size_t)grid->width * (size_t)grid->height;
    grid->cells = memory_resize(grid->cells, count + 1, sizeof *grid->cells);
    memset(grid->cells, 0, sizeof *grid->cells);
    grid->cells->codepoints[0] = ' ';
    grid->cells->width = 1;
    for (size_t done = 1; done < count; done *= 2)
        memcpy(grid->cells + done, grid->cells, MIN_OF(done, count - done) * sizeof *grid->cells);
}

void grid_free(struct grid *grid)
{
    free(grid->cells);
    *grid = (struct grid){ 0 };
}

struct cell *grid_cell(const struct grid *grid, int x, int y)
{
    return &grid->cells[(size_t)y * (size_t)grid->width + (size_t)x];
}

static bool cell_is_space(const struct cell *cell)
{
    return cell->codepoints[0] == ' ' && !cell->codepoints[1];
}

static void row_write(const struct cell *row, int count, struct buffer *out)
{
    uint8_t *start = (uint8_t *)buffer_reserve(out, (size_t)count * CELL_CODEPOINTS * 4 + 1),
            *at = start;
    for (const struct cell *cell = row; cell < row + count; cell++) {
        if (cell_is_space(cell)) {
            *at++ = ' ';
            continue;
        }
        for (int i = 0; i < CELL_CODEPOINTS && cell->codepoints[i]; i++)
            at += utf8proc_encode_char(cell->codepoints[i], at);
    }
    *at++ = '\n';
    buffer_commit(out, (size_t)(at - start));
}

void grid_write_text(const struct grid *grid, struct buffer *out)
{
    for (int y = 0; y < grid->height; y++) {
        const struct cell *row = grid_cell(grid, 0, y);
        int end = grid->width;
        while (end > 0 && cell_is_space(&row[end - 1]))
            end--;
        row_write(row, end, out);
    }
}

struct area grid_area(struct grid *grid)
{
    return (struct area){ .grid = grid,
                          .width = grid->width,
                          .height = grid->height,
                          .clip = { 0, 0, grid->width, grid->height } };
}

struct area area_part(struct area area, int x, int y, int width, int height)
{
    struct area part = { area.grid,        area.x + x,        area.y + y,
                         MAX_OF(width, 0), MAX_OF(height, 0), area.clip };
    part.clip = rect_intersection(area.clip, area_rect(part));
    return part;
}

struct rect area_rect(struct area area)
{
    return (struct rect){ area.x, area.y, area.width, area.height };
}

const char *area_glyph(struct area area, enum glyph glyph)
{
    return glyph_text(area.grid->glyphs, glyph);
}
