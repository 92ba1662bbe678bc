/* Drawing a form: labels and values, each mistake below its field, and help at the foot. */
#include <string.h>

#include "../../widgets/choices.h"
#include "../../widgets/dialog.h"
#include "form.h"

#define FORM_WIDTH 72
#define MOST_LABEL_WIDTH 30
#define SPREAD_X 4
#define SPREAD_ROWS 3
#define SIDE_ROWS 10
#define SUGGESTION_ROWS 6
#define HELP_ROWS 2

struct page {
    struct form *form;
    struct area area; /* Without a grid, the page is only measured. */
    int width, value_x, editor_limit;
};

static int row_indent(const struct form_row *row)
{
    return 2 + 2 * row->depth;
}

static const char *row_placeholder(struct form *form, const struct form_row *row)
{
    if (row->type == ROW_NEW)
        return row_takes_text(row) ? "a name" : "";
    if (row_is_key(row, "id") && form->node_id)
        return form->node_id;
    if (!row->field || row->is_entry)
        return "";
    return row->field->default_text ? row->field->default_text
           : row->field->required   ? "required"
                                    : "";
}

static void value_draw(struct form *form, const struct form_row *row, struct area area)
{
    const char *text = row_text(form, row);
    if (row->type == ROW_MORE)
        area_format(area, 0, 0, STYLE(ROLE_MUTED), "%zu hidden", form->hidden_count);
    else if (row->type == ROW_INLINE)
        area_text(area, 0, 0, row->tree ? "open it" : "draw one here", STYLE(ROLE_MUTED));
    if (row->type != ROW_VALUE &&
        (row->type != ROW_GROUP || (row->is_open && !text_equal(text, "true"))))
        return;
    size_t size = strcspn(text, "\n");
    int more = 0;
    for (const char *at = text + size; *at && at[1]; at++)
        more += *at == '\n';
    const char *note =
        more ? arena_format(&form->arena, " +%d line%s", more, more > 1 ? "s" : "") : "";
    int x =
        area_text_fitted(area, 0, 0, area.width - text_width(note),
                         *text ? arena_copy(&form->arena, text, size) : row_placeholder(form, row),
                         STYLE(*text ? ROLE_TEXT : ROLE_MUTED));
    area_text(area, x, 0, note, STYLE(ROLE_MUTED));
}

static void label_draw(const struct page *page, const struct form_row *row, struct area line)
{
    bool has_focus = row == form_row(page->form);
    int x = row_indent(row);
    if (row->type == ROW_RULE) {
        area_rule_across(line, x, 0, line.width - x, STYLE(ROLE_BORDER));
        area_format(line, x + 1, 0, STYLE(ROLE_MUTED), " %s ", row->label);
        return;
    }
    bool is_set = row->tree && row->type != ROW_NEW;
    struct style style = has_focus ? STYLE_WITH(ROLE_ACCENT, ATTRIBUTE_BOLD)
                                   : STYLE(is_set ? ROLE_TEXT : ROLE_MUTED);
    if (has_focus)
        area_text(line, 0, 0, ">", style);
    int width = row->type == ROW_REMOVE ? line.width : page->value_x - x - 1;
    bool folds = row->type == ROW_GROUP || row->type == ROW_MORE;
    x = area_text_fitted(line, x, 0, width - (folds ? 2 : 0), row->label, style);
    if (folds)
        area_put_glyph(line, x + 1, 0, row->is_open ? GLYPH_UNFOLDED : GLYPH_FOLDED, style);
}

/* Code and other texts of several lines get the whole width, below their label. */
static bool row_is_spread(const struct page *page, const struct form_row *row)
{
    return row == form_row(page->form) && form_is_on_block(page->form);
}

