/* Starting a run, or a try of one node: its inputs, its readiness and the question of trust. The
 * check and the start may take seconds, so they happen in the background. */
#include <string.h>

#include "../../background.h"
#include "../../widgets/choices.h"
#include "../../widgets/dialog.h"
#include "../../widgets/editor.h"
#include "../../widgets/list.h"
#include "design.h"
#include "weir/client/launch.h"

#define DIALOG_WIDTH 72
#define MOST_INPUT_ROWS 4

struct run_field {
    const struct input *input; /* NULL for the text that the first nodes get. */
    const char *const *choices;
    const char *fallback;
    struct editor editor;
    struct rect rect, value_rect;
};

struct run_dialog {
    struct design *design;
    struct arena arena;
    const char *title;
    struct launch launch;
    const struct node *tried; /* In the launch's workflow; NULL for a whole run. */
    const char *from_node;    /* For a rerun, which is of the earlier run's file, not the canvas. */
    const char *earlier_run, *earlier_path; /* Whose results a try or a rerun sees; or NULL. */
    VECTOR(struct run_field) fields;
    size_t focus;
    int label_width, top;

    struct background *job;
    bool is_starting;
    VECTOR(uint32_t) held_keys; /* Typed while it starts, and so meant for the run's screen. */
    struct problems problems;
};

static const char *field_value(const struct run_field *field)
{
    return field->editor.text.size ? editor_text(&field->editor) : field->fallback;
}

static struct json *dialog_inputs(const struct run_dialog *dialog)
{
    struct json *inputs = json_new_object();
    VECTOR_EACH (field, &dialog->fields)
        if (field->input && field->editor.text.size)
            json_set_text(inputs, field->input->name, editor_text(&field->editor));
    return inputs;
}

static void dialog_load(struct run_dialog *dialog)
{
    struct design *design = dialog->design;
    struct document *document =
        dialog->from_node ? design_find_document(design, dialog->earlier_path) : design->document;
    if (dialog->from_node && (!document || !document_is_modified(document)))
        launch_load_earlier(&dialog->launch, dialog->earlier_run);
    else
        launch_load_document(&dialog->launch, document);
}

/* Runs in a child process that ends at once, so nothing is freed. */
static struct json *launch_work(void *context)
{
    struct run_dialog *dialog = context;
    struct launch *launch = &dialog->launch;
    const struct buffer *input = &dialog->fields.items[dialog->fields.count - 1].editor.text;
    struct launch_options options = { .inputs = dialog_inputs(dialog),
                                      .input = input->size ? input->bytes : NULL,
                                      .input_size = input->size,
                                      .earlier_run = dialog->earlier_run,
                                      .from_node = dialog->from_node,
                                      .only_node = dialog->tried ? dialog->tried->id : NULL };
    struct json *result = json_new_object();
    struct error error = { 0 };
    struct run_id id;
    /* Before Enter the inputs are still being typed. */
    bool is_ready = launch_check(launch, dialog->is_starting ? &options : NULL);
    if (is_ready && dialog->is_starting && launch_start(launch, &options, &id, &error))
        json_set_text(result, "run", id.text);
    if (error.code)
        problems_take(&launch->problems, &error);
    struct json *problems = json_set(result, "problems", json_new_array());
    VECTOR_EACH (problem, &launch->problems) {
        struct json *entry = json_append(problems, json_new_object());
        json_set_integer(entry, "code", problem->code);
        json_set_text(entry, "message", problem->message);
    }
    return result;
}

static void dialog_show_run(struct run_dialog *dialog, const char *run_id)
{
    struct design *design = dialog->design;
    if (dialog->launch.is_partial) {
        document_load_again(design->document);
        design_refresh(design);
    }
    if (!dialog->tried && !dialog->from_node)
        strncpy(design->last_run.started.text, run_id, RUN_ID_LENGTH);
    app_close(design->app, dialog);
    app_show(design->app, VIEW_RUN, &(struct view_target){ .run_id = run_id });
    VECTOR_EACH (key, &dialog->held_keys)
        app_press(design->app, *key);
}

