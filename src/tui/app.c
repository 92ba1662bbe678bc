/* The life of the screen: its start and end, its views and its overlays. */
#include <signal.h>
#include <unistd.h>

#include "frame.h"
#include "views/views.h"
#include "weir/tui/tui.h"

struct loop *app_loop(const struct app *app)
{
    return app->loop;
}

enum glyph_set app_glyphs(const struct app *app)
{
    return app->grid.glyphs;
}

struct arena *app_scratch(struct app *app)
{
    return &app->scratch;
}

void app_redraw(struct app *app)
{
    app->needs_redraw = true;
}

void *app_view(const struct app *app, enum view_id id)
{
    return app->views[id];
}

enum view_id app_previous_view(const struct app *app)
{
    return app->previous_view;
}

void app_quit(struct app *app)
{
    app->is_quitting = true;
}

struct key_name app_key_for(const struct app *app, const char *action_name)
{
    struct bindings all = { 0 };
    bindings_add_all(&all);
    struct key_list list = keymap_keys(&app->keymap, bindings_find(&all, action_name)->action);
    VECTOR_FREE(&all);
    return key_name(list.count ? list.keys[0] : ':');
}

static void view_set_shown(struct app *app, bool is_shown)
{
    if (app->view != VIEW_COUNT && view_types[app->view]->set_shown)
        view_types[app->view]->set_shown(app->views[app->view], is_shown);
}

static bool view_show(struct app *app, enum view_id id, const struct view_target *target,
                      struct error *error)
{
    if (target && view_types[id]->open && !view_types[id]->open(app->views[id], target, error))
        return false;
    if (id != app->view) {
        view_set_shown(app, false);
        app->previous_view = app->view;
        app->view = id;
        view_set_shown(app, true);
    }
    app_redraw(app);
    return true;
}

bool app_show(struct app *app, enum view_id id, const struct view_target *target)
{
    struct error error = { 0 };
    bool is_shown = view_show(app, id, target, &error);
    if (!is_shown)
        app_report(app, &error);
    return is_shown;
}

void app_open(struct app *app, const struct layer_type *type, void *self)
{
    VECTOR_PUSH(&app->overlays, (struct layer){ type, self });
    app_redraw(app);
}

bool app_has_overlay(const struct app *app)
{
    return app->overlays.count;
}

void app_close(struct app *app, void *self)
{
    for (size_t i = 0; i < app->overlays.count; i++) {
        if (app->overlays.items[i].self == self) {
            VECTOR_PUSH(&app->closed, app->overlays.items[i]);
            VECTOR_REMOVE(&app->overlays, i);
        }
    }
    app_redraw(app);
}

struct layer app_focus(const struct app *app)
{
    if (app->overlays.count)
        return app->overlays.items[app->overlays.count - 1];
    return (struct layer){ &view_types[app->view]->layer, app->views[app->view] };
}

void app_list_bindings(struct app *app, struct bindings *bindings)
{
    struct layer focus = app_focus(app);
    bindings_add_layer(bindings, focus.type, focus.self);
    if (!app->overlays.count)
        bindings_add_group(bindings, &global_actions, app);
    bindings_add_group(bindings, &terminal_actions, app);
}

void app_say(struct app *app, enum role role, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_truncate(&app->message.text, 0);
    buffer_vformat(&app->message.text, format, arguments);
    va_end(arguments);
    app->message.role = role;
    app_redraw(app);
}

void app_report(struct app *app, struct error *error)
{
    char *text = error_describe(error);
    app_say(app, error->code == ERROR_WARNING ? ROLE_WARNING : ROLE_ERROR, "%s", text);
    free(text);
    error_clear(error);
}

bool app_load_theme(struct app *app, const char *name, struct error *error)
{
    return theme_load(&app->theme, name, app->config->folder, error);
}

static void app_choose_looks(struct app *app, struct problems *problems)
{
    const char *no_colour = getenv("NO_COLOR");
    bool has_colour = terminal_has_colour(app->terminal);
    /* By its convention, NO_COLOR yields to a theme that the user asked for. */
    const char *name = has_colour ? app->config->theme : NULL;
    struct error error = { 0 };
    if (name && app_load_theme(app, name, &error))
        return;
    app->theme.is_colourless = !has_colour || (no_colour && *no_colour);
    app_load_theme(app, app->theme.is_colourless ? "monochrome" : "default", &error);
    if (error.code)
        problems_take(problems, &error);
}

