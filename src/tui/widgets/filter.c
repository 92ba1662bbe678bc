#include "filter.h"

#include <string.h>

#define SHORTEST_DETAIL_PATTERN 3

struct drawing {
    const struct filter *filter;
    const char *pattern;
};

void filter_add(struct filter *filter, const char *label, const char *detail)
{
    struct filter_item item = { arena_text(&filter->texts, label),
                                arena_text(&filter->texts, detail), filter->items.count, 1 };
    VECTOR_PUSH(&filter->items, item);
    filter->label_width = MAX_OF(filter->label_width, text_width(label));
    list_set_count(&filter->list, filter->items.count);
}

static int compare_items(const void *first, const void *second)
{
    const struct filter_item *a = first, *b = second;
    return a->score != b->score ? b->score - a->score : a->index < b->index ? -1 : 1;
}

void filter_apply(struct filter *filter, const char *pattern)
{
    bool reads_details =
        !filter->only_labels && pattern && strlen(pattern) >= SHORTEST_DETAIL_PATTERN;
    size_t count = 0;
    VECTOR_EACH (item, &filter->items) {
        item->score = fuzzy_score(pattern, item->label);
        if (!item->score && reads_details && item->detail && strcasestr(item->detail, pattern))
            item->score = 1;
        count += item->score > 0;
    }
    if (filter->items.count)
        qsort(filter->items.items, filter->items.count, sizeof(struct filter_item), compare_items);
    filter->list.selected = 0;
    list_set_count(&filter->list, count);
}

const struct filter_item *filter_shown(const struct filter *filter, size_t row)
{
    return row < filter->list.count ? &filter->items.items[row] : NULL;
}

const struct filter_item *filter_selected(const struct filter *filter)
{
    return filter_shown(filter, filter->list.selected);
}

static void filter_draw_row(void *context, size_t index, struct area row)
{
    const struct drawing *drawing = context;
    const struct filter_item *item = filter_shown(drawing->filter, index);
    int width = item->detail ? MIN_OF(drawing->filter->label_width, row.width / 2) : row.width;
    fuzzy_draw(row, 0, width, drawing->pattern, item->label, STYLE(ROLE_TEXT));
    area_text_fitted(row, width + 2, 0, row.width - width - 2, item->detail, STYLE(ROLE_MUTED));
}

void filter_draw(struct filter *filter, struct area area, const char *pattern)
{
    list_draw(&filter->list, area, filter_draw_row, &(struct drawing){ filter, pattern });
}

void filter_free(struct filter *filter)
{
    arena_clear(&filter->texts);
    VECTOR_FREE(&filter->items);
    *filter = (struct filter){ 0 };
}
