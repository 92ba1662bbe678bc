#include "editor.h"

#include <string.h>

#include "list.h"
#include "text_rows.h"

struct editor_change {
    size_t offset;
    char *removed, *inserted;
};

const char *editor_text(const struct editor *editor)
{
    return buffer_text(&editor->text);
}

static void editor_forget_changes(struct editor *editor, size_t count)
{
    for (; count; count--) {
        struct editor_change *change = &editor->changes.items[--editor->changes.count];
        free(change->removed);
        free(change->inserted);
    }
    editor->undone_count = 0;
}

void editor_free(struct editor *editor)
{
    editor_forget_changes(editor, editor->changes.count);
    VECTOR_FREE(&editor->changes);
    buffer_free(&editor->text);
    editor->cursor = 0;
    editor->is_in_word = false;
}

static void editor_splice(struct editor *editor, size_t offset, size_t removed, const char *text)
{
    buffer_splice(&editor->text, offset, removed, text, strlen(text));
    editor->cursor = offset + strlen(text);
}

void editor_set(struct editor *editor, const char *text)
{
    editor_free(editor);
    editor->scroll = (struct point){ 0 };
    editor_splice(editor, 0, 0, text ? text : "");
}

void editor_replace(struct editor *editor, size_t start, size_t end, const char *text)
{
    editor_forget_changes(editor, editor->undone_count);
    struct editor_change change = { start,
                                    text_copy_bytes(editor_text(editor) + start, end - start),
                                    text_copy(text) };
    VECTOR_PUSH(&editor->changes, change);
    editor_splice(editor, start, end - start, text);
    editor->is_in_word = false;
}

/* The letters of a word are undone together. */
static void editor_type(struct editor *editor, uint32_t key)
{
    struct buffer letter = { 0 };
    buffer_add_codepoint(&letter, (int32_t)key);
    if (editor->is_in_word) {
        struct editor_change *last = &editor->changes.items[editor->changes.count - 1];
        char *longer = text_format("%s%s", last->inserted, letter.bytes);
        free(last->inserted);
        last->inserted = longer;
        editor_splice(editor, editor->cursor, 0, letter.bytes);
    } else {
        editor_replace(editor, editor->cursor, editor->cursor, letter.bytes);
    }
    editor->is_in_word = key != ' ';
    buffer_free(&letter);
}

static enum editor_outcome editor_undo(struct editor *editor)
{
    if (editor->undone_count == editor->changes.count)
        return EDITOR_MOVED;
    struct editor_change *change =
        &editor->changes.items[editor->changes.count - ++editor->undone_count];
    editor_splice(editor, change->offset, strlen(change->inserted), change->removed);
    return EDITOR_CHANGED;
}

static enum editor_outcome editor_redo(struct editor *editor)
{
    if (!editor->undone_count)
        return EDITOR_MOVED;
    struct editor_change *change =
        &editor->changes.items[editor->changes.count - editor->undone_count--];
    editor_splice(editor, change->offset, strlen(change->removed), change->inserted);
    return EDITOR_CHANGED;
}

static size_t line_start(const char *text, size_t offset)
{
    while (offset && text[offset - 1] != '\n')
        offset--;
    return offset;
}

static size_t line_end(const char *text, size_t offset)
{
    return offset + strcspn(text + offset, "\n");
}

/* A column is left for the cursor, and one for the scroll bar. */
static int editor_wrap_width(const struct editor *editor, int width)
{
    return editor->is_multiline && width ? MAX_OF(width - 2, 1) : 0;
}

int editor_row_count(const struct editor *editor, int width)
{
    return text_cell_of(editor_text(editor), editor->text.size, editor_wrap_width(editor, width))
               .y +
           1;
}

bool editor_has_lines(const struct editor *editor)
{
    return strchr(editor_text(editor), '\n');
}

static size_t previous_word(const char *text, size_t offset)
{
    while (offset && !is_word_byte(text[offset - 1]))
        offset--;
    while (offset && is_word_byte(text[offset - 1]))
        offset--;
    return offset;
}

static size_t next_word(const char *text, size_t offset)
{
    while (text[offset] && !is_word_byte(text[offset]))
        offset++;
    while (is_word_byte(text[offset]))
        offset++;
    return offset;
}

