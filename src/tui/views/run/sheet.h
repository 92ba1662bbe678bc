/* Rows of headings, facts, wrapped text and foldable JSON. Its owner fills it anew whenever what it
 * shows has changed; the scrolling and what the user has folded stay. */
#pragma once

#include "../../widgets/list.h"
#include "weir/base/json.h"
#include "weir/base/map.h"

struct sheet_row {
    int indent;
    const char *label, *text; /* Either may be NULL. */
    int label_width;          /* The least that it takes, to line texts up. */
    enum role label_role, role;
    const char *fold; /* Names a row that can be folded. */
    bool is_unfolded, is_changed;
    const struct json *value; /* Borrowed from the owner. */
};

/* A zeroed sheet is empty. */
struct sheet {
    struct arena arena; /* Cleared by sheet_begin. */
    VECTOR(struct sheet_row) rows;
    struct list list;
    int width;
    struct map folds;           /* Name to the sheet itself if unfolded, or to NULL. */
    const struct json *changes; /* Optional: an object whose keys are the paths to mark. */
    const char *sought;         /* Optional: values that hold it start unfolded. */
};

void sheet_begin(struct sheet *sheet, int area_width);
/* Copies the texts. */
void sheet_add(struct sheet *sheet, struct sheet_row row);
/* With a blank row before it, unless it is the first. */
void sheet_add_heading(struct sheet *sheet, const char *text, enum role role);
/* The text of row is wrapped, with its label on the first line only. A NULL text adds nothing. */
void sheet_add_wrapped(struct sheet *sheet, struct sheet_row row);
/* Whether the user has unfolded it, or else the default. */
bool sheet_is_unfolded(const struct sheet *sheet, const char *fold, bool by_default);
/* The members of a container, or a plain value. name keeps its folds apart from others'. */
void sheet_add_json(struct sheet *sheet, const char *name, const struct json *value, int indent);

void sheet_draw(struct sheet *sheet, struct area area);
/* Of the selected row; the owner then fills the sheet again. */
void sheet_toggle_fold(struct sheet *sheet);
/* The selected row's value or text, or every row. */
void sheet_write(const struct sheet *sheet, struct buffer *out, bool is_whole);
/* Leaves it empty, with nothing folded. */
void sheet_free(struct sheet *sheet);
