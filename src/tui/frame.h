/* The inside of the app, for the files that make up the frame. Views use app.h. */
#pragma once

#include "keymap.h"
#include "terminal.h"

struct layer {
    const struct layer_type *type;
    void *self;
};

/* A tab or a hint, which a click presses. */
struct hot_spot {
    struct rect rect;
    uint32_t key;
};

struct app {
    struct arena arena, scratch;
    const struct user_config *config;
    struct loop *loop;
    struct terminal *terminal;
    struct theme theme;
    struct keymap keymap;
    struct grid grid;
    int ending_signal;
    bool is_quitting, needs_redraw;

    struct input_decoder decoder;
    bool may_be_pasting;
    struct loop_timer *quiet_timer;
    struct point last_press;
    int64_t last_press_ms;

    void *views[VIEW_COUNT];
    enum view_id view, previous_view; /* VIEW_COUNT until there is one. */
    VECTOR(struct layer) overlays, closed;

    struct header_text message;
    VECTOR(struct hot_spot) hot_spots;
    struct point cursor;
    bool shows_cursor;
};

/* Their context is the app. Only the second group works above an overlay. */
extern const struct action_group global_actions, terminal_actions;
extern const struct action_group palette_actions;

/* The top overlay, else the view. */
struct layer app_focus(const struct app *app);
/* Adds the actions that a key could run now, in order of precedence. */
void app_list_bindings(struct app *app, struct bindings *bindings);
/* Reads what the terminal has sent, and acts on it. */
void app_read_input(void *context, unsigned events);
/* Draws everything into the grid. */
void app_compose(struct app *app);
bool app_load_theme(struct app *app, const char *name, struct error *error);
/* A handler that, unlike SIG_IGN, no child inherits. */
void ignore_signal(void *context);
/* As Ctrl-Z does in a shell. */
void app_suspend(void *context);
/* Starts or stops catching the signals that the terminal sends to its whole foreground group. */
void app_catch_terminal_signals(struct app *app, bool catches);

/* Both are about what has the focus when they are called. */
void palette_open(struct app *app);
void help_open(struct app *app);
