/* The Run view's life: opening a run, keeping up with it, and what is selected. */
#include "../../widgets/long_task.h"
#include "../views.h"
#include "run.h"
#include "weir/base/duration.h"
#include "weir/client/control.h"
#include "weir/client/runs.h"
#include "weir/os/clock.h"
#include "weir/store/watch.h"

enum {
    REST_MS = 30, /* Between redraws, however much a run writes. */
    WHEEL_ROWS = 3,
    SECOND_MS = 1000,
    MINUTE_MS = 60000,
};

const struct node *run_screen_node(const struct run_screen *screen)
{
    return graph_pane_node(&screen->graph);
}

const char *run_screen_run_id(const struct app *app)
{
    const struct run_screen *screen = app_view(app, VIEW_RUN);
    return screen->run ? screen->run->header.id.text : NULL;
}

const struct visit_view *run_screen_visit(const struct run_screen *screen)
{
    const struct node *node = run_screen_node(screen);
    if (screen->chosen_visit || !node)
        return screen->chosen_visit;
    return screen->scope->nodes[node->index].last;
}

const struct pane_type *run_screen_pane(const struct run_screen *screen)
{
    static const struct pane_type *const types[] = { &log_pane, &results_pane, &results_pane,
                                                     &timeline_pane };
    const struct visit_view *visit = run_screen_visit(screen);
    return screen->pane == PANE_OUTPUT && visit && visit->is_fan_out ? &items_pane
                                                                     : types[screen->pane];
}

bool run_screen_take_staleness(struct run_screen *screen)
{
    bool is_stale = screen->pane_sequence != screen->run->sequence;
    screen->pane_sequence = screen->run->sequence;
    return is_stale;
}

void run_screen_say_not_found(struct run_screen *screen)
{
    app_say(screen->app, ROLE_WARNING, "\"%s\" is not in this pane", screen->sought);
}

struct row_search {
    struct run_screen *screen;
    struct list *list;
    bool goes_back;
    bool (*holds)(struct run_screen *screen, size_t row);
    size_t row, tried_count;
    bool has_found;
};

/* The list may grow or shrink between steps. */
static bool row_search_step(void *context)
{
    struct row_search *search = context;
    size_t count = search->list->count;
    if (search->tried_count++ >= count)
        return false;
    search->row = (search->row + (search->goes_back ? count - 1 : 1)) % count;
    search->has_found = search->holds(search->screen, search->row);
    return !search->has_found;
}

static void row_search_end(void *context, bool is_done)
{
    struct row_search *search = context;
    if (search->has_found) {
        search->list->selected = search->row;
        search->screen->pane_has_focus = true;
    } else if (is_done) {
        run_screen_say_not_found(search->screen);
    }
    free(search);
}

void run_screen_find_row(struct run_screen *screen, struct list *list, bool goes_back,
                         bool (*holds)(struct run_screen *screen, size_t row))
{
    struct row_search *search = NEW(struct row_search);
    *search = (struct row_search){ screen, list, goes_back, holds, .row = list->selected };
    long_task_start(screen->app,
                    (struct long_task){ "Searching", row_search_step, row_search_end, search });
}

void run_screen_show_pane(struct run_screen *screen, enum pane_id pane)
{
    screen->pane = pane;
    screen->pane_sequence = -1;
    screen->sheet.list = (struct list){ 0 };
}

void run_screen_choose_visit(struct run_screen *screen, const struct visit_view *visit)
{
    screen->chosen_visit = visit;
    run_screen_show_pane(screen, screen->pane);
    screen->items.list = screen->timeline.list = (struct list){ 0 };
    screen->items.failed_count = -1;
    log_view_change_subject(screen);
}

static void on_selection_changed(void *context)
{
    run_screen_choose_visit(context, NULL);
}

void run_screen_select(struct run_screen *screen, const struct scope_view *scope,
                       const struct node *node)
{
    if (scope != screen->scope) {
        graph_pane_show(&screen->graph, scope->workflow, false);
        screen->graph_room = (struct point){ 0 };
    }
    screen->scope = scope;
    graph_pane_select_node(&screen->graph, node ? node->index : NO_INDEX);
}

static void on_clock(void *context)
{
    struct run_screen *screen = context;
    screen->clock_timer = NULL;
    run_screen_refresh(screen);
}

