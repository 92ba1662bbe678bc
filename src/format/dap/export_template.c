/* Native templates as the Jinja that DAP renders. */
#include <string.h>

#include "export.h"

#define PROMPT_ROOT "<agent_prompt"

struct rewriting {
    struct exporter *exporter;
    const struct template *template;
    struct dap_edits edits;
    bool makes_xml, is_single_quoted, spells_python;
};

static void replace(struct rewriting *rewriting, size_t start, size_t end, const char *text)
{
    VECTOR_PUSH(&rewriting->edits, (struct dap_edit){ start, end, text });
}

static void rewrite_reference(struct rewriting *rewriting, const struct expr_reference *reference,
                              const char *state)
{
    struct arena *arena = &rewriting->exporter->arena;
    const struct expr_key *name = &reference->keys[0];
    const struct expr_key *key = reference->count > 1 ? &reference->keys[1] : NULL;
    bool is_state = key && text_equal(name->text, "state");
    if (is_state && dap_field_find(key->text))
        replace(rewriting, name->start, key->end, arena_format(arena, "%s%s", state, key->text));
    else if (is_state || text_equal(name->text, "extensions"))
        replace(rewriting, name->start, name->end, arena_format(arena, "%sextensions", state));
    else if (key && text_equal(name->text, "run") && text_equal(key->text, "id"))
        replace(rewriting, name->start, key->end, arena_format(arena, "%srun_id", state));
    else if (*state && text_equal(name->text, "state"))
        replace(rewriting, name->start, name->end, arena_copy(arena, state, strlen(state) - 1));
    else
        export_refuse(rewriting->exporter, name->pos,
                      "\"%s\" in a template; its templates see only keys of the state", name->text);
}

static void rewrite_term(struct rewriting *rewriting, const struct term *term)
{
    static const char *const own_filters[] = { "bool",          "fromjson",      "combine",
                                               "omit",          "lines",         "matches",
                                               "b64encode",     "b64decode",     "regex_search",
                                               "regex_findall", "regex_replace", NULL };
    static const char *const only_methods[] = { "keys",       "values",   "get",
                                                "split",      "lstrip",   "rstrip",
                                                "startswith", "endswith", NULL };
    if (!term)
        return;
    const char *source = template_source(rewriting->template);
    bool is_method = term->focus > 0 && source[term->focus - 1] == '.';
    bool is_python = is_method && text_starts_with(source + term->focus, "splitlines");
    if (term->type == TERM_CALL && !is_python &&
        (text_index_in(term->name, own_filters) >= 0 ||
         (!is_method && text_index_in(term->name, only_methods) >= 0)))
        export_refuse(rewriting->exporter, template_pos_at(rewriting->template, term->focus),
                      "%s, which Jinja lacks", term->name);
    if (json_type(term->literal) == JSON_NULL && text_starts_with(source + term->focus, "null"))
        replace(rewriting, term->focus, term->focus + strlen("null"), "none");
    for (size_t i = 0; i < term->count; i++)
        rewrite_term(rewriting, term->parts[i]);
}

static void escape_text(struct rewriting *rewriting, const struct statement *statement)
{
    for (size_t i = 0; statement->text[i]; i++) {
        char byte = statement->text[i];
        if (byte == '\'' && rewriting->is_single_quoted)
            replace(rewriting, statement->start + i, statement->start + i + 1, DAP_QUOTE_IN_QUOTES);
        else if (strchr("&<>", byte))
            replace(rewriting, statement->start + i, statement->start + i + 1,
                    byte == '&'   ? "&amp;"
                    : byte == '<' ? "&lt;"
                                  : "&gt;");
    }
}

