/* Whose turn it is: the top level of a scope goes as edges settle, and a loop depth by depth. */
#pragma once

#include "run.h"

void frame_open_top(struct scope *scope);
bool frame_is_done(const struct frame *frame);
/* Starts another pass, or ends the loop. */
void frame_advance(struct frame *frame);
void pass_apply_started(struct sched *sched, const struct record *record);
void loop_apply_ended(struct sched *sched, const struct record *record);

/* A turn outside every frame's order, for a finally node. */
void turn_open_last(struct scope *scope, struct node_run *run);
void turn_advance(struct turn *turn);
/* Whether a record may now start or skip this node. */
bool turn_is_due(const struct node_run *run);
void turn_finish(struct turn *turn);
struct moment turn_moment(const struct turn *turn);
/* Ends each loop around the turn that the edge leaves, once its current depth is done. */
void turn_break(const struct turn *turn, const struct edge *edge);
bool turn_is_after_break(const struct turn *turn);
/* The head of a loop around the turn that has gone past max_passes, or NULL. */
const struct node *turn_overrun_head(const struct turn *turn);
