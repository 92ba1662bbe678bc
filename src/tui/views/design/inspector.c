/* The pane that says what the selected node or edge is set to do. */
#include <string.h>

#include "../../widgets/dialog.h"
#include "../../widgets/list.h"
#include "design.h"
#include "weir/base/duration.h"
#include "weir/format/yaml.h"

#define LABEL_WIDTH 9
#define BRIEF_ROWS 10

const char *problem_symbol(enum glyph_set glyphs, const struct error *problem)
{
    return problem->code == ERROR_WARNING ? "!" : glyph_text(glyphs, GLYPH_CROSS);
}

int problem_draw(struct area area, int y, const struct error *problem, bool wraps)
{
    struct style style = STYLE(problem->code == ERROR_WARNING ? ROLE_WARNING : ROLE_ERROR);
    area_text(area, 0, y, problem_symbol(area.grid->glyphs, problem), style);
    if (wraps)
        return paragraph_draw(area_part(area, 2, 0, area.width - 2, area.height), y,
                              problem->message, style);
    area_text_fitted(area, 2, y, area.width - 2, problem->message, style);
    return y + 1;
}

/* A value that would be squeezed beside its label goes below it. */
static int entry_draw(struct area area, int y, const char *label, const char *text)
{
    int x = MAX_OF(area_text(area, 0, y, label, STYLE(ROLE_MUTED)) + 1, LABEL_WIDTH);
    const char *first_break = strchr(text, '\n');
    if ((first_break && first_break[1]) || (x > LABEL_WIDTH && x + text_width(text) > area.width)) {
        x = 2;
        y++;
    }
    struct area column = area_part(area, x, 0, area.width - x, area.height);
    return MAX_OF(paragraph_draw(column, y, text, STYLE(ROLE_TEXT)), y + 1);
}

static void value_write(struct buffer *out, const struct tree *value)
{
    if (value->type == TREE_SCALAR)
        buffer_add_text(out, value->text);
    else
        yaml_write_flow(out, value);
}

static void text_shorten(struct buffer *text, int width, enum glyph_set glyphs)
{
    size_t at = 0;
    for (size_t row = 0, next; row < BRIEF_ROWS && at < text->size; row++, at += next)
        bytes_wrap(text->bytes + at, text->size - at, MAX_OF(width, 2), &next);
    if (at == text->size)
        return;
    buffer_truncate(text, at);
    buffer_add_text(text, glyph_text(glyphs, GLYPH_ELLIPSIS));
}

static int setting_draw(struct area area, int y, const struct tree *setting, bool is_brief)
{
    struct buffer text = { 0 };
    if (setting->type != TREE_MAP || !setting->count) {
        value_write(&text, setting);
    } else if (tree_get(setting, "nodes")) {
        buffer_format(&text, "%zu nodes", tree_get(setting, "nodes")->count);
    } else {
        TREE_EACH (member, setting) {
            buffer_format(&text, "%s%s: ", text.size ? "\n" : "", member->key);
            value_write(&text, member);
        }
    }
    if (is_brief)
        text_shorten(&text, area.width - 2, area.grid->glyphs);
    y = entry_draw(area, y, setting->key, buffer_text(&text));
    buffer_free(&text);
    return y;
}

static int settings_draw(struct area area, int y, const struct tree *map,
                         const char *const *skipped)
{
    TREE_EACH (member, map)
        if (member->key && text_index_in(member->key, skipped) < 0)
            y = setting_draw(area, y, member, true);
    return y;
}

int inspector_draw_config(struct area area, int y, const struct node *node)
{
    TREE_EACH (member, tree_get(node->source, "config"))
        if (member->key)
            y = setting_draw(area, y, member, false);
    return y;
}

static int title_draw(struct area area, int y, const char *title, const char *kind)
{
    int kind_x = area.width - text_width(kind);
    area_text_fitted(area, 0, y, kind_x - 1, title, STYLE(ROLE_HEADING));
    area_text(area, kind_x, y, kind, STYLE(ROLE_ACCENT));
    return y + 1;
}

