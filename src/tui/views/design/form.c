/* A form's actions: moving between its rows, and opening and closing it. */
#include "form.h"

#include "../../widgets/dialog.h"
#include "weir/model/validate.h"

#define TYPING_PAUSE_MS 120
#define INDENT "    "

/* A gate or a condition is one small decision: Enter makes it and Esc drops it. */
static bool form_is_brief(void *context)
{
    const struct form *form = context;
    return form->purpose == FORM_GATE || form->purpose == FORM_CONDITION;
}

static bool form_is_full(void *form)
{
    return !form_is_brief(form);
}

static void form_suggest(struct form *form)
{
    const struct form_row *row = form_row(form);
    completion_clear(&form->completion);
    if (row->type != ROW_VALUE || !row->field || row_choices(form, row))
        return;
    struct design *design = form->design;
    struct completion_site site = { .design = design, .field = row->field, .site = SITE_VERDICT };
    if (form->owner.type == OWNER_EDGE) {
        site.node = design_workflow(design)->edges[form->owner.edge].from;
        site.site = SITE_EDGE;
    } else if (form->owner.type == OWNER_NODE) {
        site.node = workflow_find_node(design_workflow(design), form->node_id);
        site.site = text_equal(row->keys[0], "config")                       ? SITE_CONFIG
                    : text_index_in(row->keys[0], KEYS("gate", "each")) >= 0 ? SITE_BEFORE
                                                                             : SITE_AFTER;
    }
    if (form->editor.text.size || form->purpose == FORM_CONDITION)
        completion_find(&form->completion, &site, &form->editor);
}

static void on_pause(void *context)
{
    struct form *form = context;
    form->pause = NULL;
    form_write_draft(form);
}

void form_note_typing(struct form *form)
{
    form->is_stale = true;
    form->has_warned = false;
    form_suggest(form);
    loop_timer_cancel(form->pause);
    form->pause = loop_after(app_loop(form->design->app), TYPING_PAUSE_MS, on_pause, form);
}

bool form_may_leave(struct form *form)
{
    if (form_write_row(form) || form->has_warned)
        return true;
    form->has_warned = true;
    return false;
}

void form_focus(struct form *form, size_t index)
{
    form_end_row(form);
    form->has_moved = true;
    form_begin_row(form, index);
}

static void form_finish(struct form *form, bool keeps)
{
    struct document *document = form->design->document;
    form_end_row(form);
    for (int groups = form->purpose == FORM_NEW_NODE ? 2 : 1; groups; groups--)
        (keeps ? document_end_group : document_cancel_group)(document);
    form->is_closed = true;
    form->design->form_count--;
    design_refresh(form->design);
    app_close(form->design->app, form);
}

static void form_discard(void *form)
{
    form_finish(form, false);
}

static void form_done(void *context)
{
    struct form *form = context;
    if (!form_may_leave(form))
        return;
    form_finish(form, true);
    if (form->owner.type == OWNER_EDGE)
        design_ask_join(form->design);
    if (form->returns_to_node && !app_has_overlay(form->design->app))
        graph_pane_select_node(&form->design->pane, form->design->pane.node);
}

static void form_save(void *context)
{
    struct form *form = context;
    if (!form_may_leave(form))
        return;
    form_finish(form, true);
    design_command_write(form->design, "");
}

/* Makes the entry that a ROW_NEW stands for, and goes to where its value is typed. */
static void form_make_entry(struct form *form)
{
    const struct form_row *row = form_row(form);
    char *key = row_takes_text(row) ? text_trimmed(editor_text(&form->editor)) : NULL;
    char *path = key ? text_format("%s/%s", row->parent->path, key) : text_copy(row->path);
    size_t index = form_add_entry(form, key) ? form_find_row(form, path) : NO_INDEX;
    if (index != NO_INDEX)
        form_focus(form, index + form->rows.items[index]->is_open);
    free(path);
    free(key);
}

static bool form_has_new_key(struct form *form)
{
    return form_row(form)->type == ROW_NEW && !text_is_blank(editor_text(&form->editor));
}

void form_step(void *context, int step)
{
    struct form *form = context;
    if (form_has_new_key(form)) {
        form_make_entry(form);
        return;
    }
    size_t count = form->rows.count;
    if (!form_may_leave(form))
        return;
    /* Where an emptied row went away, the next one has taken its place. */
    size_t index = form->focus - (step > 0 && form->rows.count < count);
    do
        index = (index + form->rows.count + (size_t)step) % form->rows.count;
    while (form->rows.items[index]->type == ROW_RULE);
    form_focus(form, index);
}

