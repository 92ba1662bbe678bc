#include "log_printer.h"

#include <string.h>
#include <time.h>

#include "weir/base/text.h"
#include "weir/client/report.h"
#include "weir/draw/grid.h"

enum { WIDEST_PREFIX = 20, FLUSH_SIZE = 64 * 1024 };
#define PRINT_BUDGET ((uint64_t)MEGABYTE)
#define FLOOD_SIZE ((uint64_t)2 * MEGABYTE)
#define FLOOD_TAIL_LINES 20

struct growing_line {
    struct log_place place;
    char *shown; /* Its text so far as printed, or NULL. */
};

struct log_printer {
    struct printer *out;
    const struct run_view *view;
    struct log_selection selection;
    struct run_log *log;
    struct log_place place, end;
    struct log_line line;
    VECTOR(struct growing_line) growing;
    bool is_mid_line;
    struct log_line last; /* Of the line that the cursor is in; without its content. */
    int prefix_width;
    struct task_id prefix_task;
    struct printer prefix;
};

static bool printer_accepts(void *context, struct task_id task)
{
    const struct log_printer *printer = context;
    return run_view_task_is_of(printer->view, task, printer->selection.node);
}

/* Goes back no further than the place that it has reached, nor more than reach bytes. */
static void printer_go_to_last_lines(struct log_printer *printer, int64_t count, uint64_t reach)
{
    struct log_place place = printer->end;
    while (count > 0 && printer->end.distance - place.distance < reach) {
        enum log_read outcome = log_read_previous(printer->log, &place, &printer->line);
        count = outcome == LOG_END ? 0 : count - (outcome == LOG_LINE);
    }
    if (log_place_compare(place, printer->place) > 0)
        printer->place = place;
}

struct log_printer *log_printer_new(struct printer *out, const struct run_view *view,
                                    const struct log_selection *selection)
{
    struct log_printer *printer = NEW(struct log_printer);
    *printer = (struct log_printer){ .out = out, .view = view, .selection = *selection };
    printer->prefix = (struct printer){ .has_color = out->has_color, .glyphs = out->glyphs };
    printer->place = selection->start;
    printer->log = run_log_open(view->header.id.text);
    if (selection->node)
        run_log_filter(printer->log, printer_accepts, printer);
    for (size_t i = 0; out->is_terminal && i < view->workflow->node_count; i++) {
        const struct node *node = &view->workflow->nodes[i];
        int width = text_width(node->id) + (node->each ? (int)strlen("[99]") : 0);
        printer->prefix_width = CLAMP(width, printer->prefix_width, WIDEST_PREFIX);
    }
    log_printer_look(printer);
    if (selection->from_end)
        printer_go_to_last_lines(printer, selection->last_lines, UINT64_MAX);
    return printer;
}

void log_printer_free(struct log_printer *printer)
{
    if (!printer)
        return;
    VECTOR_EACH (growing, &printer->growing)
        free(growing->shown);
    VECTOR_FREE(&printer->growing);
    buffer_free(&printer->prefix.text);
    log_line_free(&printer->line);
    run_log_close(printer->log);
    free(printer);
}

void log_printer_look(struct log_printer *printer)
{
    printer->end = run_log_refresh(printer->log);
}

bool log_printer_is_mid_line(const struct log_printer *printer)
{
    return printer && printer->is_mid_line;
}

void log_printer_end_line(struct log_printer *printer)
{
    if (!log_printer_is_mid_line(printer))
        return;
    buffer_add_byte(&printer->out->text, '\n');
    printer->is_mid_line = false;
}

static char *printer_name_node(const struct log_printer *printer, struct task_id task)
{
    const struct visit_view *visit = run_view_visit(printer->view, task.visit);
    return visit ? run_view_node_path(visit->scope, visit->node) : text_copy("weir");
}

static void printer_make_prefix(struct log_printer *printer, struct task_id task)
{
    const struct visit_view *visit = run_view_visit(printer->view, task.visit);
    int32_t item = task.item == NO_ITEM && visit ? visit->scope->item : task.item;
    printer->prefix_task = task;
    buffer_truncate(&printer->prefix.text, 0);
    if (visit && visit->node == printer->selection.node && item == NO_ITEM)
        return;
    char *path = printer_name_node(printer, task);
    char *name = item == NO_ITEM ? text_copy(path) : text_format("%s[%d]", path, (int)item);
    if (printer->out->is_terminal)
        printer->prefix_width = CLAMP(text_width(name), printer->prefix_width, WIDEST_PREFIX);
    bool is_padded = text_width(name) < printer->prefix_width;
    print_cell(&printer->prefix, INK_CYAN, name, is_padded ? printer->prefix_width : 0);
    print(&printer->prefix, INK_DIM, " %s ", glyph_text(printer->prefix.glyphs, GLYPH_VERTICAL));
    free(name);
    free(path);
}

static void printer_add_prefix(struct log_printer *printer, const struct log_line *line)
{
    if (printer->selection.has_times) {
        time_t seconds = (time_t)(line->time_ms / 1000);
        struct tm parts = { 0 };
        localtime_r(&seconds, &parts);
        print(printer->out, INK_DIM, "%02d:%02d:%02d ", parts.tm_hour, parts.tm_min, parts.tm_sec);
    }
    if (memcmp(&printer->prefix_task, &line->task, sizeof line->task) != 0)
        printer_make_prefix(printer, line->task);
    buffer_add(&printer->out->text, printer->prefix.text.bytes, printer->prefix.text.size);
}

