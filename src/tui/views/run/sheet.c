#include "sheet.h"

#include <string.h>

#define AROUND_ROWS 4 /* The list's margin and scroll bar. */
#define NARROWEST_TEXT 8
#define BELOW_INDENT 2

void sheet_begin(struct sheet *sheet, int area_width)
{
    arena_clear(&sheet->arena);
    sheet->rows.count = 0;
    sheet->changes = NULL;
    sheet->width = area_width;
}

void sheet_add(struct sheet *sheet, struct sheet_row row)
{
    row.label = arena_text(&sheet->arena, row.label);
    row.text = arena_text(&sheet->arena, row.text);
    row.fold = arena_text(&sheet->arena, row.fold);
    VECTOR_PUSH(&sheet->rows, row);
}

void sheet_add_heading(struct sheet *sheet, const char *text, enum role role)
{
    if (sheet->rows.count)
        sheet_add(sheet, (struct sheet_row){ 0 });
    sheet_add_wrapped(sheet, (struct sheet_row){ .text = text, .role = role });
}

static int label_room(const struct sheet_row *row)
{
    return row->label ? MAX_OF(text_width(row->label), row->label_width) + 1 : 0;
}

/* Whether the text would be squeezed beside its label, or have a word broken that need not be. */
static bool belongs_below(const struct sheet_row *row, int room)
{
    int beside = room - label_room(row), widest = 0;
    for (const char *at = row->text; *at; at += strspn(at, " \n")) {
        size_t size = strcspn(at, " \n");
        int width = bytes_width(at, size);
        widest = MAX_OF(widest, width);
        at += size;
    }
    return beside < MIN_OF(text_width(row->text), room / 2) ||
           (widest > beside && beside < room - BELOW_INDENT);
}

void sheet_add_wrapped(struct sheet *sheet, struct sheet_row row)
{
    const char *text = row.text;
    int room =
        sheet->width - (sheet->list.only_scrolls ? AROUND_ROWS / 2 : AROUND_ROWS) - row.indent;
    if (text && row.label && belongs_below(&row, room)) {
        sheet_add(sheet, (struct sheet_row){ row.indent, row.label, .label_role = row.label_role });
        row = (struct sheet_row){ row.indent + BELOW_INDENT, .role = row.role };
        room -= BELOW_INDENT;
    }
    room = MAX_OF(room - label_room(&row), NARROWEST_TEXT);
    row.label = arena_text(&sheet->arena, row.label);
    for (size_t at = 0, size = text ? strlen(text) : 0, next = 0; text && (!next || at < size);) {
        row.text =
            arena_copy(&sheet->arena, text + at, bytes_wrap(text + at, size - at, room, &next));
        VECTOR_PUSH(&sheet->rows, row);
        row.indent += label_room(&row);
        row.label = NULL;
        next = MAX_OF(next, 1);
        at += next;
    }
}

bool sheet_is_unfolded(const struct sheet *sheet, const char *fold, bool by_default)
{
    return map_has(&sheet->folds, fold) ? map_get(&sheet->folds, fold) != NULL : by_default;
}

static void draw_row(void *context, size_t index, struct area area)
{
    const struct sheet_row *row = &((struct sheet *)context)->rows.items[index];
    int x = row->indent, end = area.width - (row->is_changed ? text_width(" * changed") : 0);
    if (row->fold)
        area_put_glyph(area, x - 2, 0, row->is_unfolded ? GLYPH_UNFOLDED : GLYPH_FOLDED,
                       STYLE(ROLE_MUTED));
    area_text_fitted(area, x, 0, end - x, row->label, STYLE(row->label_role));
    x += label_room(row);
    x = area_text_fitted(area, x, 0, end - x, row->text, STYLE(row->role));
    if (row->is_changed)
        area_format(area, MIN_OF(x, end), 0, STYLE(ROLE_WARNING), " %s changed",
                    area_glyph(area, GLYPH_DOT));
}

void sheet_draw(struct sheet *sheet, struct area area)
{
    sheet->list.rect = area_rect(area);
    list_set_count(&sheet->list, sheet->rows.count);
    list_draw(&sheet->list, area, draw_row, sheet);
}

void sheet_toggle_fold(struct sheet *sheet)
{
    if (sheet->list.selected >= sheet->rows.count)
        return;
    const struct sheet_row *row = &sheet->rows.items[sheet->list.selected];
    if (row->fold)
        map_put(&sheet->folds, row->fold, row->is_unfolded ? NULL : sheet);
}

static void write_row(const struct sheet_row *row, struct buffer *out)
{
    buffer_add_repeated(out, ' ', row->indent);
    if (row->label) {
        buffer_add_text(out, row->label);
        buffer_add_repeated(out, ' ', label_room(row) - text_width(row->label));
    }
    buffer_format(out, "%s\n", row->text ? row->text : "");
}

void sheet_write(const struct sheet *sheet, struct buffer *out, bool is_whole)
{
    if (is_whole) {
        VECTOR_EACH (row, &sheet->rows)
            write_row(row, out);
    } else if (sheet->list.selected < sheet->rows.count) {
        const struct sheet_row *row = &sheet->rows.items[sheet->list.selected];
        if (row->value && json_type(row->value) != JSON_TEXT)
            json_write(out, row->value, JSON_INDENTED);
        else
            buffer_add_text(out, json_text(row->value, row->text ? row->text : ""));
    }
}

void sheet_free(struct sheet *sheet)
{
    arena_clear(&sheet->arena);
    VECTOR_FREE(&sheet->rows);
    map_free(&sheet->folds, NULL);
    *sheet = (struct sheet){ 0 };
}
