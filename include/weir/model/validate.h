/* The checks that need a whole workflow: what its expressions name, and how its settings and edges
 * fit together. No I/O. */
#pragma once

#include "weir/model/workflow.h"

/* Code that holds these words, as in a comment, may hold what looks like a template. */
#define LITERAL_BRACES_MARK "weir: literal braces"

/* Adds every problem and warning, the kinds' own included, for one workflow; subgraphs are not
 * entered. It parses the templates, expressions and patterns within each config and reports their
 * syntax errors; those of the parsed members of workflow, node and edge are the builder's. Takes a
 * workflow that was built with problems. */
void workflow_validate(const struct workflow *workflow, struct problems *problems);
/* Whether the node has a `when` edge and a plain edge coming in, and has yet to state its join. */
bool node_needs_join(const struct workflow *workflow, const struct node *node);

/* Where an expression stands, which decides the names it may use. */
enum name_site {
    SITE_BEFORE = 1,   /* A node's gate and each. */
    SITE_CONFIG = 2,   /* A node's config. */
    SITE_AFTER = 4,    /* A node's fail_when, failure_text and set: bare names are its own. */
    SITE_EDGE = 8,     /* Bare names are the source's. */
    SITE_VERDICT = 16, /* succeed_when. */
    SITE_START = 32,   /* set_on_start. */
};

struct known_name {
    const char *name, *help;
    unsigned sites;
};

/* Each ends with an entry whose name is NULL: the first word of a reference, what may follow
 * nodes.ID, and what may follow run. */
extern const struct known_name known_names[];
extern const struct known_name known_node_fields[];
extern const struct known_name known_run_fields[];
