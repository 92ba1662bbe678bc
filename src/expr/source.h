/* The text of an expression or template with its place, and what parsing it gave. */
#pragma once

#include "weir/expr/syntax.h"

struct source {
    const char *text;
    struct source_pos pos;
    struct expr_references references;
};

struct expr {
    struct source source;
    const struct term *root;
};

struct template
{
    struct source source;
    const struct statement *statements;
};

struct source_pos source_place(const struct source *source, size_t offset);

/* As variables_expand; on failure *offset is where the variable starts. */
bool variables_expand_at(struct buffer *out, const char *text, const struct expr_scope *scope,
                         size_t *offset, struct error *error);
/* NULL, with error filled, if it is not set. */
const char *variable_value(const struct expr_scope *scope, const char *name, struct error *error);

#define WHITE_SPACE " \t\n\r\f\v"

/* The size of the name that text starts with, or 0. */
size_t name_size(const char *text);
