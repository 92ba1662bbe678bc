/* Where the Run view's parts lie. On a narrow screen a banner stands in for the side pane. */
#include "../../widgets/dialog.h"
#include "run.h"

enum {
    NARROWEST_WITH_SIDE = 110,
    WIDEST_SIDE = 56,
    GRAPH_PERCENT = 60,
    LOWEST_BESIDE_PROMPT = 14,
    LOWEST_BESIDE_FACTS = 7,

    MOST_NAMES = 200, /* More never fit a screen. */
    SAME_ROOM = 8,    /* Cells by which the graph's room may change without a new layout. */
};

/* With nothing selected, the graph keeps in view what most needs attention. */
static size_t liveliest_node(const struct run_screen *screen)
{
    static const int interest[NODE_UNKNOWN + 1] = { [NODE_FAILED] = 1,
                                                    [NODE_REJECTED] = 1,
                                                    [NODE_UNKNOWN] = 2,
                                                    [NODE_RUNNING] = 3,
                                                    [NODE_WAITING] = 4 };
    const struct node_view *nodes = screen->scope->nodes;
    size_t count = screen->scope->workflow->node_count;
    size_t best = screen->graph.resting_node < count ? screen->graph.resting_node : 0;
    for (size_t i = 0; i < count; i++)
        if (interest[nodes[i].status] > interest[nodes[best].status])
            best = i;
    return best;
}

/* Seeing every node's state at once is worth more than the details of a few. */
static void choose_zoom(struct graph_pane *graph, struct point room)
{
    for (graph->zoom = ZOOM_BOXES; graph->zoom <= ZOOM_NAMES; graph->zoom++) {
        graph_pane_arrange(graph);
        struct rect bounds = layout_bounds(graph_pane_layout(graph));
        if (bounds.width <= room.x && bounds.height <= room.y)
            return;
    }
    graph->zoom = ZOOM_BOXES;
    graph_pane_arrange(graph);
}

/* Lays the graph out for the most room that it may get, and returns how many rows it needs. */
static int fit_graph(struct run_screen *screen, struct point room)
{
    struct graph_pane *graph = &screen->graph;
    bool has_new_room =
        abs(room.x - screen->graph_room.x) + abs(room.y - screen->graph_room.y) > SAME_ROOM;
    if (graph->is_stale || has_new_room)
        graph->rect = (struct rect){ 0, 0, room.x, room.y };
    if (has_new_room && graph->workflow->node_count <= MOST_NAMES)
        choose_zoom(graph, room);
    else if (has_new_room)
        graph_pane_arrange(graph);
    screen->graph_room = has_new_room ? room : screen->graph_room;
    size_t liveliest = liveliest_node(screen);
    graph->must_reveal |= graph->node == NO_INDEX && liveliest != graph->resting_node;
    graph->resting_node = liveliest;
    int height = layout_bounds(graph_pane_layout(graph)).height;
    return height + 2 <= room.y ? height + 2 : MIN_OF(height, room.y);
}

int key_hint_draw(struct app *app, struct area area, int x, int y, const char *action,
                  const char *text)
{
    x = area_text(area, x, y, app_key_for(app, action).text, STYLE(ROLE_KEY));
    return area_format(area, x, y, STYLE(ROLE_TEXT), " %s", text);
}

static const char *prompt_invitation(struct run_screen *screen, const struct prompt_view *prompt)
{
    const char *verb = prompt->kind == PROMPT_GATE ? "to decide" : "to answer";
    size_t count = screen->run->open_prompts.count;
    return count == 1 ? verb : arena_format(app_scratch(screen->app), "%s (%zu open)", verb, count);
}

static void draw_side(struct run_screen *screen, struct area area)
{
    const struct prompt_view *prompt = run_screen_prompt(screen);
    struct sheet *sheet = &screen->side;
    struct area inside = area_part(area, 1, 0, area.width - 1, area.height - (prompt ? 1 : 0));
    sheet->list.only_scrolls = true;
    if (prompt != screen->side_prompt)
        sheet->list.selected = 0;
    if (!prompt || prompt != screen->side_prompt || sheet->width != inside.width) {
        sheet_begin(sheet, inside.width);
        if (prompt)
            prompt_fill_sheet(screen, prompt, sheet);
        else if (run_screen_node(screen))
            facts_of_node(screen, sheet);
        else
            facts_of_run(screen, sheet);
    }
    screen->side_prompt = prompt;
    screen->prompt_rect = area_rect(area);
    sheet_draw(sheet, inside);
    if (prompt)
        key_hint_draw(screen->app, area, 1, MIN_OF((int)sheet->rows.count + 1, area.height - 1),
                      "run-prompt", prompt_invitation(screen, prompt));
}