/* Only times on the screen need a clock: seconds while it runs, and minutes while it waits. */
static void wind_clock(struct run_screen *screen)
{
    enum run_status status = screen->run->header.status;
    int period = status == RUN_RUNNING ? SECOND_MS : MINUTE_MS;
    int64_t elapsed = MAX_OF(run_elapsed_ms(&screen->run->header, clock_wall_ms()), 0);
    loop_timer_cancel(screen->clock_timer);
    screen->clock_timer = NULL;
    if (screen->is_shown && (status == RUN_RUNNING || status == RUN_WAITING))
        screen->clock_timer =
            loop_after(app_loop(screen->app), period - elapsed % period, on_clock, screen);
}

void run_screen_refresh(struct run_screen *screen)
{
    struct error error = { 0 };
    /* The log first, so that the visit of every line in it is known. */
    log_window_refresh(&screen->logs.window);
    if (!run_view_refresh(screen->run, &error))
        app_report(screen->app, &error);
    screen->has_news = false;
    wind_clock(screen);
    app_redraw(screen->app);
}

static void on_rested(void *context);

static void on_run_changed(void *context)
{
    struct run_screen *screen = context;
    screen->has_news = true;
    if (screen->rest_timer)
        return;
    run_screen_refresh(screen);
    screen->rest_timer = loop_after(app_loop(screen->app), REST_MS, on_rested, screen);
}

static void on_rested(void *context)
{
    struct run_screen *screen = context;
    screen->rest_timer = NULL;
    if (screen->has_news)
        on_run_changed(screen);
}

static void set_shown(void *self, bool is_shown)
{
    struct run_screen *screen = self;
    struct error error = { 0 };
    store_watch_free(screen->watch);
    loop_timer_cancel(screen->rest_timer);
    loop_timer_cancel(screen->clock_timer);
    screen->watch = NULL;
    screen->rest_timer = screen->clock_timer = NULL;
    screen->offered_prompt = NULL;
    screen->is_shown = is_shown;
    if (!is_shown || !screen->run)
        return;
    screen->watch = store_watch_run(app_loop(screen->app), screen->run->header.id.text,
                                    on_run_changed, screen, &error);
    if (!screen->watch)
        app_report(screen->app, &error);
    run_screen_refresh(screen);
}

static void close_run(struct run_screen *screen)
{
    log_view_close(screen);
    sheet_free(&screen->sheet);
    sheet_free(&screen->side);
    run_view_close(screen->run);
    screen->side_prompt = NULL;
    screen->scope = NULL;
}

static bool open_run(struct run_screen *screen, const char *wanted, struct error *error)
{
    struct run_id id;
    if (!runs_find(wanted, &id, error))
        return false;
    if (screen->run && text_equal(id.text, screen->run->header.id.text))
        return run_view_refresh(screen->run, error);
    struct run_view *run = run_view_open(id.text, error);
    if (!run)
        return false;
    close_run(screen);
    screen->run = run;
    screen->pane = PANE_LOGS;
    screen->pane_has_focus = screen->pane_is_maximised = screen->items.only_failed = false;
    log_view_open(screen);
    run_screen_select(screen, run->top, NULL);
    set_shown(screen, screen->is_shown);
    return true;
}

static bool open_target(void *self, const struct view_target *target, struct error *error)
{
    struct run_screen *screen = self;
    struct node_place place;
    if (!open_run(screen, target->run_id, error))
        return false;
    if (target->node_id && run_view_find_node(screen->run, target->node_id, &place, NULL))
        run_screen_select(screen, place.scope, place.node);
    if (!target->prompt_id)
        return true;
    const struct prompt_view *prompt = prompt_choose(screen->run, target->prompt_id, NULL, error);
    if (prompt)
        prompt_focus(screen, prompt);
    return prompt;
}

static void describe_scope(const struct scope_view *scope, struct buffer *out)
{
    if (scope->parent) {
        describe_scope(scope->parent->scope, out);
        buffer_format(out, " / %s", scope->parent->node->id);
    }
}