static void launch_done(void *context, const struct json *result)
{
    struct run_dialog *dialog = context;
    dialog->job = NULL;
    dialog->is_starting = false;
    problems_free(&dialog->problems);
    if (!result)
        problems_add(&dialog->problems, ERROR_SYSTEM, NOWHERE, "the check ended unexpectedly");
    JSON_EACH (problem, json_get(result, "problems"))
        problems_add(&dialog->problems, (enum error_code)json_integer(json_get(problem, "code"), 0),
                     NOWHERE, "%s", json_get_text(problem, "message"));
    if (json_get_text(result, "run"))
        dialog_show_run(dialog, json_get_text(result, "run"));
    app_redraw(dialog->design->app);
}

static void dialog_launch(struct run_dialog *dialog, bool starts)
{
    struct error error = { 0 };
    background_cancel(dialog->job);
    dialog->is_starting = starts;
    dialog->held_keys.count = 0;
    dialog->job =
        background_start(app_loop(dialog->design->app),
                         (struct background_job){ launch_work, launch_done, dialog }, &error);
    if (!dialog->job) {
        dialog->is_starting = false;
        problems_take(&dialog->problems, &error);
    }
}

static void trust_decided(void *context, char key)
{
    struct run_dialog *dialog = context;
    struct design *design = dialog->design;
    struct error error = { 0 };
    if (key == 'n')
        return;
    if (key == 'y' && dialog->launch.trust_key && !launch_grant_trust(&dialog->launch, &error)) {
        app_report(design->app, &error);
        return;
    }
    dialog->launch.is_trusted = true;
    dialog_launch(dialog, true);
}

static void dialog_ask_trust(struct run_dialog *dialog)
{
    static const struct dialog_option lasting[] = {
        { 'y', "yes, trust this file from now on" },
        { 'o', "once, and ask again next time" },
        { 'n', "no" },
        { 0 },
    };
    static const struct dialog_option passing[] = { { 'y', "yes, run it" }, { 'n', "no" }, { 0 } };
    struct buffer text = { 0 };
    buffer_add_text(&text, "This is what it would do, with your rights:\n");
    VECTOR_EACH (need, &dialog->launch.trust_needs)
        buffer_format(&text, "\n- %s", *need);
    dialog_choose(dialog->design->app, "Trust this workflow?", text.bytes,
                  dialog->launch.trust_key ? lasting : passing, trust_decided, dialog);
    buffer_free(&text);
}

static bool dialog_focus_missing(struct run_dialog *dialog)
{
    for (size_t i = 0; i < dialog->fields.count; i++) {
        if (dialog->fields.items[i].input && !field_value(&dialog->fields.items[i])) {
            dialog->focus = i;
            return true;
        }
    }
    return false;
}

static bool dialog_has_mistakes(const struct run_dialog *dialog)
{
    return problems_error_count(&dialog->launch.problems);
}

static void dialog_start(void *context)
{
    struct run_dialog *dialog = context;
    struct design *design = dialog->design;
    size_t focus = dialog->focus;
    if (dialog_focus_missing(dialog)) {
        if (dialog->focus == focus)
            app_say(design->app, ROLE_WARNING, "%s is required",
                    dialog->fields.items[focus].input->name);
        return;
    }
    json_free(design->typed_inputs);
    design->typed_inputs = dialog_inputs(dialog);
    if (launch_needs_trust(&dialog->launch) && !dialog_has_mistakes(dialog))
        dialog_ask_trust(dialog);
    else
        dialog_launch(dialog, true);
}

static void dialog_step(void *context, int step)
{
    struct run_dialog *dialog = context;
    dialog->focus = (dialog->focus + dialog->fields.count + (size_t)step) % dialog->fields.count;
    dialog->top = 0;
}

static void dialog_scroll(void *context, int rows)
{
    struct run_dialog *dialog = context;
    dialog->top = MAX_OF(dialog->top + rows, 0);
}

static bool dialog_has_fields(void *dialog)
{
    return ((struct run_dialog *)dialog)->fields.count > 1;
}

static void dialog_edit_outside(void *context)
{
    struct run_dialog *dialog = context;
    editor_lend(&dialog->fields.items[dialog->focus].editor, dialog->design->app, NULL);
}

/* An Enter after the one that started the run means no more than that one. Esc gives up. */
static bool dialog_hold_key(struct run_dialog *dialog, const struct input_event *event)
{
    if (event->type != EVENT_KEY || event->key == KEY_ESCAPE ||
        (event->key == KEY_ENTER && !dialog->held_keys.count))
        return false;
    VECTOR_PUSH(&dialog->held_keys, event->key);
    return true;
}

