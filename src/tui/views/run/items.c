/* The Output pane of a fan-out: a table of its items, of which only those in view are read. */

#include "../../widgets/dialog.h"
#include "run.h"
#include "weir/base/ansi.h"
#include "weir/base/duration.h"

enum {
    CELL_BYTES = 400,
    SHOWN_BYTES = 256 * 1024,
    MOST_WRITTEN = 16 * 1024 * 1024,
    BLOCK_ROWS = 64, /* Read at a time by a search or for the pager. */
    TIME_WIDTH = 7
};

struct item {
    int32_t number;
    enum node_status status;
    int32_t attempt, exit_code;
    const char *label, *took, *error, *output;
};

struct reading {
    struct run_screen *screen;
    struct arena *arena;
    size_t output_limit;
    struct item item;
    struct buffer *out;
    size_t row, end_row; /* For a block of the table. */
};

static struct item item_of(const struct item_row *row, struct arena *arena, size_t output_limit)
{
    struct buffer output = { 0 };
    if (!output_excerpt(row->output, output_limit, &output, NULL) || (!output.size && row->data))
        json_write(&output, row->data, JSON_SPACED);
    return (struct item){
        .number = row->item,
        .status = row->status,
        .attempt = row->attempt,
        .exit_code = row->exit_code,
        .label = arena_text(arena, row->label ? row->label : ""),
        .took = row->ended_ms
                    ? arena_text(arena, duration_describe(row->ended_ms - row->started_ms).text)
                    : "",
        .error = arena_text(arena, row->error),
        .output = arena_adopt(arena, buffer_take(&output), free),
    };
}

static void read_rows(struct reading *reading, struct item_query query,
                      bool (*visit)(void *context, struct item_row *row))
{
    struct error error = { 0 };
    query.visit = run_screen_visit(reading->screen)->id;
    if (!run_view_read_items(reading->screen->run, &query, visit, reading, &error))
        app_report(reading->screen->app, &error);
}

static bool take_one(void *context, struct item_row *row)
{
    struct reading *reading = context;
    reading->item = item_of(row, reading->arena, reading->output_limit);
    return false;
}

static int32_t item_number(const struct item_table *table, size_t row)
{
    return table->only_failed ? table->failed.items[row] : (int32_t)row;
}

static struct item read_item(struct run_screen *screen, size_t row, size_t output_limit)
{
    struct reading reading = { screen, app_scratch(screen->app), output_limit,
                               .item = { item_number(&screen->items, row), .label = "", .took = "",
                                         .output = "" } };
    read_rows(&reading,
              (struct item_query){ .first_item = reading.item.number,
                                   .end_item = reading.item.number + 1 },
              take_one);
    return reading.item;
}

static bool note_failed(void *context, struct item_row *row)
{
    VECTOR_PUSH(&((struct reading *)context)->screen->items.failed, row->item);
    return true;
}

static struct list *list(struct run_screen *screen)
{
    struct item_table *table = &screen->items;
    const struct visit_view *visit = run_screen_visit(screen);
    const struct item_counts *counts = &visit->items;
    /* A dataset's row that exited non-zero is listed as failed, but not counted so. */
    bool is_stale = table->failed_count != counts->failed || table->ended_ms != visit->ended_ms;
    if (table->only_failed && is_stale) {
        table->failed_count = counts->failed;
        table->ended_ms = visit->ended_ms;
        table->failed.count = 0;
        read_rows(&(struct reading){ .screen = screen },
                  (struct item_query){ .only_failed = true, .without_results = true }, note_failed);
    }
    list_set_count(&table->list,
                   table->only_failed ? table->failed.count : (size_t)MAX_OF(counts->total, 0));
    return &table->list;
}

struct columns {
    int label, took, result;
};

static struct columns columns_of(const struct run_screen *screen)
{
    int digits = 1;
    for (int64_t total = run_screen_visit(screen)->items.total; total > 10; total /= 10)
        digits++;
    int label = digits + 4, took = label + MAX_OF(screen->pane_rect.width / 4, 8) + 1;
    return (struct columns){ label, took, took + TIME_WIDTH + 2 };
}

static void draw_row(void *context, size_t index, struct area row)
{
    struct run_screen *screen = context;
    struct arena *scratch = app_scratch(screen->app);
    struct item item = read_item(screen, index, CELL_BYTES);
    struct columns at = columns_of(screen);
    area_text(row, 0, 0, status_symbol(row.grid->glyphs, item.status),
              STYLE(status_role(item.status)));
    area_format(row, 2, 0, STYLE(ROLE_MUTED), "%*d", at.label - 4, item.number);
    area_text_fitted(row, at.label, 0, at.took - at.label - 1, item.label, STYLE(ROLE_TEXT));
    area_format(row, at.took, 0, STYLE(ROLE_MUTED), "%*s", TIME_WIDTH, item.took);
    area_text_fitted(row, at.result, 0, row.width - at.result,
                     words_first_line(scratch, item.error ? item.error : item.output),
                     STYLE(item.error ? ROLE_ERROR : ROLE_TEXT));
}

