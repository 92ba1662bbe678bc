#include "log_window.h"

#include <string.h>

#include "weir/draw/grid.h"
#include "weir/os/clock.h"
#include "words.h"

enum {
    WORK_MS = 8,
    SPARE_LINES = 100, /* Kept on each side of the view. */
    FLOOD_LINES = 300, /* After this many new lines it is quicker to start again from the end. */
};

static void drop_lines(struct log_window *window, size_t first, size_t count)
{
    if (!count)
        return;
    struct log_line *lines = window->lines.items;
    for (size_t i = first; i < first + count; i++)
        log_line_free(&lines[i]);
    window->lines.count -= count;
    memmove(lines + first, lines + first + count, (window->lines.count - first) * sizeof *lines);
}

static void go_to(struct log_window *window, struct log_place place)
{
    drop_lines(window, 0, window->lines.count);
    window->before = window->after = place;
    window->top = 0;
    window->top_row = 0;
    window->rows_to_scroll = 0;
    window->follows = false;
    window->search.text = NULL;
}

void log_window_go_to_start(struct log_window *window)
{
    go_to(window, (struct log_place){ 0 });
    window->has_match = false;
}

void log_window_go_to_end(struct log_window *window)
{
    go_to(window, window->end);
    window->has_match = false;
    window->follows = true;
}

void log_window_refresh(struct log_window *window)
{
    struct log_place end = run_log_refresh(window->log);
    if (log_place_compare(end, window->end) == 0)
        return;
    window->end = end;
    VECTOR_EACH (line, &window->lines) {
        struct log_place place = line->place;
        if (!line->is_complete)
            log_read_next(window->log, &place, line);
    }
}

static bool has_time(const struct log_window *window)
{
    return clock_steady_ms() < window->deadline_ms;
}

/* Adds a line at the back, or at the front. */
static enum log_read read_line(struct log_window *window, bool goes_back)
{
    struct log_line line = { 0 };
    enum log_read outcome;
    do
        outcome = goes_back ? log_read_previous(window->log, &window->before, &line)
                            : log_read_next(window->log, &window->after, &line);
    while (outcome == LOG_BUSY && has_time(window));
    if (outcome != LOG_LINE) {
        log_line_free(&line);
        return outcome;
    }
    VECTOR_PUSH(&window->lines, line);
    if (goes_back) {
        struct log_line *lines = window->lines.items;
        memmove(lines + 1, lines, (window->lines.count - 1) * sizeof *lines);
        lines[0] = line;
        window->top++;
    }
    return LOG_LINE;
}

size_t log_window_row_size(const struct log_window *window, const struct log_line *line,
                           size_t start)
{
    const struct buffer *text = &line->content.text;
    if (!window->wrap_width)
        return text->size - start;
    return bytes_fitting(buffer_text(text) + start, text->size - start,
                         MAX_OF(window->wrap_width, 2));
}

/* How many rows the line takes up to this byte. */
static int rows_until(const struct log_window *window, const struct log_line *line, size_t end)
{
    int rows = 0;
    for (size_t start = 0; start < end; rows++)
        start += log_window_row_size(window, line, start);
    return MAX_OF(rows, 1);
}

int log_window_line_rows(const struct log_window *window, size_t index)
{
    const struct log_line *line = &window->lines.items[index];
    return rows_until(window, line, line->content.text.size);
}

/* Each counts *rows down as it goes. */
static enum log_read move_up(struct log_window *window, long *rows)
{
    while (*rows > window->top_row) {
        enum log_read outcome = window->top ? LOG_LINE : read_line(window, true);
        if (outcome != LOG_LINE) {
            *rows = outcome == LOG_END ? 0 : *rows - window->top_row;
            window->top_row = 0;
            return outcome;
        }
        *rows -= window->top_row;
        window->top_row = log_window_line_rows(window, --window->top);
    }
    window->top_row -= (int)*rows;
    *rows = 0;
    return LOG_LINE;
}

static enum log_read move_down(struct log_window *window, long *rows)
{
    for (;; window->top++, window->top_row = 0) {
        enum log_read outcome =
            window->top < window->lines.count ? LOG_LINE : read_line(window, false);
        if (outcome != LOG_LINE)
            return outcome;
        int left = log_window_line_rows(window, window->top) - window->top_row;
        if (*rows < left) {
            window->top_row += (int)*rows;
            *rows = 0;
            return LOG_LINE;
        }
        *rows -= MAX_OF(left, 0);
    }
}

