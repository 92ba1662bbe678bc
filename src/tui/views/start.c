/* The Start view: the workflows here, the examples and recent runs. */
#include "../widgets/dialog.h"
#include "../widgets/list.h"
#include "examples.h"
#include "run/words.h"
#include "views.h"
#include "weir/client/runs.h"
#include "weir/os/files.h"

#define RECENT_RUNS 5
#define PAGE_WIDTH 110
#define SUMMARY_FILE_LIMIT ((size_t)256 * 1024)

enum entry_type { ENTRY_HEADING, ENTRY_NEW, ENTRY_FILE, ENTRY_EXAMPLE, ENTRY_RUN };

struct entry {
    enum entry_type type;
    const char *label, *detail;
    const void *subject; /* The example, or the run's id. */
};

struct start {
    struct app *app;
    struct arena arena;
    VECTOR(struct entry) entries;
    struct list list;
    size_t settled; /* The selection when it last lay on something that opens. */
    int label_width;
};

static void start_add(struct start *start, struct entry entry)
{
    if (entry.type == ENTRY_HEADING && start->entries.count)
        VECTOR_PUSH(&start->entries, (struct entry){ .type = ENTRY_HEADING });
    VECTOR_PUSH(&start->entries, entry);
    start->label_width = MAX_OF(start->label_width, text_width(entry.label));
}

static void start_add_files(struct start *start)
{
    struct text_list paths = { 0 };
    workflow_files_list(&paths);
    start_add(start, (struct entry){ .label = "Workflows here" });
    VECTOR_EACH (path, &paths) {
        struct buffer text = { 0 };
        file_read(*path, SUMMARY_FILE_LIMIT, &text, NULL);
        const char *summary = workflow_text_summary(&start->arena, buffer_text(&text), text.size);
        start_add(start,
                  (struct entry){ ENTRY_FILE, arena_text(&start->arena, *path), summary, NULL });
        buffer_free(&text);
    }
    start_add(start, (struct entry){ ENTRY_NEW, "+ New workflow", "An empty canvas", NULL });
    text_list_free(&paths);
}

static void start_add_examples(struct start *start)
{
    struct examples examples = examples_list(&start->arena);
    start_add(start, (struct entry){ .label = "Examples" });
    for (const struct example *at = examples.items; at < examples.items + examples.count; at++)
        start_add(start, (struct entry){ ENTRY_EXAMPLE, at->name, at->summary, at });
}

static void start_add_runs(struct start *start)
{
    struct arena arena = { 0 };
    struct run_entries runs = { 0 };
    runs_list(&arena, &runs, NULL);
    if (runs.count)
        start_add(start, (struct entry){ .label = "Recent runs" });
    for (size_t i = 0; i < MIN_OF(runs.count, RECENT_RUNS); i++) {
        const struct run_header *run = &runs.items[i].header;
        if (runs.items[i].damage)
            continue;
        const char *detail = arena_format(&start->arena, "%s %-11s  %s  %s",
                                          run_status_symbol(app_glyphs(start->app), run->status),
                                          run_status_name(run->status), run->id.text,
                                          words_date(&start->arena, run->started_ms));
        start_add(start,
                  (struct entry){ ENTRY_RUN, arena_text(&start->arena, run->name ? run->name : ""),
                                  detail, arena_text(&start->arena, run->id.text) });
    }
    VECTOR_FREE(&runs);
    arena_clear(&arena);
}

/* Headings are stepped over, in the direction of travel. */
static const struct entry *start_settle(struct start *start)
{
    size_t *selected = &start->list.selected;
    int step = *selected < start->settled ? -1 : 1;
    while (start->entries.items[*selected].type == ENTRY_HEADING) {
        if (*selected == 0 || *selected + 1 == start->entries.count)
            step = *selected ? -1 : 1;
        *selected += (size_t)step;
    }
    if (*selected == 1)
        start->list.top = 0;
    start->settled = *selected;
    return &start->entries.items[*selected];
}

static void start_set_shown(void *self, bool is_shown)
{
    struct start *start = self;
    if (!is_shown)
        return;
    arena_clear(&start->arena);
    start->entries.count = 0;
    start_add_files(start);
    start_add_examples(start);
    start_add_runs(start);
    list_set_count(&start->list, start->entries.count);
}

static void start_new(void *context)
{
    design_open_blank(((struct start *)context)->app);
}

