/* What can be done in every view. */
#include "frame.h"
#include "views/views.h"
#include "widgets/dialog.h"

struct theme_choice {
    struct app *app;
    struct theme before;
};

static void show_view(void *context, int id)
{
    app_show(context, id, NULL);
}

static void open_palette(void *context)
{
    palette_open(context);
}

static void open_help(void *context)
{
    help_open(context);
}

static bool has_overlay(void *context)
{
    return app_has_overlay(context);
}

void app_ask_to_quit(void *context)
{
    struct app *app = context;
    for (int id = 0; id < VIEW_COUNT; id++)
        if (view_types[id]->allow_quit && !view_types[id]->allow_quit(app->views[id]))
            return;
    app_quit(app);
}

static bool has_prompt(void *context)
{
    struct app *app = context;
    return view_types[VIEW_INBOX]->badge(app->views[VIEW_INBOX]);
}

static struct binding design_export_binding(struct app *app)
{
    struct bindings bindings = { 0 };
    bindings_add_group(&bindings, &design_file_actions, app->views[VIEW_DESIGN]);
    struct binding found = *bindings_find(&bindings, "export");
    VECTOR_FREE(&bindings);
    return found;
}

static bool has_design_elsewhere(void *context)
{
    struct app *app = context;
    struct binding binding = design_export_binding(app);
    return app->view != VIEW_DESIGN && binding_is_enabled(&binding);
}

static void export_design(void *context)
{
    struct binding binding = design_export_binding(context);
    app_show(context, VIEW_DESIGN, NULL);
    binding_run(&binding);
}

static void repaint(void *context)
{
    struct app *app = context;
    terminal_reset(app->terminal);
}

static void use_theme(struct app *app, const char *name)
{
    struct error error = { 0 };
    if (!app_load_theme(app, name, &error)) {
        app_report(app, &error);
        return;
    }
    app->theme.is_colourless = !terminal_has_colour(app->terminal);
    repaint(app);
}

static void set_theme(void *context, const char *arguments)
{
    char *name = arguments_take(&arguments);
    use_theme(context, name);
    free(name);
}

static void complete_theme(void *context, const struct text_list *typed, struct text_list *names)
{
    struct app *app = context;
    if (!typed->count)
        theme_list(names, app->config->folder);
}

static void theme_previewed(void *context, size_t index UNUSED, const char *name)
{
    struct theme_choice *choice = context;
    use_theme(choice->app, name);
}

static void theme_picked(void *context, size_t index UNUSED, const char *name)
{
    struct theme_choice *choice = context;
    app_say(choice->app, ROLE_TEXT, "To keep it, put \"theme: %s\" in %s/config.yaml", name,
            choice->app->config->folder);
    use_theme(choice->app, name);
}

static void theme_cancelled(void *context)
{
    struct theme_choice *choice = context;
    choice->app->theme = choice->before;
    repaint(choice->app);
}

static void pick_theme(void *context)
{
    struct app *app = context;
    struct theme_choice *choice = ARENA_NEW(&app->arena, struct theme_choice);
    *choice = (struct theme_choice){ app, app->theme };
    struct picker *picker = picker_open(app, "Theme",
                                        &(struct picker_calls){ .picked = theme_picked,
                                                                .previewed = theme_previewed,
                                                                .cancelled = theme_cancelled,
                                                                .context = choice });
    struct text_list names = { 0 };
    theme_list(&names, app->config->folder);
    VECTOR_EACH (name, &names)
        picker_add(picker, *name, NULL);
    text_list_free(&names);
}

static const struct action global[] = {
    { .name = "view-design",
      .default_keys = "1",
      .help = "Show the designer",
      .run_variant = show_view,
      .variant = VIEW_DESIGN },
    { .name = "view-run",
      .default_keys = "2",
      .help = "Show the run",
      .run_variant = show_view,
      .variant = VIEW_RUN },
    { .name = "view-runs",
      .default_keys = "3",
      .help = "Show the history of runs",
      .run_variant = show_view,
      .variant = VIEW_RUNS },
    { .name = "view-inbox",
      .default_keys = "4",
      .help = "Show every open prompt",
      .run_variant = show_view,
      .variant = VIEW_INBOX },
    { .name = "view-start",
      .default_keys = "0",
      .help = "List workflows, examples and recent runs",
      .run_variant = show_view,
      .variant = VIEW_START },
    { .name = "prompt",
      .default_keys = "p",
      .help = "Go to an open prompt, in whichever run",
      .hint = "prompt",
      .is_enabled = has_prompt,
      .run = inbox_open_nearest },
    { .name = "design-export",
      .default_keys = "E",
      .help = "Go back to the workflow in the designer and export it",
      .is_enabled = has_design_elsewhere,
      .run = export_design },
    { .name = "command",
      .default_keys = ":",
      .help = "Open the command palette",
      .hint = "command",
      .run = open_palette },
    { .name = "help",
      .default_keys = "? F1",
      .help = "List the keys",
      .hint = "help",
      .run = open_help },
    { .name = "theme",
      .help = "Change the colours",
      .run = pick_theme,
      .usage = "NAME",
      .run_command = set_theme,
      .complete = complete_theme },
    { .name = "quit",
      .alias = "q",
      .default_keys = "q Ctrl-C",
      .help = "Quit, leaving runs going; asks if there is unsaved work",
      .run = app_ask_to_quit },
};

static const struct action terminal[] = {
    { .name = "help-here",
      .default_keys = "F1",
      .hint = "keys",
      .help = "List the keys of a form or dialog",
      .is_enabled = has_overlay,
      .run = open_help },
    { .name = "suspend",
      .default_keys = "Ctrl-Z",
      .help = "Go to the shell until fg",
      .run = app_suspend },
    { .name = "redraw", .default_keys = "Ctrl-L", .help = "Draw the screen again", .run = repaint },
};

const struct action_group global_actions = ACTION_GROUP("Everywhere", global);
const struct action_group terminal_actions = ACTION_GROUP("Even in forms and dialogs", terminal);
