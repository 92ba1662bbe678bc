/* What the parts of the DAP importer share. Everything they return lives in the arena. */
#pragma once

#include "../dap.h"
#include "vocabulary.h"

struct dap {
    struct arena *arena;
    struct problems *problems;
    const struct kind_registry *kinds;
    struct map agents, profiles, assignments; /* Trees, by id or key. */
    const struct tree *default_profile;
    struct text_list secrets;
};

/* One node with the agent behind it, as one backend runs it. */
struct dap_step {
    struct dap *dap;
    const struct tree *agent;
    const struct tree *runtime; /* The runtime's id. */
    struct tree *config;        /* The effective runtime_config. */
    int64_t timeout_ms;
    bool is_tool; /* Its prompt is whatever a model hands it. */
};

#define DAP_ERROR(dap, pos, ...) problems_add((dap)->problems, ERROR_INVALID, pos, __VA_ARGS__)
#define DAP_WARN(dap, pos, ...) problems_add((dap)->problems, ERROR_WARNING, pos, __VA_ARGS__)
/* Reports `WHAT "name"`, suggesting the nearest key of known. */
void dap_report_unknown(struct dap *dap, const struct tree *name, const char *what,
                        const struct map *known);

/* As tree_get, but null counts as absent. */
struct tree *dap_get(const struct tree *map, const char *key);
const char *dap_text(const struct tree *map, const char *key);
bool dap_flag(const struct tree *map, const char *key, bool fallback);
int64_t dap_integer(const struct tree *map, const char *key, int64_t fallback);
/* A mistake anywhere in the text is placed on the line of pos, as its JSON is. */
struct tree *dap_new_text(struct dap *dap, struct source_pos pos, const char *text);
/* These give the new member the place of the map. */
struct tree *dap_set_text(struct dap *dap, struct tree *map, const char *key, const char *text);
struct tree *dap_set_plain(struct dap *dap, struct tree *map, const char *key, const char *text);
void dap_set_json(struct dap *dap, struct tree *map, const char *key, const char *json_text);
/* The map or list at key, added if it is absent. */
struct tree *dap_map_at(struct dap *dap, struct tree *map, const char *key);
struct tree *dap_list_at(struct dap *dap, struct tree *map, const char *key);
/* In upper case, with _ for all but letters and digits. */
const char *dap_variable_name(struct dap *dap, const char *text);
/* Such as "90s" or "2h". */
const char *dap_duration(struct dap *dap, int64_t duration_ms);

/* Drops harmless unknown keys and reports each mistake of shape. False if there was any. */
bool dap_check_shape(struct dap *dap, struct tree *bundle);

/* The condition as an expression. Sets *reads_status if it reads what a failure writes. */
const char *dap_condition(struct dap *dap, const struct tree *condition, bool *reads_status);

/* Adds start, edges, gates, retries and limits to a workflow whose nodes are in nodes, by id. */
void dap_translate_flow(struct dap *dap, const struct tree *pipeline, const struct map *nodes,
                        struct tree *workflow);

void dap_read_profiles(struct dap *dap, const struct tree *backend_profiles);
/* Sets the type and config of native from a node, its agent and its profiles. */
void dap_translate_backend(struct dap *dap, const struct tree *node, const struct tree *agent,
                           struct tree *native);
/* A value of an effective config for a native field: each text stays literal, and each variable
 * or redacted secret becomes ${NAME}. */
struct tree *dap_literal(struct dap *dap, const struct tree *value, bool is_template);

/* Returns the native config and sets *type. */
struct tree *dap_translate_runtime(const struct dap_step *step, const char **type);

enum dap_names {
    DAP_NAMES_PROMPT,  /* State fields and role. */
    DAP_NAMES_GITHUB,  /* state */
    DAP_NAMES_REQUEST, /* prompt_xml and runtime_config */
};
/* A DAP template as a native one; "" after a mistake or for an absent one. */
const char *dap_template(const struct dap_step *step, const struct tree *source,
                         enum dap_names names);
const char *dap_prompt(const struct dap_step *step);
/* Puts Python's spelling in front of a native template, unless it prints only text. */
const char *dap_spelled(struct dap *dap, const char *template);

/* The script in the prompt's <command>. Its values go into the env of config. */
const char *dap_command(const struct dap_step *step, const char *shell, struct tree *config);
