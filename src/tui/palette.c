/* The command line behind ":", which completes commands and their arguments. */
#include <string.h>

#include "frame.h"
#include "views/views.h"
#include "widgets/filter.h"

#define PALETTE_ROWS 10
#define NAME_WIDTH 29

struct palette {
    struct app *app;
    struct bindings commands;
    size_t own_count; /* Those after these belong to the designer, while another view is shown. */
    struct editor line;
    struct filter filter;
    const struct binding *command; /* Once its name has been typed in full. */
    size_t word_start;             /* Of the word being completed. */
    char *word;
};

static void palette_offer_commands(struct palette *palette)
{
    VECTOR_EACH (binding, &palette->commands)
        if (binding->action->run_command || binding_is_enabled(binding))
            filter_add(&palette->filter, binding->action->name, binding->action->help);
}

static void palette_offer_arguments(struct palette *palette, struct text_list *typed)
{
    palette->command = bindings_find(&palette->commands, typed->items[0]);
    if (!palette->command || !palette->command->action->complete)
        return;
    struct text_list arguments = { .items = typed->items + 1, .count = typed->count - 1 };
    struct text_list candidates = { 0 };
    palette->command->action->complete(palette->command->context, &arguments, &candidates);
    VECTOR_EACH (candidate, &candidates)
        filter_add(&palette->filter, *candidate, NULL);
    text_list_free(&candidates);
}

static void palette_update(struct palette *palette)
{
    const char *text = editor_text(&palette->line), *rest = text + strspn(text, " ");
    struct text_list typed = { 0 };
    free(palette->word);
    for (;;) {
        palette->word_start = (size_t)(rest - text);
        palette->word = arguments_take(&rest);
        if (!palette->word || (!*rest && rest[-1] != ' '))
            break;
        text_list_give(&typed, palette->word);
    }
    filter_free(&palette->filter);
    palette->command = NULL;
    if (typed.count)
        palette_offer_arguments(palette, &typed);
    else
        palette_offer_commands(palette);
    filter_apply(&palette->filter, palette->word);
    text_list_free(&typed);
}

static bool palette_has_candidate(void *context)
{
    return filter_selected(&((struct palette *)context)->filter);
}

static void palette_complete(void *context)
{
    struct palette *palette = context;
    const char *label = filter_selected(&palette->filter)->label;
    struct buffer word = { 0 };
    arguments_quote(&word, label);
    if (!text_ends_with(label, "/"))
        buffer_add_byte(&word, ' ');
    editor_replace(&palette->line, palette->word_start, palette->line.text.size, word.bytes);
    buffer_free(&word);
    palette_update(palette);
}

static void palette_run_binding(struct palette *palette, const struct binding *binding,
                                const char *arguments)
{
    struct app *app = palette->app;
    const struct action *action = binding->action;
    if (binding >= palette->commands.items + palette->own_count)
        app_show(app, VIEW_DESIGN, NULL);
    bool needs_arguments = !action->run && !action->run_variant;
    if (action->run_command && (*arguments || action->usage[0] == '['))
        action->run_command(binding->context, arguments);
    else if (*arguments)
        app_say(app, ROLE_ERROR, ":%s takes no arguments", action->name);
    else if (!needs_arguments && binding_is_enabled(binding))
        binding_run(binding);
    else if (action->usage)
        app_say(app, ROLE_ERROR, "usage: :%s %s", action->name, action->usage);
    else
        app_say(app, ROLE_WARNING, ":%s has nothing to act on here", action->name);
}

static void palette_accept(void *context)
{
    struct palette *palette = context;
    /* A line runs as typed, unless the user chose from the list or only began a command's name. */
    bool is_begun =
        !palette->word_start && palette->word && !bindings_find(&palette->commands, palette->word);
    if (palette_has_candidate(palette) && (is_begun || palette->filter.list.selected))
        palette_complete(palette);
    app_close(palette->app, palette);
    const char *arguments = editor_text(&palette->line);
    char *name = arguments_take(&arguments);
    if (!name)
        return;
    const struct binding *binding = bindings_find(&palette->commands, name);
    struct error error = { 0 };
    if (binding)
        palette_run_binding(palette, binding, arguments);
    else if (!bindings_refuse(&palette->commands, "command", name, &error))
        app_report(palette->app, &error);
    free(name);
}