static void printer_add_json(struct log_printer *printer, const struct log_line *line)
{
    static const char *const streams[] = { "stdout", "stderr", "note" };
    const struct visit_view *visit = run_view_visit(printer->view, line->task.visit);
    struct json *entry = json_new_object();
    char *node = printer_name_node(printer, line->task);
    json_set(entry, "time", report_time(line->time_ms));
    json_set_text(entry, "node", node);
    json_set_integer(entry, "visit", visit ? visit->number : 0);
    json_set_integer(entry, "attempt", line->task.attempt);
    json_set(entry, "item", line->task.item == NO_ITEM ? NULL : json_new_integer(line->task.item));
    json_set_text(entry, "stream", streams[line->stream]);
    json_set_text(entry, "text", buffer_text(&line->content.text));
    json_write(&printer->out->text, entry, JSON_SPACED);
    buffer_add_byte(&printer->out->text, '\n');
    json_free(entry);
    free(node);
}

/* Puts the cursor where the line, of which the first `from` bytes were printed before, goes on. */
static void printer_reach_line(struct log_printer *printer, const struct log_line *line,
                               size_t from)
{
    bool is_in_it = printer->is_mid_line && !log_place_compare(printer->last.place, line->place);
    bool is_next_piece = printer->is_mid_line && !is_in_it &&
                         log_line_is_from(&printer->last, line->task, line->stream);
    if (is_next_piece || (is_in_it && from))
        return;
    if (is_in_it && printer->out->is_terminal)
        print_erase_line(printer->out);
    else
        log_printer_end_line(printer);
    printer_add_prefix(printer, line);
}

/* Prints what the line has beyond shown, unless that should wait. */
static bool printer_add_line(struct log_printer *printer, const char *shown, bool whole_lines)
{
    const struct log_line *line = &printer->line;
    const struct buffer *text = &line->content.text;
    bool is_redrawn = shown && !text_starts_with(buffer_text(text), shown);
    if (line->may_grow &&
        (whole_lines || !text->size || (is_redrawn && !printer->out->is_terminal)))
        return false;
    size_t from = shown && !is_redrawn ? strlen(shown) : 0;
    if (printer->selection.as_json) {
        printer_add_json(printer, line);
    } else if (!from || from < text->size) {
        printer_reach_line(printer, line, from);
        ansi_line_write(&printer->out->text, &line->content, from, printer->selection.has_color);
        printer->is_mid_line = true;
        printer->last =
            (struct log_line){ .place = line->place, .task = line->task, .stream = line->stream };
    }
    if (line->is_complete && !log_place_compare(printer->last.place, line->place))
        log_printer_end_line(printer);
    return true;
}

/* Returns whether the line may still grow. */
static bool printer_show(struct log_printer *printer, struct growing_line *growing,
                         bool whole_lines)
{
    bool was_printed = printer_add_line(printer, growing->shown, whole_lines);
    if (was_printed || !printer->line.may_grow) {
        free(growing->shown);
        growing->shown =
            printer->line.may_grow ? text_copy(buffer_text(&printer->line.content.text)) : NULL;
    }
    return printer->line.may_grow;
}

static void printer_show_growth(struct log_printer *printer, bool whole_lines)
{
    size_t kept = 0;
    VECTOR_EACH (growing, &printer->growing) {
        struct log_place place = growing->place;
        if (log_read_next(printer->log, &place, &printer->line) != LOG_LINE ||
            printer_show(printer, growing, whole_lines))
            printer->growing.items[kept++] = *growing;
    }
    printer->growing.count = kept;
}

/* Nearly all of a flood goes this way: lines that get the same prefix as the one just printed. */
static void printer_add_plain_lines(struct log_printer *printer)
{
    size_t size;
    const char *lines = log_read_plain_lines(printer->log, &printer->place, &printer->line, &size);
    for (const char *end = lines + size, *next; lines < end; lines = next) {
        next = (const char *)memchr(lines, '\n', (size_t)(end - lines)) + 1;
        printer_add_prefix(printer, &printer->line);
        buffer_add(&printer->out->text, lines, (size_t)(next - lines));
    }
}

static void printer_skip_flood(struct log_printer *printer)
{
    uint64_t from = printer->place.distance;
    printer_go_to_last_lines(printer, FLOOD_TAIL_LINES, FLUSH_SIZE);
    log_printer_end_line(printer);
    print(printer->out, INK_DIM, "%s %.1f MB not shown; see `weir logs %s`\n",
          glyph_text(printer->out->glyphs, GLYPH_ELLIPSIS),
          (double)(printer->place.distance - from) / MEGABYTE, printer->view->header.id.text);
}

bool log_printer_print(struct log_printer *printer, bool whole_lines)
{
    printer_show_growth(printer, whole_lines);
    if (printer->selection.may_skip && printer->end.distance - printer->place.distance > FLOOD_SIZE)
        printer_skip_flood(printer);
    for (uint64_t first = printer->place.distance;
         printer->place.distance - first < PRINT_BUDGET;) {
        enum log_read outcome = log_read_next(printer->log, &printer->place, &printer->line);
        if (outcome != LOG_LINE)
            return outcome == LOG_BUSY;
        struct growing_line growing = { .place = printer->line.place };
        if (printer_show(printer, &growing, whole_lines))
            VECTOR_PUSH(&printer->growing, growing);
        else if (!printer->selection.as_json && !printer->is_mid_line)
            printer_add_plain_lines(printer);
        if (printer->out->text.size >= FLUSH_SIZE)
            printer_flush(printer->out);
    }
    return true;
}
