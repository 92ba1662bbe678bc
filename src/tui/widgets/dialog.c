/* Boxes and wrapped text, and the overlays that only show a text or offer a few keys. */
#include "dialog.h"

#include <string.h>

#include "list.h"

#define CHOICE_WIDTH 64
#define TEXT_WIDTH 100
#define MOST_OPTIONS 6
#define SLIVER_WIDTH 8

struct area dialog_frame(struct area area, int width, int height, const char *title)
{
    width = MIN_OF(width + 4, area.width - (area.width > 40 ? 2 : 0));
    height = MIN_OF(height + 2, area.height);
    int x = (area.width - width) / 2, y = (area.height - height) / 3;
    /* Slivers of what lies behind would only be clutter. */
    int margin = x < SLIVER_WIDTH ? SLIVER_WIDTH : 1;
    area_fill(area_part(area, x - margin, y, width + 2 * margin, height), ROLE_TEXT);
    struct area box = area_part(area, x, y, width, height);
    area_frame(box, LINE_LIGHT, STYLE(ROLE_BORDER_FOCUSED));
    int end = area_text(box, 2, 0, " ", STYLE(ROLE_TEXT));
    end = area_text_fitted(box, end, 0, width - 6, title, STYLE(ROLE_HEADING));
    area_text(box, end, 0, " ", STYLE(ROLE_TEXT));
    return area_part(box, 2, 1, width - 4, height - 2);
}

static int paragraph_walk(const struct area *area, int y, const char *text, int width,
                          struct style style)
{
    for (size_t size = text ? strlen(text) : 0, next; size; text += next, size -= next, y++) {
        size_t shown = bytes_wrap(text, size, MAX_OF(width, 2), &next);
        if (area && y >= 0 && y < area->height)
            area_bytes(*area, 0, y, text, shown, style);
    }
    return y;
}

int paragraph_draw(struct area area, int y, const char *text, struct style style)
{
    return paragraph_walk(&area, y, text, area.width, style);
}

int paragraph_height(const char *text, int width)
{
    return paragraph_walk(NULL, 0, text, width, STYLE(ROLE_TEXT));
}

/* Without options it is a text to read. */
struct notice {
    struct app *app;
    char *title, *text;
    struct list scroll;
    struct dialog_option options[MOST_OPTIONS];
    struct rect option_rects[MOST_OPTIONS];
    size_t option_count;
    void (*chosen)(void *context, char key);
    void (*confirmed)(void *context);
    void *context;
};

static void notice_draw(void *self, struct area area)
{
    struct notice *notice = self;
    int foot = notice->option_count ? (int)notice->option_count + 1 : 0;
    int width = MIN_OF(foot ? CHOICE_WIDTH : TEXT_WIDTH, area.width - 8);
    int height = paragraph_height(notice->text, width);
    struct area inside = dialog_frame(area, width + 2, height + foot, notice->title);
    struct area page = area_part(inside, 0, 0, inside.width, inside.height - foot);
    notice->scroll.rect = area_rect(page);
    list_set_count(&notice->scroll, (size_t)height);
    paragraph_draw(area_part(page, 0, 0, width, page.height), -(int)notice->scroll.selected,
                   notice->text, STYLE(ROLE_TEXT));
    scroll_bar_draw(page, notice->scroll.selected, (size_t)height);
    for (size_t i = 0; i < notice->option_count; i++) {
        struct area row = area_part(inside, 0, page.height + 1 + (int)i, inside.width, 1);
        area_bytes(row, 1, 0, &notice->options[i].key, 1, STYLE(ROLE_KEY));
        area_text(row, 4, 0, notice->options[i].label, STYLE(ROLE_TEXT));
        notice->option_rects[i] = row.clip;
    }
}

static bool notice_handle(void *self, const struct input_event *event)
{
    struct notice *notice = self;
    bool is_click = event->type == EVENT_MOUSE && event->action == MOUSE_PRESS && !event->is_double;
    for (size_t i = 0; i < notice->option_count; i++) {
        char key = notice->options[i].key;
        if (is_click ? !rect_contains(notice->option_rects[i], (struct point){ event->x, event->y })
                     : event->key != (uint32_t)key)
            continue;
        app_close(notice->app, notice);
        if (notice->chosen)
            notice->chosen(notice->context, key);
        else if (key == 'y')
            notice->confirmed(notice->context);
        return true;
    }
    if (!notice->option_count && (event->key == 'q' || event->key == KEY_ENTER))
        app_close(notice->app, notice);
    return list_handle_mouse(&notice->scroll, event);
}

static void notice_add_hints(void *self, struct hints *hints)
{
    struct notice *notice = self;
    for (size_t i = 0; i < notice->option_count; i++) {
        const char *label = notice->options[i].label;
        const char *word = arena_copy(app_scratch(notice->app), label, strcspn(label, " ,"));
        VECTOR_PUSH(hints, (struct hint){ (uint32_t)notice->options[i].key, word });
    }
}

/* Letters are left to the options, where there are any. */
static void *notice_context(void *self, const struct action_group *group)
{
    struct notice *notice = self;
    return (group == &list_actions) == !notice->option_count ? &notice->scroll : NULL;
}

static void notice_destroy(void *self)
{
    struct notice *notice = self;
    free(notice->title);
    free(notice->text);
    free(notice);
}

static const struct layer_type notice_layer = {
    .groups = (const struct action_group *const[]){ &list_actions, &list_arrow_actions, NULL },
    .group_context = notice_context,
    .draw = notice_draw,
    .handle = notice_handle,
    .add_hints = notice_add_hints,
    .destroy = notice_destroy,
};

static struct notice *notice_open(struct app *app, const char *title, const char *text,
                                  const struct dialog_option *options, void *context)
{
    struct notice *notice = NEW(struct notice);
    *notice = (struct notice){ .app = app,
                               .title = text_copy(title),
                               .text = text_copy(text),
                               .scroll.only_scrolls = true,
                               .context = context };
    while (options && options->key && notice->option_count < MOST_OPTIONS)
        notice->options[notice->option_count++] = *options++;
    app_open(app, &notice_layer, notice);
    return notice;
}

void dialog_choose(struct app *app, const char *title, const char *text,
                   const struct dialog_option *options, void (*chosen)(void *context, char key),
                   void *context)
{
    notice_open(app, title, text, options, context)->chosen = chosen;
}

void dialog_confirm(struct app *app, const char *title, const char *text, const char *yes_label,
                    void (*confirmed)(void *context), void *context)
{
    const struct dialog_option options[] = { { 'y', yes_label }, { 'n', "no, go back" }, { 0 } };
    notice_open(app, title, text, options, context)->confirmed = confirmed;
}

void dialog_show_text(struct app *app, const char *title, const char *text)
{
    notice_open(app, title, text, NULL, NULL);
}