static void row_draw(const struct page *page, struct form_row *row, struct area area)
{
    struct form *form = page->form;
    int x = row_is_spread(page, row) ? SPREAD_X : page->value_x, y = row_is_spread(page, row);
    struct area value = area_part(area, x, y, area.width - x, area.height - y);
    const char *const *choices = row == form_row(form) ? row_choices(form, row) : NULL;
    row->rect = area.clip;
    row->value_rect = area_rect(value);
    label_draw(page, row, area);
    if (choices) {
        choices_draw(value, choices, form_current_choice(form));
    } else if (row == form_row(form) && row_takes_text(row)) {
        if (!y && value.height == 1)
            area_fill(value, ROLE_FIELD);
        else
            for (int i = y; i < area.height; i++)
                area_put_glyph(area, x - 2, i, GLYPH_VERTICAL, STYLE(ROLE_BORDER_FOCUSED));
        form->editor.placeholder = row_placeholder(form, row);
        editor_draw(&form->editor, value, form->design->app);
    } else {
        value_draw(form, row, value);
    }
}

static int row_height(const struct page *page, const struct form_row *row)
{
    if (row != form_row(page->form) || row->type != ROW_VALUE)
        return 1;
    const struct editor *editor = &page->form->editor;
    int rows = row_is_spread(page, row)
                   ? 1 + MAX_OF(editor_row_count(editor, page->width - SPREAD_X), SPREAD_ROWS)
                   : editor_row_count(editor, page->width - page->value_x);
    return CLAMP(rows, 1, page->editor_limit);
}

static int mistake_place(const struct page *page, int x, int y, const struct error *mistake)
{
    if (page->area.grid)
        problem_draw(area_part(page->area, x, 0, page->width - x, page->area.height), y, mistake,
                     true);
    return y + paragraph_height(mistake->message, page->width - x - 2);
}

/* Those of a row, or with NULL, those of no row. A brief form shows only what it can mend. */
static int mistakes_place(const struct page *page, const struct form_row *row, int y)
{
    struct form *form = page->form;
    int x = row ? page->value_x : 2;
    if (row == form_row(form) && form->refusal)
        return mistake_place(page, x, y, &(struct error){ ERROR_INVALID, NOWHERE, form->refusal });
    if (!row && form->purpose != FORM_NODE && form->purpose != FORM_EDGE &&
        form->purpose != FORM_WORKFLOW)
        return y;
    VECTOR_EACH (problem, &form->design->problems)
        if (form_owns_problem(form, problem) && form_problem_row(form, problem) == row &&
            (row || design_has_nodes(form->design)))
            y = mistake_place(page, x, y, problem->error);
    return y;
}

/* Returns the row after the last, and where the focused row with its mistakes begins and ends. */
static int page_walk(const struct page *page, int y, int *focus_start, int *focus_end)
{
    y = mistakes_place(page, NULL, y);
    VECTOR_EACH (at, &page->form->rows) {
        int start = y, height = row_height(page, *at);
        if (page->area.grid)
            row_draw(page, *at, area_part(page->area, 0, y, page->width, height));
        y = mistakes_place(page, *at, y + height);
        if (*at == form_row(page->form)) {
            *focus_start = start;
            *focus_end = y;
        }
    }
    return y;
}

static struct page page_new(struct form *form, int width, int height)
{
    struct page page = { .form = form, .width = width, .editor_limit = height - 2 };
    VECTOR_EACH (row, &form->rows)
        if ((*row)->type != ROW_REMOVE)
            page.value_x = MAX_OF(page.value_x, row_indent(*row) + text_width((*row)->label) + 3);
    page.value_x = MIN_OF(page.value_x, MIN_OF(MOST_LABEL_WIDTH, width * 2 / 5));
    return page;
}

static void help_write(struct form *form, struct buffer *out)
{
    const struct form_row *row = form_row(form);
    const struct design *design = form->design;
    if (form->owner.type == OWNER_EDGE && row_is_key(row, "when")) {
        buffer_add_text(out, "On the last run: ");
        if (last_run_describe_condition(&design->last_run, graph_pane_edge(&design->pane)->from->id,
                                        editor_text(&form->editor), out))
            return;
        buffer_truncate(out, 0);
    }
    const struct node *node = form->node_id ? design_node(design) : NULL;
    if (node && node->kind && row_is_key(row, "type"))
        buffer_add_text(out, node->kind->summary);
    else if (row->field)
        buffer_add_text(out, row->field->help);
    else if (row->type == ROW_MORE)
        buffer_add_text(out, "Settings that few workflows need.");
    if (row->type == ROW_GROUP && row_is_key(row, "gate"))
        buffer_add_text(out, " Space switches it on and off.");
}