static void start_open(void *context)
{
    struct start *start = context;
    const struct entry *entry = start_settle(start);
    if (entry->type == ENTRY_FILE)
        app_show(start->app, VIEW_DESIGN, &(struct view_target){ .path = entry->label });
    else if (entry->type == ENTRY_RUN)
        app_show(start->app, VIEW_RUN, &(struct view_target){ .run_id = entry->subject });
    else if (entry->type == ENTRY_EXAMPLE)
        design_open_example(start->app, entry->subject);
    else
        start_new(start);
}

static size_t entry_at(const struct start *start, size_t place)
{
    size_t index = 0;
    while (start->entries.items[index].type == ENTRY_HEADING || place--)
        index++;
    return index;
}

static void start_found(void *context, size_t place, const char *label UNUSED)
{
    struct start *start = context;
    start->list.selected = entry_at(start, place);
    start_open(start);
}

static void start_find(void *context)
{
    struct start *start = context;
    struct picker_calls calls = { .picked = start_found, .context = start };
    struct picker *picker = picker_open(start->app, "Open", &calls);
    VECTOR_EACH (entry, &start->entries)
        if (entry->type != ENTRY_HEADING)
            picker_add(picker, entry->label, entry->detail);
}

static bool start_can_go_back(void *context)
{
    return app_previous_view(((struct start *)context)->app) != VIEW_COUNT;
}

static void start_go_back(void *context)
{
    struct app *app = ((struct start *)context)->app;
    app_show(app, app_previous_view(app), NULL);
}

static void start_draw_row(void *context, size_t index, struct area row)
{
    struct start *start = context;
    const struct entry *entry = &start->entries.items[index];
    int width = MIN_OF(start->label_width, row.width / 2);
    if (entry->type == ENTRY_HEADING) {
        area_text(row, 0, 0, entry->label, STYLE_WITH(ROLE_ACCENT, ATTRIBUTE_BOLD));
        return;
    }
    area_text_fitted(row, 2, 0, width, entry->label, STYLE(ROLE_TEXT));
    area_text_fitted(row, width + 5, 0, row.width - width - 5, entry->detail, STYLE(ROLE_MUTED));
}

static void start_draw(void *self, struct area area)
{
    struct start *start = self;
    int width = MIN_OF(PAGE_WIDTH, area.width - 2);
    start_settle(start);
    list_draw(&start->list, area_part(area, (area.width - width) / 2, 1, width, area.height - 1),
              start_draw_row, start);
}

static bool start_handle(void *self, const struct input_event *event)
{
    struct start *start = self;
    enum list_outcome outcome = list_handle_mouse(&start->list, event);
    if (outcome == LIST_ACTIVATED)
        start_open(start);
    return outcome;
}

/* Asked before each key, so a burst of keys steps over headings as single ones do. */
static void *start_group_context(void *self, const struct action_group *group)
{
    struct start *start = self;
    start_settle(start);
    return group == &list_actions ? &start->list : self;
}

static void start_describe(void *self UNUSED, struct header *header)
{
    buffer_add_text(&header->title.text, "Start");
}

static void *start_create(struct app *app)
{
    struct start *start = NEW(struct start);
    start->app = app;
    return start;
}

static void start_destroy(void *self)
{
    struct start *start = self;
    arena_clear(&start->arena);
    VECTOR_FREE(&start->entries);
    free(start);
}

static const struct action actions[] = {
    { .name = "start-open",
      .default_keys = "Enter",
      .hint = "open",
      .help = "Open the selection",
      .run = start_open },
    { .name = "start-new",
      .default_keys = "n a",
      .hint = "new",
      .help = "Begin an empty workflow",
      .run = start_new },
    { .name = "start-find",
      .default_keys = "/",
      .hint = "find",
      .help = "Find one by name",
      .run = start_find },
    { .name = "start-back",
      .default_keys = "Esc",
      .hint = "back",
      .help = "Go back",
      .is_enabled = start_can_go_back,
      .run = start_go_back },
};

static const struct action_group start_actions = ACTION_GROUP("Start", actions);

const struct view_type start_view = {
    .layer = {
        .groups = (const struct action_group *const[]){ &start_actions, &list_actions, NULL },
        .group_context = start_group_context,
        .draw = start_draw,
        .handle = start_handle,
        .destroy = start_destroy,
    },
    .create = start_create,
    .set_shown = start_set_shown,
    .describe = start_describe,
};
