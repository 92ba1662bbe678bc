/* A loaded workflow, whatever dialect it came from. Everything lives in its arena and is
 * read-only after loading. One with problems is still whole enough to draw: a node of unknown type
 * has no kind, an edge to an unknown node is left out, and a bad expression is NULL. */
#pragma once

#include "weir/base/map.h"
#include "weir/model/field.h"
#include "weir/model/tree.h"

struct expr;
struct template;
struct node_kind;

#define WORKFLOW_FILE_LIMIT (16 * MEGABYTE)
#define WORKFLOW_NODE_LIMIT 20000
#define WORKFLOW_NESTING_LIMIT 64
#define BUNDLE_LIMIT (256 * MEGABYTE)
#define END_NODE_ID "__end__"

/* state.PATH = value */
struct assignment {
    const char *path;
    const struct expr *value;
};

struct assignments {
    const struct assignment *items;
    size_t count;
};

enum edge_on { EDGE_ON_SUCCESS, EDGE_ON_FAILURE, EDGE_ON_REJECTED, EDGE_ON_ANY };

struct edge {
    size_t index;
    const struct tree *source;
    const struct node *from, *to; /* to is NULL for __end__. */
    enum edge_on on;
    const char *when_text; /* As written; NULL without a condition. */
    const struct expr *when;
    const char *when_function; /* A Python function in functions/edge/, or NULL. */
    bool is_else;
    int max; /* 0: no cap. */
    struct assignments set;
    bool breaks;
    const char *label;
    bool trigger, carry_data, keep_message, clear_context, clear_kept_context;
    const struct json *process, *dynamic; /* Typed by the edge's fields; NULL if absent. */
};

struct edge_list {
    const struct edge **items; /* In file order. */
    size_t count;
};

struct node_list {
    const struct node **items;
    size_t count;
};

struct gate {
    const struct template *message; /* May be NULL, as may when. */
    const struct expr *when;
    int64_t timeout_ms;    /* 0: none. */
    bool fails_on_timeout; /* on_timeout: fail */
};

struct retry {
    int attempts; /* In all; 1 means no retry. */
    int64_t delay_ms;
    double backoff;
};

struct each {
    const struct expr *list; /* One of these two is set. */
    const struct template *file;
};

enum join { JOIN_ANY, JOIN_ALL, JOIN_ALWAYS };
enum route { ROUTE_ALL, ROUTE_FIRST };

struct node {
    size_t index;
    const struct tree *source;
    const char *id, *type, *description;
    const struct node_kind *kind;
    const struct json *config; /* Typed by the kind's fields, with defaults; nothing expanded. */
    const struct gate *gate;   /* NULL without one, as are each, runs_on and subgraph. */
    const struct each *each;
    const struct json *runs_on;
    const struct workflow *subgraph;
    struct retry retry;
    bool allow_failure;
    const struct expr *fail_when;
    const struct template *failure_text; /* Replaces the message of a failed visit. */
    enum join join;
    bool join_is_stated;
    enum route route;
    int parallel; /* 0: not stated. */
    int max_failures;
    const char *save;
    const struct json *parse_output; /* A list: the state keys to take from JSON in the output. */
    struct assignments set;          /* Stored after each visit, before its edges are tried. */
    int context_window;
    bool context_window_is_stated;
    bool is_placed;
    int column, row;
    struct edge_list in, out;
};

enum input_type { INPUT_STRING, INPUT_NUMBER, INPUT_BOOLEAN, INPUT_CHOICE, INPUT_FILE, INPUT_JSON };

struct input {
    const char *name, *description;
    const struct tree *source;
    enum input_type type;
    const struct json *default_value; /* NULL: required. */
    const struct json *options;
};

struct budget {
    double usd; /* 0: no cap, for each. */
    int64_t tokens, duration_ms;
};

/* A file that came inside a bundle. */
struct carried_file {
    const char *path; /* Relative, and free of "..". */
    const char *bytes;
    size_t size;
    bool is_executable;
};

struct workflow {
    struct arena *arena;       /* The root's; subgraphs share it. */
    const struct tree *source; /* In weir's own structure, with the places of the user's file. */
    const char *path;          /* As the user named it; NULL for one that was never saved. */
    const char *folder;        /* Absolute; relative paths in the workflow start here. */
    const char *home; /* Holds .env and .venv. Differs from folder once a bundle is unpacked. */
    const char *name, *description;
    const struct input *inputs;
    size_t input_count;
    const struct json *vars, *state;      /* Objects. */
    const struct json *secrets, *include; /* Lists of text. */
    const struct json *state_keys; /* Key to type name; other keys go to extensions. NULL: open. */
    struct node_list start, end, finally;
    const struct expr *succeed_when;
    struct assignments set_on_start, set_on_failure;
    int max_passes;
    bool continues_at_max_passes; /* on_max_passes: continue */
    int max_visits;               /* In the whole run, afresh after each gate; 0: no cap. */
    bool result_is_vote;          /* result: vote */
    struct budget budget;
    bool refuses_overlap;
    int jobs;         /* Most job slots for its own nodes; 0: no cap. */
    bool is_lockstep; /* Each depth finishes before the next starts. */
    const struct node *nodes;
    size_t node_count;
    const struct edge *edges;
    size_t edge_count;
    struct map nodes_by_id;

    /* The rest is set on a root only. */
    const char *identity; /* What trust goes by: a real path, or "sha256:HEX" for a bundle's
                           * content. NULL for a text that is not the file's. */
    const struct workflow *const *all; /* Itself first, then each distinct subgraph at any depth. */
    size_t all_count;
    const struct carried_file *files;
    size_t file_count;
    struct workflow_origin *origin; /* Private to format/. */
};

/* NULL if there is none. */
const struct node *workflow_find_node(const struct workflow *workflow, const char *id);
/* The same, with an error that suggests the nearest id. */
const struct node *workflow_require_node(const struct workflow *workflow, const char *id,
                                         struct error *error);
/* The place of a config key, which may be dotted, else of the nearest thing around it. */
struct source_pos node_config_pos(const struct node *node, const char *key);
/* For whoever builds one: fills the in and out lists of the nodes, which must be empty. */
void workflow_link_edges(struct arena *arena, struct node *nodes, const struct edge *edges,
                         size_t edge_count);
/* Takes NULL. Only for a root. */
void workflow_free(struct workflow *workflow);
