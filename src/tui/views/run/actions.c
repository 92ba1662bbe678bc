/* Looking around a run: prompts, panes, visits and subgraphs. */
#include "../../widgets/dialog.h"
#include "../../widgets/long_task.h"
#include "run.h"
#include "weir/base/ansi.h"

/* Terminals ignore a longer OSC 52 sequence without a word. */
#define MOST_COPIED_BYTES 70000

static bool has_prompt(void *context)
{
    return run_screen_prompt(context);
}

static void go_to_prompt(void *context)
{
    prompt_focus(context, run_screen_prompt(context));
}

static void turn_pane(void *context, int step)
{
    struct run_screen *screen = context;
    run_screen_show_pane(screen, (screen->pane + PANE_COUNT + step) % PANE_COUNT);
}

static bool graph_has_focus(void *context)
{
    return !((struct run_screen *)context)->pane_has_focus;
}

static void focus_pane(void *context)
{
    ((struct run_screen *)context)->pane_has_focus = true;
}

static bool has_row(void *context)
{
    return !graph_has_focus(context) && run_screen_pane(context)->activate;
}

static void activate_row(void *context)
{
    run_screen_pane(context)->activate(context);
}

static void toggle_maximised(void *context)
{
    struct run_screen *screen = context;
    screen->pane_has_focus = screen->pane_is_maximised = !screen->pane_is_maximised;
}

static void set_sought(struct run_screen *screen, const char *text)
{
    screen->logs.window.search.text = NULL;
    screen->logs.window.has_match = false;
    screen->pane_sequence = -1;
    free(screen->sought);
    screen->sought = text && *text ? text_copy(text) : NULL;
}

static bool has_sought(void *context)
{
    return ((struct run_screen *)context)->sought;
}

static void find_again(void *context, int goes_back)
{
    run_screen_pane(context)->find(context, goes_back);
}

static void search_for(void *context, const char *text)
{
    set_sought(context, text);
    if (has_sought(context))
        find_again(context, false);
}

static void ask_what_to_find(void *context)
{
    struct run_screen *screen = context;
    dialog_ask(screen->app,
               &(struct text_question){ .title = "Search this pane",
                                        .placeholder = "case counts only with a capital",
                                        .answered = search_for,
                                        .context = screen });
}

static void copy(void *context)
{
    struct run_screen *screen = context;
    struct buffer text = { 0 };
    run_screen_pane(screen)->write(screen, &text);
    if (text.size > MOST_COPIED_BYTES) {
        app_say(screen->app, ROLE_WARNING,
                "That is too much for a terminal's clipboard; %s opens the pager",
                app_key_for(screen->app, "pane-pager").text);
    } else if (text.size) {
        clipboard_copy(text.bytes, text.size);
        app_say(screen->app, ROLE_SUCCESS, "Copied %zu bytes", text.size);
    }
    buffer_free(&text);
}

void run_screen_page(struct run_screen *screen, struct buffer *text)
{
    struct buffer plain = { 0 };
    ansi_filter(&plain, buffer_text(text), text->size, false);
    buffer_free(text);
    app_lend_text(screen->app, PROGRAM_PAGER, "txt", &plain);
    buffer_free(&plain);
}

static bool page_more(void *context)
{
    struct paging *paging = context;
    return run_screen_pane(paging->screen)->page(paging);
}

static void page_end(void *context, bool is_done)
{
    struct paging *paging = context;
    if (is_done)
        run_screen_page(paging->screen, &paging->text);
    buffer_free(&paging->text);
    free(paging);
}

static void page(void *context)
{
    struct paging *paging = NEW(struct paging);
    paging->screen = context;
    long_task_start(paging->screen->app,
                    (struct long_task){ "Reading for the pager", page_more, page_end, paging });
}

static bool has_visits(void *context)
{
    const struct visit_view *visit = run_screen_visit(context);
    return visit && (visit->previous || ((struct run_screen *)context)->chosen_visit);
}

/* Past the last visit, the logs are those of all visits again. */
static void step_visit(void *context, int step)
{
    struct run_screen *screen = context;
    const struct visit_view *shown = run_screen_visit(screen);
    const struct visit_view *later = screen->scope->nodes[shown->node->index].last;
    while (later && later->previous != shown)
        later = later->previous;
    run_screen_choose_visit(screen, step > 0 ? later : shown->previous ? shown->previous : shown);
}

