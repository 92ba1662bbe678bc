/* From the terminal's bytes to the action or layer that each event is for. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "frame.h"
#include "weir/os/clock.h"

#define ESCAPE_DELAY_MS 25
#define DOUBLE_CLICK_MS 400

static bool layer_handle(struct layer layer, const struct input_event *event)
{
    return layer.type->handle && layer.type->handle(layer.self, event);
}

static bool dispatch_key(struct app *app, uint32_t key)
{
    struct layer focus = app_focus(app);
    struct bindings bindings = { 0 };
    app_list_bindings(app, &bindings);
    const struct binding *found = keymap_find(&app->keymap, &bindings, key);
    bool is_own = found && found->context != app;
    bool is_used =
        !is_own && layer_handle(focus, &(struct input_event){ .type = EVENT_KEY, .key = key });
    if (found && !is_used)
        binding_run(found);
    else if (!is_used && key == KEY_ESCAPE && app->overlays.count)
        app_close(app, focus.self);
    VECTOR_FREE(&bindings);
    return found || is_used;
}

void app_press(struct app *app, uint32_t key)
{
    if (key == (KEY_CTRL | 'c') && app->overlays.count)
        key = KEY_ESCAPE;
    /* Esc and a quick key after it arrive as the same bytes as Alt and that key. */
    uint32_t plain = key & ~(uint32_t)KEY_ALT;
    bool may_be_two = plain != key && (plain < KEY_UP || plain & KEY_CTRL);
    if (!dispatch_key(app, key) && may_be_two) {
        dispatch_key(app, KEY_ESCAPE);
        dispatch_key(app, plain);
    }
}

static void dispatch_mouse(struct app *app, struct input_event *event)
{
    /* Where things lie is known only from drawing them. */
    if (app->needs_redraw && event->action == MOUSE_PRESS)
        app_compose(app);
    struct point point = { event->x, event->y };
    if (event->action == MOUSE_PRESS && event->button == BUTTON_LEFT) {
        int64_t now_ms = clock_steady_ms();
        event->is_double = now_ms - app->last_press_ms < DOUBLE_CLICK_MS &&
                           point.x == app->last_press.x && point.y == app->last_press.y;
        app->last_press = point;
        app->last_press_ms = event->is_double ? 0 : now_ms;
        VECTOR_EACH (spot, &app->hot_spots) {
            if (rect_contains(spot->rect, point)) {
                dispatch_key(app, spot->key);
                return;
            }
        }
    }
    layer_handle(app_focus(app), event);
    if (event->action == MOUSE_PRESS && event->button == BUTTON_RIGHT && !app->overlays.count)
        palette_open(app);
}

static void dispatch_pending(struct app *app, bool is_quiet)
{
    struct input_event event;
    while (!app->is_quitting && input_decoder_next(&app->decoder, is_quiet, &event)) {
        if (event.type != EVENT_MOUSE || event.action == MOUSE_PRESS)
            buffer_truncate(&app->message.text, 0);
        if (event.type == EVENT_KEY)
            app_press(app, event.key);
        else if (event.type == EVENT_MOUSE)
            dispatch_mouse(app, &event);
        else
            layer_handle(app_focus(app), &event);
        app_redraw(app);
    }
}

static void on_quiet(void *context)
{
    struct app *app = context;
    app->quiet_timer = NULL;
    dispatch_pending(app, true);
}

/* Fingers, and a slow link, bring one or two different letters at once; text has more. */
static bool looks_like_text(const char *bytes, size_t size)
{
    char letters[3] = { 0 };
    size_t count = 0;
    for (size_t i = 0; i < size && count < sizeof letters; i++)
        if ((unsigned char)bytes[i] >= ' ' && !memchr(letters, bytes[i], count))
            letters[count++] = bytes[i];
    return count == sizeof letters;
}

bool app_may_be_pasting(const struct app *app)
{
    return app->may_be_pasting;
}

void app_read_input(void *context, unsigned events UNUSED)
{
    struct app *app = context;
    char bytes[16384];
    ssize_t size = read(STDIN_FILENO, bytes, sizeof bytes);
    if (size < 0 && (errno == EINTR || errno == EAGAIN))
        return;
    if (size <= 0) {
        app_quit(app);
        return;
    }
    input_decoder_feed(&app->decoder, bytes, (size_t)size);
    app->may_be_pasting = bytes[0] != '\x1b' && looks_like_text(bytes, (size_t)size);
    dispatch_pending(app, false);
    app->may_be_pasting = false;
    loop_timer_cancel(app->quiet_timer);
    app->quiet_timer = input_decoder_is_waiting(&app->decoder)
                           ? loop_after(app->loop, ESCAPE_DELAY_MS, on_quiet, app)
                           : NULL;
}