static enum editor_outcome editor_move_lines(struct editor *editor, int rows, int wanted_x)
{
    const char *text = editor_text(editor);
    int width = editor_wrap_width(editor, editor->rect.width);
    struct point cell = text_cell_of(text, editor->cursor, width);
    int target = CLAMP(cell.y + rows, 0, editor_row_count(editor, editor->rect.width) - 1);
    if (target == cell.y)
        return EDITOR_IGNORED;
    editor->wanted_x = wanted_x ? wanted_x : cell.x + 1;
    editor->cursor = text_offset_at(text, (struct point){ editor->wanted_x - 1, target }, width);
    return EDITOR_MOVED;
}

static size_t text_start(const char *text UNUSED, size_t offset UNUSED)
{
    return 0;
}

static size_t text_end(const char *text, size_t offset UNUSED)
{
    return strlen(text);
}

/* Each key goes, or erases, as far as its function reaches from the cursor. */
static const struct motion {
    uint32_t key;
    bool erases;
    size_t (*reach)(const char *text, size_t offset);
} motions[] = {
    { KEY_LEFT, false, text_previous_character },
    { KEY_CTRL | 'b', false, text_previous_character },
    { KEY_RIGHT, false, text_next_character },
    { KEY_CTRL | 'f', false, text_next_character },
    { KEY_CTRL | KEY_LEFT, false, previous_word },
    { KEY_ALT | KEY_LEFT, false, previous_word },
    { KEY_ALT | 'b', false, previous_word },
    { KEY_CTRL | KEY_RIGHT, false, next_word },
    { KEY_ALT | KEY_RIGHT, false, next_word },
    { KEY_ALT | 'f', false, next_word },
    { KEY_HOME, false, line_start },
    { KEY_CTRL | 'a', false, line_start },
    { KEY_END, false, line_end },
    { KEY_CTRL | 'e', false, line_end },
    { KEY_CTRL | KEY_HOME, false, text_start },
    { KEY_CTRL | KEY_END, false, text_end },
    { KEY_BACKSPACE, true, text_previous_character },
    { KEY_DELETE, true, text_next_character },
    { KEY_CTRL | 'd', true, text_next_character },
    { KEY_CTRL | 'w', true, previous_word },
    { KEY_ALT | KEY_BACKSPACE, true, previous_word },
    { KEY_CTRL | 'u', true, line_start },
    { KEY_CTRL | 'k', true, line_end },
};

static enum editor_outcome editor_apply_motion(struct editor *editor, const struct motion *motion)
{
    size_t from = editor->cursor, to = motion->reach(editor_text(editor), from);
    if (!motion->erases || to == from) {
        editor->cursor = to;
        return EDITOR_MOVED;
    }
    editor_replace(editor, MIN_OF(from, to), MAX_OF(from, to), "");
    return EDITOR_CHANGED;
}

static enum editor_outcome editor_handle_key(struct editor *editor, uint32_t key, int wanted_x)
{
    for (size_t i = 0; i < COUNT_OF(motions); i++)
        if (motions[i].key == key)
            return editor_apply_motion(editor, &motions[i]);
    switch (key) {
    case KEY_UP:
    case KEY_DOWN:
        return editor_move_lines(editor, key == KEY_UP ? -1 : 1, wanted_x);
    case KEY_PAGE_UP:
    case KEY_PAGE_DOWN:
        return editor_move_lines(editor, editor->rect.height * (key == KEY_PAGE_UP ? -1 : 1),
                                 wanted_x);
    case KEY_CTRL | '_':
        return editor_undo(editor);
    case KEY_CTRL | 'r':
        return editor_redo(editor);
    case KEY_ENTER:
        if (!editor->is_multiline)
            return EDITOR_IGNORED;
        editor_replace(editor, editor->cursor, editor->cursor, "\n");
        return EDITOR_CHANGED;
    default:
        return EDITOR_IGNORED;
    }
}

static enum editor_outcome editor_handle_mouse(struct editor *editor,
                                               const struct input_event *event)
{
    if (!rect_contains(editor->rect, (struct point){ event->x, event->y }))
        return EDITOR_IGNORED;
    if (event->action == MOUSE_WHEEL_UP || event->action == MOUSE_WHEEL_DOWN)
        return editor_move_lines(editor, event->action == MOUSE_WHEEL_UP ? -3 : 3, 0);
    if (event->action != MOUSE_PRESS)
        return EDITOR_IGNORED;
    struct point cell = { event->x - editor->rect.x + editor->scroll.x,
                          event->y - editor->rect.y + editor->scroll.y };
    editor->cursor =
        text_offset_at(editor_text(editor), cell, editor_wrap_width(editor, editor->rect.width));
    return EDITOR_MOVED;
}

