/* For a kind's validate and needs, which see its config as written, before any run. */
#pragma once

#include "weir/model/kind.h"
#include "weir/model/workflow.h"

/* The place of a scalar within the node's config. */
struct source_pos node_value_pos(const struct node *node, const struct json *value);
/* Adds a need that is placed at such a scalar. */
void need_add_for(struct need_list *needs, const struct node *node, const struct json *value,
                  struct need need);
/* Adds a need that is placed at a key of the node's config. */
void need_add_at(struct need_list *needs, const struct node *node, const char *key,
                 struct need need);
/* The node as if it had this kind and config, so that a part of it can be asked for its needs. */
struct node node_as(const struct node *node, const struct node_kind *kind,
                    const struct json *config);
/* Whether the text is the same once it is expanded. NULL is not. */
bool text_is_fixed(const char *text);
/* Reports an address in the config that is certainly not http or https. */
void address_validate(const struct node *node, const struct json *address,
                      struct problems *problems);
