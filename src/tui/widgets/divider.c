#include "divider.h"

#define SMALLEST_PANE 3

void divider_split(struct divider *divider, struct area area, int default_size, struct area *first,
                   struct area *second)
{
    int whole = divider->is_across ? area.height : area.width;
    int size = MIN_OF(divider->size ? divider->size : default_size, whole - 1 - SMALLEST_PANE);
    size = MAX_OF(size, 0);
    int at = whole - size - 1;
    if (divider->is_across) {
        area_rule_across(area, 0, at, area.width, STYLE(ROLE_BORDER));
        divider->rule = area_part(area, 0, at, area.width, 1).clip;
        *first = area_part(area, 0, 0, area.width, at);
        *second = area_part(area, 0, at + 1, area.width, size);
    } else {
        area_rule_down(area, at, 0, area.height, STYLE(ROLE_BORDER));
        divider->rule = area_part(area, at, 0, 1, area.height).clip;
        *first = area_part(area, 0, 0, at, area.height);
        *second = area_part(area, at + 1, 0, size, area.height);
    }
    divider->whole = area_rect(area);
}

bool divider_handle_mouse(struct divider *divider, const struct input_event *event)
{
    if (event->type != EVENT_MOUSE)
        return false;
    if (event->action == MOUSE_PRESS) {
        divider->is_held = rect_contains(divider->rule, (struct point){ event->x, event->y });
        return divider->is_held;
    }
    if (!divider->is_held)
        return false;
    struct rect whole = divider->whole;
    int size = divider->is_across ? whole.y + whole.height - event->y - 1
                                  : whole.x + whole.width - event->x - 1;
    divider->size = MAX_OF(size, SMALLEST_PANE);
    divider->is_held = event->action == MOUSE_DRAG;
    return true;
}
