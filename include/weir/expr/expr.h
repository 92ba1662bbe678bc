/* Expressions, a subset of Jinja over JSON values. Parsing does no I/O; evaluating reads only what
 * a scope hands it, and only the parts that the expression reaches. */
#pragma once

#include "weir/base/json.h"

struct expr;

/* pos is the place of the text's first character; later lines are taken to start in the same
 * column, as in a YAML block. The text is copied and pos.file borrowed. NULL on failure, with the
 * place of the mistake in error. */
const struct expr *expr_parse(struct arena *arena, const char *text, struct source_pos pos,
                              struct error *error);
const char *expr_source(const struct expr *expr);
struct source_pos expr_pos(const struct expr *expr);

enum expr_found_type { EXPR_MISSING, EXPR_JSON, EXPR_TEXT, EXPR_GROUP };

/* A scope's answer. All of it is borrowed until the evaluation returns. */
struct expr_found {
    enum expr_found_type type;
    const struct json *json; /* EXPR_JSON; NULL counts as missing. */
    const char *bytes;       /* EXPR_TEXT: any bytes; no NUL need follow. */
    size_t size;
    const char *const *keys; /* EXPR_GROUP: NULL-ended; NULL if it cannot be used as a whole. */
};

struct expr_scope {
    void *context;
    /* Is asked for one name, such as {"nodes"}, with found zeroed. While it answers EXPR_GROUP it
     * is asked again with the next key: {"nodes", "a"}, then {"nodes", "a", "output"}. What it has
     * to build goes in scratch. False, with error filled, fails the evaluation. NULL: no names. */
    bool (*lookup)(void *context, const char *const *path, size_t count, struct arena *scratch,
                   struct expr_found *found, struct error *error);
    /* The value of ${NAME}, borrowed; NULL if it is not set, which is an error. May be NULL. */
    const char *(*variable)(void *context, const char *name);
};

/* A scope whose names are the keys of an object, which it borrows. It has no variables. */
struct expr_scope expr_scope_of_object(const struct json *object);

/* For the caller to free. NULL on failure, which includes a missing result. */
struct json *expr_evaluate(const struct expr *expr, const struct expr_scope *scope,
                           struct error *error);
/* As a condition, where a missing result is false. If operands is not NULL it is a JSON array that
 * gets, on failure too, one object for each distinct reference read: {"name": "data.mb", "value":
 * 42}. A missing one has only "name"; a large one has "summary" ("a list of 9000 items") in place
 * of "value". No text is ever cut, so secrets can still be masked. */
bool expr_test(const struct expr *expr, const struct expr_scope *scope, bool *result,
               struct json *operands, struct error *error);

/* One step of a reference. Its bytes in the source are `nodes`, `.test` or `["an id"]`. */
struct expr_key {
    const char *text;
    size_t start, end;
    struct source_pos pos;
};

/* A name that the scope must supply, with the constant keys that follow it. Names bound by for and
 * set are not references. */
struct expr_reference {
    const struct expr_key *keys;
    size_t count;                     /* At least 1. */
    const struct json *compared_with; /* The literal in `REFERENCE == literal` or !=, else NULL. */
};

struct expr_references {
    const struct expr_reference *items; /* In source order; they live as long as the expression. */
    size_t count;
};
struct expr_references expr_references(const struct expr *expr);

/* For writing source. expr_write_key appends `.key`, or `["key"]` if that would not parse. */
void expr_write_key(struct buffer *out, const char *key);
/* Appends a literal that evaluates to exactly this text, or this value. */
void expr_write_text(struct buffer *out, const char *text);
void expr_write_value(struct buffer *out, const struct json *value);
/* The same, but each ${NAME} in a text stays a variable. */
void expr_write_text_with_variables(struct buffer *out, const char *text);
void expr_write_value_with_variables(struct buffer *out, const struct json *value);

/* For completion and the manual. */
struct expr_help {
    const char *name;
    const char *parameters; /* Such as "old, new, count"; empty if it takes none. */
    const char *summary;
};
/* Each gives NULL past the last one. */
const struct expr_help *expr_filter_help(size_t index);
const struct expr_help *expr_test_help(size_t index);