static void draw(struct run_screen *screen, struct area area)
{
    struct columns at = columns_of(screen);
    struct area heading = area_part(area, 2, 0, area.width - 2, 1);
    area_text(heading, at.label - 3, 0, "#", STYLE(ROLE_HEADING));
    area_text(heading, at.label, 0, "item", STYLE(ROLE_HEADING));
    area_format(heading, at.took, 0, STYLE(ROLE_HEADING), "%*s", TIME_WIDTH, "time");
    area_text(heading, at.result, 0, "result", STYLE(ROLE_HEADING));
    list_draw(list(screen), area_part(area, 0, 1, area.width, area.height - 1), draw_row, screen);
    if (!screen->items.list.count)
        area_text(area, 2, 1, screen->items.only_failed ? "No item has failed" : "No items",
                  STYLE(ROLE_MUTED));
}

static const char *note(struct run_screen *screen)
{
    const char *progress = fan_out_progress(screen, run_screen_visit(screen));
    return screen->items.only_failed
               ? arena_format(app_scratch(screen->app), "only failed: %s", progress)
               : progress;
}

static void write_item(struct buffer *out, struct item item)
{
    struct buffer text = { 0 };
    buffer_format(&text, "Item %d: %s", item.number, node_status_name(item.status));
    if (*item.took)
        buffer_format(&text, " in %s", item.took);
    if (item.attempt > 1)
        buffer_format(&text, ", on attempt %d", item.attempt);
    buffer_format(&text, "\n%s\n", item.label);
    if (item.error)
        buffer_format(&text, "\n%s\n", item.error);
    if (*item.output)
        buffer_format(&text, "\n%s\n", item.output);
    ansi_filter(out, text.bytes, text.size, false);
    buffer_free(&text);
}

/* Moves the reading on to the row of this item. False past the end of its block. */
static bool reach_row(struct reading *reading, int32_t number)
{
    while (reading->row < reading->end_row &&
           item_number(&reading->screen->items, reading->row) < number)
        reading->row++;
    arena_clear(reading->arena);
    return reading->row < reading->end_row;
}

static void read_block(struct run_screen *screen, size_t block, struct buffer *out,
                       bool (*visit)(void *context, struct item_row *row))
{
    const struct item_table *table = &screen->items;
    struct reading reading = { screen, &(struct arena){ 0 }, .out = out, .row = block * BLOCK_ROWS,
                               .end_row = MIN_OF((block + 1) * BLOCK_ROWS, table->list.count) };
    if (reading.row < reading.end_row)
        read_rows(&reading,
                  (struct item_query){ .first_item = item_number(table, reading.row),
                                       .end_item = item_number(table, reading.end_row - 1) + 1,
                                       .only_failed = table->only_failed },
                  visit);
    arena_clear(reading.arena);
}

static bool write_each(void *context, struct item_row *row)
{
    struct reading *reading = context;
    if (!reach_row(reading, row->item))
        return false;
    write_item(reading->out, item_of(row, reading->arena, SHOWN_BYTES));
    return true;
}

static bool page(struct paging *paging)
{
    size_t row_count = list(paging->screen)->count;
    read_block(paging->screen, paging->count++, &paging->text, write_each);
    bool has_more = paging->count * BLOCK_ROWS < row_count;
    if (has_more && paging->text.size >= MOST_WRITTEN)
        buffer_add_text(&paging->text, "(The later items are left out.)\n");
    return has_more && paging->text.size < MOST_WRITTEN;
}

static void write_selected(struct run_screen *screen, struct buffer *out)
{
    if (list(screen)->count)
        write_item(out, read_item(screen, screen->items.list.selected, SHOWN_BYTES));
}

static void activate(struct run_screen *screen)
{
    struct buffer text = { 0 };
    write_selected(screen, &text);
    if (text.size)
        dialog_show_text(screen->app, run_screen_node(screen)->id, text.bytes);
    buffer_free(&text);
}

static bool note_match(void *context, struct item_row *row)
{
    struct reading *reading = context;
    const char *sought = reading->screen->sought;
    if (!reach_row(reading, row->item))
        return false;
    struct item item = item_of(row, reading->arena, SHOWN_BYTES);
    if (words_find(item.label, sought) || words_find(item.error, sought) ||
        words_find(item.output, sought))
        reading->screen->items.matches |= UINT64_C(1) << reading->row % BLOCK_ROWS;
    return true;
}

static bool row_holds_sought(struct run_screen *screen, size_t row)
{
    struct item_table *table = &screen->items;
    if (table->searched_block != row / BLOCK_ROWS + 1) {
        table->searched_block = row / BLOCK_ROWS + 1;
        table->matches = 0;
        read_block(screen, row / BLOCK_ROWS, NULL, note_match);
    }
    return table->matches >> row % BLOCK_ROWS & 1;
}

static void find(struct run_screen *screen, bool goes_back)
{
    screen->items.searched_block = 0;
    run_screen_find_row(screen, list(screen), goes_back, row_holds_sought);
}

static void toggle_failed(void *context)
{
    struct item_table *table = &((struct run_screen *)context)->items;
    table->only_failed = !table->only_failed;
    table->failed_count = -1;
    table->list = (struct list){ 0 };
}

static const struct action actions[] = {
    { .name = "items-failed",
      .default_keys = "f F",
      .help = "Show only the failed items, or all",
      .hint = "failed only",
      .run = toggle_failed },
};

const struct action_group item_actions = ACTION_GROUP("Fan-out table", actions);

const struct pane_type items_pane = {
    .draw = draw,
    .note = note,
    .find = find,
    .write = write_selected,
    .page = page,
    .list = list,
    .activate = activate,
};
