/* Whether a node whose turn has come runs or is skipped, by the marks on the edges into it. */
#pragma once

#include "run.h"

void join_decide(struct scope *scope, struct node_run *run);
const struct node *join_choose_head(const struct turn *loop);
bool join_is_triggered(const struct scope *scope, const struct node *node);
/* Hands a new visit what its edges carry, and clears their marks. */
void join_consume(struct visit *visit);
void join_drop_triggers(struct scope *scope, struct node_run *run);
void join_apply_skipped(struct sched *sched, const struct record *record);
/* Marks the edge as cut off, if it is of a kind that can be. */
void edge_cut_off(struct scope *scope, const struct edge *edge, struct origins *origins);
