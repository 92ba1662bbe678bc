/* What a form does with the keys that are no action, with pastes and with the mouse. */
#include "../../widgets/choices.h"
#include "form.h"

static void form_choose(struct form *form, const char *choice)
{
    editor_set(&form->editor, choice);
    form->is_stale = true;
    form_write_draft(form);
}

const char *form_current_choice(const struct form *form)
{
    return form->editor.text.size ? editor_text(&form->editor)
                                  : form_row(form)->field->default_text;
}

static bool form_handle_choice(struct form *form, const char *const *choices, uint32_t key)
{
    const char *choice = choices_handle_key(choices, form_current_choice(form), key);
    bool can_be_unset = !row_is_key(form_row(form), "type");
    if (choice)
        form_choose(form, choice);
    else if (can_be_unset && (key == KEY_BACKSPACE || key == KEY_DELETE))
        form_choose(form, "");
    else if (can_be_unset && (key == '$' || key == '{'))
        form_choose(form, key == '$' ? "$" : "{");
    else
        return false;
    return true;
}

static bool form_handle_group(struct form *form, uint32_t key)
{
    const struct form_row *row = form_row(form);
    bool is_switch = row->shape == FIELD_ONE && row_is_key(row, "gate");
    if (key == ' ' && is_switch && row->tree)
        form_remove(form);
    else if (key == ' ' && is_switch)
        form_add_entry(form, NULL);
    else if (key == ' ' || key == KEY_LEFT || key == KEY_RIGHT)
        form_fold(form, key == ' ' ? !row->is_open : key == KEY_RIGHT);
    else
        return false;
    return true;
}

static void form_click_row(struct form *form, size_t index, const struct input_event *event)
{
    const struct form_row *row = form->rows.items[index];
    struct rect value = row->value_rect;
    const char *path = design_keep(form->design, row->path);
    bool was_focused = index == form->focus;
    if (row->type == ROW_RULE || !form_may_leave(form))
        return;
    if (!was_focused && (index = form_find_row(form, path)) != NO_INDEX)
        form_focus(form, index);
    const char *const *choices = row_choices(form, form_row(form));
    const char *choice = choices && was_focused ? choices_at(choices, form_current_choice(form),
                                                             value.width, event->x - value.x)
                                                : NULL;
    if (choice)
        form_choose(form, choice);
    else if (form_row(form)->type == ROW_GROUP)
        form_fold(form, !form_row(form)->is_open);
    else if (!row_takes_text(form_row(form)))
        form_accept(form);
}

static bool form_handle_mouse(struct form *form, const struct input_event *event)
{
    struct point cell = { event->x, event->y };
    if (form_has_suggestions(form) && list_handle_mouse(&form->completion.filter.list, event)) {
        if (event->action == MOUSE_PRESS)
            form_complete(form);
        return true;
    }
    if (row_takes_text(form_row(form)) && !row_choices(form, form_row(form)) &&
        editor_handle(&form->editor, event)) {
        completion_clear(&form->completion);
        return true;
    }
    if (event->action == MOUSE_WHEEL_UP && form->focus > 0)
        form_step(form, -1);
    else if (event->action == MOUSE_WHEEL_DOWN && form->focus + 1 < form->rows.count)
        form_step(form, 1);
    for (size_t i = 0; event->action == MOUSE_PRESS && i < form->rows.count; i++) {
        if (rect_contains(form->rows.items[i]->rect, cell)) {
            form_click_row(form, i, event);
            break;
        }
    }
    return true;
}

bool form_handle(void *self, const struct input_event *event)
{
    struct form *form = self;
    if (event->type == EVENT_MOUSE)
        return form_handle_mouse(form, event);
    const struct form_row *row = form_row(form);
    const char *const *choices = row_choices(form, row);
    if (choices ? form_handle_choice(form, choices, event->key)
                : row->type == ROW_GROUP && form_handle_group(form, event->key))
        return true;
    enum editor_outcome outcome =
        !choices && row_takes_text(row) ? editor_handle(&form->editor, event) : EDITOR_IGNORED;
    if (outcome == EDITOR_CHANGED)
        form_note_typing(form);
    else if (outcome == EDITOR_MOVED)
        completion_clear(&form->completion);
    else if (event->key == KEY_UP || event->key == KEY_DOWN)
        form_step(form, event->key == KEY_UP ? -1 : 1);
    return outcome;
}
