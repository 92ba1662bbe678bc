/* Every place where a workflow, or a subgraph of it, names a variable. */
#pragma once

#include "weir/model/config.h"
#include "weir/model/kind.h"

struct mention {
    const struct workflow *workflow;
    const char *name; /* Valid during the call. */
    struct source_pos pos;
    bool is_secret, is_optional, is_argument;
};

typedef void mention_fn(void *context, const struct mention *mention);

/* needs are those of the root. */
void mentions_walk(const struct workflow *root, const struct need_list *needs, mention_fn *visit,
                   void *context);
/* By its field, or by its key in a map such as headers or env. */
bool config_value_is_credential(const struct config_value *value);
