/* Labelled items, narrowed and ranked by what was typed. */
#pragma once

#include "editor.h"
#include "fuzzy.h"
#include "list.h"

struct filter_item {
    const char *label, *detail;
    size_t index; /* In the order added. */
    int score;
};

/* A zeroed filter is empty. */
struct filter {
    struct arena texts;
    VECTOR(struct filter_item) items; /* The first list.count of them match, best first. */
    struct list list;
    bool only_labels; /* Details are not searched. */
    int label_width;  /* Of the widest. */
};

/* Copies both texts; detail may be NULL. The item shows until the next filter_apply. */
void filter_add(struct filter *filter, const char *label, const char *detail);
/* Matches labels loosely, and after those, details that hold the pattern. Selects the best. */
void filter_apply(struct filter *filter, const char *pattern);
const struct filter_item *filter_shown(const struct filter *filter, size_t row);
/* NULL if nothing matches. */
const struct filter_item *filter_selected(const struct filter *filter);
/* Labels on the left, with the pattern's letters marked, and details on the right. */
void filter_draw(struct filter *filter, struct area area, const char *pattern);
/* Leaves it empty. */
void filter_free(struct filter *filter);
