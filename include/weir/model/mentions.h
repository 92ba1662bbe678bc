/* Every place where a workflow, or a subgraph of it, names a variable. */
#pragma once

#include "weir/model/kind.h"

struct mention {
    const struct workflow *workflow;
    const char *name; /* Valid during the call. */
    struct source_pos pos;
    bool is_secret, is_optional;
};

typedef void mention_fn(void *context, const struct mention *mention);

/* needs are those of the root. */
void mentions_walk(const struct workflow *root, const struct need_list *needs, mention_fn *visit,
                   void *context);