/* Returns the rows that it took at the foot of area. */
static int draw_banner(struct run_screen *screen, struct area area)
{
    struct arena *scratch = app_scratch(screen->app);
    const struct prompt_view *prompt = run_screen_prompt(screen);
    const char *text = words_first_line(scratch, prompt ? prompt->text : screen->run->error);
    int height = (prompt != NULL) + (*text != '\0');
    if (!height || screen->focused_prompts)
        return 0;
    area_rule_across(area, 0, area.height - height - 1, area.width, STYLE(ROLE_BORDER));
    area = area_part(area, 1, area.height - height, area.width - 2, height);
    if (prompt) {
        const char *invitation = prompt_invitation(screen, prompt);
        int x = area_text_fitted(area, 0, 0, area.width - text_width(invitation) - 4,
                                 prompt_title(screen, prompt),
                                 STYLE_WITH(ROLE_NODE_WAITING, ATTRIBUTE_BOLD));
        key_hint_draw(screen->app, area, x + 2, 0, "run-prompt", invitation);
        screen->prompt_rect = area_rect(area);
    } else {
        area_put_glyph(area, 0, 0, GLYPH_CROSS, STYLE(ROLE_ERROR));
    }
    area_text_fitted(area, 2, height - 1, area.width - 2, text,
                     STYLE(prompt ? ROLE_TEXT : ROLE_ERROR));
    return height + 1;
}

static const char *subject_text(struct run_screen *screen)
{
    const struct node *node = run_screen_node(screen);
    const struct visit_view *visit = screen->chosen_visit;
    if (!visit)
        return node ? node->id : NULL;
    return arena_format(app_scratch(screen->app), "%s, visit %d of %d", node->id, visit->number,
                        screen->scope->nodes[node->index].last->number);
}

static void draw_tabs(struct run_screen *screen, struct area rule)
{
    static const char *const titles[] = { "Logs", "Output", "State", "Timeline" };
    const struct pane_type *type = run_screen_pane(screen);
    int x = 1;
    for (enum pane_id pane = 0; pane < PANE_COUNT; pane++) {
        bool is_shown = pane == screen->pane;
        struct style style = STYLE(is_shown ? ROLE_TAB_ACTIVE : ROLE_TAB);
        style.attributes = is_shown && screen->pane_has_focus ? ATTRIBUTE_REVERSE : 0;
        int end = area_format(rule, x, 0, style, is_shown ? "[%s]" : " %s ", titles[pane]);
        screen->tabs[pane] = area_part(rule, x, 0, end - x, 1).clip;
        x = end;
    }
    const char *subject = subject_text(screen), *note = type->note ? type->note(screen) : NULL;
    int note_x = rule.width - text_width(note) - 3;
    if (subject) {
        x = area_text(rule, x + 1, 0, " ", STYLE(ROLE_TEXT));
        x = area_text_fitted(rule, x, 0, MAX_OF(note_x - x - 2, 12), subject, STYLE(ROLE_HEADING));
        x = area_text(rule, x, 0, " ", STYLE(ROLE_TEXT));
    }
    if (note)
        area_format(rule, MAX_OF(note_x, x), 0, STYLE(ROLE_MUTED), " %s ", note);
}

/* Returns the area that is left for the pane, below its rule. */
static struct area draw_upper_part(struct run_screen *screen, struct area area, bool has_side)
{
    struct area upper, pane, side;
    int side_width = has_side ? MIN_OF(area.width / 3, WIDEST_SIDE) : -1;
    int rows = fit_graph(
        screen, (struct point){ area.width - side_width - 1, area.height * GRAPH_PERCENT / 100 });
    if (has_side)
        rows = MAX_OF(rows,
                      MIN_OF(run_screen_prompt(screen) ? LOWEST_BESIDE_PROMPT : LOWEST_BESIDE_FACTS,
                             area.height * GRAPH_PERCENT / 100));
    divider_split(&screen->above_pane, area, area.height - rows - 1, &upper, &pane);
    if (has_side) {
        divider_split(&screen->beside_graph, upper, side_width, &upper, &side);
        draw_side(screen, side);
    }
    graph_pane_draw(&screen->graph, upper);
    return pane;
}

static void draw_welcome(struct run_screen *screen, struct area area)
{
    struct area inside = dialog_frame(area, 44, 2, "No run is open");
    key_hint_draw(screen->app, inside, 0, 0, "view-design", "goes to the designer, to start one");
    key_hint_draw(screen->app, inside, 0, 1, "view-runs", "lists the earlier runs");
}

void run_screen_draw(void *self, struct area area)
{
    struct run_screen *screen = self;
    if (!screen->run) {
        draw_welcome(screen, area);
        return;
    }
    bool has_side = area.width >= NARROWEST_WITH_SIDE && !screen->pane_is_maximised;
    screen->prompt_rect = screen->beside_graph.rule = screen->side.list.rect = (struct rect){ 0 };
    struct area pane = area_part(area, 0, 1, area.width, area.height - 1);
    if (screen->pane_is_maximised)
        area_rule_across(area, 0, 0, area.width, STYLE(ROLE_BORDER));
    else
        pane = draw_upper_part(screen, area, has_side);
    struct area rule = area_part(area, 0, pane.y - area.y - 1, area.width, 1);
    if (!has_side)
        pane = area_part(pane, 0, 0, pane.width, pane.height - draw_banner(screen, pane));
    screen->pane_rect = area_rect(pane);
    run_screen_pane(screen)->draw(screen, pane);
    /* A selected row stands out only while the arrow keys move it. */
    if (!screen->pane_has_focus)
        area_set_ground(pane, ROLE_TEXT);
    draw_tabs(screen, rule);
    screen->offered_prompt = screen->prompt_rect.width ? run_screen_prompt(screen) : NULL;
}
