/* Drawing the frame: the header, the layers, the message and the bottom line. */
#include "frame.h"

#include "views/views.h"
#include "widgets/dialog.h"

#define MESSAGE_LINES 5

struct tab {
    const char *title, *action;
};

/* By view_id. */
static const struct tab tabs[] = {
    { "Design", "view-design" },
    { "Run", "view-run" },
    { "Runs", "view-runs" },
    { "Inbox", "view-inbox" },
};

void app_place_cursor(struct app *app, struct area area, struct point cell)
{
    app->cursor = (struct point){ area.x + cell.x, area.y + cell.y };
    app->shows_cursor = rect_contains(area.clip, app->cursor);
}

static void add_hot_spot(struct app *app, struct area line, int from_x, int to_x, uint32_t key)
{
    struct rect rect = area_part(line, from_x, 0, to_x - from_x, 1).clip;
    VECTOR_PUSH(&app->hot_spots, (struct hot_spot){ rect, key });
}

static const char *tab_label(struct app *app, int id)
{
    const struct view_type *type = view_types[id];
    size_t badge = type->badge ? type->badge(app->views[id]) : 0;
    bool is_active = (int)app->view == id;
    return arena_format(&app->scratch, "%c%s %s%s%c", is_active ? '[' : ' ',
                        app_key_for(app, tabs[id].action).text, tabs[id].title,
                        badge ? arena_format(&app->scratch, " (%zu)", badge) : "",
                        is_active ? ']' : ' ');
}

static void header_draw(struct app *app, struct area line)
{
    struct header header = { 0 };
    if (view_types[app->view]->describe)
        view_types[app->view]->describe(app->views[app->view], &header);
    const char *labels[COUNT_OF(tabs)];
    int tabs_width = 0;
    for (size_t id = 0; id < COUNT_OF(tabs); id++) {
        labels[id] = tab_label(app, (int)id);
        tabs_width += text_width(labels[id]);
    }
    const char *title = buffer_text(&header.title.text), *status = buffer_text(&header.status.text);
    int status_x = line.width - 1 - text_width(status);

    area_fill(line, ROLE_BAR);
    int x = area_text(line, 1, 0, "weir", STYLE_WITH(ROLE_ACCENT, ATTRIBUTE_BOLD)) + 2;
    int room = MAX_OF(status_x - tabs_width - x - 2, 12);
    x = area_text_fitted(line, x, 0, room, title, STYLE_WITH(header.title.role, ATTRIBUTE_BOLD));
    /* The tabs keep their place from view to view, as far as the title lets them. */
    x = MAX_OF(x + 1, MIN_OF((line.width - tabs_width) / 2, status_x - tabs_width - 1));
    for (size_t id = 0; id < COUNT_OF(tabs); id++) {
        int end =
            area_text(line, x, 0, labels[id], STYLE(app->view == id ? ROLE_TAB_ACTIVE : ROLE_TAB));
        if (!app->overlays.count)
            add_hot_spot(app, line, x, end, key_parse(app_key_for(app, tabs[id].action).text));
        x = end;
    }
    status_x = MAX_OF(status_x, x + 1);
    area_text_fitted(line, status_x, 0, line.width - status_x, status, STYLE(header.status.role));
    buffer_free(&header.title.text);
    buffer_free(&header.status.text);
}

static int hint_width(struct hint hint)
{
    return text_width(key_name(hint.key).text) + text_width(hint.text) + 3;
}