/* LOG_LINE if the log goes on below the view. */
static enum log_read fill_view(struct log_window *window, int height)
{
    size_t top = window->top;
    int top_row = window->top_row;
    enum log_read outcome = move_down(window, &(long){ height });
    window->top = top;
    window->top_row = top_row;
    return outcome;
}

static enum log_read show_last_lines(struct log_window *window, int height)
{
    window->top = window->lines.count;
    window->top_row = 0;
    window->rows_to_scroll = 0;
    return move_up(window, &(long){ height });
}

static enum log_read catch_up(struct log_window *window, int height)
{
    enum log_read outcome = LOG_LINE;
    for (int count = 0; outcome == LOG_LINE && count < FLOOD_LINES; count++)
        outcome = read_line(window, false);
    if (outcome == LOG_LINE)
        log_window_go_to_end(window);
    return show_last_lines(window, height) == LOG_BUSY ? LOG_BUSY : outcome;
}

static enum log_read scroll(struct log_window *window, int height)
{
    bool goes_down = window->rows_to_scroll > 0;
    long rows = labs(window->rows_to_scroll);
    enum log_read moved = goes_down ? move_down(window, &rows) : move_up(window, &rows);
    window->rows_to_scroll = goes_down ? rows : -rows;
    enum log_read filled = fill_view(window, height);
    if (filled == LOG_END) {
        window->follows = goes_down;
        return show_last_lines(window, height);
    }
    return moved == LOG_BUSY ? LOG_BUSY : filled;
}

void log_window_search(struct log_window *window, const char *text, bool goes_back)
{
    struct log_place place = window->follows ? window->end : window->after;
    if (window->has_match)
        place = goes_back ? window->match : window->after_match;
    else if (!window->follows && window->top < window->lines.count)
        place = window->lines.items[window->top].place;
    window->search = (struct log_search){ text, place, goes_back, false };
}

static void show_match(struct log_window *window, struct log_line *line, int height)
{
    const char *text = buffer_text(&line->content.text);
    const char *found = words_find(text, window->search.text);
    int row = rows_until(window, line, found ? (size_t)(found - text) + 1 : 0) - 1;
    go_to(window, line->place);
    window->has_match = true;
    window->match = window->after_match = line->place;
    log_read_next(window->log, &window->after_match, line);
    read_line(window, false);
    window->top_row = row;
    window->rows_to_scroll = -(height / 2);
}

static enum window_state continue_search(struct log_window *window, int height)
{
    struct log_search *search = &window->search;
    struct log_line line = { 0 };
    enum window_state state = WINDOW_BUSY;
    while (state == WINDOW_BUSY && has_time(window)) {
        enum log_read outcome =
            log_search(window->log, &search->place, search->text, search->goes_back, &line);
        if (outcome == LOG_LINE) {
            show_match(window, &line, height);
            state = WINDOW_READY;
        } else if (outcome == LOG_END && search->has_wrapped) {
            search->text = NULL;
            state = WINDOW_NOT_FOUND;
        } else if (outcome == LOG_END) {
            search->place = search->goes_back ? window->end : (struct log_place){ 0 };
            search->has_wrapped = true;
        }
    }
    log_line_free(&line);
    return state;
}

static void trim(struct log_window *window, int height)
{
    size_t keep = window->top + (size_t)height + SPARE_LINES;
    if (window->lines.count > keep) {
        window->after = window->lines.items[keep].place;
        drop_lines(window, keep, window->lines.count - keep);
    }
    if (window->top > SPARE_LINES) {
        window->before = window->lines.items[window->top - SPARE_LINES].place;
        drop_lines(window, 0, window->top - SPARE_LINES);
        window->top = SPARE_LINES;
    }
}

enum window_state log_window_settle(struct log_window *window, int height)
{
    window->deadline_ms = clock_steady_ms() + WORK_MS;
    enum window_state state = window->search.text ? continue_search(window, height) : WINDOW_READY;
    enum log_read outcome = window->follows ? catch_up(window, height) : scroll(window, height);
    trim(window, height);
    return state == WINDOW_READY && outcome == LOG_BUSY ? WINDOW_BUSY : state;
}

void log_window_free(struct log_window *window)
{
    drop_lines(window, 0, window->lines.count);
    VECTOR_FREE(&window->lines);
}
