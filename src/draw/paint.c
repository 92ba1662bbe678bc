/* Painting a view of the canvas, and what is laid over it. */
#include <stdio.h>

#include "reroute.h"
#include "scene.h"

static struct scene scene_of(struct area area, const struct layout *layout, struct point scroll,
                             const struct painter *painter)
{
    struct scene scene = { area, area.clip, layout, painter };
    scene.area.x -= scroll.x;
    scene.area.y -= scroll.y;
    scene.view.x -= scene.area.x;
    scene.view.y -= scene.area.y;
    return scene;
}

void paint_graph(struct area area, const struct layout *layout, struct point scroll,
                 const struct painter *painter)
{
    struct scene scene = scene_of(area, layout, scroll, painter);
    scene_paint_boxes(&scene);
    scene_paint_wires(&scene);
}

static void paint_pending_cells(void *context, struct rect cells, unsigned sides)
{
    const struct scene *scene = context;
    CELL_EACH (cell, cells)
        area_line_piece(scene->area, cell.x, cell.y, sides, LINE_HEAVY, STYLE(ROLE_EDGE_SELECTED));
}

void paint_pending_edge(struct area area, const struct layout *layout, struct point scroll,
                        size_t from, struct point to)
{
    struct scene scene = scene_of(area, layout, scroll, NULL);
    struct hit hit = layout_hit(layout, to);
    bool is_on_node = hit.type == HIT_NODE || hit.type == HIT_NODE_BORDER;
    if (is_on_node && hit.index == from)
        return;
    struct box ends[] = { layout->boxes[from],
                          { .rect = is_on_node ? layout->boxes[hit.index].rect
                                               : rect_between(to, to) } };
    struct point_list points = { 0 };
    route_directly(ends[0].rect, ends[1].rect, &points);
    struct wire wire = {
        .to = 1, .points = points.items, .point_count = (int)points.count, .bounds = scene.view
    };
    wire_walk(&(struct layout){ .boxes = ends }, &wire, scene.view, paint_pending_cells, &scene);
    struct point head = wire_arrowhead(&wire);
    area_put_glyph(scene.area, head.x, head.y, arrow_glyph(side_facing(head, ends[1].rect)),
                   STYLE(ROLE_EDGE_SELECTED));
    VECTOR_FREE(&points);
}

static bool hides_box(const struct layout *layout, struct rect cells)
{
    for (int i = 0; i < layout->box_count; i++)
        if (rect_overlaps(layout->boxes[i].rect, cells))
            return true;
    return false;
}

/* At the middle of its side, or as near to that as it can lie without hiding a box. */
static void paint_count(struct area area, const struct layout *layout, struct point scroll,
                        enum side side, int count)
{
    char text[32];
    snprintf(text, sizeof text, " %s %d ", area_glyph(area, arrow_glyph(side)), count);
    int width = text_width(text), spare = area.width - width;
    bool is_across = side & (SIDE_UP | SIDE_DOWN);
    struct point middle = { is_across           ? spare / 2
                            : side == SIDE_LEFT ? 0
                                                : spare,
                            !is_across        ? area.height / 2
                            : side == SIDE_UP ? 0
                                              : area.height - 1 };
    struct point at = middle;
    for (int tried = 0; tried < (is_across ? spare - 2 * width : area.height - 2); tried++) {
        int offset = tried % 2 ? -(tried + 1) / 2 : tried / 2;
        struct point spot = { middle.x + (is_across ? offset : 0),
                              middle.y + (is_across ? 0 : offset) };
        if (!hides_box(layout, (struct rect){ scroll.x + spot.x, scroll.y + spot.y, width, 1 })) {
            at = spot;
            break;
        }
    }
    area_text(area, at.x, at.y, text, STYLE_WITH(ROLE_ACCENT, ATTRIBUTE_BOLD));
}

