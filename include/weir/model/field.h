/* Field tables: each key of a workflow file is declared once, and the loader, validator, runner,
 * forms, schema and manual all walk the declaration. */
#pragma once

#include "weir/base/memory.h"

enum field_type {
    FIELD_NAME,       /* Text taken as written. */
    FIELD_TEXT,       /* ${NAME} is expanded. */
    FIELD_TEMPLATE,   /* ${NAME}, {{ }} and {% %} are expanded. */
    FIELD_CODE,       /* Never expanded. */
    FIELD_EXPRESSION, /* Kept as its source text. */
    FIELD_REGEX,
    FIELD_NODE_ID,
    FIELD_CHOICE,
    FIELD_BOOLEAN,
    FIELD_INTEGER,
    FIELD_NUMBER,
    FIELD_DURATION,      /* In a typed config: whole milliseconds, whatever the key is called. */
    FIELD_JSON,          /* Any value, taken as written. */
    FIELD_JSON_TEMPLATE, /* Any value; each text in it is a template. */
    FIELD_OBJECT,        /* Has fields of its own. */
    FIELD_WORKFLOW,      /* A whole workflow, inline. */
};

enum field_shape {
    FIELD_ONE,
    FIELD_LIST, /* A lone value reads as a list of one. */
    FIELD_MAP,  /* Any keys. */
};

struct field {
    const char *key;
    const char *alias; /* Another accepted key; a typed config holds only key. */
    enum field_type type;
    enum field_shape shape;
    const char *help;
    const char *default_text;   /* As it would be written in the file. */
    const char *const *choices; /* NULL-ended. For other types than FIELD_CHOICE, suggestions. */
    const struct field *fields; /* FIELD_OBJECT. */
    size_t field_count;
    const char *short_key;   /* FIELD_OBJECT: a scalar stands for this field; true for {}. */
    const char *language;    /* FIELD_CODE: the file ending for $EDITOR, such as "py". */
    double minimum, maximum; /* Numbers and durations; a maximum of 0 means none. */
    bool required;
    bool takes_literal; /* FIELD_EXPRESSION: a list or map stands for itself. */
    bool is_structure;  /* The loader reads it by itself; never in a typed config. */
    bool is_multiline;
    bool is_url;        /* FIELD_TEMPLATE: values in its path and query are percent-encoded. */
    bool is_credential; /* A ${NAME} here is a secret, and a literal stops an export. */
    bool is_argument;   /* Shows in the process list, so it may hold no secret. */
    bool is_advanced;   /* Forms keep it folded away until it is set. */
};

struct field_table {
    const struct field *fields;
    size_t count;
};
#define FIELD_TABLE(array) ((struct field_table){ array, COUNT_OF(array) })
/* The table of a kind, or of a FIELD_OBJECT field. */
#define FIELDS_OF(owner) ((struct field_table){ (owner)->fields, (owner)->field_count })

/* By key or alias; NULL if there is none. */
const struct field *field_find(struct field_table table, const char *key);
/* Whether a scalar of this field is text, whatever it looks like. */
bool field_is_text(const struct field *field);
/* "text", "a whole number", "a duration" and so on, for one value of the field. */
const char *field_type_name(const struct field *field);
