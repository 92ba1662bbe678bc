/* The list of keys, on the screen and in the manual. */
#include "frame.h"
#include "weir/tui/tui.h"
#include "widgets/dialog.h"
#include "widgets/list.h"

#define KEYS_WIDTH 14
#define HELP_WIDTH 100

struct help {
    struct app *app;
    struct bindings rows; /* One without an action is a heading, or a gap if it has no group. */
    struct list list;
};

static void help_draw_row(void *context, size_t index, struct area row)
{
    struct help *help = context;
    const struct binding *binding = &help->rows.items[index];
    const struct action *action = binding->action;
    if (!action) {
        area_text(row, 0, 0, binding->group ? binding->group->title : "", STYLE(ROLE_HEADING));
        return;
    }
    struct buffer keys = { 0 };
    keymap_describe(&help->app->keymap, action, &keys);
    area_text_fitted(row, 1, 0, KEYS_WIDTH - 2, keys.bytes, STYLE(ROLE_KEY));
    const char *command =
        arena_format(&help->app->scratch, ":%s%s%s", action->name, action->usage ? " " : "",
                     action->usage ? action->usage : "");
    int command_x = row.width - text_width(command);
    /* On a narrow screen, only a command with arguments is worth cutting the help for. */
    bool shows_command =
        action->usage || !keys.size || KEYS_WIDTH + text_width(action->help) + 2 <= command_x;
    area_text_fitted(row, KEYS_WIDTH, 0, (shows_command ? command_x - 1 : row.width) - KEYS_WIDTH,
                     action->help, STYLE(ROLE_TEXT));
    if (shows_command)
        area_text(row, command_x, 0, command, STYLE(ROLE_MUTED));
    buffer_free(&keys);
}

static void help_draw(void *self, struct area area)
{
    struct help *help = self;
    struct area inside = dialog_frame(
        area, HELP_WIDTH, (int)help->rows.count,
        help->rows.count > (size_t)help->list.rect.height ? "Keys (the arrows scroll)" : "Keys");
    list_draw(&help->list, inside, help_draw_row, help);
}

static bool help_handle(void *self, const struct input_event *event)
{
    struct help *help = self;
    if (event->type == EVENT_MOUSE)
        return list_handle_mouse(&help->list, event);
    bool closes =
        event->key == 'q' || event->key == '?' || event->key == KEY_F1 || event->key == KEY_ENTER;
    if (closes)
        app_close(help->app, help);
    return closes;
}

static void *help_context(void *self, const struct action_group *group UNUSED)
{
    return &((struct help *)self)->list;
}

static void help_destroy(void *self)
{
    struct help *help = self;
    VECTOR_FREE(&help->rows);
    free(help);
}

static const struct layer_type help_layer = {
    .groups = (const struct action_group *const[]){ &list_actions, NULL },
    .group_context = help_context,
    .draw = help_draw,
    .handle = help_handle,
    .destroy = help_destroy,
};

void help_open(struct app *app)
{
    struct help *help = NEW(struct help);
    help->app = app;
    struct bindings bindings = { 0 };
    app_list_bindings(app, &bindings);
    const char *title = NULL;
    VECTOR_EACH (binding, &bindings) {
        if (!text_equal(binding->group->title, title)) {
            if (title)
                VECTOR_PUSH(&help->rows, (struct binding){ 0 });
            VECTOR_PUSH(&help->rows, (struct binding){ .group = binding->group });
        }
        title = binding->group->title;
        VECTOR_PUSH(&help->rows, *binding);
    }
    VECTOR_FREE(&bindings);
    help->list.only_scrolls = true;
    list_set_count(&help->list, help->rows.count);
    app_open(app, &help_layer, help);
}

void tui_write_keys(struct buffer *out)
{
    struct bindings all = { 0 };
    bindings_add_all(&all);
    const char *title = NULL;
    VECTOR_EACH (binding, &all) {
        const struct action *action = binding->action;
        if (!text_equal(binding->group->title, title))
            buffer_format(out, "%s### %s\n\n| Keys | Action | Does |\n|---|---|---|\n",
                          title ? "\n" : "", binding->group->title);
        title = binding->group->title;
        struct key_list list = keymap_keys(&(struct keymap){ 0 }, action);
        buffer_add_text(out, "|");
        for (size_t i = 0; i < list.count; i++)
            buffer_format(out, " `%s`", key_name(list.keys[i]).text);
        buffer_format(out, " | `%s%s%s` | %s |\n", action->name, action->usage ? " " : "",
                      action->usage ? action->usage : "", action->help);
    }
    VECTOR_FREE(&all);
}
