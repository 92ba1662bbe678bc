/* Writing source that parses back to a given key, text or value. */
#include <string.h>

#include "source.h"

void expr_write_key(struct buffer *out, const char *key)
{
    if (*key && name_size(key) == strlen(key)) {
        buffer_format(out, ".%s", key);
        return;
    }
    buffer_add_byte(out, '[');
    expr_write_text(out, key);
    buffer_add_byte(out, ']');
}

static void write_quoted(struct buffer *out, const char *text, bool keep_variables)
{
    char quote = strchr(text, '"') && !strchr(text, '\'') ? '\'' : '"';
    buffer_add_byte(out, quote);
    for (const char *at = text; *at; at++) {
        bool is_variable = variable_size(at) > 0;
        if (*at == quote || *at == '\\')
            buffer_format(out, "\\%c", *at);
        else if (*at == '\n')
            buffer_add_text(out, "\\n");
        else if (*at == '\t')
            buffer_add_text(out, "\\t");
        else if ((unsigned char)*at < ' ' || text_starts_with(at, "$${"))
            buffer_format(out, "\\x%02x", *at);
        else if (is_variable && !keep_variables)
            buffer_add_text(out, "$$");
        else
            buffer_add_byte(out, *at);
    }
    buffer_add_byte(out, quote);
}

void expr_write_text(struct buffer *out, const char *text)
{
    write_quoted(out, text, false);
}

void expr_write_text_with_variables(struct buffer *out, const char *text)
{
    write_quoted(out, text, true);
}

static void write_value(struct buffer *out, const struct json *value, bool keep_variables)
{
    enum json_type type = json_type(value);
    if (type == JSON_TEXT) {
        write_quoted(out, json_text(value, ""), keep_variables);
    } else if (type == JSON_ARRAY || type == JSON_OBJECT) {
        buffer_add_byte(out, type == JSON_ARRAY ? '[' : '{');
        JSON_EACH (member, value) {
            if (type == JSON_OBJECT) {
                expr_write_text(out, json_key(member));
                buffer_add_text(out, ": ");
            }
            write_value(out, member, keep_variables);
            buffer_add_text(out, json_next(member) ? ", " : "");
        }
        buffer_add_byte(out, type == JSON_ARRAY ? ']' : '}');
    } else if (type == JSON_NUMBER || type == JSON_BOOLEAN) {
        json_write(out, value, JSON_COMPACT);
    } else {
        buffer_add_text(out, "none");
    }
}

void expr_write_value(struct buffer *out, const struct json *value)
{
    write_value(out, value, false);
}

void expr_write_value_with_variables(struct buffer *out, const struct json *value)
{
    write_value(out, value, true);
}

/* Adds a run of text that holds no variable to keep. */
static void write_literal_run(struct buffer *out, const char *bytes, size_t size)
{
    char *text = text_copy_bytes(bytes, size);
    variables_escape(out, text);
    free(text);
}

void template_write_literal(struct buffer *out, const char *text, bool keep_variables)
{
    /* A { or $$ at the end would join a tag that the caller appends, as a $ would a variable. */
    bool is_raw = !template_is_plain(text) || text_ends_with(text, "{") ||
                  text_ends_with(text, "$$") || (keep_variables && strstr(text, "$${"));
    const char *run = text;
    buffer_add_text(out, is_raw ? "{% raw %}" : "");
    for (const char *at = text; *at; at++) {
        size_t variable = keep_variables ? variable_size(at) : 0;
        bool may_end_raw = is_raw && text_starts_with(at, "endraw");
        bool joins_dollar = variable > 0 && at > run && at[-1] == '$';
        if (variable == 0 && !may_end_raw)
            continue;
        write_literal_run(out, run, (size_t)(at - run));
        /* Parting the text in two keeps its end from being read with what follows. */
        if (may_end_raw || joins_dollar)
            buffer_add_text(out, "{% endraw %}{% raw %}");
        buffer_add(out, at, variable);
        run = at + variable;
        at += variable > 0 ? variable - 1 : 0;
    }
    write_literal_run(out, run, strlen(run));
    buffer_add_text(out, is_raw ? "{% endraw %}" : "");
}