static int problems_draw(struct design *design, struct area area, int y, enum owner_type owner,
                         size_t index)
{
    int first = y;
    VECTOR_EACH (problem, &design->problems)
        if (problem->owner == owner && problem->index == index)
            y = problem_draw(area, y, problem->error, true);
    return y + (y > first);
}

static int edges_draw(struct area area, int y, struct edge_list edges, bool are_in)
{
    static const char *const outcomes[] = { "", ", on failure", ", on rejection",
                                            ", on any outcome" };
    struct area column = area_part(area, LABEL_WIDTH, 0, area.width - LABEL_WIDTH, area.height);
    if (edges.count)
        area_text(area, 0, y, are_in ? "in" : "out", STYLE(ROLE_MUTED));
    for (size_t i = 0; i < edges.count; i++) {
        const struct edge *edge = edges.items[i];
        const struct node *other = are_in ? edge->from : edge->to;
        int x = area_text_fitted(column, 0, y, column.width, other ? other->id : END_NODE_ID,
                                 STYLE(ROLE_TEXT));
        x = area_text(column, x, y, outcomes[edge->on], STYLE(ROLE_MUTED));
        area_text(column, x, y++, edge->when_text ? ", when" : "", STYLE(ROLE_MUTED));
        y = paragraph_draw(column, y, edge->when_text, STYLE(ROLE_EDGE_LABEL));
    }
    return y;
}

static int node_draw(struct design *design, struct area area, int y, const struct node *node)
{
    y = title_draw(area, y, node->id, node->type ? node->type : "");
    y = paragraph_draw(area, y, node->description, STYLE(ROLE_MUTED)) + 1;
    y = problems_draw(design, area, y, OWNER_NODE, node->index);
    int first = y;
    y = settings_draw(area, y, tree_get(node->source, "config"), KEYS(NULL));
    y = settings_draw(area, y, node->source, KEYS("id", "type", "description", "config"));
    y = edges_draw(area, y + (y > first), node->in, true);
    y = edges_draw(area, y, node->out, false);

    const struct node_view *ran = last_run_node(&design->last_run, node->id);
    if (!ran)
        return y;
    int x = area_text(area, 0, ++y, "Last run: ", STYLE(ROLE_MUTED));
    x = area_text(area, x, y, node_status_name(ran->status), STYLE(status_role(ran->status)));
    if (ran->last && ran->last->ended_ms && ran->visits)
        area_format(area, x, y, STYLE(ROLE_MUTED), " in %s", duration_describe(ran->busy_ms).text);
    return y + 1;
}

static int edge_draw(struct design *design, struct area area, int y, const struct edge *edge)
{
    y = title_draw(area, y, design_edge_title(design, edge), "edge") + 1;
    y = problems_draw(design, area, y, OWNER_EDGE, edge->index);
    int first = y;
    y = settings_draw(area, y, edge->source, KEYS("from", "to"));
    if (y == first)
        y = paragraph_draw(area, y, "Fires whenever its source succeeds.", STYLE(ROLE_MUTED));
    struct buffer value = { 0 };
    buffer_add_text(&value, "Last run: ");
    if (last_run_describe_condition(&design->last_run, edge->from->id, edge->when_text, &value))
        y = paragraph_draw(area, y + 1, value.bytes, STYLE(ROLE_MUTED));
    buffer_free(&value);
    return y;
}

void inspector_draw(struct design *design, struct area pane)
{
    struct area area = area_part(pane, 1, 0, pane.width - 2, pane.height);
    const struct edge *edge = graph_pane_edge(&design->pane);
    int top = design->inspector_top;
    int height = top + (edge ? edge_draw(design, area, -top, edge)
                             : node_draw(design, area, -top, design_node(design)));
    design->inspector_top = CLAMP(top, 0, height - area.height);
    if (design->inspector_top != top)
        app_redraw(design->app);
    scroll_bar_draw(pane, (size_t)top, (size_t)height);
}