static bool palette_handle(void *self, const struct input_event *event)
{
    struct palette *palette = self;
    enum list_outcome clicked = list_handle_mouse(&palette->filter.list, event);
    if (clicked == LIST_ACTIVATED)
        palette_complete(palette);
    if (event->key == KEY_BACKSPACE && !palette->line.text.size)
        app_close(palette->app, palette);
    enum editor_outcome outcome = editor_handle(&palette->line, event);
    if (outcome == EDITOR_CHANGED)
        palette_update(palette);
    return clicked || outcome;
}

static void palette_draw_row(void *context, size_t index, struct area row)
{
    struct palette *palette = context;
    const struct filter_item *item = filter_shown(&palette->filter, index);
    int x = fuzzy_draw(row, 0, row.width, palette->word, item->label, STYLE(ROLE_TEXT));
    if (palette->command)
        return;
    const struct action *action = bindings_find(&palette->commands, item->label)->action;
    area_text_fitted(row, x + 1, 0, NAME_WIDTH - x - 2, action->usage, STYLE(ROLE_MUTED));
    struct key_list keys = keymap_keys(&palette->app->keymap, action);
    struct key_name key = keys.count ? key_name(keys.keys[0]) : (struct key_name){ "" };
    int key_x = row.width - text_width(key.text) - 1;
    area_text_fitted(row, NAME_WIDTH, 0, key_x - NAME_WIDTH - 1, action->help, STYLE(ROLE_MUTED));
    area_text(row, key_x, 0, key.text, STYLE(ROLE_KEY));
}

static void palette_draw(void *self, struct area area)
{
    struct palette *palette = self;
    int rows = (int)MIN_OF(palette->filter.list.count, PALETTE_ROWS);
    rows = MAX_OF(MIN_OF(rows, area.height - 2), 0);
    struct area box = area_part(area, 0, area.height - rows - 2, area.width, rows + 2);
    area_fill(box, ROLE_TEXT);
    area_rule_across(box, 0, 0, box.width, STYLE(ROLE_BORDER));
    const struct action *action = palette->command ? palette->command->action : NULL;
    if (action) {
        int x = area_format(box, 1, 0, STYLE(ROLE_HEADING), " %s %s%s", action->name,
                            action->usage ? action->usage : "", action->usage ? " " : "");
        area_format(box, x, 0, STYLE(ROLE_MUTED), " %s ", action->help);
    }
    list_draw(&palette->filter.list, area_part(box, 0, 1, box.width, rows), palette_draw_row,
              palette);
    area_text(box, 1, rows + 1, ":", STYLE(ROLE_KEY));
    editor_draw(&palette->line, area_part(box, 2, rows + 1, box.width - 3, 1), palette->app);
}

static void *palette_context(void *self, const struct action_group *group)
{
    struct palette *palette = self;
    return group == &list_arrow_actions ? &palette->filter.list : self;
}

static void palette_destroy(void *self)
{
    struct palette *palette = self;
    VECTOR_FREE(&palette->commands);
    editor_free(&palette->line);
    filter_free(&palette->filter);
    free(palette->word);
    free(palette);
}

static const struct action actions[] = {
    { .name = "palette-run",
      .default_keys = "Enter",
      .help = "Run the command",
      .hint = "run",
      .run = palette_accept },
    { .name = "palette-complete",
      .default_keys = "Tab",
      .help = "Complete the word",
      .hint = "complete",
      .is_enabled = palette_has_candidate,
      .run = palette_complete },
};

const struct action_group palette_actions = ACTION_GROUP("Command palette", actions);

static const struct layer_type palette_layer = {
    .groups = (const struct action_group *const[]){ &palette_actions, &list_arrow_actions, NULL },
    .group_context = palette_context,
    .draw = palette_draw,
    .handle = palette_handle,
    .destroy = palette_destroy,
};

void palette_open(struct app *app)
{
    struct palette *palette = NEW(struct palette);
    palette->app = app;
    app_list_bindings(app, &palette->commands);
    palette->own_count = palette->commands.count;
    if (app->view != VIEW_DESIGN) {
        bindings_add_group(&palette->commands, &design_file_actions, app->views[VIEW_DESIGN]);
        bindings_add_group(&palette->commands, &design_edit_actions, app->views[VIEW_DESIGN]);
    }
    palette_update(palette);
    app_open(app, &palette_layer, palette);
}
