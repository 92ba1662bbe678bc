/* The names that expressions and templates can use. */
#pragma once

#include "weir/expr/expr.h"

#include "run.h"

/* Where an expression is evaluated. Each member but the first may be NULL. */
struct names {
    struct scope *scope;
    struct node_run *run;
    struct attempt *attempt;
    struct facts *facts; /* What the bare output, data and so on stand for. */
};

/* Borrows names. */
struct expr_scope names_scope(struct names *names);
/* The node's config with variables and templates expanded, for the caller to free. */
struct json *names_expand_config(struct names *names, struct error *error);
const struct message_list *names_messages(const struct names *names);
