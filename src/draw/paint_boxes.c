/* Painting nodes, at each zoom level. */
#include "scene.h"
#include "weir/base/text.h"

static const struct {
    enum glyph glyph;
    enum role role;
} status_looks[] = {
    [NODE_PENDING] = { GLYPH_RING, ROLE_NODE },
    [NODE_WAITING] = { GLYPH_GATE, ROLE_NODE_WAITING },
    [NODE_RUNNING] = { GLYPH_DOT, ROLE_NODE_RUNNING },
    [NODE_SUCCEEDED] = { GLYPH_CHECK, ROLE_NODE_SUCCEEDED },
    [NODE_FAILED] = { GLYPH_CROSS, ROLE_NODE_FAILED },
    [NODE_REJECTED] = { GLYPH_BARRED, ROLE_NODE_FAILED },
    [NODE_SKIPPED] = { GLYPH_DASH, ROLE_NODE_SKIPPED },
    [NODE_CANCELLED] = { GLYPH_END, ROLE_NODE_SKIPPED },
    [NODE_UNKNOWN] = { GLYPH_QUESTION, ROLE_WARNING },
};

const char *status_symbol(enum glyph_set set, enum node_status status)
{
    return glyph_text(set, status_looks[status].glyph);
}

enum role status_role(enum node_status status)
{
    return status_looks[status].role;
}

struct node_look scene_node_look(const struct scene *scene, int box)
{
    struct node_look look = { 0 };
    if (box < scene->layout->node_count && scene->painter && scene->painter->node_look)
        scene->painter->node_look(scene->painter->context, box, &look);
    return look;
}

/* What the node's state alone says, whatever is selected. */
static enum role state_role(const struct box *box, const struct node_look *look)
{
    if (look->has_error || look->has_warning)
        return look->has_error ? ROLE_ERROR : ROLE_WARNING;
    if (look->has_status)
        return status_role(look->status);
    return box->is_end ? ROLE_MUTED : box->is_gate ? ROLE_NODE_GATE : ROLE_NODE;
}

enum role node_look_role(const struct box *box, const struct node_look *look)
{
    if (look->is_selected && !look->has_status)
        return ROLE_NODE_SELECTED;
    if (look->is_marked)
        return ROLE_NODE_MARKED;
    return look->is_dimmed ? ROLE_MUTED : state_role(box, look);
}

enum line_weight node_look_weight(const struct node_look *look)
{
    return look->is_marked ? LINE_DOUBLE : look->is_selected ? LINE_HEAVY : LINE_LIGHT;
}

/* NULL for a node with nothing to report. */
static const char *state_symbol(enum glyph_set set, const struct node_look *look)
{
    if (look->has_error || look->has_warning)
        return look->has_error ? glyph_text(set, GLYPH_CROSS) : "!";
    return look->has_status && look->status != NODE_PENDING ? status_symbol(set, look->status)
                                                            : NULL;
}

const char *node_look_symbol(enum glyph_set set, const struct box *box,
                             const struct node_look *look)
{
    const char *symbol = state_symbol(set, look);
    if (symbol)
        return symbol;
    if (box->is_end || look->has_status)
        return glyph_text(set, box->is_end ? GLYPH_END : GLYPH_RING);
    return glyph_text(set, box->is_gate ? GLYPH_GATE : GLYPH_DOT);
}

static struct style title_style(const struct box *box, const struct node_look *look)
{
    bool is_idle =
        look->is_dimmed || box->is_end || (look->has_status && look->status == NODE_SKIPPED);
    if (look->is_match)
        return STYLE(ROLE_MATCH);
    return STYLE(look->is_selected ? ROLE_NODE_SELECTED : is_idle ? ROLE_MUTED : ROLE_NODE_TITLE);
}

/* Beside the title, in which a waiting gate has its symbol already. */
static const char *added_symbol(enum glyph_set set, const struct box *box,
                                const struct node_look *look)
{
    const char *symbol = state_symbol(set, look);
    return box->is_gate && text_equal(symbol, glyph_text(set, GLYPH_GATE)) ? NULL : symbol;
}