static void describe(void *self, struct header *header)
{
    struct run_screen *screen = self;
    if (!screen->run)
        return;
    struct arena *scratch = app_scratch(screen->app);
    const struct run_header *run = &screen->run->header;
    int64_t elapsed = run_elapsed_ms(run, clock_wall_ms());
    buffer_format(&header->title.text, "%s  %s", run->name ? run->name : "", run->id.text);
    describe_scope(screen->scope, &header->title.text);
    header->status.role = run_status_role(run->status);
    buffer_format(&header->status.text, "%s %s",
                  run_status_symbol(app_glyphs(screen->app), run->status),
                  run_status_name(run->status));
    if (run_status_is_final(run->status))
        buffer_format(&header->status.text, "  %s", duration_describe(elapsed).text);
    else if (run->status == RUN_RUNNING || run->status == RUN_WAITING)
        buffer_format(&header->status.text, "  %s",
                      words_elapsed(scratch, elapsed, run->status == RUN_WAITING));
    if (screen->run->cost_usd > 0)
        buffer_format(&header->status.text, "  %s", words_cost(scratch, screen->run->cost_usd));
}

static bool handle_in_pane(struct run_screen *screen, const struct input_event *event)
{
    const struct pane_type *pane = run_screen_pane(screen);
    screen->pane_has_focus |= event->action == MOUSE_PRESS;
    if (pane->list && list_handle_mouse(pane->list(screen), event) == LIST_ACTIVATED)
        pane->activate(screen);
    else if (!pane->list && event->action == MOUSE_WHEEL_UP)
        log_view_scroll(screen, -WHEEL_ROWS);
    else if (!pane->list && event->action == MOUSE_WHEEL_DOWN)
        log_view_scroll(screen, WHEEL_ROWS);
    return true;
}

static bool handle_press(struct run_screen *screen, struct point point)
{
    for (enum pane_id pane = 0; pane < PANE_COUNT; pane++) {
        if (rect_contains(screen->tabs[pane], point)) {
            run_screen_show_pane(screen, pane);
            return true;
        }
    }
    if (rect_contains(screen->prompt_rect, point) && run_screen_prompt(screen)) {
        prompt_focus(screen, run_screen_prompt(screen));
        return true;
    }
    screen->pane_has_focus &= !rect_contains(screen->graph.rect, point);
    return false;
}

static bool handle(void *self, const struct input_event *event)
{
    struct run_screen *screen = self;
    struct point point = { event->x, event->y };
    if (!screen->run || event->type != EVENT_MOUSE)
        return false;
    if (event->action == MOUSE_PRESS && handle_press(screen, point))
        return true;
    if (!screen->pane_is_maximised && (divider_handle_mouse(&screen->above_pane, event) ||
                                       divider_handle_mouse(&screen->beside_graph, event) ||
                                       graph_pane_handle_mouse(&screen->graph, event) ||
                                       list_handle_mouse(&screen->side.list, event)))
        return true;
    return rect_contains(screen->pane_rect, point) && handle_in_pane(screen, event);
}

static void *group_context(void *self, const struct action_group *group)
{
    struct run_screen *screen = self;
    if (!screen->run)
        return NULL;
    const struct pane_type *pane = run_screen_pane(screen);
    if (group == &graph_pane_actions)
        return screen->pane_has_focus ? NULL : &screen->graph;
    if (group == &list_actions)
        return pane->list ? pane->list(screen) : NULL;
    if (group == &log_actions || group == &log_scroll_actions)
        return pane == &log_pane ? screen : NULL;
    return group != &item_actions || pane == &items_pane ? screen : NULL;
}

static void *create(struct app *app)
{
    struct run_screen *screen = NEW(struct run_screen);
    screen->app = app;
    screen->above_pane.is_across = true;
    screen->graph.painter = (struct painter){ run_node_look, run_edge_look, screen };
    screen->graph.selection_changed = on_selection_changed;
    screen->graph.allows_no_selection = screen->graph.shows_details = true;
    graph_pane_init(&screen->graph, app);
    return screen;
}

static void destroy(void *self)
{
    struct run_screen *screen = self;
    set_shown(screen, false);
    close_run(screen);
    graph_pane_free(&screen->graph);
    VECTOR_FREE(&screen->items.failed);
    VECTOR_FREE(&screen->timeline.rows);
    resume_doubts_free(&screen->doubts);
    free(screen->sought);
    free(screen);
}

static const struct action_group *const groups[] = {
    &run_actions,        &item_actions,       &run_steering_actions, &log_actions,
    &graph_pane_actions, &log_scroll_actions, &list_actions,         NULL,
};

const struct view_type run_view_type = {
    .layer = { .groups = groups,
               .group_context = group_context,
               .draw = run_screen_draw,
               .handle = handle,
               .destroy = destroy },
    .create = create,
    .open = open_target,
    .set_shown = set_shown,
    .describe = describe,
};