static void suggestions_draw(struct form *form, struct area area, int below)
{
    struct filter *filter = &form->completion.filter;
    struct rect value = form_row(form)->value_rect;
    int rows = (int)MIN_OF(filter->list.count, SUGGESTION_ROWS);
    if (!rows)
        return;
    int y = below - area.y;
    if (y + rows + 2 > area.height)
        y = MAX_OF(value.y - area.y - rows - 2, 0);
    struct area box = area_part(area, value.x - area.x - 3, y, value.width + 3, rows + 2);
    area_fill(box, ROLE_TEXT);
    area_frame(box, LINE_LIGHT, STYLE(ROLE_BORDER));
    filter_draw(filter, area_part(box, 1, 1, box.width - 2, rows), form->completion.prefix);
}

static const char *form_title(struct form *form)
{
    static const char *const formats[] = {
        [FORM_NODE] = "Node",        [FORM_NEW_NODE] = "New node",
        [FORM_EDGE] = "Edge",        [FORM_WORKFLOW] = "Workflow",
        [FORM_GATE] = "Gate before", [FORM_CONDITION] = "Condition on",
    };
    struct design *design = form->design;
    const char *subject = form->owner.type == OWNER_EDGE
                              ? design_edge_title(design, graph_pane_edge(&design->pane))
                              : form->node_id;
    return arena_format(app_scratch(design->app), "%s%s%s", formats[form->purpose],
                        subject ? " " : "", subject ? subject : "");
}

/* Beside the canvas where there is room, else in a box over it. */
static struct area form_frame(struct form *form, struct area area)
{
    struct rect side = form->design->side;
    if (form->design->side_holds_form) {
        struct area pane = area_part(area, side.x - area.x + 1, 0, side.width - 2, side.height);
        area_text_fitted(pane, 0, 0, pane.width, form_title(form), STYLE(ROLE_HEADING));
        return area_part(pane, 0, 2, pane.width, pane.height - 2);
    }
    int start, end, wanted = area.height;
    if (form->purpose == FORM_GATE || form->purpose == FORM_CONDITION) {
        struct page page = page_new(form, MIN_OF(FORM_WIDTH, area.width - 6) - 2, area.height / 2);
        int least = form->purpose == FORM_CONDITION ? SUGGESTION_ROWS + 3 : 5;
        wanted = MAX_OF(page_walk(&page, 0, &start, &end), least) + HELP_ROWS + 1;
    }
    return dialog_frame(area, FORM_WIDTH, MIN_OF(wanted, 34), form_title(form));
}

void form_draw(void *self, struct area area)
{
    struct form *form = self;
    struct area inside = form_frame(form, area);
    struct area body = area_part(inside, 0, 0, inside.width, inside.height - HELP_ROWS - 1);
    struct page page = page_new(form, body.width - 2, body.height);
    int start = 0, end = 0, height = page_walk(&page, 0, &start, &end);
    if (form->design->side_holds_form) /* The help stays near the rows. */
        body =
            area_part(body, 0, 0, body.width, MIN_OF(body.height, MAX_OF(height + 1, SIDE_ROWS)));
    form->top = MIN_OF(MAX_OF(form->top, end + 1 - body.height), start - 1);
    form->top = CLAMP(form->focus ? form->top : end - body.height, 0, height - body.height);
    page.area = body;
    page_walk(&page, -form->top, &start, &end);
    scroll_bar_draw(body, (size_t)form->top, (size_t)height);

    struct buffer help = { 0 };
    help_write(form, &help);
    area_rule_across(inside, 0, body.height, inside.width, STYLE(ROLE_BORDER));
    paragraph_draw(inside, body.height + 1, help.bytes, STYLE(ROLE_MUTED));
    buffer_free(&help);
    struct rect value = form_row(form)->value_rect;
    suggestions_draw(form, area, value.y + value.height);
}
