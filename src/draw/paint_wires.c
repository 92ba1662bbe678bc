/* Painting edges. Lines of one net join. Where two nets cross, one passes behind the other, so a
 * crossing never looks like a junction. */
#include <string.h>

#include "scene.h"

enum { UNDER_BOX = UINT8_MAX };

struct pen {
    uint8_t rank; /* The higher one is drawn on top. */
    uint8_t role, weight, attributes;
};

struct stroke {
    int net;
    uint8_t sides; /* 0 where nothing is drawn. */
    struct pen pen;
};

struct sheet {
    const struct scene *scene;
    struct stroke *strokes; /* One for each cell in view. */
    const struct wire *wire;
    struct pen pen;
    struct rect trunk; /* The last run that crossed the whole view. */
    struct stroke trunk_stroke;
};

enum glyph arrow_glyph(enum side side)
{
    if (side & (SIDE_LEFT | SIDE_RIGHT))
        return side == SIDE_LEFT ? GLYPH_ARROW_LEFT : GLYPH_ARROW_RIGHT;
    return side == SIDE_UP ? GLYPH_ARROW_UP : GLYPH_ARROW_DOWN;
}

static struct pen choose_pen(const struct scene *scene, int index)
{
    static const struct pen pens[] = {
        [WIRE_PLAIN] = { 2, ROLE_EDGE, LINE_LIGHT, 0 },
        [WIRE_FAILURE] = { 2, ROLE_EDGE_FAILURE, LINE_DASHED, 0 },
        [WIRE_DATA] = { 1, ROLE_EDGE_UNTAKEN, LINE_DOTTED, 0 },
    };
    const struct wire *wire = &scene->layout->wires[index];
    struct pen pen = pens[wire->kind];
    struct edge_look look = { 0 };
    if (scene->painter && scene->painter->edge_look)
        scene->painter->edge_look(scene->painter->context, index, &look);
    if (look.is_selected)
        return (struct pen){ 8, ROLE_EDGE_SELECTED, LINE_HEAVY, 0 };
    if (look.state == EDGE_UNTAKEN)
        return (struct pen){ 0, ROLE_EDGE_UNTAKEN, pen.weight, 0 };
    if (wire->kind == WIRE_PLAIN && look.state == EDGE_TAKEN)
        pen.role = ROLE_EDGE_TAKEN;
    else if (wire->kind != WIRE_FAILURE && look.is_related)
        pen.role = ROLE_ACCENT;
    else if (wire->kind == WIRE_PLAIN && wire->is_loop)
        pen.role = ROLE_EDGE_LOOP;
    if (look.has_error)
        pen.role = ROLE_ERROR;
    if (look.is_related || look.has_error || look.state == EDGE_TAKEN) {
        pen.rank += 3;
        pen.attributes = ATTRIBUTE_BOLD;
    }
    return pen;
}

static struct style pen_style(struct pen pen)
{
    return STYLE_WITH(pen.role, pen.attributes);
}

static struct stroke *stroke_at(const struct sheet *sheet, struct point cell)
{
    struct rect view = sheet->scene->view;
    return &sheet->strokes[(size_t)(cell.y - view.y) * view.width + (cell.x - view.x)];
}

static void add_stroke(const struct sheet *sheet, struct point cell, unsigned sides)
{
    struct stroke *stroke = stroke_at(sheet, cell);
    int lead = sheet->pen.rank - stroke->pen.rank;
    if (stroke->sides && stroke->net == sheet->wire->net) {
        stroke->sides |= sides;
        if (lead > 0)
            stroke->pen = sheet->pen;
    } else if (lead > 0 || (lead == 0 && (!stroke->sides || sides & SIDE_UP))) {
        *stroke = (struct stroke){ sheet->wire->net, sides, sheet->pen };
    }
}