void form_fold(struct form *form, bool is_open)
{
    map_put(&form->folds, form_row(form)->path, is_open ? form : NULL);
    form_build_rows(form);
}

static bool form_row_has_mistake(const struct form *form)
{
    VECTOR_EACH (problem, &form->design->problems)
        if (problem_severity(problem) == SEVERITY_ERROR &&
            form_problem_row(form, problem) == form_row(form))
            return true;
    return false;
}

/* Where Enter leads from a value: on through what has to be filled in, else out of the form. */
static size_t form_next_needed(const struct form *form)
{
    const struct form_row *from = form_row(form);
    bool names_new_node = form->purpose == FORM_NEW_NODE && row_is_key(from, "id");
    if (from->depth > 0 && (from->tree || !from->is_entry))
        return form->focus + 1 < form->rows.count ? form->focus + 1 : NO_INDEX;
    size_t first_setting = NO_INDEX;
    for (size_t i = form->focus + 1; i < form->rows.count; i++) {
        const struct form_row *row = form->rows.items[i];
        if (row->type == ROW_VALUE && !row->tree && row->field->required && !row->is_entry)
            return i;
        if (names_new_node && first_setting == NO_INDEX && row->type == ROW_VALUE &&
            text_equal(row->keys[0], "config"))
            first_setting = i;
    }
    return first_setting;
}

static void form_accept_value(struct form *form)
{
    bool was_changed = !text_equal(editor_text(&form->editor), form->original);
    bool had_warned = form->has_warned;
    if (!form_may_leave(form))
        return;
    const struct form_row *row = form_row(form);
    bool is_missing = row->field && row->field->required && !row->tree && !row->is_entry;
    form->has_warned = is_missing || (was_changed && form_row_has_mistake(form));
    if (is_missing && !had_warned)
        app_say(form->design->app, ROLE_WARNING, "%s is required", row->label);
    if (form->has_warned && !had_warned) {
        completion_clear(&form->completion);
        return;
    }
    form->has_warned = true;
    size_t next = form_next_needed(form);
    if (next == NO_INDEX)
        form_done(form);
    else
        form_focus(form, next + (form->rows.items[next]->type == ROW_RULE));
}

static void form_enter_inline(struct form *form)
{
    if (!form_row(form)->tree && !form_add_entry(form, NULL))
        return;
    form_finish(form, true);
    design_enter_subgraph(form->design);
}

void form_remove(void *context)
{
    struct form *form = context;
    if (form->purpose == FORM_GATE)
        form_focus(form, form->rows.count - 1);
    form_remove_row(form);
    if (form_is_brief(form))
        form_done(form);
    else
        form_focus(form, form->focus);
}

bool form_has_suggestions(void *form)
{
    return filter_selected(&((struct form *)form)->completion.filter);
}

void form_complete(void *context)
{
    struct form *form = context;
    completion_insert(&form->completion, &form->editor);
    form_note_typing(form);
}

void form_accept(void *context)
{
    struct form *form = context;
    const struct form_row *row = form_row(form);
    if (form_has_suggestions(form) && form->completion.filter.list.selected) {
        form_complete(form);
    } else if (row->type == ROW_VALUE) {
        form_accept_value(form);
    } else if (row->type == ROW_GROUP) {
        form_fold(form, !row->is_open);
        form_step(form, form_row(form)->is_open);
    } else if (row->type == ROW_MORE) {
        form->shows_advanced = true;
        form_build_rows(form);
        form_focus(form, form->focus);
    } else if (row->type == ROW_INLINE) {
        form_enter_inline(form);
    } else if (row->type == ROW_REMOVE) {
        form_remove(form);
    } else if (row_takes_text(row) && !form_has_new_key(form)) {
        form_step(form, 1);
    } else {
        form_make_entry(form);
    }
}

static bool form_is_on_code(struct form *form)
{
    const struct form_row *row = form_row(form);
    return row->type == ROW_VALUE && row->field && row->field->type == FIELD_CODE;
}

bool form_is_on_block(struct form *form)
{
    return form_is_on_code(form) || editor_has_lines(&form->editor);
}

static bool form_enter_accepts(void *form)
{
    return !form_is_on_block(form);
}

static bool form_is_on_lines(void *form)
{
    return ((struct form *)form)->editor.is_multiline;
}

