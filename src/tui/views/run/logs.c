/* The Logs pane. */
#include <string.h>

#include "../../colour.h"
#include "run.h"

enum {
    WIDEST_NAME = 16,
    NARROWEST_WITH_TIME = 60,
    TIME_WIDTH = 9,
    PAN_COLUMNS = 16,
    PAGED_BYTES = 16 * 1024 * 1024,
};

static bool accepts_task(void *context, struct task_id task)
{
    const struct run_screen *screen = context;
    const struct node *node = run_screen_node(screen);
    const struct visit_view *wanted = node ? screen->chosen_visit : screen->scope->parent;
    if (!wanted)
        return run_view_task_is_of(screen->run, task, node);
    const struct visit_view *visit = run_view_visit(screen->run, task.visit);
    while (visit && visit != wanted)
        visit = visit->scope->parent;
    return visit;
}

void log_view_open(struct run_screen *screen)
{
    screen->logs.window.log = run_log_open(screen->run->header.id.text);
    log_window_refresh(&screen->logs.window);
}

void log_view_close(struct run_screen *screen)
{
    log_window_free(&screen->logs.window);
    if (screen->logs.window.log)
        run_log_close(screen->logs.window.log);
    screen->logs = (struct log_view){ .is_unwrapped = screen->logs.is_unwrapped };
}

void log_view_change_subject(struct run_screen *screen)
{
    struct log_view *logs = &screen->logs;
    const struct workflow *workflow = screen->scope->workflow;
    bool is_filtered = run_screen_node(screen) || screen->scope->parent;
    run_log_filter(logs->window.log, is_filtered ? accepts_task : NULL, screen);
    log_window_go_to_end(&logs->window);
    logs->name_width = 0;
    for (size_t i = 0; i < workflow->node_count && logs->name_width < WIDEST_NAME; i++) {
        int width = text_width(workflow->nodes[i].id);
        logs->name_width = MAX_OF(logs->name_width, MIN_OF(width, WIDEST_NAME));
    }
}

void log_view_scroll(struct run_screen *screen, long rows)
{
    struct log_window *window = &screen->logs.window;
    window->follows &= rows > 0;
    window->has_match = false;
    window->rows_to_scroll += rows;
}

/* "test", with [3] for an item and #2 for a further attempt. */
static const char *task_name(struct run_screen *screen, struct task_id task)
{
    struct arena *scratch = app_scratch(screen->app);
    const struct visit_view *visit = run_view_visit(screen->run, task.visit);
    if (!visit)
        return "weir";
    const char *name = visit->node->id;
    if (visit->scope != screen->scope)
        name = arena_adopt(scratch, run_view_node_path(visit->scope, visit->node), free);
    if (task.item != NO_ITEM)
        name = arena_format(scratch, "%s[%d]", name, task.item);
    return task.attempt > 1 ? arena_format(scratch, "%s#%d", name, task.attempt) : name;
}

static uint16_t colour_of(struct ansi_color colour)
{
    if (colour.type == ANSI_DEFAULT)
        return COLOUR_OF_ROLE;
    return COLOUR_INDEXED(colour.type == ANSI_RGB ? colour_from_rgb(colour.value)
                                                  : (int)colour.value);
}

static struct style style_of(struct ansi_style style, enum log_stream stream)
{
    static const unsigned attributes[][2] = {
        { ANSI_BOLD, ATTRIBUTE_BOLD },       { ANSI_DIM, ATTRIBUTE_DIM },
        { ANSI_ITALIC, ATTRIBUTE_ITALIC },   { ANSI_UNDERLINE, ATTRIBUTE_UNDERLINE },
        { ANSI_REVERSE, ATTRIBUTE_REVERSE },
    };
    struct style shown = { .role = stream == LOG_NOTE ? ROLE_MUTED : ROLE_TEXT,
                           .foreground = colour_of(style.foreground),
                           .background = colour_of(style.background) };
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        if (style.attributes & attributes[i][0])
            shown.attributes |= attributes[i][1];
    return shown;
}

static void draw_matches(const struct run_screen *screen, struct area row, int x,
                         const struct log_line *line, size_t start, size_t end)
{
    const struct log_window *window = &screen->logs.window;
    const char *text = buffer_text(&line->content.text);
    size_t size = strlen(screen->sought), drawn = start;
    bool is_current = window->has_match && log_place_compare(line->place, window->match) == 0;
    struct style style = STYLE_WITH(ROLE_MATCH, is_current ? ATTRIBUTE_REVERSE : 0);
    for (const char *at = text + (start >= size ? start - size + 1 : 0);
         (at = words_find(at, screen->sought)) && at < text + end; at += size) {
        size_t from = MAX_OF((size_t)(at - text), start),
               to = MIN_OF((size_t)(at - text) + size, end);
        x = area_bytes(row, x + bytes_width(text + drawn, from - drawn), 0, text + from, to - from,
                       style);
        drawn = to;
    }
}

