/* The Timeline pane: a bar for each visit, with the critical path marked. */
#include "run.h"
#include "weir/base/duration.h"
#include "weir/os/clock.h"

enum { WIDEST_NAME = 20, TIME_WIDTH = 7 };

/* An open visit ends after everything that has been recorded. */
static int64_t end_order(const struct visit_view *visit)
{
    return visit->ended_ms ? visit->last_sequence : INT64_MAX - visit->id;
}

/* Goes back through a node's visits to the last that ended before this one opened. The path only
 * ever goes back in time, so *cursor need never return. */
static const struct visit_view *last_before(const struct visit_view **cursor,
                                            const struct visit_view *visit)
{
    while (*cursor && (!(*cursor)->ended_ms || (*cursor)->id >= visit->id ||
                       (*cursor)->ended_ms > visit->opened_ms))
        *cursor = (*cursor)->previous;
    return *cursor;
}

/* Of the visits that this one waited for, the one that ended last. */
static const struct visit_view *awaited(const struct scope_view *scope,
                                        const struct visit_view *visit,
                                        const struct visit_view **cursors)
{
    const struct edge_list *in = &visit->node->in;
    const struct visit_view *latest = NULL;
    bool is_finally = false;
    for (size_t i = 0; i < scope->workflow->finally.count; i++)
        is_finally |= scope->workflow->finally.items[i] == visit->node;
    for (size_t i = 0; i < (is_finally ? scope->workflow->node_count : in->count); i++) {
        const struct visit_view *other =
            last_before(&cursors[is_finally ? i : in->items[i]->from->index], visit);
        if (other && (!latest || end_order(other) > end_order(latest)))
            latest = other;
    }
    return latest;
}

/* Rows are in the order of their visits' ids, and the path is walked from its end. */
static void mark_critical_path(struct timeline *timeline, const struct scope_view *scope)
{
    const struct visit_view **cursors =
        NEW_ARRAY(const struct visit_view *, scope->workflow->node_count + 1);
    const struct visit_view *visit = NULL;
    for (size_t i = 0; i < scope->workflow->node_count; i++) {
        cursors[i] = scope->nodes[i].last;
        if (cursors[i] && (!visit || end_order(cursors[i]) > end_order(visit)))
            visit = cursors[i];
    }
    for (size_t row = timeline->rows.count; visit && row > 0;
         visit = awaited(scope, visit, cursors)) {
        while (row > 0 && timeline->rows.items[row - 1].visit->id > visit->id)
            row--;
        if (row > 0 && timeline->rows.items[row - 1].visit == visit)
            timeline->rows.items[row - 1].is_critical = true;
    }
    free(cursors);
}

static struct list *list(struct run_screen *screen)
{
    struct timeline *timeline = &screen->timeline;
    const struct node *node = run_screen_node(screen);
    if (!run_screen_take_staleness(screen))
        return &timeline->list;
    timeline->rows.count = 0;
    timeline->start_ms = INT64_MAX;
    timeline->end_ms = 0;
    VECTOR_EACH (each, &screen->run->visits) {
        const struct visit_view *visit = *each;
        if (visit->scope != screen->scope)
            continue;
        timeline->start_ms = MIN_OF(timeline->start_ms, visit->opened_ms);
        timeline->end_ms = MAX_OF(timeline->end_ms, visit->ended_ms ? visit->ended_ms : INT64_MAX);
        if (!node || visit->node == node)
            VECTOR_PUSH(&timeline->rows, (struct timeline_row){ visit, false });
    }
    mark_critical_path(timeline, screen->scope);
    list_set_count(&timeline->list, timeline->rows.count);
    return &timeline->list;
}

static int64_t span_ms(const struct run_screen *screen)
{
    const struct timeline *timeline = &screen->timeline;
    const struct run_header *header = &screen->run->header;
    int64_t end_ms = timeline->end_ms;
    if (end_ms == INT64_MAX)
        end_ms = header->started_ms + run_elapsed_ms(header, clock_wall_ms());
    return MAX_OF(end_ms - timeline->start_ms, 1);
}

static const char *row_name(struct arena *arena, const struct visit_view *visit)
{
    bool has_others = visit->previous || visit->scope->nodes[visit->node->index].last != visit;
    return has_others ? arena_format(arena, "%s #%d", visit->node->id, visit->number)
                      : visit->node->id;
}

/* A time of 0 is still to come. */
static int column_of(const struct run_screen *screen, int64_t time_ms, int width)
{
    int64_t span = span_ms(screen);
    return time_ms ? (int)(CLAMP(time_ms - screen->timeline.start_ms, 0, span) * width / span)
                   : width;
}