static void form_insert(struct form *form, const char *text)
{
    editor_replace(&form->editor, form->editor.cursor, form->editor.cursor, text);
    form_note_typing(form);
}

static void form_break_line(void *form)
{
    form_insert(form, "\n");
}

static bool form_is_at_indent(void *context)
{
    struct form *form = context;
    const char *text = editor_text(&form->editor);
    size_t at = form->editor.cursor;
    while (at && text[at - 1] == ' ')
        at--;
    /* After the line break that ends the text, Tab still has to leave the field. */
    bool is_untouched_end = !text[at] && text_equal(text, form->original);
    return form_is_on_code(form) && at && text[at - 1] == '\n' && !is_untouched_end;
}

static void form_indent(void *form)
{
    form_insert(form, INDENT);
}

static bool form_lend(struct form *form)
{
    const struct field *field = form_row(form)->field;
    bool ok = editor_lend(&form->editor, form->design->app, field ? field->language : NULL);
    form->is_stale = true;
    form_write_draft(form);
    return ok;
}

static void form_edit_outside(void *form)
{
    form_lend(form);
}

static bool form_can_remove(void *context)
{
    struct form *form = context;
    const struct form_row *row = form_row(form);
    return form->purpose == FORM_GATE ||
           (row->tree && (!row->field || !row->field->required || row->is_entry));
}

static bool form_is_on_map_entry(void *form)
{
    const struct form_row *row = form_row(form);
    return row->is_entry && row->field->shape == FIELD_MAP;
}

static void new_key_given(void *context, const char *answer)
{
    struct form *form = context;
    char *key = text_trimmed(answer);
    if (*key && !text_equal(key, form_row(form)->label) && form_write_row(form)) {
        form_rename_entry(form, key);
        if (!form->refusal)
            form_focus(form, form->focus);
    }
    free(key);
}

static void form_ask_new_key(void *context)
{
    struct form *form = context;
    dialog_ask(form->design->app, &(struct text_question){ .title = "Rename",
                                                           .initial = form_row(form)->label,
                                                           .answered = new_key_given,
                                                           .context = form });
}

static void *form_context(void *self, const struct action_group *group)
{
    struct form *form = self;
    if (group == &list_arrow_actions)
        return form_has_suggestions(form) ? &form->completion.filter.list : NULL;
    return self;
}

static void form_destroy(void *self)
{
    struct form *form = self;
    /* The program is ending under it: what was typed goes into the draft. */
    if (!form->is_closed) {
        form_write_row(form);
        form_finish(form, true);
    }
    arena_clear(&form->arena);
    VECTOR_FREE(&form->rows);
    map_free(&form->folds, NULL);
    editor_free(&form->editor);
    free(form->node_id);
    free(form->original);
    free(form->refusal);
    free(form);
}

static bool form_has_rows(void *form)
{
    return ((struct form *)form)->rows.count > 1;
}

static const struct action actions[] = {
    { .name = "form-accept",
      .default_keys = "Enter",
      .hint = "accept",
      .help = "Accept the value, and go to what is still needed or close the form",
      .is_enabled = form_enter_accepts,
      .run = form_accept },
    { .name = "form-complete",
      .default_keys = "Tab",
      .hint = "complete",
      .help = "Take the suggestion",
      .is_enabled = form_has_suggestions,
      .run = form_complete },
    { .name = "form-indent",
      .default_keys = "Tab",
      .help = "Indent, at the start of a line of code",
      .is_enabled = form_is_at_indent,
      .run = form_indent },
    { .name = "form-next",
      .default_keys = "Tab",
      .hint = "next",
      .help = "Go to the next field",
      .is_enabled = form_has_rows,
      .run_variant = form_step,
      .variant = 1 },
    { .name = "form-previous",
      .default_keys = "Shift-Tab",
      .help = "Go to the field before",
      .is_enabled = form_has_rows,
      .run_variant = form_step,
      .variant = -1 },
    { .name = "form-editor",
      .default_keys = "Ctrl-O",
      .hint = "$EDITOR",
      .help = "Edit the text in $EDITOR",
      .is_enabled = form_is_on_lines,
      .run = form_edit_outside },
    { .name = "form-remove",
      .default_keys = "Ctrl-X",
      .hint = "remove",
      .help = "Remove the value, entry, gate or condition",
      .is_enabled = form_can_remove,
      .run = form_remove },
    { .name = "form-new-line",
      .default_keys = "Alt-Enter",
      .help = "Begin a second line of text",
      .is_enabled = form_is_on_lines,
      .run = form_break_line },
    { .name = "form-rename",
      .default_keys = "F2",
      .hint = "rename",
      .help = "Rename the entry",
      .is_enabled = form_is_on_map_entry,
      .run = form_ask_new_key },
    { .name = "form-save",
      .default_keys = "Ctrl-S",
      .help = "Close the form and save",
      .run = form_save },
    { .name = "form-discard",
      .default_keys = "Ctrl-Q",
      .hint = "discard",
      .help = "Close the form and take its changes back",
      .is_enabled = form_is_full,
      .run = form_discard },
    { .name = "form-close",
      .default_keys = "Esc",
      .hint = "done",
      .help = "Close the form, keeping its changes",
      .is_enabled = form_is_full,
      .run = form_done },
    { .name = "form-cancel",
      .default_keys = "Esc",
      .hint = "cancel",
      .help = "Leave a gate or a condition as it was",
      .is_enabled = form_is_brief,
      .run = form_discard },
};

