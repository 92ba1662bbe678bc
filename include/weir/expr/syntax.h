/* The parsed form of expressions and templates, for code that translates them to another language.
 * Offsets are bytes in the source. */
#pragma once

#include "weir/expr/template.h"

enum term_type {
    TERM_LITERAL,  /* literal */
    TERM_VARIABLE, /* ${name}; is_quoted if it stands within a text */
    TERM_NAME,     /* name */
    TERM_INDEX,    /* container, key */
    TERM_SLICE,    /* container, then start, stop and step, each of which may be NULL */
    TERM_LIST,     /* The items. */
    TERM_OBJECT,   /* Keys and values in turn. */
    TERM_NOT,
    TERM_NEGATE,
    TERM_AND,
    TERM_OR,
    TERM_CHOICE, /* The value if true, the condition, and the value if false or NULL. */
    TERM_BINARY, /* operation */
    TERM_CALL,   /* A filter, test or function called name: its subject, then each argument or NULL.
                  */
};

enum operation {
    OPERATION_EQUAL,
    OPERATION_UNEQUAL,
    OPERATION_LESS,
    OPERATION_AT_MOST,
    OPERATION_GREATER,
    OPERATION_AT_LEAST,
    OPERATION_IN,
    OPERATION_ADD,
    OPERATION_SUBTRACT,
    OPERATION_CONCATENATE,
    OPERATION_MULTIPLY,
    OPERATION_DIVIDE,
    OPERATION_FLOOR_DIVIDE,
    OPERATION_REMAINDER,
    OPERATION_POWER,
};

const char *operation_symbol(enum operation operation);

struct term {
    enum term_type type;
    enum operation operation;
    size_t start, end;
    size_t focus; /* Where an error points: the operator, key or filter name. */
    const struct term **parts;
    size_t count;
    const char *name;
    const struct json *literal;
    const struct builtin *builtin;
    int height;
    bool is_quoted;
};

const struct term *expr_root(const struct expr *expr);

enum statement_type {
    STATEMENT_TEXT,     /* text, which may hold ${NAME} and $${ */
    STATEMENT_PRINT,    /* value */
    STATEMENT_IF,       /* condition, body, otherwise; an elif is an if that is all of otherwise */
    STATEMENT_FOR,      /* names, value, body; condition and otherwise may be NULL */
    STATEMENT_SET,      /* names, and value or else body */
    STATEMENT_SPELLING, /* is_python */
};

struct statement {
    enum statement_type type;
    size_t start, end; /* Of the text, or of the opening tag. */
    const char *text;
    const struct term *value, *condition;
    const char *const *names;
    size_t name_count;
    bool is_python, uses_loop;
    const struct statement *body, *otherwise, *next;
};

/* NULL for an empty template. */
const struct statement *template_statements(const struct template *template);
/* The place of a byte of the source. */
struct source_pos template_pos_at(const struct template *template, size_t offset);