static void *dialog_group_context(void *self, const struct action_group *group UNUSED)
{
    return ((struct run_dialog *)self)->is_starting ? NULL : self;
}

static bool dialog_handle(void *self, const struct input_event *event)
{
    struct run_dialog *dialog = self;
    bool is_mouse = event->type == EVENT_MOUSE, is_click = is_mouse && event->action == MOUSE_PRESS;
    if (dialog->is_starting)
        return dialog_hold_key(dialog, event);
    if (is_mouse && (event->action == MOUSE_WHEEL_UP || event->action == MOUSE_WHEEL_DOWN))
        dialog_scroll(dialog, event->action == MOUSE_WHEEL_UP ? -3 : 3);
    struct run_field *field = &dialog->fields.items[dialog->focus];
    for (size_t i = 0; is_click && i < dialog->fields.count; i++)
        if (rect_contains(dialog->fields.items[i].rect, (struct point){ event->x, event->y }))
            dialog->focus = i;
    if (!field->choices)
        return editor_handle(&field->editor, event);
    struct rect value = field->value_rect;
    const char *choice =
        is_click && event->y == value.y
            ? choices_at(field->choices, field_value(field), value.width, event->x - value.x)
            : choices_handle_key(field->choices, field_value(field), is_mouse ? 0 : event->key);
    if (choice)
        editor_set(&field->editor, choice);
    return choice;
}

static int field_draw(struct run_dialog *dialog, struct run_field *field, struct area area, int y)
{
    bool has_focus = field == &dialog->fields.items[dialog->focus];
    int x = MIN_OF(dialog->label_width + 4, area.width / 2);
    int height = MIN_OF(editor_row_count(&field->editor, area.width - x), MOST_INPUT_ROWS);
    struct area value = area_part(area, x, y, area.width - x, height);
    struct style style = has_focus ? STYLE_WITH(ROLE_ACCENT, ATTRIBUTE_BOLD) : STYLE(ROLE_TEXT);
    area_text(area, 0, y, has_focus ? ">" : "", style);
    area_text_fitted(area, 2, y, x - 3, field->input ? field->input->name : "input", style);
    field->rect = area_part(area, 0, y, area.width, height).clip;
    field->value_rect = area_rect(value);
    if (field->choices) {
        choices_draw(value, field->choices, field_value(field));
    } else {
        if (has_focus && height == 1)
            area_fill(value, ROLE_FIELD);
        editor_draw(&field->editor, value, has_focus ? dialog->design->app : NULL);
    }
    return y + height;
}

static int readiness_draw(struct run_dialog *dialog, struct area area, int y)
{
    size_t errors = problems_error_count(&dialog->problems);
    if (dialog->job) {
        int x =
            area_text(area, 0, y, dialog->is_starting ? "Starting" : "Checking", STYLE(ROLE_MUTED));
        area_put_glyph(area, x, y++, GLYPH_ELLIPSIS, STYLE(ROLE_MUTED));
    } else if (errors) {
        area_text(area, 0, y++, "Not ready", STYLE_WITH(ROLE_ERROR, ATTRIBUTE_BOLD));
    } else if (launch_needs_trust(&dialog->launch)) {
        area_text(area, 0, y++, "! Not trusted yet; you will be asked", STYLE(ROLE_WARNING));
    } else {
        area_format(area, 0, y++, STYLE(ROLE_SUCCESS), "%s Ready", area_glyph(area, GLYPH_CHECK));
    }
    VECTOR_EACH (problem, &dialog->problems)
        y = problem_draw(area, y, problem, true);
    return y;
}

/* Returns the row after the last. */
static int contents_draw(struct run_dialog *dialog, struct area area, int y)
{
    VECTOR_EACH (field, &dialog->fields)
        y = field_draw(dialog, field, area, y);
    const struct input *focused = dialog->fields.items[dialog->focus].input;
    if (dialog->fields.count > 1) {
        area_rule_across(area, 0, y++, area.width, STYLE(ROLE_BORDER));
        const char *help = focused ? focused->description : "What a script reads on stdin.";
        y = MAX_OF(paragraph_draw(area, y, help, STYLE(ROLE_MUTED)), y + 1);
    }
    y = readiness_draw(dialog, area, y + 1);
    if (!dialog->tried)
        return y;
    area_format(area, 0, ++y, STYLE(ROLE_HEADING), "This %s node will run%s:", dialog->tried->type,
                dialog->tried->gate ? ", once its gate is approved" : "");
    return inspector_draw_config(area, y + 1, dialog->tried);
}

