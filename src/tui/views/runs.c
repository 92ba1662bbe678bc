/* The Runs view: the history, narrowed by what was typed. */
#include <string.h>

#include "../widgets/editor.h"
#include "../widgets/list.h"
#include "home_watch.h"
#include "run/words.h"
#include "views.h"
#include "weir/base/duration.h"
#include "weir/client/runs.h"

enum { STATUS_X = 0, ID_X = 15, NAME_X = 23, DATE_WIDTH = 12, TOOK_WIDTH = 7, WIDEST_NAME = 32 };

struct runs_screen {
    struct app *app;
    struct home_watch watch;
    struct arena arena;
    struct run_entries entries;
    VECTOR(const struct run_entry *) shown;
    struct list list;
    struct editor filter;
    bool is_typing;
    int name_width;
};

static bool entry_matches(const struct run_entry *entry, const struct text_list *words)
{
    const struct run_header *run = &entry->header;
    const char *texts[] = { run->id.text, run->name, run->path, run->user,
                            run_entry_status(entry) };
    VECTOR_EACH (word, words) {
        bool is_found = false;
        for (size_t i = 0; i < COUNT_OF(texts) && !is_found; i++)
            is_found = words_find(texts[i], *word);
        if (!is_found)
            return false;
    }
    return true;
}

/* Selects the run with this id if it is shown, else the first. */
static void apply_filter(struct runs_screen *screen, const char *selected_id)
{
    struct text_list words = { 0 };
    text_list_split(&words, editor_text(&screen->filter), ' ');
    screen->shown.count = screen->list.selected = 0;
    screen->name_width = text_width("workflow");
    VECTOR_EACH (entry, &screen->entries) {
        if (!entry_matches(entry, &words))
            continue;
        int width = text_width(entry->header.name);
        screen->name_width = MAX_OF(screen->name_width, width);
        if (text_equal(entry->header.id.text, selected_id))
            screen->list.selected = screen->shown.count;
        VECTOR_PUSH(&screen->shown, entry);
    }
    list_set_count(&screen->list, screen->shown.count);
    text_list_free(&words);
}

static void reload(void *context)
{
    struct runs_screen *screen = context;
    struct error error = { 0 };
    struct run_id selected = { 0 };
    /* At the top it stays with the newest run. */
    if (screen->list.selected)
        selected = screen->shown.items[screen->list.selected]->header.id;
    arena_clear(&screen->arena);
    screen->entries.count = 0;
    if (!runs_list(&screen->arena, &screen->entries, &error))
        app_report(screen->app, &error);
    apply_filter(screen, selected.text);
}

static void set_shown(void *self, bool is_shown)
{
    struct runs_screen *screen = self;
    if (is_shown)
        home_watch_start(&screen->watch, screen->app, reload, screen);
    else
        home_watch_stop(&screen->watch);
}

static int date_x(const struct runs_screen *screen)
{
    int room = screen->list.rect.width - NAME_X - DATE_WIDTH - TOOK_WIDTH - 8;
    return NAME_X + CLAMP(screen->name_width, 0, MIN_OF(room, WIDEST_NAME)) + 2;
}

/* The end of a path says the most. */
static void draw_path(struct area row, int x, const char *path)
{
    int room = row.width - x - 1;
    if (!path || room < 8)
        return;
    if (text_width(path) > room)
        x = area_put_glyph(row, x, 0, GLYPH_ELLIPSIS, STYLE(ROLE_MUTED));
    for (const char *next; text_width(path) > room && (next = strchr(path + 1, '/'));)
        path = next;
    area_text_fitted(row, x, 0, row.width - x, path, STYLE(ROLE_MUTED));
}

static void draw_row(void *context, size_t index, struct area row)
{
    struct runs_screen *screen = context;
    const struct run_entry *entry = screen->shown.items[index];
    const struct run_header *run = &entry->header;
    enum run_status status = entry->damage ? RUN_INTERRUPTED : run->status;
    int x = date_x(screen);
    area_format(row, STATUS_X, 0, STYLE(run_status_role(status)), "%s %s",
                run_status_symbol(row.grid->glyphs, status), run_entry_status(entry));
    area_text(row, ID_X, 0, run->id.text, STYLE(ROLE_ACCENT));
    area_text_fitted(row, NAME_X, 0, x - NAME_X - 2, run->name, STYLE(ROLE_TEXT));
    area_text(row, x, 0, words_date(app_scratch(screen->app), run->started_ms), STYLE(ROLE_TEXT));
    if (!entry->damage && run_status_is_final(status))
        area_format(row, x + DATE_WIDTH, 0, STYLE(ROLE_TEXT), "%*s", TOOK_WIDTH,
                    duration_describe(run->status_ms - run->started_ms).text);
    draw_path(row, x + DATE_WIDTH + TOOK_WIDTH + 2, entry->damage ? entry->damage : run->path);
}

