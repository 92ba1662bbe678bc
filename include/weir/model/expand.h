/* Filling a config's variables and templates from a scope. */
#pragma once

#include "weir/expr/expr.h"
#include "weir/model/config.h"

/* As config_expand, each value in the way of its field. */
struct json *config_expand_in(struct field_table table, const struct json *config,
                              const struct tree *source, struct source_pos fallback,
                              const struct expr_scope *scope, struct error *error);
