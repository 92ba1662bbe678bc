/* Choosing a node on the canvas by typing its name or with the arrows: to go there, or to connect
 * to it. */
#include "../../widgets/filter.h"
#include "design.h"

struct seek {
    struct design *design;
    size_t origin; /* The node that was selected. */
    bool connects;
    bool aims_at_end;
    struct editor pattern;
    struct filter matches; /* The nodes by index, then the end. */
};

static void seek_follow_match(struct seek *seek)
{
    const struct filter_item *match = filter_selected(&seek->matches);
    struct graph_pane *pane = &seek->design->pane;
    seek->aims_at_end = match && match->index == pane->workflow->node_count;
    graph_pane_select_node(pane, match && !seek->aims_at_end ? match->index : seek->origin);
}

static void seek_close(struct seek *seek)
{
    seek->design->pattern = NULL;
    seek->design->pending_from = NO_INDEX;
    app_close(seek->design->app, seek);
}

static bool seek_has_target(void *context)
{
    struct seek *seek = context;
    return seek->matches.list.count;
}

static void seek_accept(void *context)
{
    struct seek *seek = context;
    struct design *design = seek->design;
    const char *from = design->pane.workflow->nodes[seek->origin].id;
    const char *to = seek->aims_at_end ? END_NODE_ID : design_keep(design, design->pane.node_id);
    seek_close(seek);
    if (seek->connects && design_connect(design, from, to))
        design_ask_join(design);
}

static void seek_cancel(void *context)
{
    struct seek *seek = context;
    graph_pane_select_node(&seek->design->pane, seek->origin);
    seek_close(seek);
}

static void seek_step(void *context, int step)
{
    struct seek *seek = context;
    struct list *list = &seek->matches.list;
    list->selected = (list->selected + list->count + (size_t)step) % list->count;
    seek_follow_match(seek);
}

static void seek_aim_at(struct seek *seek, size_t node)
{
    editor_set(&seek->pattern, "");
    seek->design->pattern = "";
    filter_apply(&seek->matches, "");
    seek->matches.list.selected = node;
    seek_follow_match(seek);
}

static bool seek_handle_arrow(struct seek *seek, uint32_t key)
{
    struct graph_pane *pane = &seek->design->pane;
    enum side side = key == KEY_UP      ? SIDE_UP
                     : key == KEY_DOWN  ? SIDE_DOWN
                     : key == KEY_LEFT  ? SIDE_LEFT
                     : key == KEY_RIGHT ? SIDE_RIGHT
                                        : 0;
    bool has_pattern = seek->pattern.text.size;
    if (side && !has_pattern)
        seek_aim_at(seek, layout_nearest_node(graph_pane_layout(pane), pane->node, side));
    else if (side & (SIDE_UP | SIDE_DOWN) && seek_has_target(seek))
        seek_step(seek, side == SIDE_UP ? -1 : 1);
    else
        return false;
    return true;
}

static bool seek_handle(void *self, const struct input_event *event)
{
    struct seek *seek = self;
    struct graph_pane *pane = &seek->design->pane;
    if (event->type == EVENT_MOUSE) {
        struct hit hit = layout_hit(graph_pane_layout(pane), graph_pane_point(pane, event));
        if (event->action != MOUSE_PRESS || hit.type == HIT_NOTHING)
            return graph_pane_handle_mouse(pane, event);
        if (hit.type != HIT_EDGE) {
            seek_aim_at(seek, hit.index);
            seek_accept(seek);
        }
        return true;
    }
    if (seek_handle_arrow(seek, event->key))
        return true;
    enum editor_outcome outcome = editor_handle(&seek->pattern, event);
    if (outcome == EDITOR_CHANGED) {
        seek->design->pattern = editor_text(&seek->pattern);
        filter_apply(&seek->matches, seek->design->pattern);
        seek_follow_match(seek);
    }
    return outcome;
}