static void end_by_signal(struct app *app, int signal_number)
{
    app->ending_signal = signal_number;
    app_quit(app);
}

static void on_hang_up(void *context)
{
    end_by_signal(context, SIGHUP);
}

static void on_terminate(void *context)
{
    end_by_signal(context, SIGTERM);
}

static void on_interrupt(void *context)
{
    end_by_signal(context, SIGINT);
}

static void on_terminal_changed(void *context)
{
    struct app *app = context;
    terminal_reset(app->terminal);
    app_redraw(app);
}

void app_catch_terminal_signals(struct app *app, bool catches)
{
    loop_on_signal(app->loop, SIGINT, catches ? on_interrupt : NULL, app);
    loop_on_signal(app->loop, SIGQUIT, catches ? on_interrupt : NULL, app);
    loop_on_signal(app->loop, SIGTSTP, catches ? app_suspend : NULL, app);
}

static bool app_start(struct app *app, struct error *error)
{
    struct problems problems = { 0 };
    app->config = user_config_load(&app->arena, &problems);
    keymap_load(&app->keymap, app->config, &problems);
    bool is_utf8 = grid_prepare_locale();
    app->grid.glyphs = is_utf8 && !app->config->ascii ? GLYPHS_UNICODE : GLYPHS_ASCII;

    app_catch_terminal_signals(app, true);
    /* A write that fails is an error to show, and no reason to lose the work. */
    loop_on_signal(app->loop, SIGXFSZ, ignore_signal, NULL);
    loop_on_signal(app->loop, SIGPIPE, ignore_signal, NULL);
    loop_on_signal(app->loop, SIGHUP, on_hang_up, app);
    loop_on_signal(app->loop, SIGTERM, on_terminate, app);
    loop_on_signal(app->loop, SIGWINCH, on_terminal_changed, app);
    loop_on_signal(app->loop, SIGCONT, on_terminal_changed, app);
    app->terminal = terminal_open(app->config->mouse, error);
    if (app->terminal) {
        app_choose_looks(app, &problems);
        loop_watch(app->loop, STDIN_FILENO, LOOP_READ, app_read_input, app);
        for (int id = 0; id < VIEW_COUNT; id++)
            app->views[id] = view_types[id]->create(app);
    }
    if (problems.count)
        app_report(app, &problems.items[0]);
    problems_free(&problems);
    return app->terminal;
}

static void app_destroy_closed(struct app *app)
{
    for (size_t i = 0; i < app->closed.count; i++)
        app->closed.items[i].type->destroy(app->closed.items[i].self);
    app->closed.count = 0;
}

static void app_serve(struct app *app)
{
    while (!app->is_quitting) {
        app_destroy_closed(app);
        if (app->needs_redraw) {
            app_compose(app);
            terminal_show(app->terminal, &app->grid, &app->theme,
                          app->shows_cursor ? &app->cursor : NULL);
            arena_clear(&app->scratch);
        }
        loop_turn(app->loop, app->needs_redraw ? 0 : -1);
    }
}

static void app_end(struct app *app)
{
    terminal_close(app->terminal);
    while (app->overlays.count)
        app_close(app, app_focus(app).self);
    app_destroy_closed(app);
    view_set_shown(app, false);
    for (int id = 0; id < VIEW_COUNT; id++)
        if (app->views[id])
            view_types[id]->layer.destroy(app->views[id]);
    loop_free(app->loop);
    VECTOR_FREE(&app->overlays);
    VECTOR_FREE(&app->closed);
    VECTOR_FREE(&app->hot_spots);
    buffer_free(&app->message.text);
    input_decoder_free(&app->decoder);
    grid_free(&app->grid);
    keymap_free(&app->keymap);
    arena_clear(&app->scratch);
    arena_clear(&app->arena);
}

bool tui_run(const char *path, const char *run_id, struct error *error)
{
    struct app app = { .loop = loop_new(), .view = VIEW_COUNT };
    enum view_id first = run_id ? VIEW_RUN : path ? VIEW_DESIGN : VIEW_START;
    struct view_target target = { .path = path, .run_id = run_id };
    bool has_started = app_start(&app, error) && view_show(&app, first, &target, error);
    if (has_started)
        app_serve(&app);
    app_end(&app);
    /* Whoever started weir should learn that a signal ended it. */
    if (app.ending_signal)
        raise(app.ending_signal);
    return has_started;
}
