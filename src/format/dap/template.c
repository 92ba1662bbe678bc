/* DAP's Jinja templates as native ones: the same text, with each name spelled weir's way. */
#include <string.h>

#include "import.h"

struct translation {
    const struct dap_step *step;
    struct dap *dap;
    const struct tree *source;
    const char *text;
    struct dap_edits edits;
    bool uses_prompt;
};

static void replace(struct translation *translation, size_t start, size_t end, const char *text)
{
    VECTOR_PUSH(&translation->edits, (struct dap_edit){ start, end, text });
}

/* A key of the empty object is missing, as the name would be undefined in DAP. */
static void leave_undefined(struct translation *translation, const struct expr_key *name,
                            const char *reason)
{
    DAP_WARN(translation->dap, translation->source->pos, "\"%s\" is undefined in this template: %s",
             name->text, reason);
    replace(translation, name->start, name->start, "{}.");
}

static void translate_role(struct translation *translation, const struct expr_key *name)
{
    const char *role = dap_text(translation->step->agent, "role"), *text = translation->text;
    struct buffer out = { 0 };
    role = role ? role : "";
    bool is_whole_tag = name->start >= 3 && text_starts_with(text + name->start - 3, "{{ role }}");
    if (is_whole_tag && dap_is_identifier(role)) {
        replace(translation, name->start - 3, name->end + 3, role);
        return;
    }
    expr_write_text(&out, role);
    replace(translation, name->start, name->end, dap_take(translation->dap->arena, &out));
}

/* Whether input_schema names it. An extension's name also lets `extensions` itself through. */
static bool schema_lists(const struct tree *schema, const char *name)
{
    TREE_EACH (entry, schema) {
        const char *listed = tree_text(entry) ? entry->text : "";
        const char *bare =
            listed + (text_starts_with(listed, "extensions.") ? strlen("extensions.") : 0);
        if (text_equal(dap_field_find(name) ? listed : bare, name) ||
            (text_equal(name, "extensions") && !dap_field_find(listed)))
            return true;
    }
    return false;
}

static void translate_prompt_name(struct translation *translation, const struct expr_key *name)
{
    const struct tree *schema = tree_get(translation->step->agent, "input_schema");
    bool is_narrowed = schema && schema->type == TREE_LIST && schema->count > 0;
    bool is_listed = is_narrowed && schema_lists(schema, name->text);
    if (text_equal(name->text, "role"))
        translate_role(translation, name);
    else if (!dap_field_find(name->text) && is_listed)
        replace(translation, name->start, name->start, "extensions.");
    else if (!dap_field_find(name->text))
        leave_undefined(translation, name, "it is no state field, nor listed in input_schema");
    else if (is_narrowed && !is_listed)
        leave_undefined(translation, name, "input_schema leaves it out");
    else if (!text_equal(name->text, "extensions"))
        replace(translation, name->start, name->start, "state.");
}

static void translate_config_name(struct translation *translation,
                                  const struct expr_reference *reference)
{
    struct dap *dap = translation->dap;
    const struct expr_key *last = &reference->keys[reference->count > 1 ? 1 : 0];
    const struct tree *value = translation->step->config;
    struct buffer out = { 0 };
    if (text_equal(last->text, DAP_STATE_PARAM)) {
        replace(translation, reference->keys[0].start, last->end, "state");
        return;
    }
    value = reference->count > 1 ? tree_get(value, last->text) : value;
    if (!value) {
        leave_undefined(translation, &reference->keys[0], "it has no such key");
        return;
    }
    const struct tree *literal = dap_literal(dap, value, false);
    if (value->type == TREE_MAP && literal->type == TREE_SCALAR)
        buffer_add_text(&out, literal->text);
    else
        expr_write_value(&out, json_in_arena(dap->arena, tree_to_json(value)));
    replace(translation, reference->keys[0].start, last->end,
            arena_format(dap->arena, "(%s)", dap_take(dap->arena, &out)));
}

static void translate_reference(struct translation *translation, enum dap_names names,
                                const struct expr_reference *reference)
{
    const struct expr_key *name = &reference->keys[0];
    if (names == DAP_NAMES_PROMPT)
        translate_prompt_name(translation, name);
    else if (names == DAP_NAMES_GITHUB && !text_equal(name->text, "state"))
        leave_undefined(translation, name, "only state is");
    else if (names == DAP_NAMES_GITHUB)
        return;
    else if (text_equal(name->text, "prompt_xml"))
        translation->uses_prompt = true;
    else if (text_equal(name->text, "runtime_config"))
        translate_config_name(translation, reference);
    else
        leave_undefined(translation, name, "only prompt_xml and runtime_config are");
}

/* The text as Jinja reads it, and with ${ made literal. */
static const char *prepared(struct dap *dap, const char *text)
{
    struct buffer out = { 0 };
    char *lines = text_replaced(text, "\r\n", "\n");
    variables_escape(&out, lines);
    free(lines);
    if (text_ends_with(buffer_text(&out), "\n"))
        buffer_truncate(&out, out.size - 1);
    return dap_take(dap->arena, &out);
}

const char *dap_template(const struct dap_step *step, const struct tree *source,
                         enum dap_names names)
{
    struct dap *dap = step->dap;
    if (!tree_text(source))
        return "";
    struct translation translation = { step, dap, source, .text = prepared(dap, source->text) };
    struct arena scratch = { 0 };
    struct error error = { 0 };
    const struct template *parsed = template_parse(
        &scratch, translation.text, (struct source_pos){ NULL, 1, .column = 1 }, &error);
    struct expr_references references =
        parsed ? template_references(parsed) : (struct expr_references){ 0 };
    for (size_t i = 0; i < references.count; i++)
        translate_reference(&translation, names, &references.items[i]);
    const char *text =
        dap_apply_edits(dap->arena, parsed ? translation.text : "", &translation.edits);
    if (!parsed)
        DAP_ERROR(dap, source->pos, "in line %d of this template: %s", error.pos.line,
                  error.message);
    error_clear(&error);
    arena_clear(&scratch);
    if (!translation.uses_prompt)
        return text;
    if (text_equal(text, "{{ prompt_xml }}"))
        return dap_prompt(step);
    return arena_format(dap->arena, "{%% set prompt_xml %%}%s{%% endset %%}%s", dap_prompt(step),
                        text);
}

const char *dap_prompt(const struct dap_step *step)
{
    return step->is_tool
               ? "{{ input }}"
               : dap_template(step, dap_get(step->agent, "prompt_template"), DAP_NAMES_PROMPT);
}

const char *dap_spelled(struct dap *dap, const char *template)
{
    struct arena scratch = { 0 };
    const struct template *parsed = template_parse(&scratch, template, NOWHERE, NULL);
    bool matters = parsed && !dap_prints_only_text(parsed);
    arena_clear(&scratch);
    return matters ? arena_format(dap->arena, "%s%s", DAP_PYTHON_SPELLING, template) : template;
}
