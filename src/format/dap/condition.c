/* DAP's conditions as expressions. A DAP comparison never fails: it is false when the field is
 * missing or of another type, so each gets the guard that its field needs. */
#include <string.h>

#include "import.h"

enum binding { BINDS_OR, BINDS_AND, BINDS_TIGHTLY };

struct clause {
    const char *text;
    enum binding binding;
};

struct clauses {
    VECTOR_OF(struct clause);
};

struct reading {
    struct dap *dap;
    bool reads_status;
};

static const struct clause never = { "false", BINDS_TIGHTLY };

static struct clause read_condition(struct reading *reading, const struct tree *condition);

static struct clause refuse(struct reading *reading, const struct tree *where, const char *message)
{
    DAP_ERROR(reading->dap, where->pos, "%s", message);
    return never;
}

/* Frees the list. */
static struct clause join(struct reading *reading, struct clauses *clauses, enum binding binding)
{
    struct clause joined = { binding == BINDS_AND ? "true" : "false", BINDS_TIGHTLY };
    struct buffer out = { 0 };
    VECTOR_EACH (clause, clauses) {
        bool is_looser = clause->binding < binding;
        buffer_add_text(&out, out.size == 0 ? "" : binding == BINDS_AND ? " and " : " or ");
        buffer_format(&out, is_looser ? "(%s)" : "%s", clause->text);
    }
    if (clauses->count == 1)
        joined = clauses->items[0];
    else if (clauses->count > 1)
        joined = (struct clause){ arena_text(reading->dap->arena, out.bytes), binding };
    buffer_free(&out);
    VECTOR_FREE(clauses);
    return joined;
}

static const char *path_source(struct reading *reading, const char *path)
{
    struct text_list keys = { 0 };
    struct buffer out = { 0 };
    text_list_split(&keys, path, '.');
    bool is_extension = keys.count > 0 && text_equal(keys.items[0], "extensions");
    buffer_add_text(&out, is_extension ? "extensions" : "state");
    for (size_t i = is_extension; i < keys.count; i++)
        expr_write_key(&out, keys.items[i]);
    text_list_free(&keys);
    return dap_take(reading->dap->arena, &out);
}

/* The test that makes the comparison safe, or NULL if the field's own type does. */
static const char *guard_for(const char *path, enum operation operation, const struct json *value)
{
    const struct dap_field *field = dap_field_find(path);
    const char *type = field ? field->type : "";
    if (operation <= OPERATION_UNEQUAL)
        return field ? NULL : "defined";
    if (json_type(value) == JSON_TEXT)
        return text_equal(type, "string") ? NULL : "string";
    return text_equal(type, "integer") || text_equal(type, "boolean") ? NULL : "number";
}

static int read_operator(const char *text, bool takes_words)
{
    for (enum operation operation = 0; operation <= OPERATION_AT_LEAST; operation++)
        if (text_equal(text, operation_symbol(operation)) ||
            (takes_words && text_equal(text, dap_operator_words[operation])))
            return (int)operation;
    return -1;
}

static struct clause read_comparison(struct reading *reading, const struct tree *condition,
                                     bool is_short)
{
    struct arena *arena = reading->dap->arena;
    const struct tree *written = tree_get(condition, "value");
    const char *path = dap_text(condition, "field");
    int operation = read_operator(dap_text(condition, is_short ? "op" : "operator"), is_short);
    if (!path || (!written && !is_short))
        return refuse(reading, condition, "a comparison needs a field, an operator and a value");
    if (operation < 0)
        return refuse(reading, condition, "the operator must be one of == != < <= > >=");
    if (written && written->type != TREE_SCALAR)
        return refuse(reading, written, "the value must be text, a number, true, false or null");
    if (operation > OPERATION_UNEQUAL && tree_is_null(written))
        return never;
    reading->reads_status |= dap_is_status_field(path);

    const struct json *value = written ? json_in_arena(arena, tree_to_json(written)) : NULL;
    const char *subject = path_source(reading, path), *guard = guard_for(path, operation, value);
    struct buffer out = { 0 };
    if (guard)
        buffer_format(&out, "%s is %s and ", subject, guard);
    buffer_format(&out, "%s %s ", subject, operation_symbol(operation));
    expr_write_value(&out, value);
    return (struct clause){ dap_take(arena, &out), guard ? BINDS_AND : BINDS_TIGHTLY };
}

static void read_each(struct reading *reading, const struct tree *list, struct clauses *clauses)
{
    TREE_EACH (child, list) {
        struct clause clause = read_condition(reading, child);
        VECTOR_PUSH(clauses, clause);
    }
}

static struct clause read_short_form(struct reading *reading, const struct tree *condition)
{
    const struct tree *both = dap_get(condition, "and");
    const struct tree *others = both ? both : dap_get(condition, "or");
    struct clauses clauses = { 0 };
    struct clause clause = read_comparison(reading, condition, true);
    VECTOR_PUSH(&clauses, clause);
    if (others && others->type != TREE_LIST) {
        clause = read_condition(reading, others);
        VECTOR_PUSH(&clauses, clause);
    } else {
        read_each(reading, others, &clauses);
    }
    return join(reading, &clauses, both ? BINDS_AND : BINDS_OR);
}

static struct clause read_condition(struct reading *reading, const struct tree *condition)
{
    const char *type = dap_text(condition, "type");
    const struct tree *children = dap_get(condition, "children");
    bool is_not = text_equal(type, "not"), is_and = text_equal(type, "and");
    if (!type && tree_get(condition, "op"))
        return read_short_form(reading, condition);
    if (text_equal(type, "comparison"))
        return read_comparison(reading, condition, false);
    if (!is_not && !is_and && !text_equal(type, "or"))
        return refuse(reading, condition,
                      "a condition needs a type (comparison, and, or, not), or a field and an op");
    if (!children || children->type != TREE_LIST)
        return refuse(reading, condition, "this condition needs a list of children");
    if (is_not && children->count != 1)
        return refuse(reading, children, "a condition of type not needs exactly one child");
    struct clauses clauses = { 0 };
    read_each(reading, children, &clauses);
    struct clause joined = join(reading, &clauses, is_and ? BINDS_AND : BINDS_OR);
    if (!is_not)
        return joined;
    return (struct clause){ arena_format(reading->dap->arena, "not (%s)", joined.text),
                            BINDS_TIGHTLY };
}

const char *dap_condition(struct dap *dap, const struct tree *condition, bool *reads_status)
{
    struct reading reading = { .dap = dap };
    const char *text = read_condition(&reading, condition).text;
    *reads_status = *reads_status || reading.reads_status;
    return text;
}