const struct action_group form_actions = ACTION_GROUP("Forms", actions);

static const struct layer_type form_layer = {
    .groups = (const struct action_group *const[]){ &form_actions, &list_arrow_actions, NULL },
    .group_context = form_context,
    .draw = form_draw,
    .handle = form_handle,
    .destroy = form_destroy,
};

/* The first mistake, else the first thing that is usually changed. */
static size_t form_first_focus(const struct form *form)
{
    if (form->purpose == FORM_NEW_NODE || form->purpose == FORM_GATE || form->rows.count == 1)
        return 0;
    VECTOR_EACH (problem, &form->design->problems) {
        const struct form_row *row = form_problem_row(form, problem);
        if (row && problem_severity(problem) == SEVERITY_ERROR)
            return form_find_row(form, row->path);
    }
    const size_t naming_rows = 2; /* id and type, or from and to */
    if (form->purpose == FORM_WORKFLOW || form->rows.items[naming_rows]->type == ROW_RULE)
        return 0;
    for (size_t i = naming_rows; form->rows.items[i]->parent; i++)
        if (form->rows.items[i]->tree && form->rows.items[i]->type == ROW_VALUE)
            return i;
    return naming_rows;
}

static struct form *form_new(struct design *design, enum form_purpose purpose)
{
    struct form *form = NEW(struct form);
    *form = (struct form){ .design = design, .purpose = purpose, .owner = OF_WORKFLOW };
    if (purpose == FORM_EDGE || purpose == FORM_CONDITION) {
        form->owner = OF_EDGE(design->pane.edge);
    } else if (purpose != FORM_WORKFLOW) {
        form->node_id = text_copy(design_node(design)->id);
        form->owner = OF_NODE(form->node_id);
    }
    design->form_count++;
    document_begin_group(design->document);
    if (purpose == FORM_GATE && !design_node(design)->gate) {
        design_switch_on(design, form->owner, KEYS("gate"), NULL);
        design_refresh(design);
    }
    form_build_rows(form);
    form_begin_row(form, form_first_focus(form));
    if (!form->editor.text.size)
        form_suggest(form);
    app_open(design->app, &form_layer, form);
    return form;
}

void form_open(struct design *design, enum form_purpose purpose)
{
    form_new(design, purpose);
}

void form_open_condition(struct design *design, size_t edge)
{
    bool returns_to_node = design_node(design);
    graph_pane_select_edge(&design->pane, edge);
    form_new(design, FORM_CONDITION)->returns_to_node = returns_to_node;
}

void form_lend_code(struct design *design, const char *file)
{
    struct form *form = form_new(design, FORM_NODE);
    size_t best = NO_INDEX;
    for (size_t i = 0; i < form->rows.count && form->rows.items[i]->type != ROW_RULE; i++) {
        const struct form_row *row = form->rows.items[i];
        if (row->field && row->type == ROW_VALUE &&
            (row->field->is_multiline || row->field->type == FIELD_CODE) &&
            (best == NO_INDEX || (row->tree && !form->rows.items[best]->tree)))
            best = i;
    }
    if (file && (best == NO_INDEX || !form->rows.items[best]->tree)) {
        form_discard(form);
        app_edit_file(design->app, file);
        return;
    }
    if (best == NO_INDEX)
        return;
    form_focus(form, best);
    form_lend(form);
    form_done(form);
}
