/* A canvas without nodes: what to press, the examples, or why the file does not load. */
#include "../../widgets/dialog.h"
#include "design.h"

#define PAGE_WIDTH 72
#define NAME_WIDTH 20

static bool design_is_broken(struct design *design)
{
    const struct tree *source = design_workflow(design)->source;
    return design->problems.error_count && (!source || !source->count) &&
           !text_is_blank(buffer_text(document_text(design->document)));
}

static int offer_draw(struct design *design, struct area page, int y, const char *action,
                      const char *text)
{
    struct key_name key = app_key_for(design->app, action);
    int x = area_text(page, 2, y, key.text, STYLE(ROLE_KEY));
    area_text(page, MAX_OF(x + 2, 5), y, text, STYLE(ROLE_TEXT));
    return y + 1;
}

static void broken_draw(struct design *design, struct area page)
{
    area_text(page, 0, 0, "This file does not load", STYLE(ROLE_HEADING));
    int y = offer_draw(design, page, 2, "edit-code", "mend it in $EDITOR") + 1;
    VECTOR_EACH (problem, &design->problems) {
        char *text = error_describe(problem->error);
        y = paragraph_draw(page, y, text, STYLE(ROLE_ERROR));
        free(text);
    }
}

void design_draw_empty(struct design *design, struct area area)
{
    struct examples examples = examples_list(app_scratch(design->app));
    int width = MIN_OF(PAGE_WIDTH, area.width - 4), height = 7 + (int)examples.count;
    int top = MAX_OF((area.height - height) / 3, 0);
    struct area page = area_part(area, (area.width - width) / 2, top, width, area.height - top);
    design->examples_rect = (struct rect){ 0 };
    if (design_is_broken(design)) {
        broken_draw(design, page);
        return;
    }
    area_text(page, 0, 0, "Nothing is drawn yet", STYLE(ROLE_HEADING));
    int y = offer_draw(design, page, 2, "add", "add the first node");
    y = offer_draw(design, page, y, "help", "list every key");
    y = offer_draw(design, page, y, "examples", "start from an example:") + 1;
    struct area list = area_part(page, 5, y, width - 5, (int)examples.count);
    design->examples_rect = list.clip;
    for (int i = 0; i < list.height; i++) {
        area_text_fitted(list, 0, i, NAME_WIDTH - 2, examples.items[i].name, STYLE(ROLE_ACCENT));
        area_text_fitted(list, NAME_WIDTH, i, list.width - NAME_WIDTH, examples.items[i].summary,
                         STYLE(ROLE_MUTED));
    }
}

static void example_picked(void *context, size_t index, const char *label UNUSED)
{
    struct design *design = context;
    design_open_example(design->app, &examples_list(app_scratch(design->app)).items[index]);
}

bool design_click_empty(struct design *design, struct point cell)
{
    if (rect_contains(design->examples_rect, cell))
        example_picked(design, (size_t)(cell.y - design->examples_rect.y), NULL);
    else if (!design_is_broken(design))
        design_pick_type(design, false);
    return true;
}

void design_pick_example(void *context)
{
    struct design *design = context;
    struct examples examples = examples_list(app_scratch(design->app));
    struct picker_calls calls = { .picked = example_picked, .context = design };
    struct picker *picker = picker_open(design->app, "Start from an example", &calls);
    for (size_t i = 0; i < examples.count; i++)
        picker_add(picker, examples.items[i].name, examples.items[i].summary);
}
