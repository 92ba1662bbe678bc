/* Dynamic edges: their messages are split into units, and the node runs as jobs over those. A map
 * has one job for each unit. A tree has one for each group, level after level. */
#pragma once

#include "weir/model/message.h"
#include "weir/model/workflow.h"

struct units;

/* The first dynamic edge into the node, or NULL. */
const struct edge *units_find_edge(const struct node *node);
/* Never NULL; on failure it has no jobs, and error is filled. */
struct units *units_new(const struct node *node, const struct message_list *queue,
                        struct error *error);
void units_free(struct units *units);

int32_t units_parallel(const struct units *units);
/* So far: finishing the last job of a tree's level adds those of the next. */
size_t units_job_count(const struct units *units);
void units_add_inputs(const struct units *units, int32_t job, struct message_list *inputs);
/* Takes the outputs over. */
void units_finish_job(struct units *units, int32_t job, struct message_list *outputs);
void units_add_results(const struct units *units, struct message_list *results);