static void dialog_draw(void *self, struct area area)
{
    struct run_dialog *dialog = self;
    int width = MIN_OF(DIALOG_WIDTH, area.width - 6) - 2;
    struct area unseen = area_part(area_part(area, 0, 0, 0, 0), 0, 0, width, 0);
    int height = contents_draw(dialog, unseen, 0);
    struct rect focused = dialog->fields.items[dialog->focus].value_rect;
    struct area inside = dialog_frame(area, width + 2, height, dialog->title);
    int least_top = focused.y - unseen.y + focused.height - inside.height;
    dialog->top = CLAMP(MAX_OF(dialog->top, least_top), 0, height - inside.height);
    contents_draw(dialog, area_part(inside, 0, 0, width, inside.height), -dialog->top);
    scroll_bar_draw(inside, (size_t)dialog->top, (size_t)height);
}

static void dialog_destroy(void *self)
{
    struct run_dialog *dialog = self;
    background_cancel(dialog->job);
    VECTOR_EACH (field, &dialog->fields)
        editor_free(&field->editor);
    VECTOR_FREE(&dialog->fields);
    VECTOR_FREE(&dialog->held_keys);
    problems_free(&dialog->problems);
    launch_free(&dialog->launch);
    arena_clear(&dialog->arena);
    free(dialog);
}

static const struct action actions[] = {
    { .name = "launch",
      .default_keys = "Enter",
      .hint = "start",
      .help = "Start the run or the try",
      .run = dialog_start },
    { .name = "launch-next",
      .default_keys = "Tab Down",
      .hint = "next",
      .help = "Go to the next input",
      .is_enabled = dialog_has_fields,
      .run_variant = dialog_step,
      .variant = 1 },
    { .name = "launch-previous",
      .default_keys = "Shift-Tab Up",
      .help = "Go to the input before",
      .is_enabled = dialog_has_fields,
      .run_variant = dialog_step,
      .variant = -1 },
    { .name = "launch-editor",
      .default_keys = "Ctrl-O",
      .hint = "$EDITOR",
      .help = "Write the input in $EDITOR",
      .run = dialog_edit_outside },
    { .name = "launch-page-down",
      .default_keys = "PgDn",
      .help = "Scroll down",
      .run_variant = dialog_scroll,
      .variant = 10 },
    { .name = "launch-page-up",
      .default_keys = "PgUp",
      .help = "Scroll up",
      .run_variant = dialog_scroll,
      .variant = -10 },
};

const struct action_group run_dialog_actions = ACTION_GROUP("Starting a run", actions);

static const struct layer_type dialog_layer = {
    .groups = (const struct action_group *const[]){ &run_dialog_actions, NULL },
    .group_context = dialog_group_context,
    .draw = dialog_draw,
    .handle = dialog_handle,
    .destroy = dialog_destroy,
};

static const char *value_as_typed(struct arena *arena, const struct json *value)
{
    return value ? arena_adopt(arena, json_print_bare(value, JSON_SPACED), free) : NULL;
}

static const char *const *input_choices(struct arena *arena, const struct input *input)
{
    if (input->type != INPUT_CHOICE)
        return input->type == INPUT_BOOLEAN ? boolean_choices : NULL;
    const char **choices = ARENA_ARRAY(arena, const char *, json_count(input->options) + 1);
    size_t count = 0;
    JSON_EACH (option, input->options)
        choices[count++] = value_as_typed(arena, option);
    return choices;
}