static bool has_inner_scope(void *context)
{
    const struct visit_view *visit = run_screen_visit(context);
    return visit && visit->inner;
}

static void enter_scope(void *context)
{
    run_screen_select(context, run_screen_visit(context)->inner, NULL);
}

static bool has_outer_scope(void *context)
{
    return ((struct run_screen *)context)->scope->parent;
}

static void leave_scope(void *context)
{
    const struct visit_view *parent = ((struct run_screen *)context)->scope->parent;
    run_screen_select(context, parent->scope, parent->node);
}

static bool can_go_back(void *context)
{
    return has_sought(context) || !graph_has_focus(context) || run_screen_node(context) ||
           has_outer_scope(context);
}

static void go_back(void *context)
{
    struct run_screen *screen = context;
    if (screen->sought)
        set_sought(screen, NULL);
    else if (screen->pane_has_focus)
        screen->pane_has_focus = screen->pane_is_maximised = false;
    else if (run_screen_node(screen))
        run_screen_select(screen, screen->scope, NULL);
    else
        leave_scope(screen);
}

static const struct action actions[] = {
    { .name = "run-prompt",
      .default_keys = "p",
      .help = "Go to the open prompt",
      .hint = "prompt",
      .is_enabled = has_prompt,
      .run = go_to_prompt },
    { .name = "pane-next",
      .default_keys = "Tab",
      .help = "Show the next pane",
      .hint = "pane",
      .run_variant = turn_pane,
      .variant = 1 },
    { .name = "pane-before",
      .default_keys = "Shift-Tab",
      .help = "Show the pane before",
      .run_variant = turn_pane,
      .variant = -1 },
    { .name = "pane-focus",
      .default_keys = "Enter",
      .help = "Give the arrow keys to the pane",
      .is_enabled = graph_has_focus,
      .run = focus_pane },
    { .name = "pane-open-row",
      .default_keys = "Enter Space",
      .help = "Fold, unfold or open the selected row",
      .hint = "open",
      .is_enabled = has_row,
      .run = activate_row },
    { .name = "pane-maximise",
      .default_keys = "z",
      .help = "Give the pane the whole screen, or take it back",
      .run = toggle_maximised },
    { .name = "pane-search",
      .default_keys = "/",
      .help = "Search the pane",
      .hint = "search",
      .run = ask_what_to_find,
      .usage = "TEXT",
      .run_command = search_for },
    { .name = "pane-match-next",
      .default_keys = "n",
      .help = "Go to the next match; in the log, the earlier one",
      .hint = "next",
      .is_enabled = has_sought,
      .run_variant = find_again },
    { .name = "pane-match-before",
      .default_keys = "N",
      .help = "Go to the match before",
      .is_enabled = has_sought,
      .run_variant = find_again,
      .variant = true },
    { .name = "pane-copy",
      .default_keys = "c",
      .help = "Copy the selected row, or what the pane shows",
      .run = copy },
    { .name = "pane-pager",
      .default_keys = "v",
      .help = "View the pane's text in the pager",
      .run = page },
    { .name = "visit-earlier",
      .default_keys = "[",
      .help = "Show the node's earlier visit",
      .hint = "earlier",
      .is_enabled = has_visits,
      .run_variant = step_visit,
      .variant = -1 },
    { .name = "visit-later",
      .default_keys = "]",
      .help = "Show its later visit",
      .is_enabled = has_visits,
      .run_variant = step_visit,
      .variant = 1 },
    { .name = "run-enter",
      .default_keys = ">",
      .help = "Go into the subgraph",
      .hint = "inside",
      .is_enabled = has_inner_scope,
      .run = enter_scope },
    { .name = "run-leave",
      .default_keys = "<",
      .help = "Go out of the subgraph",
      .hint = "outside",
      .is_enabled = has_outer_scope,
      .run = leave_scope },
    { .name = "run-back",
      .default_keys = "Esc",
      .help = "Drop the search, the pane's focus, or the selection",
      .hint = "back",
      .is_enabled = can_go_back,
      .run = go_back },
};

const struct action_group run_actions = ACTION_GROUP("Run", actions);
