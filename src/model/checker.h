/* What the parts of workflow_validate share. */
#pragma once

#include "weir/expr/template.h"
#include "weir/model/graph.h"
#include "weir/model/validate.h"

struct checker {
    const struct workflow *workflow;
    struct graph *graph;
    struct problems *problems;
    struct map inputs;
    size_t suggestion_work; /* Candidates tried so far. */
};

/* Where an expression stands. node is the source for an edge, and NULL for the workflow's own. */
struct site {
    enum name_site type;
    const struct node *node;
};

/* Whether the site may use this first word. */
bool site_knows(struct site site, const char *name);
void check_references(struct checker *checker, struct site site, struct expr_references references);
/* Warns if the reference is compared with a literal that it can never equal. */
void check_comparison(struct checker *checker, const struct expr_reference *reference);
/* Every expression, template and pattern of the workflow, and what poses as one in code. */
void check_texts(struct checker *checker);
/* Joins, loops, and parts that can never run. */
void check_flow(struct checker *checker);

/* The place of a key of a map, else of the map. */
struct source_pos key_place(const struct tree *map, const char *key);
