/* The Output and State panes, which share a sheet. */
#include <string.h>

#include "run.h"
#include "weir/base/ansi.h"
#include "weir/base/duration.h"

enum { SHOWN_BYTES = 128 * 1024, PAGED_BYTES = 64 * 1024 * 1024, RECENT_VISITS = 100 };

static void add_error(struct sheet *sheet, struct error *error)
{
    sheet_add_heading(sheet, error->message, ROLE_ERROR);
    error_clear(error);
}

static void add_plain_text(struct sheet *sheet, const char *bytes, size_t size, enum role role)
{
    struct buffer plain = { 0 };
    ansi_filter(&plain, bytes, size, false);
    sheet_add_wrapped(sheet,
                      (struct sheet_row){ .indent = 2, .text = buffer_text(&plain), .role = role });
    buffer_free(&plain);
}

/* An output that is JSON shows as a tree, and so does data that differs from the output. */
static void add_result(struct run_screen *screen, struct payload *output, const struct json *data)
{
    struct sheet *sheet = &screen->sheet;
    struct buffer text = { 0 };
    struct error error = { 0 };
    if (!output_excerpt(output, SHOWN_BYTES, &text, &error))
        add_error(sheet, &error);
    const char *start = buffer_text(&text) + strspn(buffer_text(&text), " \r\n");
    bool looks_like_json = *start == '{' || *start == '[';
    if (!data && looks_like_json)
        data = json_in_arena(&sheet->arena, json_parse(text.bytes, text.size, NULL));
    bool is_tree = json_type(data) == JSON_OBJECT || json_type(data) == JSON_ARRAY;
    if (text.size && !(is_tree && looks_like_json)) {
        sheet_add_heading(sheet, "Output", ROLE_HEADING);
        add_plain_text(sheet, text.bytes, text.size, ROLE_TEXT);
        if (payload_size(output) > text.size)
            sheet_add_heading(
                sheet,
                arena_format(&sheet->arena, "%sB in all; %s shows it in the pager",
                             words_amount(&sheet->arena, (double)payload_size(output)),
                             app_key_for(screen->app, "pane-pager").text),
                ROLE_MUTED);
    }
    if (is_tree) {
        sheet_add_heading(sheet, "Data", ROLE_HEADING);
        sheet_add_json(sheet, "data", data, 0);
    }
    buffer_free(&text);
}

static void add_attempts(struct sheet *sheet, const struct visit_details *details,
                         enum glyph_set glyphs)
{
    sheet_add_heading(sheet, "Attempts", ROLE_HEADING);
    for (size_t i = 0; i < details->attempt_count; i++) {
        const struct attempt_details *attempt = &details->attempts[i];
        struct arena *arena = &sheet->arena;
        int64_t took_ms = attempt->ended_ms - attempt->started_ms;
        sheet_add_wrapped(
            sheet,
            (struct sheet_row){
                .indent = 2,
                .label = arena_format(arena, "%s %d", status_symbol(glyphs, attempt->status),
                                      attempt->number),
                .label_role = status_role(attempt->status),
                .text = arena_format(arena, "%s  %s  %s", words_time(arena, attempt->started_ms),
                                     attempt->ended_ms ? duration_describe(took_ms).text : "",
                                     words_first_line(arena, attempt->error)) });
    }
}

static bool read_details(struct run_screen *screen, const struct visit_view *visit,
                         struct visit_details *details)
{
    struct error error = { 0 };
    *details = (struct visit_details){ 0 };
    if (visit && !visit_details_read(screen->run, visit, &screen->sheet.arena, details, &error)) {
        add_error(&screen->sheet, &error);
        return false;
    }
    return visit;
}

static void fill_output(struct run_screen *screen)
{
    struct sheet *sheet = &screen->sheet;
    struct visit_details details;
    if (!run_screen_node(screen)) {
        facts_of_run(screen, sheet);
        add_result(screen, screen->run->output, NULL);
        return;
    }
    facts_of_node(screen, sheet);
    if (!read_details(screen, run_screen_visit(screen), &details))
        return;
    if (details.error) {
        sheet_add_heading(sheet, "Error", ROLE_HEADING);
        add_plain_text(sheet, details.error, strlen(details.error), ROLE_ERROR);
    }
    add_result(screen, details.output, details.data);
    if (json_first(details.state_changes)) {
        sheet_add_heading(sheet, "Changed in the state", ROLE_HEADING);
        sheet_add_json(sheet, "changes", details.state_changes, 0);
    }
    if (details.attempt_count > 1)
        add_attempts(sheet, &details, app_glyphs(screen->app));
}

static const char *visit_name(struct arena *arena, const struct visit_view *visit)
{
    char *path = arena_adopt(arena, run_view_node_path(visit->scope, visit->node), free);
    return visit->number > 1 ? arena_format(arena, "%s, visit %d", path, visit->number) : path;
}

