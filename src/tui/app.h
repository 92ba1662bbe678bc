/* The screen's frame: a header with the tabs, one view, the overlays above it, and the bottom line.
 * It redraws after every input event; anything else that changes a view calls app_redraw.
 *
 * A key goes to the top overlay, else the view: first to its actions, then to its handle, and for
 * a view, last to the actions that work everywhere. A paste and the mouse go only to handle. */
#pragma once

#include "action.h"
#include "input.h"
#include "weir/base/arena.h"
#include "weir/base/error.h"
#include "weir/draw/grid.h"
#include "weir/os/loop.h"

struct app;

/* A key on the bottom line. */
struct hint {
    uint32_t key;
    const char *text;
};

struct hints {
    VECTOR_OF(struct hint);
};

/* What views and overlays have in common. self is the object that create or app_open was given. */
struct layer_type {
    const struct action_group *const *groups; /* NULL-ended. Earlier ones win a key. */
    /* Optional: the context for a group's handlers, or NULL while the group is out of play.
     * Without it every group gets self. */
    void *(*group_context)(void *self, const struct action_group *group);
    /* area is the whole body. A rule drawn down to its foot joins the rule below it. */
    void (*draw)(void *self, struct area area);
    /* Optional. True if it used the event. */
    bool (*handle)(void *self, const struct input_event *event);
    /* Optional: adds the keys that handle takes, for the bottom line. */
    void (*add_hints)(void *self, struct hints *hints);
    void (*destroy)(void *self);
};

enum view_id { VIEW_DESIGN, VIEW_RUN, VIEW_RUNS, VIEW_INBOX, VIEW_START, VIEW_COUNT };

/* What a view is asked to show. Any member may be NULL; all are borrowed for the call. */
struct view_target {
    const char *path, *run_id, *node_id, *prompt_id;
};

/* A piece of the header. */
struct header_text {
    struct buffer text;
    enum role role;
};

struct header {
    struct header_text title, status; /* Left and right of the tabs. */
};

/* Every view is created at the start, so create must be quick. The rest are optional. */
struct view_type {
    struct layer_type layer;
    void *(*create)(struct app *app);
    /* Turns to a target, just before the view is shown. On failure the screen stays as it was. */
    bool (*open)(void *self, const struct view_target *target, struct error *error);
    /* A hidden view keeps no timer running. */
    void (*set_shown)(void *self, bool is_shown);
    void (*describe)(void *self, struct header *header);
    /* A number for its tab, asked at each redraw; 0 shows none. */
    size_t (*badge)(void *self);
    /* False holds the program back; the view then asks the user, and may call app_quit. */
    bool (*allow_quit)(void *self);
};

struct loop *app_loop(const struct app *app);
enum glyph_set app_glyphs(const struct app *app);
/* Memory that lasts until the screen has next been drawn. */
struct arena *app_scratch(struct app *app);
/* Asks for one redraw before the loop next sleeps. */
void app_redraw(struct app *app);
/* From draw: shows the text cursor at a cell of area, unless an overlay lies above. */
void app_place_cursor(struct app *app, struct area area, struct point cell);
/* Whether the key being handled came at once with so many others that it may be part of a paste
 * which the terminal did not mark. */
bool app_may_be_pasting(const struct app *app);
/* The first key of an action as the user has it bound, for texts that say what to press. */
struct key_name app_key_for(const struct app *app, const char *action_name);

/* target may be NULL. If the view cannot open it, says why and returns false. */
bool app_show(struct app *app, enum view_id id, const struct view_target *target);
/* The one shown before this one; VIEW_COUNT if there was none. */
enum view_id app_previous_view(const struct app *app);
/* The object that the view's create returned. */
void *app_view(const struct app *app, enum view_id id);
/* Acts as if the key had just been typed. */
void app_press(struct app *app, uint32_t key);
void app_quit(struct app *app);
/* Quits unless a view holds the program back. context is the app. */
void app_ask_to_quit(void *context);

/* Puts an overlay on top and takes self over. Esc closes it, unless it uses that key itself. */
void app_open(struct app *app, const struct layer_type *type, void *self);
bool app_has_overlay(const struct app *app);
/* It is destroyed only after the current event, so it may close itself and then call back. */
void app_close(struct app *app, void *self);

/* Shows a message above the bottom line until the next key. role is ROLE_TEXT, ROLE_SUCCESS,
 * ROLE_WARNING or ROLE_ERROR. */
void app_say(struct app *app, enum role role, const char *format, ...) PRINTF_LIKE(3, 4);
/* Shows the error and clears it. */
void app_report(struct app *app, struct error *error);

/* Rings the bell and sends a terminal notification. */
void app_notify(struct app *app, const char *text);
/* To the clipboard, by OSC 52. */
void clipboard_copy(const char *bytes, size_t size);

/* Lends the terminal to the user's editor, on a file of theirs. */
void app_edit_file(struct app *app, const char *path);

enum outside_program { PROGRAM_EDITOR, PROGRAM_PAGER };
/* Lends the terminal to the user's $VISUAL or $EDITOR, or $PAGER, with the text in a private
 * temporary file that has this ending, and waits. An editor's result replaces the text. On failure
 * says why and returns false. */
bool app_lend_text(struct app *app, enum outside_program program, const char *ending,
                   struct buffer *text);
