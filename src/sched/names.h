/* The names that expressions and templates can use. */
#pragma once

#include "run.h"

/* Borrows names. */
struct expr_scope names_scope(struct names *names);
/* The node's config with variables and templates expanded, for the caller to free. */
struct json *names_expand_config(struct names *names, struct error *error);
const struct message_list *names_messages(const struct names *names);