/* A single line takes several as one, without the break that ends a copied line. */
static void editor_put(struct editor *editor, size_t start, size_t end, const char *text)
{
    char *fitted = text_copy(text);
    if (!editor->is_multiline) {
        for (size_t size = strlen(fitted); size && fitted[size - 1] == '\n';)
            fitted[--size] = '\0';
        for (char *at = fitted; (at = strchr(at, '\n'));)
            *at = ' ';
    }
    editor_replace(editor, start, end, fitted);
    free(fitted);
}

enum editor_outcome editor_handle(struct editor *editor, const struct input_event *event)
{
    int wanted_x = editor->wanted_x;
    editor->wanted_x = 0;
    if (event->type == EVENT_KEY && key_is_text(event->key)) {
        editor_type(editor, event->key);
        return EDITOR_CHANGED;
    }
    editor->is_in_word = false;
    if (event->type == EVENT_KEY)
        return editor_handle_key(editor, event->key, wanted_x);
    if (event->type == EVENT_MOUSE)
        return editor_handle_mouse(editor, event);
    editor_put(editor, editor->cursor, editor->cursor, event->text);
    return EDITOR_CHANGED;
}

bool editor_lend(struct editor *editor, struct app *app, const char *ending)
{
    struct buffer lent = { 0 }, edited = { 0 };
    buffer_add_text(&lent, editor_text(editor));
    bool ok = app_lend_text(app, PROGRAM_EDITOR, ending, &lent);
    size_t mark = utf8_bom_size(buffer_text(&lent), lent.size);
    utf8_repair(&edited, buffer_text(&lent) + mark, lent.size - mark);
    char *text = text_replaced(buffer_text(&edited), "\r\n", "\n");
    /* Editors end every file with a line break, which a one-line text did not ask for. */
    char *first_break = strchr(text, '\n');
    if (first_break && !first_break[1] && !text_ends_with(editor_text(editor), "\n"))
        *first_break = '\0';
    if (ok && !text_equal(text, editor_text(editor)))
        editor_put(editor, 0, editor->text.size, text);
    free(text);
    buffer_free(&edited);
    buffer_free(&lent);
    return ok;
}

static void editor_draw_line(struct editor *editor, struct area area, struct point cursor)
{
    const char *text = editor_text(editor);
    int width = text_cell_of(text, editor->text.size, 0).x, *scroll_x = &editor->scroll.x;
    *scroll_x = MIN_OF(*scroll_x, MIN_OF(cursor.x - 2, width - area.width + 2));
    *scroll_x = MAX_OF(*scroll_x, MAX_OF(cursor.x - area.width + 2, 0));
    if (text_row_draw(area, *scroll_x, text, 0, editor->text.size) - *scroll_x > area.width)
        area_put_glyph(area, area.width - 1, 0, GLYPH_ELLIPSIS, STYLE(ROLE_MUTED));
    if (*scroll_x && *text)
        area_put_glyph(area, 0, 0, GLYPH_ELLIPSIS, STYLE(ROLE_MUTED));
}

static void editor_draw_rows(struct editor *editor, struct area area, struct point cursor)
{
    const char *text = editor_text(editor);
    int width = editor_wrap_width(editor, area.width), count = editor_row_count(editor, area.width);
    int *top = &editor->scroll.y;
    *top = MIN_OF(*top, MIN_OF(cursor.y, count - area.height));
    *top = MAX_OF(*top, MAX_OF(cursor.y - area.height + 1, 0));
    size_t at = text_offset_at(text, (struct point){ -1, *top }, width);
    for (int y = 0; y < area.height && at != NO_NEXT_ROW; y++) {
        size_t next = text_row_next(text, at, width);
        text_row_draw(area_part(area, 0, y, area.width, 1), 0, text, at, next);
        at = next;
    }
    scroll_bar_draw(area, (size_t)*top, (size_t)count);
}

void editor_draw(struct editor *editor, struct area area, struct app *app)
{
    struct point cursor =
        text_cell_of(editor_text(editor), editor->cursor, editor_wrap_width(editor, area.width));
    editor->rect = area_rect(area);
    (editor->is_multiline ? editor_draw_rows : editor_draw_line)(editor, area, cursor);
    if (!editor->text.size)
        area_text_fitted(area, 0, 0, area.width, editor->placeholder, STYLE(ROLE_MUTED));
    if (app)
        app_place_cursor(
            app, area, (struct point){ cursor.x - editor->scroll.x, cursor.y - editor->scroll.y });
}