static void draw_heading(const struct runs_screen *screen, struct area row)
{
    int x = date_x(screen);
    area_text(row, STATUS_X, 0, "status", STYLE(ROLE_HEADING));
    area_text(row, ID_X, 0, "run", STYLE(ROLE_HEADING));
    area_text(row, NAME_X, 0, "workflow", STYLE(ROLE_HEADING));
    area_text(row, x, 0, "started", STYLE(ROLE_HEADING));
    area_format(row, x + DATE_WIDTH, 0, STYLE(ROLE_HEADING), "%*s  file", TOOK_WIDTH, "took");
}

static void draw(void *self, struct area area)
{
    struct runs_screen *screen = self;
    if (screen->is_typing || screen->filter.text.size) {
        area_text(area, 2, 0, "/", STYLE(ROLE_KEY));
        editor_draw(&screen->filter, area_part(area, 4, 0, area.width - 5, 1),
                    screen->is_typing ? screen->app : NULL);
    }
    list_draw(&screen->list, area_part(area, 0, 2, area.width, area.height - 2), draw_row, screen);
    if (screen->shown.count)
        draw_heading(screen, area_part(area, 2, 1, area.width - 2, 1));
    else
        area_text(area, 2, 1, screen->entries.count ? "No run matches" : "There are no runs yet",
                  STYLE(ROLE_MUTED));
}

static void describe(void *self, struct header *header)
{
    struct runs_screen *screen = self;
    size_t count = screen->entries.count;
    header->status.role = ROLE_MUTED;
    if (screen->shown.count != count)
        buffer_format(&header->status.text, "%zu of ", screen->shown.count);
    buffer_format(&header->status.text, "%zu run%s", count, count == 1 ? "" : "s");
}

static bool has_selection(void *context)
{
    return ((struct runs_screen *)context)->shown.count;
}

static void open_selected(void *context)
{
    struct runs_screen *screen = context;
    struct run_id id = screen->shown.items[screen->list.selected]->header.id;
    screen->is_typing = false;
    app_show(screen->app, VIEW_RUN, &(struct view_target){ .run_id = id.text });
}

static bool is_browsing(void *context)
{
    return !((struct runs_screen *)context)->is_typing;
}

static void start_typing(void *context)
{
    ((struct runs_screen *)context)->is_typing = true;
}

static bool has_filter(void *context)
{
    return !is_browsing(context) || ((struct runs_screen *)context)->filter.text.size;
}

static void clear_filter(void *context)
{
    struct runs_screen *screen = context;
    screen->is_typing = false;
    editor_set(&screen->filter, "");
    apply_filter(screen, NULL);
}

static bool handle(void *self, const struct input_event *event)
{
    struct runs_screen *screen = self;
    enum editor_outcome typed =
        screen->is_typing ? editor_handle(&screen->filter, event) : EDITOR_IGNORED;
    if (typed == EDITOR_CHANGED)
        apply_filter(screen, NULL);
    if (typed)
        return true;
    enum list_outcome clicked = list_handle_mouse(&screen->list, event);
    if (clicked == LIST_ACTIVATED)
        open_selected(screen);
    return clicked;
}

static const struct action actions[] = {
    { .name = "runs-open",
      .default_keys = "Enter",
      .help = "Open the run",
      .hint = "open",
      .is_enabled = has_selection,
      .run = open_selected },
    { .name = "runs-search",
      .default_keys = "/",
      .help = "Search by id, workflow, file, user or status",
      .hint = "search",
      .is_enabled = is_browsing,
      .run = start_typing },
    { .name = "runs-all",
      .default_keys = "Esc",
      .help = "Show every run again",
      .hint = "all runs",
      .is_enabled = has_filter,
      .run = clear_filter },
};

static const struct action_group runs_actions = ACTION_GROUP("Runs", actions);

static void *group_context(void *self, const struct action_group *group)
{
    struct runs_screen *screen = self;
    if (group == &runs_actions)
        return screen;
    return (group == &list_arrow_actions) == screen->is_typing ? &screen->list : NULL;
}

static void *create(struct app *app)
{
    struct runs_screen *screen = NEW(struct runs_screen);
    screen->app = app;
    screen->filter.placeholder = "id, workflow, file, user or status";
    return screen;
}

static void destroy(void *self)
{
    struct runs_screen *screen = self;
    home_watch_stop(&screen->watch);
    arena_clear(&screen->arena);
    VECTOR_FREE(&screen->entries);
    VECTOR_FREE(&screen->shown);
    editor_free(&screen->filter);
    free(screen);
}

const struct view_type runs_view = {
    .layer = { .groups = (const struct action_group *const[]){ &runs_actions, &list_arrow_actions,
                                                               &list_actions, NULL },
               .group_context = group_context,
               .draw = draw,
               .handle = handle,
               .destroy = destroy },
    .create = create,
    .set_shown = set_shown,
    .describe = describe,
};
