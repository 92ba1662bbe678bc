/* The selection and scrolling of a list of one-line rows, which its owner draws. */
#pragma once

#include "../app.h"

/* A zeroed list is empty. */
struct list {
    size_t count, selected, top;
    bool only_scrolls; /* For text to read: there is no selection, and the keys scroll. */
    struct rect rect;  /* Where it was last drawn. */
};

/* Their context is the list. The first has arrows and paging, and suits a list under a text field;
 * the second adds j, k, g and G. Use one of them. */
extern const struct action_group list_arrow_actions, list_actions;

/* Keeps the selection in range. */
void list_set_count(struct list *list, size_t count);
void list_move(struct list *list, long rows);

enum list_outcome { LIST_IGNORED, LIST_MOVED, LIST_ACTIVATED };
/* The wheel and clicks; a double click activates. */
enum list_outcome list_handle_mouse(struct list *list, const struct input_event *event);

typedef void list_row_fn(void *context, size_t index, struct area row);
/* Calls draw_row for each row in view. It marks the selection in a margin of its own, and draws a
 * scroll bar if the list is longer than the area. */
void list_draw(struct list *list, struct area area, list_row_fn *draw_row, void *context);
/* In the area's last column; nothing if everything is in view. */
void scroll_bar_draw(struct area area, size_t top, size_t count);
