/* Acting on a run: why, edit, rerun, pause, resume and cancel. */
#include "../../widgets/dialog.h"
#include "../views.h"
#include "run.h"
#include "weir/client/control.h"

/* With nothing selected, the node that most needs attention is meant. */
static const struct node *select_meant_node(struct run_screen *screen)
{
    if (!run_screen_node(screen))
        graph_pane_select_node(&screen->graph, screen->graph.resting_node);
    return run_screen_node(screen);
}

/* A node within a subgraph is edited and run again as a part of it. */
static const struct node *select_top_node(struct run_screen *screen)
{
    const struct node *node = select_meant_node(screen);
    for (const struct visit_view *visit = screen->scope->parent; visit;
         visit = visit->scope->parent)
        node = visit->node;
    return node;
}

static bool has_nodes(void *context)
{
    return ((struct run_screen *)context)->scope->workflow->node_count;
}

static void explain(void *context)
{
    struct run_screen *screen = context;
    struct error error = { 0 };
    const struct node *node = select_meant_node(screen);
    char *text = why_explain(screen->run, (struct node_place){ screen->scope, node }, &error);
    if (text)
        dialog_show_text(screen->app, arena_format(app_scratch(screen->app), "Why %s", node->id),
                         text);
    else
        app_report(screen->app, &error);
    free(text);
}

static bool has_file(void *context)
{
    return has_nodes(context) && ((struct run_screen *)context)->run->header.path;
}

static void edit(void *context)
{
    struct run_screen *screen = context;
    app_show(screen->app, VIEW_DESIGN,
             &(struct view_target){ .path = screen->run->header.path,
                                    .node_id = select_top_node(screen)->id });
}

static void rerun(void *context)
{
    struct run_screen *screen = context;
    design_ask_rerun(screen->app, screen->run, select_top_node(screen)->id);
}

static enum run_status status_of(void *context)
{
    return ((struct run_screen *)context)->run->header.status;
}

static bool is_going(void *context)
{
    return status_of(context) == RUN_RUNNING || status_of(context) == RUN_WAITING;
}

static bool can_resume(void *context)
{
    enum run_status status = status_of(context);
    return status == RUN_PAUSED || status == RUN_INTERRUPTED || status == RUN_FAILED;
}

static bool can_cancel(void *context)
{
    return !run_status_is_final(status_of(context));
}

static void report(struct run_screen *screen, struct error *error, const char *success)
{
    if (error->code)
        app_report(screen->app, error);
    else
        app_say(screen->app, ROLE_TEXT, "%s", success);
    run_screen_refresh(screen);
}

static void pause_run(void *context)
{
    struct run_screen *screen = context;
    struct error error = { 0 };
    run_pause(screen->run, &error);
    report(screen, &error, "Pausing: steps that are running will finish first");
}

static void cancel(void *context)
{
    struct run_screen *screen = context;
    struct error error = { 0 };
    run_cancel(screen->run, &error);
    report(screen, &error, "Asked the run to cancel");
}

static void ask_to_cancel(void *context)
{
    struct run_screen *screen = context;
    dialog_confirm(screen->app, "Cancel the run?",
                   "Running steps are stopped, and then the finally nodes run.",
                   "yes, cancel the run", cancel, screen);
}

/* The doubts that the question named, and no later ones, are what the key settles. */
static void resume(void *context, char key)
{
    struct run_screen *screen = context;
    struct resume_choices choices = { .accepts_changes = screen->doubts.changes.count };
    struct error error = { 0 };
    if (key == 'n')
        return;
    *(key == 'k' ? &choices.skip : &choices.retry) = screen->doubts.unknown_nodes;
    run_resume(screen->run, &choices, &error);
    report(screen, &error, "Resumed");
}

static void ask_to_resume(void *context)
{
    static const struct dialog_option unknown_options[] = {
        { 'r', "run them again" }, { 'k', "skip them" }, { 'n', "leave it" }, { 0 }
    };
    static const struct dialog_option plain_options[] = { { 'y', "resume" },
                                                          { 'n', "leave it" },
                                                          { 0 } };
    struct run_screen *screen = context;
    struct resume_doubts *doubts = &screen->doubts;
    struct buffer text = { 0 };
    struct error error = { 0 };
    resume_doubts_free(doubts);
    *doubts = (struct resume_doubts){ 0 };
    if (!run_resume_doubts(screen->run, doubts, &error)) {
        app_report(screen->app, &error);
        return;
    }
    if (status_of(screen) == RUN_FAILED)
        buffer_add_text(&text, "The steps that failed are tried again, unchanged.\n");
    VECTOR_EACH (change, &doubts->changes)
        buffer_format(&text, "%s\n", *change);
    VECTOR_EACH (node, &doubts->unknown_nodes)
        buffer_format(&text, "%s was running, and may or may not have finished.\n", *node);
    if (text.size)
        dialog_choose(screen->app, "Resume the run?", text.bytes,
                      doubts->unknown_nodes.count ? unknown_options : plain_options, resume,
                      screen);
    else
        resume(screen, 'y');
    buffer_free(&text);
}

static void leave(void *context)
{
    app_ask_to_quit(((struct run_screen *)context)->app);
}

static const struct action actions[] = {
    { .name = "run-why",
      .alias = "why",
      .default_keys = "w",
      .help = "Say why the node ran, waits or was skipped",
      .hint = "why",
      .is_enabled = has_nodes,
      .run = explain },
    { .name = "run-cancel",
      .alias = "cancel",
      .default_keys = "x",
      .help = "Cancel the run",
      .hint = "cancel",
      .is_enabled = can_cancel,
      .run = ask_to_cancel },
    { .name = "run-rerun",
      .alias = "rerun",
      .default_keys = "R",
      .help = "Run again from the node, reusing what lies upstream",
      .hint = "rerun",
      .is_enabled = has_file,
      .run = rerun },
    { .name = "run-edit",
      .default_keys = "e",
      .help = "Edit the node in the designer",
      .hint = "edit",
      .is_enabled = has_file,
      .run = edit },
    { .name = "run-pause",
      .alias = "pause",
      .default_keys = "s",
      .help = "Pause the run",
      .hint = "pause",
      .is_enabled = is_going,
      .run = pause_run },
    { .name = "run-resume",
      .alias = "resume",
      .default_keys = "s",
      .help = "Resume the run",
      .hint = "resume",
      .is_enabled = can_resume,
      .run = ask_to_resume },
    { .name = "run-detach",
      .default_keys = "q",
      .help = "Quit, leaving the run going",
      .hint = "leave running",
      .is_enabled = is_going,
      .run = leave },
};

const struct action_group run_steering_actions = ACTION_GROUP("Steering a run", actions);