static void rewrite_statement(void *context, const struct statement *statement)
{
    struct rewriting *rewriting = context;
    rewrite_term(rewriting, statement->value);
    rewrite_term(rewriting, statement->condition);
    if (statement->type == STATEMENT_SPELLING) {
        rewriting->spells_python = statement->is_python;
        replace(rewriting, statement->start, statement->end, "");
    } else if (rewriting->makes_xml && statement->type == STATEMENT_TEXT) {
        escape_text(rewriting, statement);
    } else if (rewriting->makes_xml && statement->type == STATEMENT_PRINT) {
        replace(rewriting, statement->value->start, statement->value->start, "(");
        replace(rewriting, statement->value->end, statement->value->end,
                rewriting->is_single_quoted ? ") | replace(\"'\", \"'\\\\''\") | e" : ") | e");
    }
}

static const char *rewrite(struct rewriting *rewriting, const char *text, struct source_pos pos,
                           const char *state)
{
    struct exporter *exporter = rewriting->exporter;
    rewriting->template = template_parse(&exporter->arena, text, pos, NULL);
    if (!rewriting->template)
        return "";
    struct expr_references references = template_references(rewriting->template);
    for (size_t i = 0; i < references.count; i++)
        rewrite_reference(rewriting, &references.items[i], state);
    dap_walk_statements(template_statements(rewriting->template), rewrite_statement, rewriting);
    if (!rewriting->spells_python && !dap_prints_only_text(rewriting->template))
        problems_add(exporter->problems, ERROR_WARNING, pos,
                     "DAP prints values that are not text as Python does: True, None, ['a']");
    const char *jinja =
        dap_unescaped(&exporter->arena, dap_apply_edits(&exporter->arena, text, &rewriting->edits));
    if (!jinja)
        export_refuse(exporter, pos, "a ${NAME} within a template");
    return jinja ? jinja : "";
}

const char *export_template(struct exporter *exporter, const char *text, struct source_pos pos,
                            const char *state)
{
    const char *jinja = rewrite(&(struct rewriting){ .exporter = exporter }, text, pos, state);
    /* Jinja drops one newline at the end. */
    return text_ends_with(jinja, "\n") ? arena_format(&exporter->arena, "%s\n", jinja) : jinja;
}

const char *export_prompt(struct exporter *exporter, const char *text, struct source_pos pos)
{
    const char *start = dap_without_spelling(text);
    struct rewriting rewriting = { .exporter = exporter };
    rewriting.makes_xml = !text_starts_with(start + strspn(start, " \t\n"), PROMPT_ROOT) &&
                          !text_starts_with(start, "<?xml");
    const char *jinja = rewrite(&rewriting, text, pos, "");
    return rewriting.makes_xml
               ? arena_format(&exporter->arena, PROMPT_ROOT ">%s</agent_prompt>", jinja)
               : jinja;
}

const char *export_script_prompt(struct exporter *exporter, const struct json *variables,
                                 const char *script, struct source_pos pos)
{
    struct buffer out = { 0 }, literal = { 0 };
    buffer_add_text(&out, PROMPT_ROOT "><command>\n");
    JSON_EACH (variable, variables) {
        struct rewriting value = { exporter, .makes_xml = true, .is_single_quoted = true };
        buffer_format(&out, "export %s='%s'\n", json_key(variable),
                      rewrite(&value, json_text(variable, ""), pos, ""));
    }
    template_write_literal(&literal, script, false);
    buffer_add_text(&out, rewrite(&(struct rewriting){ exporter, .makes_xml = true },
                                  buffer_text(&literal), pos, ""));
    buffer_add_text(&out, "</command></agent_prompt>");
    buffer_free(&literal);
    return dap_take(&exporter->arena, &out);
}

const char *export_constant(struct exporter *exporter, const char *text)
{
    const struct template *template = template_parse(&exporter->arena, text, NOWHERE, NULL);
    struct buffer out = { 0 };
    bool is_constant = template && template_references(template).count == 0 &&
                       template_render(template, &(struct expr_scope){ 0 }, &out, NULL);
    const char *result = dap_take(&exporter->arena, &out);
    return is_constant ? result : NULL;
}
