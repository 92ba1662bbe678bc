/* The shape of a workflow: its loops, the depth of each part, and what lies upstream of what. Time
 * and memory are linear in the graph, and nothing recurses. */
#pragma once

#include "weir/model/workflow.h"

/* A node that is in no loop, or a whole loop. */
struct graph_part {
    struct node_list members; /* In file order. */
    bool is_loop;
    int32_t depth;       /* The longest distance from a part that no edge enters. */
    int32_t entry_count; /* Edges into it from other parts. */
};

/* Nodes, cut into parts by the edges that count among them. */
struct graph_level {
    const struct node *head;  /* NULL at the top. */
    struct node_list members; /* In file order. */
    struct graph_part *parts; /* By depth, then by first member. */
    size_t part_count;
    int32_t *part_of; /* For each of members. */
};

/* The whole workflow, where every edge counts. */
const struct graph_level *graph_level_top(struct arena *arena, const struct workflow *workflow);
/* One pass of a loop, where edges into the head and `trigger: false` edges do not count. */
const struct graph_level *graph_level_inside(struct arena *arena, const struct graph_part *loop,
                                             const struct node *head);
/* The place of the node's part in parts; -1 if it is NULL or no member. */
int32_t graph_level_find(const struct graph_level *level, const struct node *node);
/* Whether an edge between two members counts at this level. */
bool graph_level_counts(const struct graph_level *level, const struct edge *edge);

struct graph;

/* Borrows the workflow, which may have been built with problems. */
struct graph *graph_new(const struct workflow *workflow);
void graph_free(struct graph *graph);

const struct graph_level *graph_top(const struct graph *graph);
const struct graph_part *graph_part_of(const struct graph *graph, const struct node *node);
/* By `start`, or else by having no edge into it or into its loop. Never a finally node. */
bool graph_is_start(const struct graph *graph, const struct node *node);
bool graph_is_finally(const struct graph *graph, const struct node *node);
/* Whether a member of a loop is a start node or the target of a trigger from outside the loop. */
bool graph_can_be_head(const struct graph *graph, const struct node *node);
/* The same for a loop that is a part of this level. */
bool graph_is_entered(const struct graph *graph, const struct graph_level *level,
                      const struct node *node);
/* Whether the edge goes back, into the first member that can be the head of a loop around both its
 * ends, at any level of nesting. */
bool graph_closes_loop(struct graph *graph, const struct edge *edge);
/* A member of a loop that lies more than WORKFLOW_NESTING_LIMIT loops deep, or NULL. */
const struct node *graph_find_too_deep(struct graph *graph);
/* Whether a path of one edge or more leads from earlier to later, or later is a finally node that
 * runs after earlier. Quick enough to ask for every reference in a workflow. */
bool graph_is_upstream(struct graph *graph, const struct node *earlier, const struct node *later);
