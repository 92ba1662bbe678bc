/* Expressions as DAP's conditions: comparisons of a state field with a constant, under and, or
 * and not. */
#include <string.h>

#include "export.h"

struct conversion {
    struct exporter *exporter;
    const struct expr *expr;
    const struct node *source;
};

static struct json *convert(const struct conversion *conversion, const struct term *term);

struct json *export_comparison(const char *field, enum operation operation, struct json *value)
{
    struct json *comparison = json_new_object();
    json_set_text(comparison, "type", "comparison");
    json_set_text(comparison, "field", field);
    json_set_text(comparison, "operator", operation_symbol(operation));
    json_set(comparison, "value", value);
    return comparison;
}

static struct json *logic_new(const char *type)
{
    struct json *logic = json_new_object();
    json_set_text(logic, "type", type);
    json_set(logic, "children", json_new_array());
    return logic;
}

static struct json *logic_add(struct json *logic, struct json *child)
{
    json_append(json_get(logic, "children"), child);
    return logic;
}

struct json *export_both(struct json *first, struct json *second)
{
    if (!first || !second)
        return first ? first : second;
    return logic_add(logic_add(logic_new("and"), first), second);
}

/* The dotted path that a term reads, or NULL. A key that DAP's state lacks lands in extensions. */
static const char *path_of(const struct conversion *conversion, const struct term *term)
{
    struct exporter *exporter = conversion->exporter;
    if (term->type != TERM_INDEX)
        return term->type == TERM_NAME && text_equal(term->name, "extensions") ? term->name : NULL;
    const struct term *container = term->parts[0];
    const char *key = json_text(term->parts[1]->literal, NULL);
    const char *root = container->type == TERM_NAME ? container->name : NULL;
    bool is_returned = text_equal(root, "data") && conversion->source &&
                       text_equal(conversion->source->type, "python-func");
    if (!key || strchr(key, '.'))
        return NULL;
    if (text_equal(root, "state") && (exporter->has_dap_state || dap_field_find(key)))
        return key;
    if (is_returned && dap_field_find(key))
        return key;
    const char *outer =
        is_returned || text_equal(root, "state") ? "extensions" : path_of(conversion, container);
    return outer ? arena_format(&exporter->arena, "%s.%s", outer, key) : NULL;
}

static struct json *refuse(const struct conversion *conversion, const struct term *term)
{
    export_refuse(conversion->exporter, expr_pos(conversion->expr),
                  "the condition %.*s; it only compares a state key with a constant",
                  (int)(term->end - term->start), expr_source(conversion->expr) + term->start);
    return logic_new("or");
}

static struct json *convert_membership(const struct conversion *conversion, const struct term *term)
{
    const char *path = path_of(conversion, term->parts[0]);
    const struct term *list = term->parts[1];
    bool is_constant = list->type == TERM_LIST;
    for (size_t i = 0; is_constant && i < list->count; i++)
        is_constant = list->parts[i]->literal != NULL;
    if (!path || !is_constant)
        return refuse(conversion, term);
    struct json *any = logic_new("or");
    for (size_t i = 0; i < list->count; i++)
        logic_add(any,
                  export_comparison(path, OPERATION_EQUAL, json_copy(list->parts[i]->literal)));
    return any;
}

static struct json *convert_comparison(const struct conversion *conversion, const struct term *term)
{
    static const enum operation mirrored[] = { OPERATION_EQUAL,   OPERATION_UNEQUAL,
                                               OPERATION_GREATER, OPERATION_AT_LEAST,
                                               OPERATION_LESS,    OPERATION_AT_MOST };
    if (term->operation == OPERATION_IN)
        return convert_membership(conversion, term);
    bool is_mirrored = term->parts[0]->literal != NULL;
    const char *path = path_of(conversion, term->parts[is_mirrored]);
    const struct json *value = term->parts[!is_mirrored]->literal;
    if (term->operation > OPERATION_AT_LEAST || !path || !value)
        return refuse(conversion, term);
    return export_comparison(path, is_mirrored ? mirrored[term->operation] : term->operation,
                             json_copy(value));
}

static struct json *convert_test(const struct conversion *conversion, const struct term *term)
{
    const char *path = path_of(conversion, term->parts[0]);
    bool is_undefined = text_equal(term->name, "undefined");
    if (path && text_equal(term->name, "none"))
        return export_comparison(path, OPERATION_EQUAL, json_new_null());
    if (path && (text_equal(term->name, "true") || text_equal(term->name, "false")))
        return export_comparison(path, OPERATION_EQUAL, json_new_boolean(*term->name == 't'));
    if (!path || (!is_undefined && !text_equal(term->name, "defined")))
        return refuse(conversion, term);
    struct json *present = logic_new("or");
    logic_add(present, export_comparison(path, OPERATION_EQUAL, json_new_null()));
    logic_add(present, export_comparison(path, OPERATION_UNEQUAL, json_new_null()));
    return is_undefined ? logic_add(logic_new("not"), present) : present;
}