static void draw_text(const struct run_screen *screen, struct area row, const struct log_line *line,
                      size_t start, size_t end)
{
    int left = screen->logs.is_unwrapped ? -screen->logs.left_column : 0, x = left;
    VECTOR_EACH (span, &line->content.spans) {
        size_t from = MAX_OF(span->start, start), to = MIN_OF(span->start + span->size, end);
        if (from < to && x <= row.width)
            x = area_bytes(row, x, 0, line->content.text.bytes + from, to - from,
                           style_of(span->style, line->stream));
    }
    if (screen->sought)
        draw_matches(screen, row, left, line, start, end);
    if (x > row.width)
        area_put_glyph(row, row.width - 1, 0, GLYPH_ELLIPSIS, STYLE(ROLE_MUTED));
}

/* Where the text starts. */
static int gutter_width(const struct run_screen *screen, struct area area)
{
    return (area.width >= NARROWEST_WITH_TIME ? TIME_WIDTH : 0) + screen->logs.name_width + 4;
}

static void draw_gutter(struct run_screen *screen, struct area row, const struct log_line *line,
                        bool is_first_row)
{
    int rule_x = gutter_width(screen, row) - 2, name_x = rule_x - 1 - screen->logs.name_width;
    bool is_stderr = line->stream == LOG_STDERR;
    if (is_first_row && name_x > TIME_WIDTH)
        area_text(row, 1, 0, words_time(app_scratch(screen->app), line->time_ms),
                  STYLE(ROLE_MUTED));
    if (is_first_row)
        area_text_fitted(row, name_x, 0, screen->logs.name_width, task_name(screen, line->task),
                         STYLE(ROLE_ACCENT));
    area_line_piece(row, rule_x, 0, SIDE_UP | SIDE_DOWN, is_stderr ? LINE_HEAVY : LINE_LIGHT,
                    STYLE(is_stderr ? ROLE_WARNING : ROLE_BORDER));
}

static void draw_lines(struct run_screen *screen, struct area area)
{
    const struct log_window *window = &screen->logs.window;
    int gutter = gutter_width(screen, area), y = -window->top_row;
    for (size_t i = window->top; i < window->lines.count && y < area.height; i++) {
        const struct log_line *line = &window->lines.items[i];
        size_t start = 0;
        do {
            size_t end = start + log_window_row_size(window, line, start);
            struct area row = area_part(area, 0, y, area.width, 1);
            if (y >= 0) {
                draw_gutter(screen, row, line, !start || !y);
                draw_text(screen, area_part(row, gutter, 0, area.width - gutter, 1), line, start,
                          end);
            }
            start = end;
        } while (++y < area.height && start < line->content.text.size);
    }
}

/* The name column only grows, so that the text does not jump about. */
static bool widen_names(struct run_screen *screen)
{
    struct log_view *logs = &screen->logs;
    int before = logs->name_width;
    for (size_t i = logs->window.top; i < logs->window.lines.count; i++) {
        int width = text_width(task_name(screen, logs->window.lines.items[i].task));
        logs->name_width = MAX_OF(logs->name_width, MIN_OF(width, WIDEST_NAME));
    }
    return logs->name_width != before;
}

static void draw(struct run_screen *screen, struct area area)
{
    struct log_view *logs = &screen->logs;
    logs->height = area.height;
    if (area.height < 1)
        return;
    do {
        logs->window.wrap_width =
            logs->is_unwrapped ? 0 : MAX_OF(area.width - gutter_width(screen, area), 1);
        enum window_state state = log_window_settle(&logs->window, area.height);
        logs->is_busy = state == WINDOW_BUSY;
        if (state == WINDOW_NOT_FOUND)
            run_screen_say_not_found(screen);
    } while (widen_names(screen));
    if (logs->is_busy)
        app_redraw(screen->app);
    draw_lines(screen, area);
    if (!logs->window.lines.count && !logs->is_busy)
        area_text(area, 2, 0,
                  run_status_is_final(screen->run->header.status) ? "Nothing was written"
                                                                  : "Nothing has been written yet",
                  STYLE(ROLE_MUTED));
}

static int percent_at(const struct log_window *window, struct log_place place)
{
    return (int)(100.0 * (double)place.distance / (double)MAX_OF(window->end.distance, 1));
}

static const char *note(struct run_screen *screen)
{
    const struct log_window *window = &screen->logs.window;
    struct arena *scratch = app_scratch(screen->app);
    if (window->search.text)
        return arena_format(scratch, "searching, at %d%%",
                            percent_at(window, window->search.place));
    if (screen->logs.is_busy)
        return "reading";
    if (window->follows)
        return run_status_is_final(screen->run->header.status) ? NULL : "following";
    return arena_format(scratch, "scrolled; %s follows",
                        app_key_for(screen->app, "log-follow").text);
}

/* The newest lines matter most, so the next match is an earlier one. */
static void find(struct run_screen *screen, bool goes_back)
{
    log_window_search(&screen->logs.window, screen->sought, !goes_back);
}