/* The hints of the frame's own actions, or the way out of an overlay, go to lasting. */
static void hints_list(struct app *app, struct hints *own, struct hints *lasting)
{
    struct bindings bindings = { 0 };
    struct layer focus = app_focus(app);
    if (focus.type->add_hints)
        focus.type->add_hints(focus.self, own);
    app_list_bindings(app, &bindings);
    VECTOR_EACH (binding, &bindings) {
        if (!binding->action->hint)
            continue;
        struct key_list list = keymap_keys(&app->keymap, binding->action);
        if (!list.count || keymap_find(&app->keymap, &bindings, list.keys[0]) != binding)
            continue;
        bool lasts = binding->group == &global_actions || list.keys[0] == KEY_ESCAPE;
        struct hints *hints = lasts ? lasting : own;
        VECTOR_PUSH(hints, (struct hint){ list.keys[0], binding->action->hint });
    }
    if (app->overlays.count && !keymap_find(&app->keymap, &bindings, KEY_ESCAPE))
        VECTOR_PUSH(lasting, (struct hint){ KEY_ESCAPE, "back" });
    VECTOR_FREE(&bindings);
}

static int hints_draw(struct app *app, struct area line, int x, int end, struct hints *hints)
{
    VECTOR_EACH (hint, hints) {
        if (x + hint_width(*hint) - 2 > end)
            break;
        int after = area_text(line, x, 0, key_name(hint->key).text, STYLE(ROLE_KEY));
        after = area_text(line, after + 1, 0, hint->text, STYLE(ROLE_TEXT));
        add_hot_spot(app, line, x, after, hint->key);
        x = after + 2;
    }
    VECTOR_FREE(hints);
    return x;
}

static void bottom_line_draw(struct app *app, struct area line)
{
    struct hints own = { 0 }, lasting = { 0 };
    hints_list(app, &own, &lasting);
    int reserved = 0;
    VECTOR_EACH (hint, &lasting)
        reserved += hint_width(*hint);
    area_fill(line, ROLE_BAR);
    int x = hints_draw(app, line, 1, line.width - reserved, &own);
    hints_draw(app, line, x, line.width, &lasting);
}

/* A short message lies on the rule; a long one grows upwards from it. */
static void message_draw(struct app *app, struct area above_hints)
{
    const struct header_text *message = &app->message;
    if (!message->text.size)
        return;
    const char *mark = message->role == ROLE_ERROR     ? area_glyph(above_hints, GLYPH_CROSS)
                       : message->role == ROLE_SUCCESS ? area_glyph(above_hints, GLYPH_CHECK)
                       : message->role == ROLE_WARNING ? "!"
                                                       : area_glyph(above_hints, GLYPH_SEPARATOR);
    int width = above_hints.width - 4;
    int height = MIN_OF(paragraph_height(message->text.bytes, width), MESSAGE_LINES);
    if (height == 1)
        width = text_width(message->text.bytes);
    struct area box = area_part(above_hints, 0, above_hints.height - height, width + 4, height);
    area_fill(box, ROLE_TEXT);
    if (height > 1)
        area_rule_across(above_hints, 0, above_hints.height - height - 1, above_hints.width,
                         STYLE(ROLE_BORDER));
    area_text(box, 1, 0, mark, STYLE(message->role));
    paragraph_draw(area_part(box, 3, 0, width, height), 0, message->text.bytes,
                   STYLE(message->role));
}

void app_compose(struct app *app)
{
    struct point size = terminal_size(app->terminal);
    grid_reset(&app->grid, size.x, size.y);
    struct area screen = grid_area(&app->grid);
    struct area body = area_part(screen, 0, 1, size.x, MAX_OF(size.y - 3, 0));
    app->needs_redraw = app->shows_cursor = false;
    app->hot_spots.count = 0;

    area_rule_across(screen, 0, size.y - 2, size.x, STYLE(ROLE_BORDER));
    view_types[app->view]->layer.draw(app->views[app->view], body);
    VECTOR_EACH (overlay, &app->overlays) {
        app->shows_cursor = false;
        overlay->type->draw(overlay->self, body);
    }
    message_draw(app, area_part(screen, 0, 0, size.x, size.y - 1));
    bottom_line_draw(app, area_part(screen, 0, size.y - 1, size.x, 1));
    header_draw(app, area_part(screen, 0, 0, size.x, 1));
}
