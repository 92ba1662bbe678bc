/* A prompt that has the keyboard. It belongs to one prompt, never to "the current one", and takes
 * no decision from keys that were sent before it was on the screen. */
#include <limits.h>

#include "../../widgets/dialog.h"
#include "../../widgets/editor.h"
#include "run.h"
#include "weir/client/control.h"

enum { DIALOG_WIDTH = 76, MOST_TEXT_ROWS = 5, NARROWEST_IN_PLACE = 30 };

struct focus {
    struct run_screen *screen;
    const struct prompt_view *prompt;
    struct sheet sheet;
    struct editor text;
    bool is_rejecting; /* The text is the note. */
    bool has_been_seen;
    int option; /* The one in the text, or -1. */
};

static bool is_open(void *context)
{
    return !((struct focus *)context)->prompt->closed_ms;
}

static bool takes_text(void *context)
{
    struct focus *focus = context;
    return is_open(focus) && (focus->is_rejecting || focus->prompt->kind == PROMPT_QUESTION);
}

static bool takes_verdict(void *context)
{
    return is_open(context) && !takes_text(context);
}

static bool is_rejecting(void *context)
{
    return takes_text(context) && ((struct focus *)context)->is_rejecting;
}

static bool is_answering(void *context)
{
    return takes_text(context) && !is_rejecting(context);
}

static bool has_options(void *context)
{
    return is_answering(context) && json_first(((struct focus *)context)->prompt->options);
}

static bool has_others(void *context)
{
    struct focus *focus = context;
    return focus->screen->run->open_prompts.count > is_open(focus) && !focus->text.text.size;
}

static void decide(struct focus *focus, enum decision decision, const char *text)
{
    static const char *const deeds[] = { [DECISION_APPROVE] = "Approved",
                                         [DECISION_REJECT] = "Rejected",
                                         [DECISION_ANSWER] = "Answered" };
    struct run_screen *screen = focus->screen;
    struct error error = { 0 };
    if (!focus->has_been_seen ||
        (decision == DECISION_APPROVE && app_may_be_pasting(screen->app))) {
        app_say(screen->app, ROLE_WARNING, "Keys that were typed ahead decide nothing");
        return;
    }
    if (run_decide(screen->run, focus->prompt, decision, text, &error)) {
        app_say(screen->app, ROLE_SUCCESS, "%s %s", deeds[decision], focus->prompt->node);
        app_close(screen->app, focus);
    } else {
        app_report(screen->app, &error);
    }
    run_screen_refresh(screen);
}

static void approve(void *context)
{
    decide(context, DECISION_APPROVE, NULL);
}

static void ask_for_note(void *context, int is_wanted)
{
    struct focus *focus = context;
    focus->is_rejecting = is_wanted;
    focus->text.placeholder = "a note, if you like";
    editor_set(&focus->text, "");
}

static void reject(void *context)
{
    struct focus *focus = context;
    decide(focus, DECISION_REJECT, focus->text.text.size ? editor_text(&focus->text) : NULL);
}

/* The Enter that opened the prompt may have been pressed twice. */
static void answer(void *context, int may_be_empty)
{
    struct focus *focus = context;
    struct app *app = focus->screen->app;
    if (focus->text.text.size || may_be_empty)
        decide(focus, DECISION_ANSWER, editor_text(&focus->text));
    else
        app_say(app, ROLE_TEXT, "Type an answer, or send an empty one with %s",
                app_key_for(app, "prompt-answer-empty").text);
}

static void pick_option(void *context, int step)
{
    struct focus *focus = context;
    int count = (int)json_count(focus->prompt->options);
    focus->option =
        (focus->option < 0 && step < 0 ? count - 1 : focus->option + step + count) % count;
    editor_set(&focus->text, json_text(json_at(focus->prompt->options, focus->option), ""));
}

static void write_outside(void *context)
{
    struct focus *focus = context;
    editor_lend(&focus->text, focus->screen->app, "txt");
}

