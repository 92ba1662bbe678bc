/* ${NAME} and its escape $${. */
#include <string.h>

#include "source.h"
#include "weir/expr/template.h"

size_t variable_size(const char *text)
{
    if (text[0] != '$' || text[1] != '{')
        return 0;
    size_t size = text_name_size(text + 2);
    return size > 0 && text[size + 2] == '}' ? size + 3 : 0;
}

const char *variable_value(const struct expr_scope *scope, const char *name, struct error *error)
{
    const char *value = scope->variable ? scope->variable(scope->context, name) : NULL;
    if (!value)
        error_set(error, ERROR_NOT_FOUND, "the variable %s is not set", name);
    return value;
}

void variables_list(struct text_list *names, const char *text)
{
    for (const char *at = strchr(text, '$'); at; at = strchr(at, '$')) {
        size_t size = variable_size(at);
        if (size == 0) {
            at += text_starts_with(at, "$${") ? 3 : 1;
            continue;
        }
        char *name = text_copy_bytes(at + 2, size - 3);
        if (!text_list_has(names, name))
            text_list_add(names, name);
        free(name);
        at += size;
    }
}

bool variables_expand_at(struct buffer *out, const char *text, const struct expr_scope *scope,
                         size_t *offset, struct error *error)
{
    for (*offset = 0; text[*offset];) {
        const char *at = text + *offset;
        size_t size = variable_size(at);
        if (size > 0) {
            char *name = text_copy_bytes(at + 2, size - 3);
            const char *value = variable_value(scope, name, error);
            free(name);
            if (!value)
                return false;
            buffer_add_text(out, value);
        } else if (text_starts_with(at, "$${")) {
            size = 3;
            buffer_add_text(out, "${");
        } else {
            size = 1 + strcspn(at + 1, "$");
            buffer_add(out, at, size);
        }
        *offset += size;
    }
    return true;
}

bool variables_expand(struct buffer *out, const char *text, const struct expr_scope *scope,
                      struct error *error)
{
    size_t offset;
    return variables_expand_at(out, text, scope, &offset, error);
}

void variables_escape(struct buffer *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool follows_dollar = at > text && at[-1] == '$';
        if (variable_size(at) > 0 || (follows_dollar && text_starts_with(at, "${")))
            buffer_add_byte(out, '$');
        buffer_add_byte(out, *at);
    }
}
