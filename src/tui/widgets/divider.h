/* A rule between two panes that the mouse can drag. */
#pragma once

#include "../app.h"

struct divider {
    bool is_across; /* Set by the owner: the second pane lies below the first, not to its right. */
    int size;       /* Of the second pane, once the user has chosen it; else 0. */
    bool is_held;
    struct rect rule, whole;
};

/* Draws the rule and divides the rest of area. */
void divider_split(struct divider *divider, struct area area, int default_size, struct area *first,
                   struct area *second);
bool divider_handle_mouse(struct divider *divider, const struct input_event *event);
