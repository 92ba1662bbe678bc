/* What the parts of the DAP exporter share. After a refusal each carries on with some value, so
 * that everything is named at once. */
#pragma once

#include "vocabulary.h"
#include "weir/model/graph.h"

struct exporter {
    struct arena arena;
    const struct workflow *workflow;
    struct problems *problems;
    struct graph *graph;
    /* It has DAP's state, so it keeps DAP's ways with failure; any other workflow gets edges that
     * stop the run at a failed node. */
    bool has_dap_state;
    struct json *edges, *profiles, *assignments;
    size_t edge_count;
};

/* Adds "DAP cannot express ..." */
void export_refuse(struct exporter *exporter, struct source_pos pos, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Refuses each key of map that is not in the NULL-ended list; owner is such as "a node's". */
void export_refuse_other_keys(struct exporter *exporter, const struct tree *map,
                              const char *const *known, const char *owner);

/* For the caller to free. source, if given, is the node whose data a bare `data` is. */
struct json *export_condition(struct exporter *exporter, const struct expr *expr,
                              const struct term *term, const struct node *source);
struct json *export_comparison(const char *field, enum operation operation, struct json *value);
/* Takes both over; either may be NULL. */
struct json *export_both(struct json *first, struct json *second);
bool export_reads_status(const struct json *condition);
/* Whether the two can be shown never to hold together. */
bool export_are_exclusive(const struct json *a, const struct json *b);

/* Adds the node's edges to the exporter's, and its retry block to written. */
void export_edges(struct exporter *exporter, const struct node *node, struct json *written);
void export_add_edge(struct exporter *exporter, const char *source, const char *target,
                     struct json *condition, const char *label);

/* The agent that does what the node does, for the caller to free. */
struct json *export_agent(struct exporter *exporter, const struct node *node);

/* A native template as Jinja. state is what goes before a field's name, such as "state." or "". */
const char *export_template(struct exporter *exporter, const char *text, struct source_pos pos,
                            const char *state);
/* The same as a prompt: XML with the root agent_prompt. */
const char *export_prompt(struct exporter *exporter, const char *text, struct source_pos pos);
/* A prompt whose <command> sets the variables, each from its template and safely quoted, and then
 * runs the script. */
const char *export_script_prompt(struct exporter *exporter, const struct json *variables,
                                 const char *script, struct source_pos pos);
/* What a template gives if it reads nothing; else NULL. */
const char *export_constant(struct exporter *exporter, const char *text);