/* Each visit's changes are read from the store, so this starts folded. */
static void add_history(struct run_screen *screen)
{
    struct sheet *sheet = &screen->sheet;
    const struct run_view *run = screen->run;
    struct sheet_row row = { .indent = 2,
                             .text = "What the latest steps changed",
                             .role = ROLE_HEADING,
                             .fold = "history" };
    row.is_unfolded = sheet_is_unfolded(sheet, row.fold, false);
    sheet_add(sheet, (struct sheet_row){ 0 });
    sheet_add(sheet, row);
    for (size_t i = 0; row.is_unfolded && i < MIN_OF(run->visits.count, RECENT_VISITS); i++) {
        const struct visit_view *visit = run->visits.items[run->visits.count - 1 - i];
        struct visit_details details;
        if (!read_details(screen, visit, &details) || !json_first(details.state_changes))
            continue;
        const char *name = visit_name(&sheet->arena, visit);
        sheet_add(sheet, (struct sheet_row){ .indent = 4, .text = name });
        sheet_add_json(sheet, name, details.state_changes, 4);
    }
}

static void fill_state(struct run_screen *screen)
{
    struct sheet *sheet = &screen->sheet;
    const struct visit_view *visit = run_screen_visit(screen);
    struct visit_details details;
    if (read_details(screen, visit, &details)) {
        bool has_changes = json_first(details.state_changes);
        sheet_add_heading(sheet,
                          arena_format(&sheet->arena, "%s changed%s",
                                       visit_name(&sheet->arena, visit),
                                       has_changes ? "" : " nothing"),
                          has_changes ? ROLE_HEADING : ROLE_MUTED);
        if (has_changes)
            sheet_add_json(sheet, "changes", details.state_changes, 0);
    }
    if (!json_first(screen->run->state)) {
        sheet_add_heading(sheet, "The state is empty", ROLE_MUTED);
        return;
    }
    sheet_add_heading(sheet, "The state now", ROLE_HEADING);
    sheet->changes = details.state_changes;
    sheet_add_json(sheet, "state", screen->run->state, 0);
    sheet->changes = NULL;
    if (!visit)
        add_history(screen);
}

static struct sheet *fresh_sheet(struct run_screen *screen)
{
    struct sheet *sheet = &screen->sheet;
    if (run_screen_take_staleness(screen) || sheet->width != screen->pane_rect.width) {
        sheet_begin(sheet, screen->pane_rect.width);
        sheet->sought = screen->sought;
        if (screen->pane == PANE_STATE)
            fill_state(screen);
        else
            fill_output(screen);
        list_set_count(&sheet->list, sheet->rows.count);
    }
    return sheet;
}

static void draw(struct run_screen *screen, struct area area)
{
    sheet_draw(fresh_sheet(screen), area);
}

static struct list *list(struct run_screen *screen)
{
    return &fresh_sheet(screen)->list;
}

static void activate(struct run_screen *screen)
{
    sheet_toggle_fold(fresh_sheet(screen));
    screen->pane_sequence = -1;
}

static bool row_holds_sought(struct run_screen *screen, size_t index)
{
    const struct sheet_row *row = &screen->sheet.rows.items[index];
    return words_find(row->label, screen->sought) || words_find(row->text, screen->sought);
}

static void find(struct run_screen *screen, bool goes_back)
{
    run_screen_find_row(screen, list(screen), goes_back, row_holds_sought);
}

static void write_whole_output(struct run_screen *screen, struct buffer *out, bool prefers_data)
{
    struct visit_details details = { .output = screen->run->output };
    struct error error = { 0 };
    if (run_screen_node(screen))
        read_details(screen, run_screen_visit(screen), &details);
    if (prefers_data && json_first(details.data))
        json_write(out, details.data, JSON_INDENTED);
    else if (!output_excerpt(details.output, PAGED_BYTES, out, &error))
        app_report(screen->app, &error);
    if (!out->size)
        sheet_write(fresh_sheet(screen), out, true);
}

static void write_whole(struct run_screen *screen, struct buffer *out, bool prefers_data)
{
    if (screen->pane == PANE_OUTPUT)
        write_whole_output(screen, out, prefers_data);
    else if (screen->run->state)
        json_write(out, screen->run->state, JSON_INDENTED);
}

static void write_selected(struct run_screen *screen, struct buffer *out)
{
    if (screen->pane_has_focus)
        sheet_write(fresh_sheet(screen), out, false);
    else
        write_whole(screen, out, false);
}

static bool page(struct paging *paging)
{
    write_whole(paging->screen, &paging->text, true);
    return false;
}

const struct pane_type results_pane = {
    .draw = draw,
    .find = find,
    .write = write_selected,
    .page = page,
    .list = list,
    .activate = activate,
};
