/* The results of an earlier run that a rerun takes in place of running. Nodes are matched by id. A
 * result is taken only while nothing that ran afresh has led to its node, and a gate asks again. */
#pragma once

#include "weir/model/records.h"
#include "weir/model/workflow.h"

struct reuse;

/* earlier is the earlier run's workflow, borrowed until the last reuse_add. With from, a top-level
 * node of the new workflow, what lies upstream of it is reused. With NULL, every visit and item
 * that succeeded is. */
struct reuse *reuse_new(const struct workflow *earlier, const struct node *from);
void reuse_free(struct reuse *reuse);
/* A record_fn: hand it the earlier run's journal, in order. */
void reuse_add(void *context, const struct record *record);
