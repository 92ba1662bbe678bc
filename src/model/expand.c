#include "weir/model/expand.h"

#include <string.h>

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

struct argument_check {
    const struct json *written;
    const struct mask *mask;
    struct error *error;
    bool has_failed;
};

/* A password such as "postgres" may equal a word that was written out, which gives nothing away. */
static void argument_check_value(void *context, const struct config_value *value)
{
    struct argument_check *check = context;
    const char *text = json_text(value->value, "");
    if (!value->field->is_argument || !mask_touches(check->mask, MASK_HIDE, text, strlen(text)) ||
        json_equal(value->value, json_get_path(check->written, value->path)))
        return;
    check->has_failed = true;
    error_set(check->error, ERROR_INVALID, "\"%s\" holds a secret, but " SECRET_ARGUMENT_ADVICE,
              value->field->key);
}

bool config_check_arguments(struct field_table table, const struct json *expanded,
                            const struct json *written, const struct mask *mask,
                            struct error *error)
{
    struct argument_check check = { written, mask, .error = error };
    if (mask->count)
        config_walk(table, expanded, NULL, NOWHERE, argument_check_value, &check);
    return !check.has_failed;
}
