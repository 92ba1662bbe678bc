/* The Inbox view: every open prompt of every run. It watches even while hidden, to keep its tab's
 * number true and to ring the bell for a new prompt. */
#include "../widgets/list.h"
#include "home_watch.h"
#include "run/words.h"
#include "views.h"
#include "weir/base/map.h"
#include "weir/client/runs.h"

enum { ID_WIDTH = 8, WIDEST_NAME = 20 };

struct inbox_screen {
    struct app *app;
    struct home_watch watch;
    struct arena arena;
    struct inbox inbox;
    struct list list;
    struct map known; /* The keys of the prompts in the inbox. */
    bool has_loaded;
    int name_width, node_width, date_width;
};

static const char *entry_key(struct arena *arena, const struct inbox_entry *entry)
{
    return arena_format(arena, "%s %d", entry->run.id.text, entry->prompt);
}

static void announce(struct inbox_screen *screen, const struct inbox_entry *entry)
{
    struct arena *scratch = app_scratch(screen->app);
    app_notify(screen->app,
               arena_format(scratch, "%s: %s %s", entry->run.name, entry->node,
                            entry->kind == PROMPT_GATE ? "waits for approval" : "has a question"));
}

static void widen(int *width, const char *text)
{
    int wanted = text_width(text);
    *width = MAX_OF(*width, MIN_OF(wanted, WIDEST_NAME) + 2);
}

static void reload(void *context)
{
    struct inbox_screen *screen = context;
    struct arena *scratch = app_scratch(screen->app);
    struct error error = { 0 };
    struct map known = { 0 };
    const struct inbox_entry *newest = NULL;
    const char *selected =
        screen->list.count ? entry_key(scratch, &screen->inbox.items[screen->list.selected]) : NULL;
    arena_clear(&screen->arena);
    screen->inbox.count = 0;
    screen->name_width = text_width("workflow  ");
    screen->node_width = text_width("node  ");
    screen->date_width = text_width("since  ");
    if (!inbox_list(&screen->arena, &screen->inbox, &error))
        app_report(screen->app, &error);
    VECTOR_EACH (entry, &screen->inbox) {
        const char *key = entry_key(scratch, entry);
        map_put(&known, key, NULL);
        newest = map_has(&screen->known, key) ? newest : entry;
        if (text_equal(key, selected))
            screen->list.selected = (size_t)(entry - screen->inbox.items);
        widen(&screen->name_width, entry->run.name);
        widen(&screen->node_width, entry->node);
        widen(&screen->date_width, words_date(scratch, entry->opened_ms));
    }
    if (newest && screen->has_loaded)
        announce(screen, newest);
    map_free(&screen->known, NULL);
    screen->known = known;
    screen->has_loaded = true;
    list_set_count(&screen->list, screen->inbox.count);
}

/* since, run, workflow, node and text; each with its own role, or all as headings. */
static void draw_cells(const struct inbox_screen *screen, struct area row, const char *const *texts,
                       bool is_heading)
{
    static const enum role roles[] = { ROLE_MUTED, ROLE_ACCENT, ROLE_TEXT, ROLE_HEADING,
                                       ROLE_TEXT };
    int widths[] = { screen->date_width, ID_WIDTH, screen->name_width, screen->node_width,
                     row.width };
    for (int i = 0, x = 2; i < (int)COUNT_OF(widths); x += widths[i++])
        area_text_fitted(row, x, 0, MIN_OF(widths[i] - 2, row.width - x), texts[i],
                         STYLE(is_heading ? ROLE_HEADING : roles[i]));
}

static void draw_row(void *context, size_t index, struct area row)
{
    struct inbox_screen *screen = context;
    struct arena *scratch = app_scratch(screen->app);
    const struct inbox_entry *entry = &screen->inbox.items[index];
    area_put_glyph(row, 0, 0, entry->kind == PROMPT_GATE ? GLYPH_GATE : GLYPH_QUESTION,
                   STYLE(ROLE_NODE_WAITING));
    draw_cells(screen, row,
               (const char *[]){ words_date(scratch, entry->opened_ms), entry->run.id.text,
                                 entry->run.name, entry->node,
                                 words_first_line(scratch, entry->text) },
               false);
}

static void draw(void *self, struct area area)
{
    struct inbox_screen *screen = self;
    list_draw(&screen->list, area_part(area, 0, 2, area.width, area.height - 2), draw_row, screen);
    if (screen->inbox.count)
        draw_cells(screen, area_part(area, 2, 1, area.width - 2, 1),
                   (const char *[]){ "since", "run", "workflow", "node", "prompt" }, true);
    else
        area_text(area, 2, 1, "Nothing waits for you", STYLE(ROLE_MUTED));
}

static size_t badge(void *self)
{
    return ((struct inbox_screen *)self)->inbox.count;
}

static bool has_selection(void *context)
{
    return badge(context);
}

static void open_selected(void *context)
{
    struct inbox_screen *screen = context;
    const struct inbox_entry *entry = &screen->inbox.items[screen->list.selected];
    const char *prompt_id = arena_format(app_scratch(screen->app), "p%d", entry->prompt);
    app_show(screen->app, VIEW_RUN,
             &(struct view_target){ .run_id = entry->run.id.text, .prompt_id = prompt_id });
}

void inbox_open_nearest(void *context)
{
    struct inbox_screen *screen = app_view(context, VIEW_INBOX);
    const char *run_id = run_screen_run_id(screen->app);
    for (size_t i = 0; i < screen->inbox.count; i++) {
        if (run_id ? text_equal(screen->inbox.items[i].run.id.text, run_id)
                   : screen->inbox.count == 1) {
            screen->list.selected = i;
            open_selected(screen);
            return;
        }
    }
    app_show(screen->app, VIEW_INBOX, NULL);
}

static bool handle(void *self, const struct input_event *event)
{
    enum list_outcome clicked = list_handle_mouse(&((struct inbox_screen *)self)->list, event);
    if (clicked == LIST_ACTIVATED)
        open_selected(self);
    return clicked;
}

static const struct action actions[] = {
    { .name = "inbox-open",
      .default_keys = "Enter p",
      .help = "Open the prompt in its run",
      .hint = "open",
      .is_enabled = has_selection,
      .run = open_selected },
};

static const struct action_group inbox_actions = ACTION_GROUP("Inbox", actions);

static void *group_context(void *self, const struct action_group *group)
{
    return group == &list_actions ? &((struct inbox_screen *)self)->list : self;
}

static void *create(struct app *app)
{
    struct inbox_screen *screen = NEW(struct inbox_screen);
    screen->app = app;
    home_watch_start(&screen->watch, app, reload, screen);
    return screen;
}

static void destroy(void *self)
{
    struct inbox_screen *screen = self;
    home_watch_stop(&screen->watch);
    arena_clear(&screen->arena);
    VECTOR_FREE(&screen->inbox);
    map_free(&screen->known, NULL);
    free(screen);
}

const struct view_type inbox_view = {
    .layer = { .groups =
                   (const struct action_group *const[]){ &inbox_actions, &list_actions, NULL },
               .group_context = group_context,
               .draw = draw,
               .handle = handle,
               .destroy = destroy },
    .create = create,
    .badge = badge,
};
