/* A text being typed: one line that scrolls sideways, or several that wrap, with undo. */
#pragma once

#include "../app.h"

struct editor_change;

/* A zeroed editor is an empty single line. */
struct editor {
    struct buffer text;
    size_t cursor; /* A byte offset. */
    bool is_multiline;
    const char *placeholder; /* Shown while it is empty; borrowed. */
    struct point scroll;
    struct rect rect; /* Where it was last drawn. */
    int wanted_x;     /* The column that Up and Down aim for, plus 1; 0: the cursor's own. */
    VECTOR(struct editor_change) changes;
    size_t undone_count;
    bool is_in_word; /* The last change is a word that is still being typed. */
};

enum editor_outcome { EDITOR_IGNORED, EDITOR_MOVED, EDITOR_CHANGED };

/* Starts afresh, with the cursor at the end. */
void editor_set(struct editor *editor, const char *text);
/* Replaces the bytes from start to end, as one undo step, and leaves the cursor after them. */
void editor_replace(struct editor *editor, size_t start, size_t end, const char *text);
const char *editor_text(const struct editor *editor);
bool editor_has_lines(const struct editor *editor);
/* The rows that it needs in an area of this width. */
int editor_row_count(const struct editor *editor, int width);
/* Takes text, pastes, clicks, arrows and the usual line-editing keys. It leaves Esc and Tab alone,
 * and Up and Down where there is no line to go to; Enter too, unless it is multi-line. */
enum editor_outcome editor_handle(struct editor *editor, const struct input_event *event);
/* Has the user change the text in $EDITOR, as one undo step; false if that failed. */
bool editor_lend(struct editor *editor, struct app *app, const char *ending);
/* With app, it has the focus and shows the cursor; app may be NULL. */
void editor_draw(struct editor *editor, struct area area, struct app *app);
void editor_free(struct editor *editor);
