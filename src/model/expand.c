#include "weir/model/expand.h"

#include "weir/expr/template.h"

static bool value_render(struct buffer *out, const struct config_value *value,
                         const struct template *template, const struct expr_scope *scope,
                         struct error *error)
{
    if (value->type != FIELD_TEMPLATE)
        return variables_expand(out, json_text(value->value, ""), scope, error);
    if (value->field->is_url)
        return template && template_render_url(template, scope, out, error);
    return template && template_render(template, scope, out, error);
}

static struct json *value_expand(void *context, const struct config_value *value,
                                 struct error *error)
{
    const struct expr_scope *scope = context;
    struct arena arena = { 0 };
    struct buffer text = { 0 };
    struct json *expanded = NULL;
    const struct template *template =
        value->type == FIELD_TEMPLATE
            ? template_parse(&arena, json_text(value->value, ""), value->pos, error)
            : NULL;
    if (template && value->field->type == FIELD_JSON_TEMPLATE)
        expanded = template_evaluate(template, scope, error);
    else if (value_render(&text, value, template, scope, error))
        expanded = json_new_bytes(buffer_text(&text), text.size);
    buffer_free(&text);
    arena_clear(&arena);
    return expanded;
}

struct json *config_expand_in(struct field_table table, const struct json *config,
                              const struct tree *source, struct source_pos fallback,
                              const struct expr_scope *scope, struct error *error)
{
    struct expr_scope own_scope = *scope;
    return config_expand(table, config, source, fallback, value_expand, &own_scope, error);
}