/* Text set into a border, with a space at each end. */
static void paint_inset(struct area area, int x, int y, int room, const char *text,
                        struct style style)
{
    area_text(area, x, y, " ", STYLE(ROLE_TEXT));
    x = area_text_fitted(area, x + 1, y, room, text, style);
    area_text(area, x, y, " ", STYLE(ROLE_TEXT));
}

static void paint_framed(struct area area, const struct box *box, const struct node_look *look)
{
    struct style border = STYLE(node_look_role(box, look));
    const char *symbol = added_symbol(area.grid->glyphs, box, look);
    struct style rule = STYLE(look->is_dimmed ? ROLE_MUTED : ROLE_ACCENT);
    area_frame(area, node_look_weight(look), border);
    paint_inset(area, 2, 0, area.width - (symbol ? 7 : 6), box->title, title_style(box, look));
    if (*box->join)
        paint_inset(area, area.width - 5 - text_width(box->join), 0, area.width, box->join, rule);
    if (symbol)
        paint_inset(area, area.width - 4, 0, 1, symbol, STYLE(state_role(box, look)));
    bool has_detail = look->detail[0];
    area_text_fitted(area, 2, 1, area.width - 4, has_detail ? look->detail : box->summary,
                     STYLE(has_detail ? ROLE_TEXT : ROLE_MUTED));
    if (look->has_progress)
        area_progress(area, 1, area.height - 1, area.width - 2, look->progress,
                      STYLE(state_role(box, look)));
    else if (*box->tags)
        paint_inset(area, area.width - 3 - text_width(box->tags), area.height - 1, area.width,
                    box->tags, rule);
}

static void paint_name(struct area area, const struct box *box, const struct node_look *look)
{
    const char *brackets = box->is_end ? "()" : look->is_marked ? "{}" : "[]";
    const char *symbol = state_symbol(area.grid->glyphs, look);
    struct style border = STYLE(node_look_role(box, look)), title = title_style(box, look);
    if (symbol && !look->is_match && !look->is_selected)
        title = border;
    symbol = added_symbol(area.grid->glyphs, box, look);
    title.attributes |= look->is_selected ? ATTRIBUTE_REVERSE : 0;
    for (int y = 0; y < area.height; y++) {
        area_bytes(area, 0, y, brackets, 1, border);
        area_bytes(area, area.width - 1, y, brackets + 1, 1, border);
    }
    int x = box->is_end ? 1 : symbol ? 3 : 2;
    area_text_fitted(area, x, 0, area.width - x - 1, box->title, title);
    area_text(area, 1, 0, symbol, STYLE(state_role(box, look)));
}

static void paint_dot(struct area area, const struct box *box, const struct node_look *look)
{
    struct style style = STYLE(look->is_match ? ROLE_MATCH : node_look_role(box, look));
    style.attributes = look->is_selected ? ATTRIBUTE_REVERSE
                       : look->is_marked ? ATTRIBUTE_UNDERLINE
                                         : 0;
    for (int y = 0; y < area.height; y++)
        for (int x = 0; x < area.width; x++)
            area_put_glyph(area, x, y, GLYPH_BAR_MEDIUM, style);
    area_text(area, 0, 0, node_look_symbol(area.grid->glyphs, box, look), style);
}

void scene_paint_boxes(const struct scene *scene)
{
    const struct layout *layout = scene->layout;
    for (int i = 0; i < layout->box_count; i++) {
        const struct box *box = &layout->boxes[i];
        if (!rect_overlaps(box->rect, scene->view))
            continue;
        struct node_look look = scene_node_look(scene, i);
        struct area area =
            area_part(scene->area, box->rect.x, box->rect.y, box->rect.width, box->rect.height);
        if (box_is_framed(layout, box))
            paint_framed(area, box, &look);
        else if (layout->zoom == ZOOM_DOTS)
            paint_dot(area, box, &look);
        else
            paint_name(area, box, &look);
    }
}
