/* Filling a config's variables and templates from a scope. */
#pragma once

#include "weir/base/mask.h"
#include "weir/expr/expr.h"
#include "weir/model/config.h"

/* As config_expand, each value in the way of its field. */
struct json *config_expand_in(struct field_table table, const struct json *config,
                              const struct tree *source, struct source_pos fallback,
                              const struct expr_scope *scope, struct error *error);

/* Fails if expanding the written config has put a secret among a program's arguments. */
bool config_check_arguments(struct field_table table, const struct json *expanded,
                            const struct json *written, const struct mask *mask,
                            struct error *error);

#define SECRET_ARGUMENT_ADVICE "every user can read a program's arguments; hand it over in \"env\""