/* Goes back from the end as far as the pager is given. */
static void page_seek_start(struct paging *paging, struct log_line *line)
{
    const struct log_window *window = &paging->screen->logs.window;
    if (!paging->count++)
        paging->place = window->end;
    enum log_read outcome = log_read_previous(window->log, &paging->place, line);
    paging->count += outcome == LOG_LINE ? line->content.text.size + TIME_WIDTH + WIDEST_NAME : 0;
    paging->has_start = outcome == LOG_END || paging->count >= PAGED_BYTES;
    if (paging->count >= PAGED_BYTES)
        buffer_format(&paging->text, "(The end of the log. For all of it: weir logs %s)\n",
                      paging->screen->run->header.id.text);
}

/* A step that floods may write faster than this reads. */
static bool page(struct paging *paging)
{
    struct run_screen *screen = paging->screen;
    struct log_line line = { 0 };
    enum log_read outcome = LOG_BUSY;
    if (paging->has_start)
        outcome = log_read_next(screen->logs.window.log, &paging->place, &line);
    else
        page_seek_start(paging, &line);
    if (outcome == LOG_LINE)
        buffer_format(&paging->text, "%s %s | %s\n",
                      words_time(app_scratch(screen->app), line.time_ms),
                      task_name(screen, line.task), buffer_text(&line.content.text));
    log_line_free(&line);
    return outcome != LOG_END && paging->text.size / 2 < PAGED_BYTES;
}

static void write_lines(struct run_screen *screen, struct buffer *out)
{
    const struct log_window *window = &screen->logs.window;
    int y = -window->top_row;
    for (size_t i = window->top; i < window->lines.count && y < screen->logs.height; i++) {
        buffer_format(out, "%s\n", buffer_text(&window->lines.items[i].content.text));
        y += log_window_line_rows(window, i);
    }
}

const struct pane_type log_pane = {
    .draw = draw, .note = note, .find = find, .write = write_lines, .page = page
};

static void toggle_follow(void *context)
{
    struct log_window *window = &((struct run_screen *)context)->logs.window;
    if (window->follows)
        window->follows = false;
    else
        log_window_go_to_end(window);
}

static void toggle_wrap(void *context)
{
    struct log_view *logs = &((struct run_screen *)context)->logs;
    logs->is_unwrapped = !logs->is_unwrapped;
    logs->left_column = logs->window.top_row = 0;
}

static void scroll_rows(void *context, int rows)
{
    log_view_scroll(context, rows);
}

static void scroll_pages(void *context, int pages)
{
    struct run_screen *screen = context;
    log_view_scroll(screen, pages * MAX_OF(screen->logs.height - 1, 1));
}

static void scroll_to_end(void *context, int direction)
{
    struct log_window *window = &((struct run_screen *)context)->logs.window;
    if (direction < 0)
        log_window_go_to_start(window);
    else
        log_window_go_to_end(window);
}

static void scroll_columns(void *context, int direction)
{
    struct log_view *logs = &((struct run_screen *)context)->logs;
    logs->left_column = MAX_OF(logs->left_column + direction * PAN_COLUMNS, 0);
}

static const struct action actions[] = {
    { .name = "log-follow",
      .default_keys = "f",
      .help = "Follow the end of the log, or stop",
      .hint = "follow",
      .run = toggle_follow },
    { .name = "log-wrap",
      .default_keys = "W",
      .help = "Wrap long lines, or cut them off",
      .run = toggle_wrap },
};

#define SCROLL_ACTION(its_name, keys, its_help, handler, step)                                     \
    {                                                                                              \
        .name = (its_name), .default_keys = (keys), .help = (its_help), .run_variant = (handler),  \
        .variant = (step)                                                                          \
    }

static const struct action scroll_actions[] = {
    SCROLL_ACTION("log-down", "j Down J", "Scroll a row down", scroll_rows, 1),
    SCROLL_ACTION("log-up", "k Up K", "Scroll a row up", scroll_rows, -1),
    SCROLL_ACTION("log-page-down", "PgDn Ctrl-D", "Scroll a page down", scroll_pages, 1),
    SCROLL_ACTION("log-page-up", "PgUp Ctrl-U", "Scroll a page up", scroll_pages, -1),
    SCROLL_ACTION("log-start", "g Home", "Go to the start of the log", scroll_to_end, -1),
    SCROLL_ACTION("log-end", "G End", "Go to its end", scroll_to_end, 1),
    SCROLL_ACTION("log-left", "h Left", "Scroll unwrapped lines left", scroll_columns, -1),
    SCROLL_ACTION("log-right", "l Right", "Scroll unwrapped lines right", scroll_columns, 1),
};

const struct action_group log_actions = ACTION_GROUP("Logs", actions);
const struct action_group log_scroll_actions = ACTION_GROUP("Scrolling the log", scroll_actions);
