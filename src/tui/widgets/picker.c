/* An overlay for choosing one item by typing a part of it. */
#include "dialog.h"
#include "filter.h"

#define PICKER_ROWS 16
#define DETAIL_ROWS 2
#define PICKER_MIN_WIDTH 40
#define PICKER_MAX_WIDTH 110

struct picker {
    struct app *app;
    char *title;
    struct picker_calls calls;
    struct editor pattern;
    struct filter filter;
    int detail_width;
    size_t previewed;
};

static bool picker_has_match(void *context)
{
    return filter_selected(&((struct picker *)context)->filter);
}

static void picker_accept(void *context)
{
    struct picker *picker = context;
    const struct filter_item *item = filter_selected(&picker->filter);
    app_close(picker->app, picker);
    picker->calls.picked(picker->calls.context, item->index, item->label);
}

static bool picker_handle(void *self, const struct input_event *event)
{
    struct picker *picker = self;
    if (event->key == KEY_ESCAPE && picker->calls.cancelled)
        picker->calls.cancelled(picker->calls.context);
    if (list_handle_mouse(&picker->filter.list, event) == LIST_ACTIVATED)
        picker_accept(picker);
    enum editor_outcome outcome = editor_handle(&picker->pattern, event);
    if (outcome == EDITOR_CHANGED)
        filter_apply(&picker->filter, editor_text(&picker->pattern));
    return outcome;
}

static void picker_preview(struct picker *picker)
{
    const struct filter_item *item = filter_selected(&picker->filter);
    if (!item || !picker->calls.previewed || item->index == picker->previewed)
        return;
    picker->previewed = item->index;
    picker->calls.previewed(picker->calls.context, item->index, item->label);
    app_redraw(picker->app);
}

static void picker_draw(void *self, struct area area)
{
    struct picker *picker = self;
    picker_preview(picker);
    int width = CLAMP(picker->filter.label_width + picker->detail_width + 6, PICKER_MIN_WIDTH,
                      PICKER_MAX_WIDTH);
    int rows = (int)CLAMP(picker->filter.items.count, 1, PICKER_ROWS);
    /* Where details do not fit beside their labels, the selected one is given whole below. */
    bool is_cut =
        picker->filter.label_width + picker->detail_width + 10 > MIN_OF(width + 4, area.width - 2);
    int foot = is_cut && picker->detail_width && area.height > 12 ? DETAIL_ROWS + 1 : 0;
    struct area inside = dialog_frame(area, width, rows + 2 + foot, picker->title);
    const struct filter_item *selected = filter_selected(&picker->filter);
    area_rule_across(inside, 0, inside.height - foot, inside.width, STYLE(ROLE_BORDER));
    paragraph_draw(inside, inside.height - foot + 1, selected ? selected->detail : NULL,
                   STYLE(ROLE_TEXT));
    const char *count = arena_format(app_scratch(picker->app), "%zu/%zu", picker->filter.list.count,
                                     picker->filter.items.count);
    int count_x = inside.width - text_width(count);
    area_text(inside, 0, 0, ">", STYLE(ROLE_KEY));
    area_text(inside, count_x, 0, count, STYLE(ROLE_MUTED));
    editor_draw(&picker->pattern, area_part(inside, 2, 0, count_x - 3, 1), picker->app);
    area_rule_across(inside, 0, 1, inside.width, STYLE(ROLE_BORDER));
    filter_draw(&picker->filter, area_part(inside, 0, 2, inside.width, inside.height - 2 - foot),
                editor_text(&picker->pattern));
    if (!picker->filter.list.count)
        area_text(inside, 2, 2, "Nothing matches", STYLE(ROLE_MUTED));
}

static void *picker_context(void *self, const struct action_group *group)
{
    struct picker *picker = self;
    return group == &list_arrow_actions ? &picker->filter.list : self;
}

static void picker_destroy(void *self)
{
    struct picker *picker = self;
    free(picker->title);
    editor_free(&picker->pattern);
    filter_free(&picker->filter);
    free(picker);
}

static const struct action actions[] = {
    { .name = "match-choose",
      .default_keys = "Enter",
      .help = "Choose the selected match",
      .hint = "choose",
      .is_enabled = picker_has_match,
      .run = picker_accept },
};

const struct action_group picker_actions = ACTION_GROUP("Lists with a filter", actions);

static const struct layer_type picker_layer = {
    .groups = (const struct action_group *const[]){ &picker_actions, &list_arrow_actions, NULL },
    .group_context = picker_context,
    .draw = picker_draw,
    .handle = picker_handle,
    .destroy = picker_destroy,
};

struct picker *picker_open(struct app *app, const char *title, const struct picker_calls *calls)
{
    struct picker *picker = NEW(struct picker);
    *picker = (struct picker){ .app = app,
                               .title = text_copy(title),
                               .calls = *calls,
                               .pattern.placeholder = "type to filter",
                               .previewed = SIZE_MAX };
    app_open(app, &picker_layer, picker);
    return picker;
}

void picker_add(struct picker *picker, const char *label, const char *detail)
{
    filter_add(&picker->filter, label, detail);
    if (detail)
        picker->detail_width = MAX_OF(picker->detail_width, text_width(detail));
}
