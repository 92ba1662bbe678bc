/* The Design view: the canvas, what lies beside it, and its line in the header. */
#include "../../widgets/fuzzy.h"
#include "design.h"
#include "weir/os/files.h"

#define WIDE_SCREEN 96
#define FORM_SCREEN 130

const struct workflow *design_workflow(const struct design *design)
{
    return document_workflow(design->document);
}

const char *design_keep(struct design *design, const char *text)
{
    return arena_text(app_scratch(design->app), text);
}

void design_refresh(struct design *design)
{
    design_follow_document(design);
    graph_pane_show(&design->pane, design_workflow(design), true);
    problem_map_build(&design->problems, design->document);
    design->gesture = GESTURE_NONE;
    design->pending_from = NO_INDEX;
    design_schedule_chores(design);
    app_redraw(design->app);
}

void design_look_again(struct design *design)
{
    problem_map_build(&design->problems, design->document);
}

bool design_commit(struct design *design, struct error *error)
{
    bool ok = !error->code;
    if (ok) {
        document_end_group(design->document);
    } else {
        app_say(design->app, ROLE_ERROR, "%s", error->message);
        error_clear(error);
        document_cancel_group(design->document);
    }
    design_refresh(design);
    return ok;
}

void design_select(struct design *design, const char *node_id)
{
    const struct node *node = node_id ? workflow_find_node(design_workflow(design), node_id) : NULL;
    if (node)
        graph_pane_select_node(&design->pane, node->index);
}

const struct node *design_node(const struct design *design)
{
    return graph_pane_edge(&design->pane) ? NULL : graph_pane_node(&design->pane);
}

bool design_has_node(void *design)
{
    return design_node(design);
}

bool design_has_selection(void *design)
{
    return graph_pane_node(&((struct design *)design)->pane);
}

bool design_has_nodes(void *design)
{
    return design_workflow(design)->node_count;
}

const char *design_edge_title(struct design *design, const struct edge *edge)
{
    return arena_format(app_scratch(design->app), "%s %s %s", edge->from->id,
                        glyph_text(app_glyphs(design->app), GLYPH_ARROW_RIGHT),
                        edge->to ? edge->to->id : END_NODE_ID);
}

static void design_node_look(void *context, size_t index, struct node_look *look)
{
    struct design *design = context;
    const char *id = design->pane.workflow->nodes[index].id;
    look->is_marked = map_has(&design->marks, id) || index == design->pending_from;
    look->has_error = design->problems.node_severities[index] == SEVERITY_ERROR;
    look->has_warning = design->problems.node_severities[index] == SEVERITY_WARNING;
    if (design->pattern && *design->pattern) {
        look->is_match = fuzzy_score(design->pattern, id);
        look->is_dimmed = !look->is_match && !look->is_selected && !look->is_marked;
    }
}

static void design_edge_look(void *context, size_t index, struct edge_look *look)
{
    struct design *design = context;
    look->has_error = design->problems.edge_severities[index] == SEVERITY_ERROR;
}

static void design_selection_changed(void *context)
{
    ((struct design *)context)->inspector_top = 0;
}

static void design_draw_pending_edge(struct design *design, struct area area)
{
    struct layout *layout = graph_pane_layout(&design->pane);
    struct point to = design->mouse;
    if (design->gesture != GESTURE_CONNECT) {
        if (design->pane.node == design->pending_from)
            return;
        struct rect from = layout_node_box(layout, design->pending_from);
        struct rect box = layout_node_box(layout, design->pane.node);
        bool is_beside = box.x > from.x + from.width || from.x > box.x + box.width;
        to.x = !is_beside ? box.x + box.width / 2 : box.x > from.x ? box.x - 1 : box.x + box.width;
        to.y = is_beside ? box.y + box.height / 2 : box.y > from.y ? box.y - 1 : box.y + box.height;
    }
    paint_pending_edge(area, layout, design->pane.scroll, design->pending_from, to);
}

/* Without the inspector, the last row still says what is wrong with the selection. */
static void design_draw_first_problem(struct design *design, struct area row)
{
    const struct edge *edge = graph_pane_edge(&design->pane);
    VECTOR_EACH (problem, &design->problems) {
        if (problem->owner != (edge ? OWNER_EDGE : OWNER_NODE) ||
            problem->index != (edge ? edge->index : design->pane.node))
            continue;
        problem_draw(row, 0, problem->error, false);
        return;
    }
}

static void design_draw_canvas(struct design *design, struct area area, bool has_side)
{
    int taken = design->pattern ? SEEK_ROWS : !has_side && design->problems.count;
    struct area canvas = area_part(area, 0, 0, area.width, area.height - taken);
    design->pane.is_stale |= canvas.width != design->pane.rect.width;
    graph_pane_draw(&design->pane, canvas);
    if (!design_has_nodes(design))
        design_draw_empty(design, area);
    else if (design->pending_from != NO_INDEX)
        design_draw_pending_edge(design, canvas);
    else if (!has_side)
        design_draw_first_problem(design, area_part(area, 1, area.height - 1, area.width - 2, 1));
}