static void seek_draw(void *self, struct area area)
{
    struct seek *seek = self;
    struct design *design = seek->design;
    struct area box =
        area_part(area, 0, area.height - SEEK_ROWS, design->pane.rect.width, SEEK_ROWS);
    struct area line = area_part(box, 1, 1, box.width - 2, 1);
    area_fill(box, ROLE_TEXT);
    area_rule_across(box, 0, 0, box.width, STYLE(ROLE_BORDER));
    int x = area_text(line, 0, 0, seek->connects ? "Connect " : "Find ", STYLE(ROLE_HEADING));
    if (seek->connects) {
        x = area_text_fitted(line, x, 0, line.width / 4,
                             design->pane.workflow->nodes[seek->origin].id,
                             STYLE(ROLE_NODE_MARKED));
        x = area_text(line, x, 0, " to ", STYLE(ROLE_HEADING));
    }
    const struct filter_item *match = filter_selected(&seek->matches);
    const char *outcome =
        !match ? "no such node"
               : arena_format(app_scratch(design->app), "%s  %zu/%zu", match->label,
                              seek->matches.list.selected + 1, seek->matches.list.count);
    int outcome_x = MAX_OF(line.width - text_width(outcome), (x + line.width) / 2);
    area_text_fitted(line, outcome_x, 0, line.width - outcome_x, outcome,
                     STYLE(match ? ROLE_ACCENT : ROLE_ERROR));
    editor_draw(&seek->pattern, area_part(line, x, 0, outcome_x - x - 1, 1), design->app);
}

static void seek_destroy(void *self)
{
    struct seek *seek = self;
    editor_free(&seek->pattern);
    filter_free(&seek->matches);
    free(seek);
}

static const struct action actions[] = {
    { .name = "seek-accept",
      .default_keys = "Enter",
      .hint = "choose",
      .help = "Choose the node",
      .is_enabled = seek_has_target,
      .run = seek_accept },
    { .name = "seek-next",
      .default_keys = "Tab Ctrl-N",
      .hint = "next",
      .help = "Go to the next match",
      .is_enabled = seek_has_target,
      .run_variant = seek_step,
      .variant = 1 },
    { .name = "seek-previous",
      .default_keys = "Shift-Tab Ctrl-P",
      .help = "Go to the match before",
      .is_enabled = seek_has_target,
      .run_variant = seek_step,
      .variant = -1 },
    { .name = "seek-cancel",
      .default_keys = "Esc",
      .hint = "cancel",
      .help = "Go back",
      .run = seek_cancel },
};

const struct action_group seek_actions = ACTION_GROUP("Finding and connecting", actions);

static const struct layer_type seek_layer = {
    .groups = (const struct action_group *const[]){ &seek_actions, NULL },
    .draw = seek_draw,
    .handle = seek_handle,
    .destroy = seek_destroy,
};

static struct seek *seek_open(struct design *design, bool connects)
{
    const struct workflow *workflow = design_workflow(design);
    struct seek *seek = NEW(struct seek);
    *seek = (struct seek){ .design = design,
                           .origin = design->pane.node,
                           .connects = connects,
                           .pattern.placeholder = "a name, or the arrows" };
    for (size_t i = 0; i < workflow->node_count; i++)
        filter_add(&seek->matches, workflow->nodes[i].id,
                   connects ? NULL : workflow->nodes[i].description);
    app_open(design->app, &seek_layer, seek);
    return seek;
}

void design_seek_node(void *design)
{
    struct seek *seek = seek_open(design, false);
    seek_aim_at(seek, seek->origin);
}

/* The likeliest target is the next node in the file that the source is not yet joined with. */
static size_t first_target(const struct workflow *workflow, const struct node *from)
{
    bool *is_joined = NEW_ARRAY(bool, workflow->node_count);
    for (size_t i = 0; i < from->out.count; i++)
        if (from->out.items[i]->to)
            is_joined[from->out.items[i]->to->index] = true;
    for (size_t i = 0; i < from->in.count; i++)
        is_joined[from->in.items[i]->from->index] = true;
    size_t next = (from->index + 1) % workflow->node_count, target = next;
    while (target != from->index && is_joined[target])
        target = (target + 1) % workflow->node_count;
    free(is_joined);
    return target == from->index ? next : target;
}

void design_seek_target(void *context)
{
    struct design *design = context;
    struct seek *seek = seek_open(design, true);
    filter_add(&seek->matches, END_NODE_ID, NULL);
    design->pending_from = seek->origin;
    seek_aim_at(seek, first_target(design_workflow(design), design_node(design)));
}
