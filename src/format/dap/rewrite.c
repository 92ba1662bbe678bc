/* Reading and changing the text of templates, in either direction. */
#include <string.h>

#include "vocabulary.h"

static int compare_edits(const void *a, const void *b)
{
    const struct dap_edit *left = a, *right = b;
    if (left->start != right->start)
        return left->start < right->start ? -1 : 1;
    return (left->end > right->end) - (left->end < right->end);
}

const char *dap_apply_edits(struct arena *arena, const char *text, struct dap_edits *edits)
{
    struct buffer out = { 0 };
    size_t copied = 0;
    if (edits->count > 0)
        qsort(edits->items, edits->count, sizeof *edits->items, compare_edits);
    VECTOR_EACH (edit, edits) {
        if (edit->start < copied)
            continue;
        buffer_add(&out, text + copied, edit->start - copied);
        buffer_add_text(&out, edit->text);
        copied = edit->end;
    }
    buffer_add_text(&out, text + copied);
    VECTOR_FREE(edits);
    return dap_take(arena, &out);
}

void dap_walk_statements(const struct statement *first,
                         void (*visit)(void *context, const struct statement *statement),
                         void *context)
{
    for (const struct statement *statement = first; statement;) {
        visit(context, statement);
        dap_walk_statements(statement->body, visit, context);
        /* A chain of elifs may be long, so its tail is followed without recursion. */
        if (statement->next)
            dap_walk_statements(statement->otherwise, visit, context);
        statement = statement->next ? statement->next : statement->otherwise;
    }
}

const char *dap_unescaped(struct arena *arena, const char *text)
{
    struct buffer out = { 0 };
    bool is_literal = variables_expand(&out, text, &(struct expr_scope){ 0 }, NULL);
    const char *result = dap_take(arena, &out);
    return is_literal ? result : NULL;
}

/* The field that a term such as state.repo reads whole, or NULL. */
static const struct dap_field *field_of_term(const struct term *term)
{
    if (term->type != TERM_INDEX || term->parts[0]->type != TERM_NAME ||
        !text_equal(term->parts[0]->name, "state"))
        return NULL;
    return dap_field_find(json_text(term->parts[1]->literal, NULL));
}

/* Whether the value is sure to be a text that does not depend on the spelling. A null that is only
 * tested, on the left of `or`, is never printed. */
static bool is_text(const struct term *term, bool may_be_null)
{
    static const char *const keeping[] = { "escape", "trim", "upper", "lower", NULL };
    const struct dap_field *field = field_of_term(term);
    if (field)
        return text_equal(field->type, "string") || *field->type == '[' ||
               (may_be_null && text_equal(field->type, "string?"));
    if (term->type == TERM_OR)
        return is_text(term->parts[0], true) && is_text(term->parts[1], may_be_null);
    if (term->type == TERM_CALL)
        return text_equal(term->name, "tojson") ||
               (text_index_in(term->name, keeping) >= 0 && is_text(term->parts[0], false));
    return json_type(term->literal) == JSON_TEXT ||
           (term->type == TERM_NAME && text_equal(term->name, "input"));
}

static void note_spelling(void *matters, const struct statement *statement)
{
    if (statement->value && !is_text(statement->value, false))
        *(bool *)matters = true;
}

bool dap_prints_only_text(const struct template *template)
{
    bool matters = false;
    dap_walk_statements(template_statements(template), note_spelling, &matters);
    return !matters;
}

const char *dap_without_spelling(const char *text)
{
    return text + (text_starts_with(text, DAP_PYTHON_SPELLING) ? strlen(DAP_PYTHON_SPELLING) : 0);
}