static void design_draw(void *self, struct area area)
{
    struct design *design = self;
    bool holds_form = design->form_count && area.width >= FORM_SCREEN;
    bool shows_inspector =
        design_has_nodes(design) && (area.width >= WIDE_SCREEN) != design->flips_inspector;
    struct area canvas = area, side = { 0 };
    design->divider.rule = (struct rect){ 0 };
    if (holds_form)
        divider_split(&(struct divider){ .size = MAX_OF(design->divider.size,
                                                        CLAMP(area.width / 2, 68, 96)) },
                      area, 0, &canvas, &side);
    else if (shows_inspector)
        divider_split(&design->divider, area, CLAMP(area.width * 3 / 10, 32, 52), &canvas, &side);
    design->side = side.clip;
    design->side_holds_form = holds_form;
    design_draw_canvas(design, canvas, side.grid);
    if (shows_inspector && !holds_form)
        inspector_draw(design, side);
    if (design->must_check_file && !app_has_overlay(design->app))
        design_schedule_chores(design);
}

static void design_describe(void *self, struct header *header)
{
    struct design *design = self;
    enum glyph_set glyphs = app_glyphs(design->app);
    const struct document *top = design->levels.items[0].document;
    const char *path = document_path(top) ? document_path(top) : document_converted_from(top);
    if (document_has_unsaved_work(design->document))
        buffer_format(&header->title.text, "%s ", glyph_text(glyphs, GLYPH_DOT));
    buffer_add_text(&header->title.text, path ? path_name(path) : "untitled");
    VECTOR_EACH (level, &design->levels)
        if (level->node_id)
            buffer_format(&header->title.text, " > %s", level->node_id);

    size_t errors = design->problems.error_count, warnings = design->problems.count - errors;
    struct header_text *status = &header->status;
    status->role = errors ? ROLE_ERROR : warnings ? ROLE_WARNING : ROLE_SUCCESS;
    if (!design_has_nodes(design))
        return;
    if (errors)
        buffer_format(&status->text, "%s %zu problem%s", glyph_text(glyphs, GLYPH_CROSS), errors,
                      errors == 1 ? "" : "s");
    else if (design->problems.is_unready)
        buffer_add_text(&status->text, "! not ready");
    else if (warnings)
        buffer_format(&status->text, "! %zu warning%s", warnings, warnings == 1 ? "" : "s");
    else
        buffer_format(&status->text, "%s ready", glyph_text(glyphs, GLYPH_CHECK));
}

static bool design_handle(void *self, const struct input_event *event)
{
    return event->type == EVENT_MOUSE && design_handle_mouse(self, event);
}

static void *design_group_context(void *self, const struct action_group *group)
{
    struct design *design = self;
    return group == &graph_pane_actions ? &design->pane : self;
}

static bool design_open(void *self, const struct view_target *target, struct error *error)
{
    return !target->path || design_open_file(self, target->path, target->node_id, error);
}

static void design_set_shown(void *self, bool is_shown)
{
    struct design *design = self;
    design->is_shown = is_shown;
    last_run_rest(&design->last_run);
    if (is_shown && !design->has_opened)
        design_open_untitled(design);
    else if (is_shown)
        design_look_again(design);
    design_schedule_chores(design);
}

static void *design_create(struct app *app)
{
    struct design *design = NEW(struct design);
    design->app = app;
    design->typed_inputs = json_new_object();
    design->pane.painter = (struct painter){ design_node_look, design_edge_look, design };
    design->pane.selection_changed = design_selection_changed;
    graph_pane_init(&design->pane, app);
    design_files_start(design);
    return design;
}

static void design_destroy(void *self)
{
    struct design *design = self;
    design_files_end(design);
    graph_pane_free(&design->pane);
    problem_map_free(&design->problems);
    last_run_free(&design->last_run);
    map_free(&design->marks, NULL);
    json_free(design->typed_inputs);
    free(design->clipboard);
    free(design);
}

const struct view_type design_view = {
    .layer = {
        .groups = (const struct action_group *const[]){ &design_edit_actions, &design_file_actions,
                                                        &design_view_actions, &graph_pane_actions,
                                                        NULL },
        .group_context = design_group_context,
        .draw = design_draw,
        .handle = design_handle,
        .destroy = design_destroy,
    },
    .create = design_create,
    .open = design_open,
    .set_shown = design_set_shown,
    .describe = design_describe,
    .allow_quit = design_allow_quit,
};