static void view_whole(void *context)
{
    struct focus *focus = context;
    struct sheet sheet = { 0 };
    struct buffer text = { 0 };
    sheet_begin(&sheet, INT_MAX / 2);
    prompt_fill_sheet(focus->screen, focus->prompt, &sheet);
    sheet_write(&sheet, &text, true);
    run_screen_page(focus->screen, &text);
    sheet_free(&sheet);
}

static void go_to_next(void *context)
{
    struct focus *focus = context;
    struct run_screen *screen = focus->screen;
    const struct prompt_view *next = screen->run->open_prompts.items[0];
    for (size_t i = screen->run->open_prompts.count; i-- > 0;)
        if (screen->run->open_prompts.items[i]->number > focus->prompt->number)
            next = screen->run->open_prompts.items[i];
    app_close(screen->app, focus);
    prompt_focus(screen, next);
}

static int footer_height(struct focus *focus)
{
    int width = focus->sheet.width - text_width("Reject: ");
    return takes_text(focus) ? MIN_OF(editor_row_count(&focus->text, width), MOST_TEXT_ROWS) : 1;
}

static void draw_footer(struct focus *focus, struct area area)
{
    struct app *app = focus->screen->app;
    if (!is_open(focus)) {
        const char *text = prompt_decision_text(app_scratch(app), focus->prompt);
        area_text_fitted(area, 0, 0, area.width, arena_format(app_scratch(app), "Already %s", text),
                         STYLE(ROLE_WARNING));
    } else if (takes_text(focus)) {
        int x = area_text(area, 0, 0, focus->is_rejecting ? "Reject: " : "> ", STYLE(ROLE_KEY));
        editor_draw(&focus->text, area_part(area, x, 0, area.width - x, area.height), app);
    } else {
        int x = key_hint_draw(app, area, 0, 0, "prompt-approve", "approve");
        x = key_hint_draw(app, area, x + 2, 0, "prompt-reject", "reject");
        key_hint_draw(app, area, x + 2, 0, "prompt-view", "view");
    }
}

static void fill_sheet(struct focus *focus, int width)
{
    if (focus->sheet.rows.count && focus->sheet.width == width)
        return;
    sheet_begin(&focus->sheet, width);
    prompt_fill_sheet(focus->screen, focus->prompt, &focus->sheet);
}

/* Over the side pane if there is one, reaching down as far as it needs; else in the middle. */
static struct area draw_frame(struct focus *focus, struct area area)
{
    struct rect side = focus->screen->prompt_rect;
    bool is_in_place = focus->screen->beside_graph.rule.width && side.width >= NARROWEST_IN_PLACE;
    fill_sheet(focus, is_in_place ? side.width - 3 : MIN_OF(DIALOG_WIDTH, area.width - 6));
    int height = (int)focus->sheet.rows.count + 1 + footer_height(focus);
    if (!is_in_place)
        return dialog_frame(area, focus->sheet.width, height,
                            focus->prompt->kind == PROMPT_GATE ? "Gate" : "Question");
    struct area box = area_part(area, side.x - 1 - area.x, 0, side.width + 1,
                                MIN_OF(MAX_OF(height + 2, side.height + 1), area.height));
    area_fill(box, ROLE_TEXT);
    area_frame(box, LINE_HEAVY, STYLE(ROLE_BORDER_FOCUSED));
    return area_part(box, 2, 1, box.width - 4, box.height - 2);
}

static void draw(void *self, struct area area)
{
    struct focus *focus = self;
    struct area inside = draw_frame(focus, area);
    int footer_y = inside.height - footer_height(focus);
    sheet_draw(&focus->sheet, area_part(inside, 0, 0, inside.width, footer_y - 1));
    draw_footer(focus, area_part(inside, 0, footer_y, inside.width, inside.height - footer_y));
    focus->has_been_seen = true;
}