static struct json *convert_truth(const struct conversion *conversion, const struct term *term)
{
    const char *path = path_of(conversion, term);
    const struct dap_field *field = dap_field_find(path);
    if (!path || (field && (strstr(field->type, " of ") || text_equal(field->type, "object"))))
        return refuse(conversion, term);
    if (field && text_equal(field->type, "boolean"))
        return export_comparison(path, OPERATION_EQUAL, json_new_boolean(true));
    if (!field)
        problems_add(conversion->exporter->problems, ERROR_WARNING, expr_pos(conversion->expr),
                     "DAP will take an empty list or object in %s as true", path);
    struct json *all = logic_new("and");
    logic_add(all, export_comparison(path, OPERATION_UNEQUAL, json_new_boolean(false)));
    logic_add(all, export_comparison(path, OPERATION_UNEQUAL, json_new_null()));
    return logic_add(all, export_comparison(path, OPERATION_UNEQUAL, json_new_text("")));
}

/* Whether a DAP comparison makes this test of its field by itself. */
static bool is_guard(const struct conversion *conversion, const struct term *test,
                     const struct term *next)
{
    if (test->type != TERM_CALL || next->type != TERM_BINARY ||
        next->operation > OPERATION_AT_LEAST)
        return false;
    const char *path = path_of(conversion, test->parts[0]);
    enum json_type type = json_type(next->parts[1]->literal);
    bool is_of_type =
        (text_equal(test->name, "string") && type == JSON_TEXT) ||
        (text_equal(test->name, "number") && (type == JSON_NUMBER || type == JSON_BOOLEAN));
    return path && text_equal(path, path_of(conversion, next->parts[0])) &&
           (text_equal(test->name, "defined") ||
            (is_of_type && next->operation != OPERATION_UNEQUAL));
}

struct terms {
    VECTOR_OF(const struct term *);
};

static void flatten(const struct term *term, enum term_type type, struct terms *terms)
{
    if (term->type != type) {
        VECTOR_PUSH(terms, term);
        return;
    }
    flatten(term->parts[0], type, terms);
    flatten(term->parts[1], type, terms);
}

static struct json *convert_chain(const struct conversion *conversion, const struct term *term)
{
    struct terms terms = { 0 };
    struct json *logic = logic_new(term->type == TERM_AND ? "and" : "or");
    flatten(term, term->type, &terms);
    for (size_t i = 0; i < terms.count; i++)
        if (term->type != TERM_AND || i + 1 == terms.count ||
            !is_guard(conversion, terms.items[i], terms.items[i + 1]))
            logic_add(logic, convert(conversion, terms.items[i]));
    VECTOR_FREE(&terms);
    struct json *children = json_get(logic, "children");
    if (json_count(children) > 1)
        return logic;
    struct json *only = json_detach(children, json_first(children));
    json_free(logic);
    return only;
}

static struct json *convert(const struct conversion *conversion, const struct term *term)
{
    if (json_type(term->literal) == JSON_BOOLEAN)
        return logic_new(json_boolean(term->literal, false) ? "and" : "or");
    switch (term->type) {
    case TERM_AND:
    case TERM_OR:
        return convert_chain(conversion, term);
    case TERM_NOT:
        return logic_add(logic_new("not"), convert(conversion, term->parts[0]));
    case TERM_BINARY:
        return convert_comparison(conversion, term);
    case TERM_CALL:
        return convert_test(conversion, term);
    default:
        return convert_truth(conversion, term);
    }
}

struct json *export_condition(struct exporter *exporter, const struct expr *expr,
                              const struct term *term, const struct node *source)
{
    return convert(&(struct conversion){ exporter, expr, source }, term);
}

bool export_reads_status(const struct json *condition)
{
    JSON_EACH (child, json_get(condition, "children"))
        if (export_reads_status(child))
            return true;
    return dap_is_status_field(json_get_text(condition, "field"));
}

/* Which of below, at and above its value a comparison accepts, as bits 1, 2 and 4. */
static unsigned accepted_sides(const struct json *comparison)
{
    static const unsigned sides[] = { 2, 1 | 4, 1, 1 | 2, 4, 2 | 4 };
    enum operation operation = OPERATION_EQUAL;
    while (!text_equal(operation_symbol(operation), json_get_text(comparison, "operator")))
        operation++;
    return sides[operation];
}

static bool comparisons_are_exclusive(const struct json *a, const struct json *b)
{
    const struct json *left = json_get(a, "value"), *right = json_get(b, "value");
    if (!left || !text_equal(json_get_text(a, "field"), json_get_text(b, "field")))
        return false;
    if (json_equal(left, right))
        return (accepted_sides(a) & accepted_sides(b)) == 0;
    if (json_type(left) == JSON_NUMBER && json_type(right) == JSON_NUMBER)
        return json_compare_numbers(left, right) < 0 && !(accepted_sides(a) & 4) &&
               !(accepted_sides(b) & 1);
    bool may_be_equal = json_type(left) != json_type(right) &&
                        (json_type(left) == JSON_NUMBER || json_type(right) == JSON_NUMBER);
    return accepted_sides(a) == 2 && accepted_sides(b) == 2 && !may_be_equal;
}

static bool rules_out(const struct json *a, const struct json *b)
{
    const char *type = json_get_text(a, "type");
    const struct json *children = json_get(a, "children");
    if (!children)
        return comparisons_are_exclusive(a, b);
    if (text_equal(type, "not"))
        return json_equal(json_first(children), b);
    bool needs_each = text_equal(type, "or");
    JSON_EACH (child, children) {
        bool is_exclusive =
            json_get(child, "children") ? rules_out(child, b) : export_are_exclusive(child, b);
        if (is_exclusive != needs_each)
            return is_exclusive;
    }
    return needs_each;
}

bool export_are_exclusive(const struct json *a, const struct json *b)
{
    return a && b && (rules_out(a, b) || rules_out(b, a));
}