void paint_overflow(struct area area, const struct layout *layout, struct point scroll)
{
    struct rect view = { scroll.x, scroll.y, area.width, area.height };
    int counts[SIDE_LEFT + 1] = { 0 };
    for (int i = 0; i < layout->node_count; i++) {
        struct rect rect = layout->boxes[i].rect;
        struct point middle = { rect.x + rect.width / 2, rect.y + rect.height / 2 };
        if (!rect_overlaps(rect, view))
            counts[side_opposite(side_facing(middle, view))]++;
    }
    for (enum side side = SIDE_UP; side <= SIDE_LEFT; side <<= 1)
        if (counts[side])
            paint_count(area, layout, scroll, side, counts[side]);
}

static int rescaled(int value, int from, int to)
{
    return (int)((int64_t)value * to / MAX_OF(from, 1));
}

static struct point minimap_cell(struct area area, struct rect bounds, int x, int y)
{
    return (struct point){
        rescaled(CLAMP(x - bounds.x, 0, bounds.width - 1), bounds.width, area.width),
        rescaled(CLAMP(y - bounds.y, 0, bounds.height - 1), bounds.height, area.height),
    };
}

/* Just outside the cells in view, and so not at all on a side where nothing is hidden. */
static void outline_view(struct area area, struct rect bounds, struct rect view)
{
    struct rect shown =
        rect_between(minimap_cell(area, bounds, view.x, view.y),
                     minimap_cell(area, bounds, view.x + view.width - 1, view.y + view.height - 1));
    shown = rect_grown(shown, 1, 1);
    area_frame(area_part(area, shown.x, shown.y, shown.width, shown.height), LINE_LIGHT,
               STYLE(ROLE_ACCENT));
}

/* Of the nodes that share a cell, the one that matters most shows. */
static int minimap_rank(const struct node_look *look)
{
    bool is_live = look->status == NODE_RUNNING || look->status == NODE_WAITING;
    if (look->is_selected)
        return 4;
    if (look->has_error || (look->has_status && look->status == NODE_FAILED))
        return 3;
    return look->is_match || look->is_marked || (look->has_status && is_live) ? 2 : 1;
}

void paint_minimap(struct area area, const struct layout *layout, struct rect view,
                   const struct painter *painter)
{
    if (!area.width || !area.height)
        return;
    struct scene scene = { .layout = layout, .painter = painter };
    uint8_t *ranks = NEW_ARRAY(uint8_t, (size_t)area.width * area.height);
    area_fill(area, ROLE_TEXT);
    outline_view(area, layout->bounds, view);
    for (int i = 0; i < layout->node_count; i++) {
        const struct box *box = &layout->boxes[i];
        struct node_look look = scene_node_look(&scene, i);
        struct point cell = minimap_cell(area, layout->bounds, box->rect.x + box->rect.width / 2,
                                         box->rect.y + box->rect.height / 2);
        int rank = minimap_rank(&look);
        bool is_outline =
            rect_contains(area.clip, (struct point){ area.x + cell.x, area.y + cell.y }) &&
            grid_cell(area.grid, area.x + cell.x, area.y + cell.y)->sides;
        if (rank <= MAX_OF(ranks[cell.y * area.width + cell.x], is_outline))
            continue;
        ranks[cell.y * area.width + cell.x] = rank;
        area_text(area, cell.x, cell.y,
                  rank > 1 ? node_look_symbol(area.grid->glyphs, box, &look)
                           : area_glyph(area, GLYPH_SEPARATOR),
                  STYLE(look.is_match ? ROLE_MATCH : node_look_role(box, &look)));
    }
    free(ranks);
}

struct point minimap_to_canvas(const struct layout *layout, int width, int height,
                               struct point cell)
{
    struct rect bounds = layout->bounds;
    return (struct point){ bounds.x + rescaled(2 * cell.x + 1, 2 * width, bounds.width),
                           bounds.y + rescaled(2 * cell.y + 1, 2 * height, bounds.height) };
}