static bool handle(void *self, const struct input_event *event)
{
    struct focus *focus = self;
    return (takes_text(focus) && editor_handle(&focus->text, event)) ||
           list_handle_mouse(&focus->sheet.list, event);
}

static void *group_context(void *self, const struct action_group *group)
{
    struct focus *focus = self;
    if (group == &prompt_actions)
        return focus;
    return (group == &list_arrow_actions) == takes_text(focus) ? &focus->sheet.list : NULL;
}

static void destroy(void *self)
{
    struct focus *focus = self;
    focus->screen->focused_prompts--;
    sheet_free(&focus->sheet);
    editor_free(&focus->text);
    free(focus);
}

static const struct action actions[] = {
    { .name = "prompt-approve",
      .default_keys = "y",
      .help = "Approve the gate",
      .hint = "approve",
      .is_enabled = takes_verdict,
      .run = approve },
    { .name = "prompt-reject",
      .default_keys = "n",
      .help = "Reject it, with a note",
      .hint = "reject",
      .is_enabled = takes_verdict,
      .run_variant = ask_for_note,
      .variant = true },
    { .name = "prompt-send-note",
      .default_keys = "Enter",
      .help = "Reject with this note",
      .hint = "reject",
      .is_enabled = is_rejecting,
      .run = reject },
    { .name = "prompt-drop-note",
      .default_keys = "Esc",
      .help = "Do not reject after all",
      .hint = "back",
      .is_enabled = is_rejecting,
      .run_variant = ask_for_note,
      .variant = false },
    { .name = "prompt-answer",
      .default_keys = "Enter",
      .help = "Send the answer",
      .hint = "answer",
      .is_enabled = is_answering,
      .run_variant = answer },
    { .name = "prompt-answer-empty",
      .default_keys = "Ctrl-S",
      .help = "Send the answer, even if it is empty",
      .is_enabled = is_answering,
      .run_variant = answer,
      .variant = true },
    { .name = "prompt-option-next",
      .default_keys = "Down",
      .help = "Take the next option",
      .hint = "pick an option",
      .is_enabled = has_options,
      .run_variant = pick_option,
      .variant = 1 },
    { .name = "prompt-option-before",
      .default_keys = "Up",
      .help = "Take the option before",
      .is_enabled = has_options,
      .run_variant = pick_option,
      .variant = -1 },
    { .name = "prompt-editor",
      .default_keys = "Ctrl-O",
      .help = "Write the text in $EDITOR",
      .hint = "$EDITOR",
      .is_enabled = takes_text,
      .run = write_outside },
    { .name = "prompt-view",
      .default_keys = "v",
      .help = "View all of it in the pager",
      .hint = "view",
      .is_enabled = takes_verdict,
      .run = view_whole },
    { .name = "prompt-next",
      .default_keys = "Tab",
      .help = "Go to the next open prompt",
      .hint = "next prompt",
      .is_enabled = has_others,
      .run = go_to_next },
};

const struct action_group prompt_actions = ACTION_GROUP("A prompt", actions);

static const struct layer_type focus_layer = {
    .groups = (const struct action_group *const[]){ &prompt_actions, &list_arrow_actions,
                                                    &list_actions, NULL },
    .group_context = group_context,
    .draw = draw,
    .handle = handle,
    .destroy = destroy,
};

void prompt_focus(struct run_screen *screen, const struct prompt_view *prompt)
{
    struct focus *focus = NEW(struct focus);
    *focus = (struct focus){ .screen = screen, .prompt = prompt, .option = -1 };
    focus->has_been_seen = prompt == screen->offered_prompt && !app_may_be_pasting(screen->app);
    screen->offered_prompt = NULL;
    focus->sheet.list.only_scrolls = true;
    focus->text.is_multiline = true;
    focus->text.placeholder = "your answer";
    screen->focused_prompts++;
    app_open(screen->app, &focus_layer, focus);
}
