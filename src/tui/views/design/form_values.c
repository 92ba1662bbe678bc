/* From what is typed in a form to edits of the document. The focused row's edits lie in a group of
 * their own, which each newer text takes back first, so half-typed texts leave no trace. */
#include "form.h"

static struct document *form_document(const struct form *form)
{
    return form->design->document;
}

static void form_refresh(struct form *form)
{
    design_refresh(form->design);
    if (form->owner.type == OWNER_EDGE)
        graph_pane_select_edge(&form->design->pane, form->owner.edge);
    else
        design_select(form->design, form->node_id);
    form_build_rows(form);
}

static bool form_settle(struct form *form, struct error *error)
{
    bool ok = !error->code;
    text_assign(&form->refusal, error->message);
    error_clear(error);
    form_refresh(form);
    return ok;
}

void design_switch_on(struct design *design, struct owner owner, const char *const *keys,
                      struct error *error)
{
    struct json *value = json_new_boolean(true);
    document_set(design->document, owner, keys, value, error);
    json_free(value);
}

static void set_empty(struct form *form, const char *const *keys, const struct field *field,
                      struct error *error)
{
    bool is_object = field->type == FIELD_OBJECT || field->type == FIELD_WORKFLOW;
    struct json *value = is_object ? json_new_object() : json_new_text("");
    if (field->type == FIELD_WORKFLOW)
        json_set(value, "nodes", json_new_array());
    document_set(form_document(form), form->owner, keys, value, error);
    json_free(value);
}

/* A gate, or an entry such as an input, means something even when nothing is left in it. */
static void row_remove(struct form *form, const struct form_row *row, struct error *error)
{
    const struct form_row *parent = row->parent;
    bool is_whole_parent = parent && parent->tree == row->tree;
    if (!row->tree && row->type != ROW_REMOVE)
        return;
    document_remove(form_document(form), form->owner, is_whole_parent ? parent->keys : row->keys,
                    error);
    if (!parent || document_get(form_document(form), form->owner, parent->keys))
        return;
    if (form->owner.type == OWNER_NODE && row_is_key(parent, "gate"))
        design_switch_on(form->design, form->owner, parent->keys, error);
    else if (parent->is_entry && parent->field->shape == FIELD_MAP)
        set_empty(form, parent->keys, parent->field, error);
}

static void rename_node(struct form *form, const char *text, struct error *error)
{
    char *id = text_trimmed(text);
    if (*id && !text_equal(id, form->node_id) &&
        document_rename_node(form_document(form), form->node_id, id, error)) {
        free(form->node_id);
        form->owner.node = form->node_id = text_copy(id);
    }
    free(id);
}

/* Changing one of these changes what the form is about, so they wait until the text is whole. */
static bool row_names_owner(const struct form *form, const struct form_row *row)
{
    return form->owner.type == OWNER_EDGE ? row_is_key(row, "from") || row_is_key(row, "to")
                                          : form->owner.type == OWNER_NODE && row_is_key(row, "id");
}

static void row_write(struct form *form, const struct form_row *row, struct error *error)
{
    const char *text = editor_text(&form->editor);
    bool is_map_entry = row->is_entry && row->field->shape == FIELD_MAP;
    if (form->owner.type == OWNER_NODE && row_is_key(row, "id"))
        rename_node(form, text, error);
    else if (row_names_owner(form, row) &&
             !(row_is_key(row, "to") && text_equal(text, END_NODE_ID)) &&
             !workflow_require_node(design_workflow(form->design), text, error))
        return;
    else if (*text)
        document_set_text(form_document(form), form->owner, row->keys, text, error);
    else if (is_map_entry)
        set_empty(form, row->keys, row->field, error);
    else
        row_remove(form, row, error);
}

static void take_row_back(struct form *form)
{
    if (!form->is_written)
        return;
    document_cancel_group(form_document(form));
    document_begin_group(form_document(form));
    form->is_written = false;
    form_build_rows(form);
}

bool form_write_row(struct form *form)
{
    if (!form->is_stale || form_row(form)->type != ROW_VALUE)
        return !form->refusal;
    struct error error = { 0 };
    take_row_back(form);
    if (!text_equal(editor_text(&form->editor), form->original)) {
        row_write(form, form_row(form), &error);
        /* A new name stays: taking it back would leave the form without its node. */
        form->is_written = !row_names_owner(form, form_row(form));
    }
    form->is_stale = false;
    return form_settle(form, &error);
}

void form_write_draft(struct form *form)
{
    const struct form_row *row = form_row(form);
    /* Removing a value may take its row away, or shift the next one under the cursor. */
    bool would_remove = !form->editor.text.size && *form->original;
    if (!row_names_owner(form, row) && !would_remove)
        form_write_row(form);
}

void form_begin_row(struct form *form, size_t index)
{
    form->focus = index;
    const struct form_row *row = form_row(form);
    bool awaits_name = form->purpose == FORM_NEW_NODE && row_is_key(row, "id") && !form->has_moved;
    free(form->original);
    free(form->refusal);
    form->refusal = NULL;
    form->original = text_copy(row->type == ROW_VALUE && !awaits_name ? row_text(form, row) : "");
    form->is_written = form->is_stale = form->has_warned = false;
    editor_set(&form->editor, form->original);
    form->editor.is_multiline = row_is_multiline(row) || editor_has_lines(&form->editor);
    document_begin_group(form_document(form));
}

void form_end_row(struct form *form)
{
    loop_timer_cancel(form->pause);
    form->pause = NULL;
    completion_clear(&form->completion);
    document_end_group(form_document(form));
}

void form_remove_row(struct form *form)
{
    struct error error = { 0 };
    take_row_back(form);
    if (!row_names_owner(form, form_row(form)) && !row_is_key(form_row(form), "type"))
        row_remove(form, form_row(form), &error);
    form->is_stale = false;
    form_settle(form, &error);
}

static bool entry_is_free(const struct form_row *group, const char *key, struct error *error)
{
    return !tree_get(group->tree, key) ||
           error_set(error, ERROR_CONFLICT, "%s has \"%s\" already", group->label, key);
}

bool form_add_entry(struct form *form, const char *key)
{
    const struct form_row *row = form_row(form);
    struct error error = { 0 };
    if (row->type == ROW_GROUP)
        design_switch_on(form->design, form->owner, row->keys, &error);
    else if (!key)
        set_empty(form, row->keys, row->field, &error);
    else if (entry_is_free(row->parent, key, &error))
        set_empty(form, form_keys_below(form, row->parent, key), row->field, &error);
    return form_settle(form, &error);
}

void form_rename_entry(struct form *form, const char *key)
{
    const struct form_row *row = form_row(form);
    struct json *value = tree_to_json(row->tree);
    struct error error = { 0 };
    if (entry_is_free(row->parent, key, &error) &&
        document_set(form_document(form), form->owner, form_keys_below(form, row->parent, key),
                     value, &error))
        document_remove(form_document(form), form->owner, row->keys, &error);
    json_free(value);
    form->is_written = false;
    form_settle(form, &error);
}
