/* A document's problems, each with the node or edge that it lies in. */
#pragma once

#include "weir/format/document.h"

struct mapped_problem {
    const struct error *error;
    enum owner_type owner; /* OWNER_WORKFLOW if it lies in no node or edge. */
    size_t index;          /* Of the node or edge. */
    size_t offset;         /* In the document's text; SIZE_MAX if it is not there. */
};

enum severity { SEVERITY_NONE, SEVERITY_WARNING, SEVERITY_ERROR };

/* A zeroed map is empty. It is valid until the document changes. */
struct problem_map {
    VECTOR_OF(struct mapped_problem);
    size_t error_count;
    struct problems lacking; /* What this machine lacks to run it. They count as warnings. */
    bool is_unready;         /* One of those would refuse a run. */
    uint8_t *node_severities, *edge_severities; /* The worst of each, by index. */
};

void problem_map_build(struct problem_map *map, const struct document *document);
void problem_map_free(struct problem_map *map);

/* Whether the problem lies in the key or the value of a part of the document. tree may be NULL. */
bool problem_is_in(const struct mapped_problem *problem, const struct tree *tree);
enum severity problem_severity(const struct mapped_problem *problem);