static void dialog_add_fields(struct run_dialog *dialog, const struct run_view *earlier)
{
    const struct workflow *workflow = dialog->launch.workflow;
    for (size_t i = 0; i < workflow->input_count; i++) {
        const struct input *input = &workflow->inputs[i];
        const struct json *used = earlier ? json_get(earlier->inputs, input->name) : NULL;
        struct run_field field = { .input = input,
                                   .choices = input_choices(&dialog->arena, input),
                                   .fallback = value_as_typed(&dialog->arena,
                                                              used ? used : input->default_value) };
        field.editor.placeholder = field.fallback ? field.fallback : "required";
        if (!used)
            editor_set(&field.editor, json_get_text(dialog->design->typed_inputs, input->name));
        dialog->label_width = MAX_OF(dialog->label_width, text_width(input->name));
        VECTOR_PUSH(&dialog->fields, field);
    }
    const char *placeholder = earlier         ? "as on the last run, unless you type here"
                              : dialog->tried ? "text for the node, if it reads any"
                                              : "text for the first nodes, if they read any";
    VECTOR_PUSH(&dialog->fields, (struct run_field){ .editor = { .is_multiline = true,
                                                                 .placeholder = placeholder } });
    dialog->label_width = MAX_OF(dialog->label_width, text_width("input"));
    dialog->focus = dialog->tried ? dialog->fields.count - 1 : 0;
}

/* Takes NAME=VALUE words. */
static bool dialog_fill(struct run_dialog *dialog, const char *arguments)
{
    for (char *word; (word = arguments_take(&arguments));) {
        arena_adopt(&dialog->arena, word, free);
        char *value = strchr(word, '=');
        struct run_field *found = NULL;
        if (value)
            *value++ = '\0';
        VECTOR_EACH (field, &dialog->fields)
            if (text_equal(field->input ? field->input->name : "input", word) && !found)
                found = field;
        if (!found || !value) {
            app_say(dialog->design->app, ROLE_ERROR, "\"%s\" is not NAME=VALUE for an input", word);
            return false;
        }
        editor_set(&found->editor, value);
    }
    return true;
}

/* earlier may be NULL. NULL, with the reason said, if there is nothing to run. */
static struct run_dialog *dialog_open(struct design *design, const struct run_view *earlier,
                                      const char *tried_id, const char *from_node)
{
    struct run_dialog *dialog = NEW(struct run_dialog);
    struct arena *arena = &dialog->arena;
    dialog->design = design;
    dialog->from_node = arena_text(arena, from_node);
    dialog->earlier_run = earlier ? arena_text(arena, earlier->header.id.text) : NULL;
    dialog->earlier_path = earlier ? arena_text(arena, earlier->header.path) : NULL;
    dialog_load(dialog);
    const struct workflow *workflow = dialog->launch.workflow;
    if (!workflow || !workflow->node_count) {
        const struct problems *problems = &dialog->launch.problems;
        app_say(design->app, ROLE_ERROR, "There is nothing to run%s%s", problems->count ? ": " : "",
                problems->count ? problems->items[0].message : "");
        dialog_destroy(dialog);
        return NULL;
    }
    if (tried_id)
        launch_narrow(&dialog->launch, design->document, tried_id);
    workflow = dialog->launch.workflow;
    /* Here, and not in a child that may be ended before it has cleared up. */
    launch_unpack(&dialog->launch, NULL);
    dialog->tried = tried_id ? workflow_find_node(workflow, tried_id) : NULL;
    dialog->title = from_node  ? arena_format(arena, "Rerun from %s", from_node)
                    : tried_id ? arena_format(arena, "Try %s", tried_id)
                               : arena_format(arena, "Run %s", workflow->name);
    dialog_add_fields(dialog, earlier);
    dialog_focus_missing(dialog);
    app_open(design->app, &dialog_layer, dialog);
    return dialog;
}

static void dialog_check(struct run_dialog *dialog)
{
    if (dialog && !dialog->job)
        dialog_launch(dialog, false);
}

void design_ask_run(void *design)
{
    design_look_again(design);
    dialog_check(dialog_open(design, NULL, NULL, NULL));
}

void design_ask_try(void *context)
{
    struct design *design = context;
    if (document_depth(design->document))
        app_say(design->app, ROLE_WARNING, "An inline subgraph can only be tried as a whole");
    else
        dialog_check(dialog_open(design, design->last_run.view, design_node(design)->id, NULL));
}

void design_ask_rerun(struct app *app, const struct run_view *run, const char *from_node)
{
    dialog_check(dialog_open(app_view(app, VIEW_DESIGN), run, NULL, from_node));
}

void design_command_run(void *design, const char *arguments)
{
    struct run_dialog *dialog = dialog_open(design, NULL, NULL, NULL);
    if (dialog && dialog_fill(dialog, arguments))
        dialog_start(dialog);
    dialog_check(dialog);
}
