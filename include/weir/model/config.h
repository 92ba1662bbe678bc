/* Typed configs: JSON that a field table has checked. Each value has its field's type, a list
 * field holds a list, an object in short form is spelled out, aliases are resolved, defaults are
 * filled in, durations are milliseconds, and a key that is null counts as absent.
 *
 * One exception, until config_expand: a boolean, number, duration or choice that was written with
 * ${NAME} or {{ }} is still that text. */
#pragma once

#include "weir/model/field.h"
#include "weir/model/tree.h"

struct config_reading {
    struct field_table table;
    const char *owner;     /* Whose keys these are, such as "a node". */
    struct source_pos pos; /* Where a missing key is reported. */
    struct problems *problems;
    bool will_be_expanded; /* Allows the exception above. */
    bool omits_defaults;   /* Of the table's own keys; those of nested objects are filled in. */
    /* An unknown key that this other table has is answered with the hint. */
    struct field_table neighbour;
    const char *neighbour_hint;
};

/* Types a map, which may be NULL, and reports every mistake. Always returns an object, for the
 * caller to free, in which a mistaken value is absent or has its default. Scalars that were read
 * as text get is_text, so that tree_to_json keeps them as written. An inline workflow is only
 * marked, as {}. */
struct json *config_read(const struct config_reading *reading, struct tree *map);
/* The same for values that a program gives; durations are written as in a file. NULL, with the
 * first mistake in error, if there is any. */
struct json *config_from_json(struct field_table table, const struct json *values,
                              struct error *error);
/* Adds the defaults that an object of already typed values lacks. */
void config_add_defaults(struct field_table table, struct json *config);
/* One value of a scalar field from its text, for the caller to free; NULL with error filled. */
struct json *config_read_text(const struct field *field, const char *text, struct error *error);

/* One scalar of a typed config; inside FIELD_JSON_TEMPLATE, one text. FIELD_JSON comes whole. */
struct config_value {
    const struct field *field;
    enum field_type type; /* The field's, but FIELD_TEMPLATE for whatever is expanded as one. */
    const struct json *value;
    const char *path; /* Such as "env.TOKEN" or "args.0"; valid during the call. */
    const char *key;  /* The nearest map key: "TOKEN". */
    struct source_pos pos;
    bool is_credential; /* By this field or one around it. */
};
typedef void config_visit_fn(void *context, const struct config_value *value);
/* source is the tree that config was read from, and may be NULL; fallback is the place of a value
 * that is not in it. For a node: tree_get(node->source, "config") and node->source->pos. */
void config_walk(struct field_table table, const struct json *config, const struct tree *source,
                 struct source_pos fallback, config_visit_fn *visit, void *context);

/* Returns a new value, or NULL with error filled. It need only be text, except inside
 * FIELD_JSON_TEMPLATE, where any value is kept as it is. */
typedef struct json *config_expand_fn(void *context, const struct config_value *value,
                                      struct error *error);
/* A copy in which each FIELD_TEXT and FIELD_TEMPLATE value that holds "${", "{{", "{%" or "{#" has
 * been through expand and has its field's type. NULL on failure, with the value's place. */
struct json *config_expand(struct field_table table, const struct json *config,
                           const struct tree *source, struct source_pos fallback,
                           config_expand_fn *expand, void *context, struct error *error);