static void draw_bar(const struct run_screen *screen, const struct timeline_row *row,
                     struct area area)
{
    const struct visit_view *visit = row->visit;
    int opened = MIN_OF(column_of(screen, visit->opened_ms, area.width), area.width - 1);
    int ended = MAX_OF(column_of(screen, visit->ended_ms, area.width), opened + 1);
    int started = visit->started_ms
                      ? MIN_OF(column_of(screen, visit->started_ms, area.width), ended - 1)
                      : ended;
    for (int x = opened; x < ended; x++) {
        if (x < started)
            area_put_glyph(area, x, 0, GLYPH_SEPARATOR, STYLE(ROLE_NODE_WAITING));
        else
            area_put_glyph(area, x, 0, row->is_critical ? GLYPH_BAR_FULL : GLYPH_BAR_EMPTY,
                           STYLE(status_role(visit->status)));
    }
}

static void draw_row(void *context, size_t index, struct area area)
{
    struct run_screen *screen = context;
    const struct timeline_row *row = &screen->timeline.rows.items[index];
    const struct visit_view *visit = row->visit;
    int name_width = MIN_OF(screen->logs.name_width + 4, WIDEST_NAME),
        bar_x = name_width + TIME_WIDTH + 4;
    area_text(area, 0, 0, status_symbol(area.grid->glyphs, visit->status),
              STYLE(status_role(visit->status)));
    area_text_fitted(area, 2, 0, name_width, row_name(app_scratch(screen->app), visit),
                     STYLE(row->is_critical ? ROLE_HEADING : ROLE_TEXT));
    if (visit->started_ms)
        area_format(area, name_width + 2, 0, STYLE(ROLE_MUTED), "%*s", TIME_WIDTH,
                    duration_describe(visit_duration_ms(screen->run, visit)).text);
    /* A selection's ground would swallow the bar. */
    struct area chart = area_part(area, bar_x, 0, area.width - bar_x, 1);
    area_fill(chart, ROLE_TEXT);
    draw_bar(screen, row, area_part(chart, 1, 0, chart.width - 2, 1));
}

static void draw(struct run_screen *screen, struct area area)
{
    list_draw(list(screen), area, draw_row, screen);
    if (!screen->timeline.rows.count)
        area_text(area, 2, 0, "Nothing has run here", STYLE(ROLE_MUTED));
}

static const char *note(struct run_screen *screen)
{
    enum glyph_set glyphs = app_glyphs(screen->app);
    if (!screen->timeline.rows.count)
        return NULL;
    return arena_format(app_scratch(screen->app), "%s critical path  %s waiting  %s",
                        glyph_text(glyphs, GLYPH_BAR_FULL), glyph_text(glyphs, GLYPH_SEPARATOR),
                        duration_describe(span_ms(screen)).text);
}

static bool row_holds_sought(struct run_screen *screen, size_t row)
{
    const struct visit_view *visit = screen->timeline.rows.items[row].visit;
    return words_find(visit->node->id, screen->sought) ||
           words_find(visit_status_name(visit, visit->status), screen->sought);
}

static void find(struct run_screen *screen, bool goes_back)
{
    run_screen_find_row(screen, list(screen), goes_back, row_holds_sought);
}

static void write_rows(struct run_screen *screen, struct buffer *out)
{
    struct arena *scratch = app_scratch(screen->app);
    list(screen);
    VECTOR_EACH (row, &screen->timeline.rows)
        buffer_format(out, "%s %*s  %-9s  %s%s\n", words_time(scratch, row->visit->opened_ms),
                      TIME_WIDTH,
                      duration_describe(visit_duration_ms(screen->run, row->visit)).text,
                      visit_status_name(row->visit, row->visit->status),
                      row_name(scratch, row->visit), row->is_critical ? "  (critical path)" : "");
}

static bool page(struct paging *paging)
{
    write_rows(paging->screen, &paging->text);
    return false;
}

static void activate(struct run_screen *screen)
{
    if (!list(screen)->count)
        return;
    const struct visit_view *visit =
        screen->timeline.rows.items[screen->timeline.list.selected].visit;
    run_screen_select(screen, visit->scope, visit->node);
    run_screen_choose_visit(screen, visit);
    run_screen_show_pane(screen, PANE_OUTPUT);
}

const struct pane_type timeline_pane = {
    .draw = draw,
    .note = note,
    .find = find,
    .write = write_rows,
    .page = page,
    .list = list,
    .activate = activate,
};
