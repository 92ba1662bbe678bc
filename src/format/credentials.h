/* Finding credentials in what is about to be handed on: the values of this user's secrets, and
 * literals that look like one. A problem points to the place and never shows the value. */
#pragma once

#include "weir/model/kind.h"

struct credential_search;

struct credential_search *credential_search_new(const struct workflow *root,
                                                struct problems *problems);
void credential_search_free(struct credential_search *search);

/* The root and its subgraphs. */
void credential_search_workflows(struct credential_search *search);
void credential_search_file(struct credential_search *search, const struct carried_file *file);