/* Thousands of wires may share a trunk that runs right through the view. */
static void add_strokes(void *context, struct rect cells, unsigned sides)
{
    struct sheet *sheet = context;
    struct rect view = sheet->scene->view;
    if (cells.width == view.width || cells.height == view.height) {
        if (memcmp(&cells, &sheet->trunk, sizeof cells) == 0 &&
            sheet->trunk_stroke.net == sheet->wire->net && sheet->trunk_stroke.sides == sides &&
            sheet->trunk_stroke.pen.rank >= sheet->pen.rank)
            return;
        sheet->trunk = cells;
        sheet->trunk_stroke = (struct stroke){ sheet->wire->net, sides, sheet->pen };
    }
    CELL_EACH (cell, cells)
        add_stroke(sheet, cell, sides);
}

static void cover_boxes(const struct sheet *sheet)
{
    const struct layout *layout = sheet->scene->layout;
    for (int i = 0; i < layout->box_count; i++) {
        struct rect rect = rect_intersection(layout->boxes[i].rect, sheet->scene->view);
        CELL_EACH (cell, rect)
            stroke_at(sheet, cell)->pen.rank = UNDER_BOX;
    }
}

static void paint_strokes(const struct sheet *sheet)
{
    struct rect view = sheet->scene->view;
    const struct stroke *stroke = sheet->strokes;
    for (int y = view.y; y < view.y + view.height; y++)
        for (int x = view.x; x < view.x + view.width; x++, stroke++)
            if (stroke->sides)
                area_line_piece(sheet->scene->area, x, y, stroke->sides, stroke->pen.weight,
                                pen_style(stroke->pen));
}

/* Where the wire leaves a border, unless text is set into it there. */
static void paint_root(const struct sheet *sheet, const struct wire *wire)
{
    const struct scene *scene = sheet->scene;
    enum side inward = side_facing(wire->points[0], scene->layout->boxes[wire->from].rect);
    struct point root = point_step(wire->points[0], inward);
    if (!rect_contains(scene->view, root))
        return;
    const struct cell *cell =
        grid_cell(scene->area.grid, scene->area.x + root.x, scene->area.y + root.y);
    struct node_look look = scene_node_look(scene, wire->from);
    if (cell->sides)
        area_line_piece(scene->area, root.x, root.y, side_opposite(inward), node_look_weight(&look),
                        cell->style);
}

static void paint_arrowhead(const struct sheet *sheet, const struct wire *wire)
{
    const struct scene *scene = sheet->scene;
    struct point cell = wire_arrowhead(wire);
    if (!rect_contains(scene->view, cell) || !stroke_at(sheet, cell)->sides)
        return;
    enum side side = side_facing(cell, scene->layout->boxes[wire->to].rect);
    area_put_glyph(scene->area, cell.x, cell.y, arrow_glyph(side),
                   pen_style(stroke_at(sheet, cell)->pen));
}

static void paint_label(const struct scene *scene, int index)
{
    const struct wire *wire = &scene->layout->wires[index];
    struct rect rect = wire->label_rect;
    if (!rect_overlaps(rect, scene->view))
        return;
    struct pen pen = choose_pen(scene, index);
    bool is_plain = pen.role == ROLE_EDGE || pen.role == ROLE_ACCENT;
    struct area area = area_part(scene->area, rect.x, rect.y, rect.width, 1);
    area_fill(area, ROLE_TEXT);
    area_text_fitted(area, 1, 0, rect.width - 2, wire->label,
                     is_plain ? STYLE(ROLE_EDGE_LABEL) : pen_style(pen));
}

void scene_paint_wires(const struct scene *scene)
{
    const struct layout *layout = scene->layout;
    size_t cell_count = (size_t)scene->view.width * scene->view.height;
    struct sheet sheet = { .scene = scene, .strokes = NEW_ARRAY(struct stroke, cell_count + 1) };
    cover_boxes(&sheet);
    for (int i = 0; i < layout->wire_count; i++) {
        sheet.wire = &layout->wires[i];
        if (rect_overlaps(sheet.wire->bounds, scene->view)) {
            sheet.pen = choose_pen(scene, i);
            wire_walk(layout, sheet.wire, scene->view, add_strokes, &sheet);
        }
    }
    paint_strokes(&sheet);
    for (int i = 0; i < layout->wire_count; i++) {
        paint_root(&sheet, &layout->wires[i]);
        paint_arrowhead(&sheet, &layout->wires[i]);
        paint_label(scene, i);
    }
    free(sheet.strokes);
}
