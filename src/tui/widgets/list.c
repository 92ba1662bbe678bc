#include "list.h"

#define WHEEL_ROWS 3
#define MARGIN 2

static size_t list_last_top(const struct list *list)
{
    return list->count - MIN_OF(list->count, (size_t)MAX_OF(list->rect.height, 1));
}

void list_set_count(struct list *list, size_t count)
{
    list->count = count;
    list_move(list, 0);
}

void list_move(struct list *list, long rows)
{
    long last = list->only_scrolls ? (long)list_last_top(list) : (long)list->count - 1;
    list->selected = (size_t)CLAMP((long)list->selected + rows, 0, last);
}

static void move_rows(void *context, int rows)
{
    list_move(context, rows);
}

static void move_pages(void *context, int pages)
{
    struct list *list = context;
    list_move(list, pages * MAX_OF(list->rect.height - 1, 1));
}

static void move_to_end(void *context, int direction)
{
    struct list *list = context;
    list_move(list, direction * (long)list->count);
}

static const struct action arrow_actions[] = {
    { .name = "match-down",
      .default_keys = "Down Ctrl-N",
      .help = "Select the next match",
      .run_variant = move_rows,
      .variant = 1 },
    { .name = "match-up",
      .default_keys = "Up Ctrl-P Shift-Tab",
      .help = "Select the match before",
      .run_variant = move_rows,
      .variant = -1 },
    { .name = "match-page-down",
      .default_keys = "PgDn",
      .help = "Go a page down",
      .run_variant = move_pages,
      .variant = 1 },
    { .name = "match-page-up",
      .default_keys = "PgUp",
      .help = "Go a page up",
      .run_variant = move_pages,
      .variant = -1 },
};

static const struct action actions[] = {
    { .name = "list-down",
      .default_keys = "j Down",
      .help = "Go a row down",
      .run_variant = move_rows,
      .variant = 1 },
    { .name = "list-up",
      .default_keys = "k Up",
      .help = "Go a row up",
      .run_variant = move_rows,
      .variant = -1 },
    { .name = "list-page-down",
      .default_keys = "PgDn Ctrl-D",
      .help = "Go a page down",
      .run_variant = move_pages,
      .variant = 1 },
    { .name = "list-page-up",
      .default_keys = "PgUp Ctrl-U",
      .help = "Go a page up",
      .run_variant = move_pages,
      .variant = -1 },
    { .name = "list-first",
      .default_keys = "g Home",
      .help = "Go to the first row",
      .run_variant = move_to_end,
      .variant = -1 },
    { .name = "list-last",
      .default_keys = "G End",
      .help = "Go to the last row",
      .run_variant = move_to_end,
      .variant = 1 },
};

const struct action_group list_arrow_actions = ACTION_GROUP("Lists with a filter", arrow_actions);
const struct action_group list_actions = ACTION_GROUP("Lists", actions);

enum list_outcome list_handle_mouse(struct list *list, const struct input_event *event)
{
    if (event->type != EVENT_MOUSE ||
        !rect_contains(list->rect, (struct point){ event->x, event->y }))
        return LIST_IGNORED;
    if (event->action == MOUSE_WHEEL_UP || event->action == MOUSE_WHEEL_DOWN) {
        list_move(list, event->action == MOUSE_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
        return LIST_MOVED;
    }
    size_t row = list->top + (size_t)(event->y - list->rect.y);
    if (event->action != MOUSE_PRESS || row >= list->count || list->only_scrolls)
        return LIST_IGNORED;
    list->selected = row;
    return event->is_double ? LIST_ACTIVATED : LIST_MOVED;
}

void scroll_bar_draw(struct area area, size_t top, size_t count)
{
    if (area.height < 1 || count <= (size_t)area.height)
        return;
    size_t height = (size_t)area.height, size = MAX_OF(height * height / count, 1);
    size_t start = MIN_OF(top, count - height) * (height - size) / (count - height);
    area_fill(area_part(area, area.width - 1, 0, 1, area.height), ROLE_TEXT);
    for (size_t y = start; y < start + size; y++)
        area_line_piece(area, area.width - 1, (int)y, SIDE_UP | SIDE_DOWN, LINE_HEAVY,
                        STYLE(ROLE_ACCENT));
}

void list_draw(struct list *list, struct area area, list_row_fn *draw_row, void *context)
{
    list->rect = area_rect(area);
    if (area.height < 1)
        return;
    size_t height = (size_t)area.height;
    if (list->only_scrolls || list->selected < list->top)
        list->top = list->selected;
    else if (list->selected >= list->top + height)
        list->top = list->selected - height + 1;
    list->top = MIN_OF(list->top, list_last_top(list));

    int margin = list->only_scrolls ? 0 : MARGIN;
    int width = area.width - (list->count > height ? 2 : 0);
    for (size_t index = list->top; index < MIN_OF(list->count, list->top + height); index++) {
        struct area row = area_part(area, 0, (int)(index - list->top), width, 1);
        if (index == list->selected && !list->only_scrolls) {
            area_fill(row, ROLE_SELECTION);
            area_put_glyph(row, 0, 0, GLYPH_FOLDED, STYLE(ROLE_ACCENT));
        }
        draw_row(context, index, area_part(row, margin, 0, width - margin, 1));
    }
    scroll_bar_draw(area, list->top, list->count);
}
